/* The least order at which `auto` serves a call of LAPACK. A call's order is the smallest of its
 * dimensions, which decides how many flops it does for each byte that it moves.
 *
 * Each figure must hold in two cases: for one rank whose LAPACK has 16 threads, and for 16 ranks
 * with one thread each, which take turns on the GPU. The second case sets those of the spectra,
 * where the ranks' launches take turns in the driver. The first sets the others, where the trip
 * counts most.
 *
 * `scalift-bench --lapack` measures both cases at these orders, and docs/lapack.md has the result.
 */
#pragma once

typedef enum {
  MOST_EIGENVECTORS, /* At least half of them are wanted. */
  FEW_EIGENVECTORS,  /* Fewer or none, which saves the CPU much more than the GPU. */
  STANDARD_FORM,
  LU_FACTORS,
  CHOLESKY_FACTORS,
  SOLUTIONS, /* From factors */
  GENERAL_INVERSE,
  DEFINITE_INVERSE,
  TRIANGULAR_INVERSE,
  REFLECTORS,
  PIVOTED_REFLECTORS,
  SINGULAR_VECTORS,
  SINGULAR_VALUES,
  THRESHOLD_COUNT
} threshold;

// clang-format off
static const int least_orders[THRESHOLD_COUNT][4] = {
    /*                         s     d     c     z */
    [MOST_EIGENVECTORS]  = { 768,  512,  448,  320},
    [FEW_EIGENVECTORS]   = {1024,  768,  640,  448},
    [STANDARD_FORM]      = {1536, 1024, 1024,  768},
    [LU_FACTORS]         = {3584, 2560, 2048, 1536},
    [CHOLESKY_FACTORS]   = {4096, 3072, 2560, 2048},
    [SOLUTIONS]          = {2048, 1536, 1024,  768},
    [GENERAL_INVERSE]    = {2048, 1280, 1024,  768},
    [DEFINITE_INVERSE]   = {3072, 2048, 1536, 1280},
    [TRIANGULAR_INVERSE] = {4096, 3072, 2560, 2048},
    [REFLECTORS]         = {1536, 1024,  896,  768},
    [PIVOTED_REFLECTORS] = {1536, 1280, 1024,  896},
    [SINGULAR_VECTORS]   = { 896,  640,  512,  448},
    [SINGULAR_VALUES]    = {1024,  768,  640,  512},
};
// clang-format on
