/* The ranking of methods, which needs no MPI and no GPU. */
#include <stdio.h>

#include "route/ranking.h"

static int failures;

#define CHECK(condition) \
  ((condition) ? (void)0 \
               : (void)(failures++, printf("line %d: expected %s\n", __LINE__, #condition)))

enum { GPUS = 4 };

static sl_grid grid_with_gpus(sl_leader leaders[GPUS], int nodes[GPUS], int64_t memory) {
  for (int i = 0; i < GPUS; i++) {
    sl_gpu gpu = {
        .memory = memory, .single_rate = 60e12, .double_rate = 60e12, .memory_rate = 3e12};
    leaders[i] = (sl_leader){.rank = i, .gpu = gpu, .weakest = gpu};
    nodes[i] = 0;
  }
  return (sl_grid){.size = GPUS,
                   .topology = {.done = true,
                                .node_of = nodes,
                                .leader_count = GPUS,
                                .strong_count = GPUS,
                                .leaders = leaders}};
}

static sl_cost product(double n) {
  return (sl_cost){.flops = 2 * n * n * n, .held = 3 * n * n, .rows = n, .cols = n, .depth = n};
}

static sl_choice best_of(const sl_grid *grid, const sl_candidate *candidates, int count) {
  sl_choice ranked[3];
  sl_rank(grid, SL_DOUBLE, candidates, count, ranked);
  for (int i = 1; i < count && !grid->settings.virtual_gpus; i++)
    CHECK(ranked[i - 1].strategy.seconds <= ranked[i].strategy.seconds);
  return ranked[0];
}

int main(void) {
  sl_leader leaders[GPUS];
  int nodes[GPUS];
  sl_grid grid = grid_with_gpus(leaders, nodes, INT64_C(80) << 30);

  /* A method with a long serial part wins only once its team shortens the rest by more. */
  for (int is_large = 0; is_large < 2; is_large++) {
    sl_cost alone = product(is_large ? 40000 : 1000), shared = alone;
    shared.serial_seconds = 0.1;
    sl_choice best = best_of(&grid, (sl_candidate[]){{alone, .most_gpus = 1}, {.cost = shared}}, 2);
    CHECK(best.candidate == is_large && best.strategy.size == (is_large ? GPUS : 1));
  }

  sl_candidate small = {.cost = product(1000)}, dearer = {.cost = product(2000)};
  CHECK(best_of(&grid, (sl_candidate[]){dearer, small, small}, 3).candidate == 1);

  /* A team grows until it holds the matrices. */
  grid = grid_with_gpus(leaders, nodes, 20 << 20);
  CHECK(best_of(&grid, &small, 1).strategy.size > 1);

  /* Spare GPUs repay their start only in a large call, unless a test has asked for them. */
  grid = grid_with_gpus(leaders, nodes, INT64_C(80) << 30);
  grid.topology.spare_count = 3 * GPUS;
  sl_candidate ways[] = {small, {small.cost, .takes_gpus_apart = true}};
  CHECK(best_of(&grid, ways, 2).candidate == 0);
  grid.settings.virtual_gpus = 4;
  CHECK(best_of(&grid, ways, 2).candidate == 1);
  grid.settings.virtual_gpus = 0;
  ways[0].cost = ways[1].cost = product(100000);
  CHECK(best_of(&grid, ways, 2).candidate == 1);
  return failures > 0;
}
