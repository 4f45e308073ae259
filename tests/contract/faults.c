/* These run on the core in tests/mock, whose allocations can be made to fail. */
#include <dlfcn.h>

#include "scenario.h"

static void sweep_allocations(const char *routine, int victim) {
  int *countdown = dlsym(RTLD_DEFAULT, "mock_allocations_until_failure");
  EXPECT(countdown);
  int failures = 0;
  /* What a process sets up only once drops out of the count, so each number is tried twice. */
  for (int attempt = 0;; attempt++) {
    client_grid grid = open_grid(2, 2, 'R');
    problem p = plain_problem(routine, 20, 4);
    create_problem(&p, &grid);
    fill_problem(&p, grid.reference_context);
    *countdown = world_rank() == victim ? 1 + attempt / 2 : 0;
    bool served = call_served(&p, grid.context);
    bool struck = grid_maximum(&grid, world_rank() == victim && *countdown == 0) > 0;
    *countdown = 0;
    EXPECT(served == !struck);
    EXPECT(residual_of(&p) <= MOST_RESIDUAL);
    destroy_problem(&p);
    close_grid(&grid);
    if (!struck) break;
    failures++;
  }
  EXPECT(failures >= 20);
}

SCENARIO(a_failed_allocation_on_one_rank_forwards_all) {
  for (int victim = 0; victim < world_size(); victim++) sweep_allocations("gesv", victim);
}
