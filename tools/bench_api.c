#include "bench_api.h"

#include <math.h>
#include <scalift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench_row.h"
#include "client/flags.h"
#include "client/gpu.h"
#include "client/matrix.h"

static void check(scalift_status status) {
  if (status != SCALIFT_OK) die("%s", scalift_last_error());
}

static scalift_matrix new_matrix(int rows, int cols) {
  scalift_matrix A;
  check(scalift_matrix_create(scalift_local_grid(), SCALIFT_DOUBLE, rows, cols, 0, &A));
  return A;
}

/* |X - Y| / |Y|, in units of the rounding error of sums of `terms` terms. X is overwritten. */
static double relative_distance(scalift_matrix X, scalift_matrix Y, int terms) {
  double distance, size;
  check(scalift_geadd('N', -1, Y, 1, X));
  check(scalift_norm('F', X, &distance));
  check(scalift_norm('F', Y, &size));
  return distance / size / (epsilon_of('d') * sqrt(terms));
}

/* A call of the C API that has returned was served. */
static bool print_row(bench_row row, const char *baseline) {
  row.served = true;
  if (has_csv_rows()) {
    print_bench_row(&row);
  } else {
    printf("%s, n = %d: %.5f s; %s: %.5f s; ratio %.2f; residual %.2g\n", row.routine, row.n,
           row.later, baseline, row.vendor, row.later / row.vendor, row.residual);
  }
  return row.residual <= 4;
}

static bool time_lu_without_pivots(const client_gpu *gpu, int n, int repeats) {
  scalift_matrix A = new_matrix(n, n), x = new_matrix(n, 1), y = new_matrix(n, 1);
  bench_row row = blank_row("scalift_getrf_nopiv", n);
  for (int run = 0, info; run <= repeats; run++) {
    check(scalift_random(1, A));
    check(scalift_add_to_diagonal(n, A));
    check(scalift_random(2, x));
    check(scalift_gemm('N', 'N', 1, A, x, 0, y));
    double start = MPI_Wtime();
    check(scalift_getrf_nopiv(A, &info));
    row.later = fmin(row.later, MPI_Wtime() - start);
  }
  check(scalift_getrs_nopiv('L', 'N', A, y));
  row.residual = relative_distance(y, x, n);
  scalift_free(A.data), scalift_free(x.data), scalift_free(y.data);
  row.vendor = gpu->vendor_seconds("getrf", 'd', "", n, n, n, repeats);
  return print_row(row, "the vendor's pivoted LU");
}

/* The residual is that of A Z = Z W. */
static bool time_eigenproblem(const client_gpu *gpu, int n, int repeats) {
  scalift_matrix A = new_matrix(n, n), Z = new_matrix(n, n), AZ = new_matrix(n, n);
  double *values = zeroed((size_t)n, sizeof *values);
  bench_row row = blank_row("scalift_heev", n);
  check(scalift_random(1, Z));
  check(scalift_random(2, AZ));
  check(scalift_geam('N', 'N', 1, Z, -1, AZ, A)); /* With a mean of 0, no value stands out. */
  for (int run = 0, info; run <= repeats; run++) {
    double start = MPI_Wtime();
    check(scalift_heev('V', 'L', A, values, Z, &info));
    row.later = fmin(row.later, MPI_Wtime() - start);
  }
  check(scalift_symm('L', 'L', 1, A, Z, 0, AZ));
  check(scalift_scale('R', SCALIFT_DOUBLE, values, Z));
  row.residual = relative_distance(AZ, Z, n);
  scalift_free(A.data), scalift_free(Z.data), scalift_free(AZ.data);
  free(values);
  row.vendor = gpu->vendor_seconds("syevd", 'd', "VL", n, n, n, repeats);
  return print_row(row, "the vendor's eigensolver");
}

static void *on_device(const client_gpu *gpu, const void *list, size_t bytes) {
  void *copy = gpu->allocate(bytes);
  gpu->copy(copy, list, bytes);
  return copy;
}

static bool time_batch(const client_gpu *gpu, int repeats) {
  enum { COUNT = 2000, LEAST = 16, MOST = 256 };
  static int sizes[3][COUNT];
  static void *arrays[4][COUNT];
  /* A column per item: A, B, and each library's C. */
  scalift_matrix pools[4];
  for (int i = 0; i < 4; i++) {
    check(scalift_random(i < 2 ? i : 2, pools[i] = new_matrix(MOST * MOST, COUNT)));
    for (int item = 0; item < COUNT; item++)
      arrays[i][item] = (double *)pools[i].data + item * pools[i].ld;
  }
  for (int i = 0; i < 3 * COUNT; i++)
    sizes[i % 3][i / 3] = LEAST + (int)(scramble(i) % (MOST - LEAST + 1));
  int(*on_gpu)[COUNT] = on_device(gpu, sizes, sizeof sizes), *m = on_gpu[0], *n = on_gpu[1],
  *k = on_gpu[2];
  void *(*lists)[COUNT] = on_device(gpu, arrays, sizeof arrays);

  bench_row row = blank_row("scalift_gemm_batched", MOST);
  for (int run = 0; run <= repeats; run++) {
    double start = MPI_Wtime();
    check(scalift_gemm_batched(SCALIFT_DOUBLE, COUNT, 'N', 'N', m, n, k, 1,
                               (scalift_batch){lists[0], m}, (scalift_batch){lists[1], k}, 0,
                               (scalift_batch){lists[2], m}));
    row.later = fmin(row.later, MPI_Wtime() - start);
  }
  row.vendor = gpu->loop_seconds(COUNT, (const int *[]){sizes[0], sizes[1], sizes[2]},
                                 (void *const *[]){arrays[0], arrays[1], arrays[3]}, repeats);
  row.residual = relative_distance(pools[2], pools[3], MOST);
  for (int i = 0; i < 4; i++) scalift_free(pools[i].data);
  gpu->release(on_gpu), gpu->release(lists);
  return print_row(row, "a loop of cuBLAS calls for its 2000 products of 16 to n");
}

bool time_api(const char *routine, int n, int repeats) {
  const client_gpu *gpu = load_gpu();
  if (!gpu) die("--api needs a GPU, and a build with CUDA");
  if (strcmp(routine, "getrf_nopiv") == 0) return time_lu_without_pivots(gpu, n, repeats);
  if (strcmp(routine, "heev") == 0) return time_eigenproblem(gpu, n, repeats);
  if (strcmp(routine, "gemm_batched") == 0) return time_batch(gpu, repeats);
  usage_error("with --api, --routine takes some of " API_ROUTINES ", not \"%s\"", routine);
}
