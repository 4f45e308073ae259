/* Hashes of results, for comparing runs. */
#include <stdio.h>

#include "scenario.h"

SCENARIO(print_fingerprints) {
  client_grid grid = open_grid(2, 2, 'R');
  const char *names[] = {"gemm", "gesv", "posv"};
  for (int r = 0; r < 3; r++) {
    problem p = plain_problem(names[r], 70, 8);
    p.ambiguous = true;
    create_problem(&p, &grid);
    fill_problem(&p, grid.context);
    expect_served_and_right(&p, grid.context);
    uint64_t hash = 0;
    for (const matrix *M = p.operands; M < p.operands + operand_count(p.routine); M++) {
      for (size_t i = 0; i < bytes_of(M); i++) hash = scramble(hash + (uint8_t)M->data[i]);
    }
    MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_BXOR, grid.comm);
    if (world_rank() == 0) printf("%s %llx\n", names[r], (unsigned long long)hash);
    destroy_problem(&p);
  }
}
