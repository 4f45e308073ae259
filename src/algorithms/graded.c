#include "algorithms/graded.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "algorithms/local.h"
#include "algorithms/qr.h"

/* A row in so many may be small by chance, as on a diagonal that passes through zero. */
enum { ROWS_PER_CHANCE = 64 };
enum { PANEL_WIDTH = 32, REFLECTORS_AT_A_TIME = 128, MOST_SWEEPS_PER_VALUE = 30 };

static int by_scale(const void *first, const void *second, void *scales) {
  int64_t i = *(const int64_t *)first, j = *(const int64_t *)second;
  double a = ((const double *)scales)[i], b = ((const double *)scales)[j];
  return a != b ? (a < b) - (a > b) : (i > j) - (i < j);
}

/* In D M D, with M of order 1, row i has the scale d_i^2. That is its diagonal element, unless that
 * is small by chance. Its largest element is about d_i d_max. */
bool sl_is_graded(sl_type type, int64_t n, const double *sizes, double *scales, int64_t *order) {
  double largest = 0, threshold = sqrt(sl_epsilon(type));
  for (int64_t i = 0; i < n; i++) largest = fmax(largest, sizes[i]);
  int64_t small = 0;
  for (int64_t i = 0; i < n && largest > 0; i++) {
    scales[i] = fmax(sizes[n + i] / largest, pow(sizes[i] / largest, 2));
    small += sizes[i] > 0 && scales[i] < threshold;
    order[i] = i;
  }
  if (small <= n / ROWS_PER_CHANCE) return false;
  qsort_r(order, (size_t)n, sizeof *order, by_scale, scales);
  return true;
}

static sl_view take(sl_job *job, sl_type type, int64_t rows, int64_t cols) {
  return sl_take_matrix(job, type, sl_working_axis(job, rows, SL_OVER_ROWS),
                        sl_working_axis(job, cols, SL_OVER_COLS));
}

static void gemm(sl_job *job, double alpha, sl_view A, sl_view B, double beta, sl_view C) {
  sl_local_gemm(job, SL_PANEL, (sl_scalar){alpha, 0}, A, B, (sl_scalar){beta, 0}, C);
}

/* A panel's updates are put off: the matrix is A - P Q^H. Each reflector adds (v, w) to P, and (w,
 * v) to Q. */
typedef struct {
  sl_view A, P, Q, u, products;
} reduction;

/* Column k, which is the panel's column j. */
static void reduce_column(sl_job *job, const reduction *r, int64_t k, int64_t j, sl_view tau) {
  int64_t left = r->A.rows.extent - k - 1;
  sl_view P = sl_part(r->P, k + 1, 0, left, 2 * j), Q = sl_part(r->Q, k + 1, 0, left, 2 * j);
  sl_view v = sl_part(r->P, k + 1, 2 * j, left, 1), w = sl_part(r->P, k + 1, 2 * j + 1, left, 1);
  sl_view u = sl_rows(r->u, 0, left), t = sl_rows(r->products, 0, 2 * j),
          s = sl_rows(r->products, 0, 1);
  sl_submit(job->device, SL_PANEL,
            &(sl_task){.kernel = SL_REFLECTOR,
                       .c = sl_local(sl_part(r->A, k + 1, k, left, 1)),
                       .b = sl_local(v),
                       .values = tau.data});
  /* w = (A22 - P Q^H) u, with u = tau v */
  gemm(job, 1, v, tau, 0, u);
  gemm(job, 1, sl_part(r->A, k + 1, k + 1, left, left), u, 0, w);
  gemm(job, 1, sl_adjoint(Q), u, 0, t);
  gemm(job, -1, P, t, 1, w);
  /* w -= u (w^H v) / 2 */
  gemm(job, 1, sl_adjoint(w), v, 0, s);
  gemm(job, -0.5, u, s, 1, w);
  sl_local_copy(job, SL_PANEL, w, sl_part(r->Q, k + 1, 2 * j, left, 1));
  sl_local_copy(job, SL_PANEL, v, sl_part(r->Q, k + 1, 2 * j + 1, left, 1));
}

/* As LAPACK's HETRD does for a lower triangle. */
static void tridiagonalize(sl_job *job, sl_view A, sl_view tau) {
  int64_t n = A.rows.extent, width = INT64_C(2) * PANEL_WIDTH;
  reduction r = {A, take(job, A.type, n, width), take(job, A.type, n, width),
                 take(job, A.type, n, 1), take(job, A.type, width, 1)};
  for (int64_t k = 0, j = 0; k < n && sl_is_working(job->device); k++, j++) {
    /* Column k is brought up to date, and at the end of a panel all those after it. */
    int64_t cols = j == PANEL_WIDTH ? n - k : 1;
    gemm(job, -1, sl_part(r.P, k, 0, n - k, 2 * j), sl_adjoint(sl_part(r.Q, k, 0, cols, 2 * j)), 1,
         sl_part(A, k, k, n - k, cols));
    j %= PANEL_WIDTH;
    if (k + 1 < n) reduce_column(job, &r, k, j, sl_cols(tau, k, 1));
  }
}

typedef struct {
  int64_t n;
  double *diagonal, *beside; /* beside[i] couples i and i + 1. */
  double *rotations;         /* The last sweep's cosines and sines. */
} tridiagonal;

static void read_tridiagonal(sl_job *job, sl_view A, const tridiagonal *T) {
  int64_t n = T->n;
  const void *diagonal = sl_read_diagonal(job, A),
             *beside = sl_read_diagonal(job, sl_part(A, 1, 0, n - 1, n - 1));
  for (int64_t i = 0; i < n && !sl_is_dry_run(job); i++) {
    T->diagonal[i] = sl_element(A.type, diagonal, i).re;
    T->beside[i] = i + 1 < n ? sl_element(A.type, beside, i).re : 0;
  }
}

/* Beside its own two rows, and not beside the whole matrix. */
static bool is_negligible(const tridiagonal *T, int64_t i) {
  return fabs(T->beside[i]) <=
         DBL_EPSILON / 2 * sqrt(fabs(T->diagonal[i])) * sqrt(fabs(T->diagonal[i + 1])) + DBL_MIN;
}

/* The rotation that takes (x, y) to (length, 0). Returns the length. A subnormal length has too few
 * digits to divide by: the rotation would not be orthogonal. */
static double find_rotation(double x, double y, double *cosine, double *sine) {
  double scale = fmax(fabs(x), fabs(y)) < DBL_MIN ? 1 / DBL_EPSILON : 1;
  double length = hypot(scale * x, scale * y);
  *cosine = length > 0 ? scale * x / length : 1;
  *sine = length > 0 ? scale * y / length : 0;
  return length / scale;
}

/* One implicit QR step with Wilkinson's shift, from row `from` to row `to`, either way. */
static void sweep(const tridiagonal *T, int64_t from, int64_t to) {
  int64_t step = to > from ? 1 : -1;
  double *d = T->diagonal, *pair = T->rotations;
  /* e[i - behind] couples i and i + step. */
  double *e = T->beside;
  int64_t behind = step < 0;
  double last = e[to - step - behind], ratio = (d[to - step] - d[to]) / (2 * last);
  double head = d[from] - d[to] + last / (ratio + copysign(hypot(ratio, 1), ratio));
  double cosine = 1, sine = 1, moved = 0;
  for (int64_t i = from; i != to; i += step) {
    double bulge = sine * e[i - behind], rest = cosine * e[i - behind];
    double length = find_rotation(head, bulge, &cosine, &sine);
    *pair++ = cosine;
    *pair++ = sine;
    if (i != from) e[i - step - behind] = length;
    double kept = d[i] - moved, change = (d[i + step] - kept) * sine + 2 * cosine * rest;
    moved = sine * change;
    d[i] = kept + moved;
    head = cosine * change - rest;
  }
  d[to] -= moved;
  e[to - step - behind] = head;
}

static void rotate_vectors(sl_job *job, const tridiagonal *T, sl_buffer pairs, int64_t from,
                           int64_t to, sl_view Z) {
  int64_t count = llabs(to - from), parts = sl_is_complex(Z.type) ? 2 : 1;
  sl_block real = sl_local(sl_cols(Z, sl_min(from, to), count + 1));
  real.type = sl_real_type(Z.type);
  real.rows *= parts;
  real.ld *= parts;
  sl_write(job->device, SL_PANEL, pairs.data, T->rotations, 2 * count * (int64_t)sizeof(double));
  sl_submit(
      job->device, SL_PANEL,
      &(sl_task){.kernel = SL_ROTATE, .c = real, .values = pairs.data, .backwards = to < from});
}

/* The other end of the unreduced block that ends at row `to`, no farther than `start`. */
static int64_t split_off(const tridiagonal *T, int64_t start, int64_t to) {
  int64_t from = to, step = to > start ? 1 : -1;
  while (from != start && !is_negligible(T, sl_min(from, from - step))) from -= step;
  if (from != start && from != to) T->beside[sl_min(from, from - step)] = 0;
  return from;
}

/* Each block that the matrix starts with is swept from its larger end. Z may have no rows. */
static void diagonalize(sl_job *job, const tridiagonal *T, sl_view Z) {
  sl_buffer pairs = sl_take(job, 2 * T->n * (int64_t)sizeof(double));
  int64_t sweeps_left = MOST_SWEEPS_PER_VALUE * T->n;
  for (int64_t first = 0, last; first < T->n && sl_is_working(job->device); first = last + 1) {
    for (last = first; last + 1 < T->n && !is_negligible(T, last);) last++;
    bool downwards = fabs(T->diagonal[first]) >= fabs(T->diagonal[last]);
    int64_t start = downwards ? first : last, to = first + last - start, step = downwards ? 1 : -1;
    while (to != start && sl_is_working(job->device)) {
      int64_t from = split_off(T, start, to);
      if (from == to) {
        to -= step;
        continue;
      }
      sweep(T, from, to);
      if (Z.rows.extent > 0) rotate_vectors(job, T, pairs, from, to, Z);
      sl_device_check(job->device, "eigensolver", sweeps_left-- ? NULL : "it did not converge");
    }
  }
}

/* Z = Q, from the reflectors under A's subdiagonal */
static void form_q(sl_job *job, sl_view A, sl_view tau, sl_view Z) {
  int64_t n = A.rows.extent - 1, tile = job->tile;
  sl_local_fill(job, SL_PANEL, SL_WHOLE, SL_ZERO, Z);
  sl_local_fill(job, SL_PANEL, SL_DIAGONAL, SL_ONE, Z);
  sl_join(job, sl_mark_memory(job));
  job->tile = sl_min(tile, REFLECTORS_AT_A_TIME);
  if (n > 0) sl_apply_q(job, 'N', sl_part(A, 1, 0, n, n), tau, sl_part(Z, 1, 1, n, n));
  job->tile = tile;
}

void sl_graded_eigen(sl_job *job, sl_view A, bool wants_vectors, double *values) {
  sl_mark mark = sl_mark_memory(job);
  int64_t n = A.rows.extent;
  sl_view tau = sl_take_tau(job, A.type, n - 1),
          Z = take(job, A.type, wants_vectors ? n : 0, wants_vectors ? n : 0);
  tridiagonal T = {n, values, sl_take_host(job, n, sizeof(double)),
                   sl_take_host(job, 2 * n, sizeof(double))};
  tridiagonalize(job, A, tau);
  read_tridiagonal(job, A, &T);
  if (wants_vectors) form_q(job, A, tau, Z);
  diagonalize(job, &T, Z);
  if (wants_vectors) sl_local_copy(job, SL_PANEL, Z, A);
  sl_join(job, mark);
}
