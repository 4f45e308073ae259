#include "bench_blas.h"

#include <math.h>
#include <scalift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench_row.h"
#include "client/gpu.h"
#include "client/matrix.h"
#include "runtime/symbols.h"

typedef const void *in;
typedef void gemm(in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t);

typedef struct {
  int n;
  double *A, *B, *C;
} product;

/* No shim has the routines of level 1. */
static gemm *own_gemm(void) {
  void *library = sl_library_at(dlsym(RTLD_DEFAULT, "idamax_"));
  if (!library) die("there is no shared BLAS");
  return (gemm *)sl_function_in(library, "dgemm_");
}

/* Of one call on the slowest rank, in a run of enough for the clock. */
static double seconds_of(const client_grid *grid, gemm *function, product p) {
  int calls = (int)fmax(1e6 / (pow(p.n, 3) + 100), 1);
  MPI_Barrier(grid->comm);
  double one = 1, zero = 0, start = MPI_Wtime();
  for (int call = 0; call < calls; call++)
    function("N", "N", &p.n, &p.n, &p.n, &one, p.A, &p.n, p.B, &p.n, &zero, p.C, &p.n, 1, 1);
  return grid_maximum(grid, MPI_Wtime() - start) / calls;
}

static double *times_vector(int n, const double *A, const double *x) {
  double *y = zeroed((size_t)n, sizeof *y);
  for (size_t j = 0; j < (size_t)n; j++) {
    for (int i = 0; i < n; i++) y[i] += A[i + j * n] * x[j];
  }
  return y;
}

/* Of C x = A B x, in units of its rounding error. All the terms are positive. */
static double residual_of(product p) {
  const double *x = p.A;
  double *bx = times_vector(p.n, p.B, x), *abx = times_vector(p.n, p.A, bx),
         *cx = times_vector(p.n, p.C, x), worst = 0;
  for (int i = 0; i < p.n; i++) {
    double error = fabs(cx[i] - abx[i]) / (abx[i] * sqrt(p.n) * epsilon_of('d'));
    worst = isnan(error) ? INFINITY : fmax(worst, error);
  }
  free(bx), free(abx), free(cx);
  return worst;
}

static void print_line(const bench_row *r) {
  printf("dgemm, n = %d: %.4g s, and %.4g s at first; residual %.2g", r->n, r->later, r->first,
         r->residual);
  if (!isnan(r->reference))
    printf("; the BLAS's own: %.4g s, ratio %.3f, %.0f ns more", r->reference,
           r->later / r->reference, 1e9 * (r->later - r->reference));
  if (!isnan(r->vendor))
    printf("; V for all ranks' products: %.4g s, ratio %.2f", r->vendor, r->later / r->vendor);
  printf("\n");
}

bool time_blas(const client_grid *grid, int n, int repeats, bool has_reference) {
  size_t count = (size_t)n * n;
  product p = {n, zeroed(count, sizeof(double)), zeroed(count, sizeof(double)),
               zeroed(count, sizeof(double))};
  for (size_t i = 0; i < count; i++) {
    p.A[i] = 1 + (double)(scramble(2 * i) >> 11) * 0x1p-53;
    p.B[i] = 1 + (double)(scramble(2 * i + 1) >> 11) * 0x1p-53;
  }
  gemm *own = own_gemm(), *first = (gemm *)sl_function_in(RTLD_DEFAULT, "dgemm_");
  bench_row r = blank_row("dgemm", n);
  memcpy(r.shape, grid->shape, sizeof r.shape);
  int64_t served_before = scalift_served_calls("dgemm");
  r.first = seconds_of(grid, first, p);
  r.served = !grid_maximum(grid, scalift_served_calls("dgemm") == served_before);
  r.residual = grid_maximum(grid, residual_of(p));
  for (int run = 0; run < repeats; run++) {
    r.later = fmin(r.later, seconds_of(grid, first, p));
    if (has_reference) r.reference = fmin(r.reference, seconds_of(grid, own, p));
  }
  free(p.A), free(p.B), free(p.C);
  if (world_rank() > 0) return true;
  const client_gpu *gpu = load_gpu();
  int ranks = grid->shape[0] * grid->shape[1];
  if (gpu) r.vendor = ranks * gpu->vendor_seconds("gemm", 'd', "NN", n, n, n, repeats);
  (has_csv_rows() ? print_bench_row : print_line)(&r);
  return r.residual <= 4;
}
