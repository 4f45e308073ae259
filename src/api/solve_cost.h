/* The costs that the triangular solve and the factorizations' solvers have in common. */
#pragma once

#include "api/forecast.h"

/* Solves with `triangles` triangles of order n and `sides` right sides. `stored` of the triangles
 * are placed. */
static inline sl_cost sl_solve_cost(double n, double sides, int triangles, int stored) {
  return (sl_cost){.flops = triangles * n * n * sides,
                   .placed = stored * n * n / 2 + n * sides,
                   .returned = n * sides,
                   .held = n * n + n * sides,
                   .rows = n / 2,
                   .cols = sides,
                   .depth = triangles * n};
}

/* A factorization and its solve in one call. The team's shape serves both. */
static inline sl_cost sl_driver_cost(sl_cost factor, double n, double sides) {
  sl_cost solve = sl_solve_cost(n, sides, 2, 0);
  factor.flops += solve.flops;
  factor.placed += solve.placed;
  factor.returned += solve.returned;
  factor.held += n * sides;
  factor.cols += 4 * sides;
  return factor;
}
