#include "algorithms/spectra/gram_svd.h"

#include <math.h>

#include "algorithms/factorizations/qr.h"
#include "algorithms/level3/gemm.h"
#include "algorithms/level3/symmetric.h"
#include "algorithms/spectra/standard_form.h"
#include "algorithms/steps/norm.h"
#include "algorithms/steps/permute.h"

/* V stays as orthogonal as an eigensolver's vectors for this many levels. */
enum { HARMLESS_LEVELS = 4 };
/* Up to three matrices lie beside the eigensolver, whose launches are a small part of the time. */
enum { SLABS_OF_VECTORS = 2 };

/* The unfinished block is the first rows and columns of W, where a team's tiles start, and has the
 * first columns of V. Behind it lie the reflectors of the levels so far. */
typedef struct {
  sl_job *job;
  const sl_square_svd *problem;
  sl_view W, V, tau;
  sl_scalar *diagonal; /* Of R, in the order in which it is finished. */
  double unit;         /* What a 1 in the block stands for. */
  double largest;      /* The largest singular value, once the first level has found it. */
} levels;

/* ---- How far a level reaches ---- */

/* The error that a row may have, in epsilons. A larger one saves levels, and the rounding of the
 * eigensolver itself grows like the root of the order. */
static double allowance_for(int64_t order) { return fmin(fmax(sqrt((double)order) / 4, 2), 16); }

/* `values` are the block's, falling. Errors here are in epsilons. */
static bool is_finished(const levels *l, const double *values, int64_t count, int64_t i) {
  double epsilon = sl_epsilon(l->W.type), allowance = allowance_for(l->W.cols.extent);
  /* The Gram matrix cannot tell values below the root of epsilon apart. */
  double of_row = values[0] * fmin(values[0] / values[i], 1 / sqrt(epsilon));
  double scale = fmax(values[i], l->problem->least_share * l->largest);
  if (of_row <= allowance * scale) return true;
  /* A value that stands apart errs only by the square of its row's error over the gap. */
  double gap = fmin(values[i - 1] - values[i], values[i] - (i + 1 < count ? values[i + 1] : 0));
  double of_value = of_row * (epsilon * of_row / gap);
  return of_row <= allowance * l->largest && of_value <= sqrt((double)l->W.cols.extent) * scale;
}

static int64_t count_finished(const levels *l, const double *values, int64_t count) {
  if (!(values[0] > 0)) return count;
  int64_t finished = 1;
  while (finished < count && is_finished(l, values, count, finished)) finished++;
  return finished;
}

/* ---- A level ---- */

/* A = A Z */
static void turn_columns(sl_job *job, sl_view A, sl_view Z, sl_view room) {
  sl_view product = sl_rows(room, 0, A.rows.extent);
  sl_gemm(job, SL_ONE, A, Z, SL_ZERO, product);
  sl_local_copy(job, SL_UPDATE, product, A);
  sl_join(job, sl_mark_memory(job));
}

/* Returns the eigenvectors of -A^H A, so that the largest singular values come first. */
static sl_view solve_gram_matrix(const levels *l, sl_view A, sl_view G, double *values) {
  sl_job *job = l->job;
  sl_rank_k(job, (sl_rank_update){SL_HERMITIAN, SL_MINUS_ONE, SL_ZERO, .A = sl_adjoint(A)}, G);
  sl_mirror_lower(job, G);
  sl_eigenproblem gram = {G, sl_norm(job, 'M', G), .values = values, .wants_vectors = true,
                          .least_slabs = SLABS_OF_VECTORS};
  sl_view Z = l->problem->eigensolver(job, &gram);
  sl_join(job, sl_mark_memory(job));
  for (int64_t i = 0; i < A.cols.extent && !sl_is_dry_run(job); i++)
    values[i] = l->unit * sqrt(fmax(-values[i], 0));
  return Z;
}

/* Makes the block's columns orthogonal as far as its Gram matrix can. Returns how many are. */
static int64_t separate_columns(levels *l, sl_view A) {
  sl_job *job = l->job;
  int64_t m = A.cols.extent;
  bool is_dry_run = sl_is_dry_run(job), is_first = m == l->W.cols.extent && !is_dry_run;
  double largest = sl_norm(job, 'M', A), scale = sl_unit_scale(A.type, largest);
  if (largest == 0 && !is_dry_run) return m;
  sl_mark mark = sl_mark_memory(job);
  sl_local_scale(job, SL_PANEL, (sl_scalar){scale, 0}, A);
  sl_join(job, mark);
  l->unit /= scale;
  double *values = sl_take_host(job, m, sizeof *values);
  /* The Gram matrix's room then takes the products, unless the vectors lie in it. */
  sl_view room = sl_take_matrix(job, A.type, l->W.rows, A.cols);
  sl_view Z = solve_gram_matrix(l, A, sl_rows(room, 0, m), values);
  if (Z.data == room.data) room = sl_take_matrix(job, A.type, room.rows, room.cols);
  turn_columns(job, A, Z, room);
  if (l->problem->wants_vectors && is_first) sl_local_copy(job, SL_UPDATE, Z, l->V);
  if (l->problem->wants_vectors && !is_first) turn_columns(job, sl_cols(l->V, 0, m), Z, room);
  if (is_first) l->largest = values[0];
  int64_t finished = is_dry_run ? m : count_finished(l, values, m);
  sl_join(job, mark);
  return finished;
}

static void note_diagonal(const levels *l, sl_view R, int64_t done) {
  sl_job *job = l->job;
  sl_mark mark = sl_mark_memory(job);
  const sl_scalar *r = sl_gather_diagonal(job, R);
  for (int64_t i = 0; i < R.cols.extent && !sl_is_dry_run(job); i++)
    l->diagonal[done + i] = (sl_scalar){l->unit * r[i].re, l->unit * r[i].im};
  sl_drop(job, mark);
}

/* Moves the first `shift` rows and columns of a block of order m to its end. */
static void rotate_block(const levels *l, int64_t m, int64_t shift) {
  sl_job *job = l->job;
  sl_mark mark = sl_mark_memory(job);
  int64_t *order = sl_take_host(job, m, sizeof *order);
  for (int64_t i = 0; i < m && !sl_is_dry_run(job); i++) order[i] = (i + shift) % m;
  sl_view A = sl_part(l->W, 0, 0, m, m);
  sl_reorder_rows(job, order, A);
  sl_reorder_rows(job, order, sl_transposed(A));
  if (l->problem->wants_vectors) sl_reorder_rows(job, order, sl_transposed(sl_cols(l->V, 0, m)));
  sl_drop(job, mark);
}

/* Returns the order of the block that it leaves. */
static int64_t take_level(levels *l, int64_t m) {
  sl_view A = sl_part(l->W, 0, 0, m, m);
  int64_t done = l->W.cols.extent - m, finished = separate_columns(l, A);
  sl_qr(l->job, A, sl_cols(l->tau, done, finished));
  note_diagonal(l, sl_part(A, 0, 0, finished, finished), done);
  rotate_block(l, m, finished);
  return m - finished;
}

/* ---- The result ---- */

/* V -= V (V^H V - I) / 2, which takes out the rounding that each level's product has added. */
static void restore_orthogonality(sl_job *job, sl_view V) {
  sl_mark mark = sl_mark_memory(job);
  sl_view E = sl_take_matrix(job, V.type, V.rows, V.cols), copy = sl_local_duplicate(job, V);
  sl_join(job, sl_mark_memory(job));
  sl_gemm(job, SL_ONE, sl_adjoint(V), V, SL_ZERO, E);
  sl_local_add_to_diagonal(job, SL_UPDATE, SL_MINUS_ONE, E);
  sl_join(job, sl_mark_memory(job));
  sl_gemm(job, (sl_scalar){-0.5, 0}, copy, E, SL_ONE, V);
  sl_join(job, mark);
}

/* V's columns take R's signs. */
static void make_diagonal_positive(const levels *l) {
  for (int64_t i = 0; i < l->W.cols.extent && !sl_is_dry_run(l->job); i++) {
    sl_scalar r = l->diagonal[i];
    double size = l->problem->values[i] = hypot(r.re, r.im);
    l->diagonal[i] = size > 0 ? (sl_scalar){r.re / size, -r.im / size} : SL_ONE;
  }
  if (l->problem->wants_vectors) sl_local_scale_columns(l->job, l->diagonal, l->V);
}

/* R's diagonal falls but for near ties, and for values that are only rounding. */
static void sort_triples(const levels *l) {
  sl_job *job = l->job;
  int64_t n = l->W.cols.extent, *order = sl_take_host(job, n, sizeof *order);
  if (!sl_is_dry_run(job)) sl_order_falling(l->problem->values, n, order);
  sl_reorder_eigenpairs(job, order, n, l->problem->values, l->V);
  if (l->problem->wants_vectors) sl_reorder_rows(job, order, sl_transposed(l->W));
}

sl_view sl_gram_svd(sl_job *job, const sl_square_svd *problem) {
  sl_view A = problem->A;
  int64_t n = A.cols.extent;
  sl_axis of_v = sl_axis_part(A.cols, 0, problem->wants_vectors ? n : 0);
  sl_view V = sl_take_matrix(job, A.type, A.rows, of_v);
  sl_mark mark = sl_mark_memory(job);
  levels l = {job, problem, A, V, sl_take_tau(job, A.type, n), .unit = 1};
  l.diagonal = sl_take_host(job, n, sizeof *l.diagonal);
  int64_t *orders = sl_take_host(job, n + 1, sizeof *orders), count = 0; /* Of the blocks. */
  sl_local_fill(job, SL_UPDATE, SL_WHOLE, SL_ZERO, V);
  sl_local_fill(job, SL_UPDATE, SL_DIAGONAL, SL_ONE, V);
  for (int64_t m = n; m > 0; m = take_level(&l, m)) {
    if (!sl_is_dry_run(job)) orders[count++] = m;
  }
  if (problem->wants_vectors) {
    if (count > HARMLESS_LEVELS || sl_is_dry_run(job)) restore_orthogonality(job, V);
    /* Back in their places, the reflectors are those of one QR. */
    while (count-- > 0) rotate_block(&l, orders[count], orders[count + 1]);
    sl_form_q(job, A, l.tau);
  }
  make_diagonal_positive(&l);
  sort_triples(&l);
  sl_join(job, mark);
  return V;
}
