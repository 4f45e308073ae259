/* What each routine takes, and the equation that its result must satisfy. */
#include <math.h>
#include <stdlib.h>

#include "problem.h"

static const structure general = {GENERAL, 0, 0};

static structure triangle(char uplo, char diag) { return (structure){TRIANGULAR, uplo, diag}; }

static void input(matrix *M, char op, int rows, int cols, structure form, contents values) {
  M->rows = op == 'N' ? rows : cols;
  M->cols = op == 'N' ? cols : rows;
  M->structure = form;
  M->contents = values;
}

static void output(matrix *M, int rows, int cols, structure form, contents values) {
  input(M, 'N', rows, cols, form, values);
  M->written = true;
}

static contents unless_zero(double complex factor, contents values) {
  return factor == 0 ? UNREAD : values;
}

static probe result_times(const matrix *M, probe x) {
  return output_times(M, M->structure, 'N', x);
}
static probe scaled(double complex factor, probe x) { return combine(factor, x, 0, x); }

#define A (&p->operands[0])
#define B (&p->operands[1])
#define C (&p->operands[2])

static void describe_gemm(problem *p) {
  input(A, p->options[0], p->m, p->k, general, unless_zero(p->alpha, RANDOM));
  input(B, p->options[1], p->k, p->n, general, unless_zero(p->alpha, RANDOM));
  output(C, p->m, p->n, general, unless_zero(p->beta, RANDOM));
}

static double check_gemm(const problem *p, probe x) {
  probe product = input_times(A, p->options[0], input_times(B, p->options[1], x));
  return mismatch(p->type, result_times(C, x),
                  combine(p->alpha, product, p->beta, input_times(C, 'N', x)));
}

static void describe_trsm(problem *p) {
  int order = p->options[0] == 'L' ? p->m : p->n;
  input(A, 'N', order, order, triangle(p->options[1], p->options[3]),
        unless_zero(p->alpha, WELL_CONDITIONED));
  output(B, p->m, p->n, general, unless_zero(p->alpha, RANDOM));
}

static double check_trsm(const problem *p, probe x) {
  char op = p->options[2];
  probe restored = p->alpha == 0          ? result_times(B, x)
                   : p->options[0] == 'L' ? input_times(A, op, result_times(B, x))
                                          : result_times(B, input_times(A, op, x));
  return mismatch(p->type, restored, scaled(p->alpha, input_times(B, 'N', x)));
}

static void describe_getrf(problem *p) {
  output(A, takes(p->routine, 'm') ? p->m : p->n, p->n, general,
         p->random_pivots ? RANDOM : SHUFFLED);
  A->flaw = p->flaw;
}

/* Swaps x's rows as IPIV says. Returns false if it names a row that it may not. */
static bool apply_pivots(const problem *p, probe x) {
  int steps = A->rows < A->cols ? A->rows : A->cols,
      *pivots = zeroed((size_t)steps, sizeof *pivots);
  for (int i = 0; i < A->local_rows; i++) {
    if (A->row_of[i] >= 0 && A->row_of[i] < steps) pivots[A->row_of[i]] = p->ipiv[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, pivots, steps, MPI_INT, MPI_MAX, A->grid->comm);
  bool valid = true;
  for (int i = 0; i < steps; i++) {
    int other = pivots[i] - A->i;
    valid &= other >= i && other < A->rows;
    if (!valid) break;
    struct probe_entry kept = x.entries[i];
    x.entries[i] = x.entries[other];
    x.entries[other] = kept;
  }
  free(pivots);
  return valid;
}

/* Partial pivoting keeps L's elements within 1, or within 2 in the norm |re| + |im|. */
static bool is_pivoted(const problem *p) {
  double largest = 0;
#pragma omp parallel for reduction(max : largest) schedule(static, 16) if (deserves_threads(A))
  for (int j = 0; j < A->local_cols; j++) {
    for (int i = 0; i < A->local_rows; i++) {
      if (!is_stored(triangle('L', 'U'), A->row_of[i], A->col_of[j])) continue;
      largest = fmax(largest, cabs(load(p->type, A->data, i + (size_t)j * A->ld)));
    }
  }
  double most = is_complex(p->type) ? sqrt(2) : 1;
  return grid_maximum(A->grid, largest) <= most * (1 + 4 * epsilon_of(p->type));
}

static double check_getrf(const problem *p, probe x) {
  probe swapped = input_times(A, 'N', x), U_x = output_times(A, triangle('U', 'N'), 'N', x);
  if (!apply_pivots(p, swapped) || !is_pivoted(p)) return INFINITY;
  return mismatch(p->type, swapped, output_times(A, triangle('L', 'U'), 'N', U_x));
}

static void describe_potrf(problem *p) {
  output(A, p->n, p->n, (structure){HERMITIAN, p->options[0], 'N'}, WELL_CONDITIONED);
  A->flaw = p->flaw;
}

/* With a flaw, this checks the minor before it. */
static double check_potrf(const problem *p, probe x) {
  char uplo = p->options[0];
  matrix minor = *A;
  minor.row_of = zeroed((size_t)A->local_rows, sizeof(int));
  minor.col_of = zeroed((size_t)A->local_cols, sizeof(int));
  int order = p->flaw ? p->flaw - 1 : p->n;
  for (int i = 0; i < A->local_rows; i++)
    minor.row_of[i] = A->row_of[i] < order ? A->row_of[i] : -1;
  for (int j = 0; j < A->local_cols; j++)
    minor.col_of[j] = A->col_of[j] < order ? A->col_of[j] : -1;
  probe half = output_times(&minor, triangle(uplo, 'N'), uplo == 'L' ? 'C' : 'N', x);
  double residual =
      mismatch(p->type, input_times(&minor, 'N', x),
               output_times(&minor, triangle(uplo, 'N'), uplo == 'L' ? 'N' : 'C', half));
  free(minor.row_of);
  free(minor.col_of);
  return residual;
}

static void add_right_sides(problem *p) {
  output(B, p->n, p->k, general, RANDOM);
  A->written = !p->routine->factored_by;
  B->written = !p->flaw;
}

static void describe_lu_solve(problem *p) {
  describe_getrf(p);
  add_right_sides(p);
}

static void describe_cholesky_solve(problem *p) {
  describe_potrf(p);
  add_right_sides(p);
}

static double check_solution(const problem *p, char op, probe x) {
  if (p->flaw) return 0; /* Then B must be untouched. */
  return mismatch(p->type, input_times(A, op, result_times(B, x)), input_times(B, 'N', x));
}

static double check_getrs(const problem *p, probe x) { return check_solution(p, p->options[0], x); }
static double check_potrs(const problem *p, probe x) { return check_solution(p, 'N', x); }

static double check_gesv(const problem *p, probe x) {
  double factors = check_getrf(p, x);
  return fmax(factors, check_solution(p, 'N', x));
}

static double check_posv(const problem *p, probe x) {
  double factor = check_potrf(p, x);
  return fmax(factor, check_solution(p, 'N', x));
}

#define FLOPS(name, count)                           \
  static double name(double m, double n, double k) { \
    (void)m, (void)n, (void)k;                       \
    return count;                                    \
  }

FLOPS(gemm_flops, 2 * (m * n * k))
FLOPS(trsm_flops, (m * m * n))
FLOPS(getrf_flops, fmin(m, n) * fmin(m, n) * (fmax(m, n) - fmin(m, n) / 3))
FLOPS(potrf_flops, (n * n * n) / 3)
FLOPS(solve_flops, 2 * (n * n * k))
FLOPS(gesv_flops, 2 * (n * n) * (n / 3 + k))
FLOPS(posv_flops, (n * n) * (n / 3 + 2 * k))

const routine routines[] = {
    {"gemm", "01mnkaABbC", {"NTC", "NTC"}, describe_gemm, check_gemm, gemm_flops, NULL, NULL},
    {"trsm",
     "0123mnaAB",
     {"LR", "LU", "NTC", "NU"},
     describe_trsm,
     check_trsm,
     trsm_flops,
     NULL,
     NULL},
    {"getrf", "mnApi", {NULL}, describe_getrf, check_getrf, getrf_flops, NULL, NULL},
    {"getrs", "0nkApBi", {"NTC"}, describe_lu_solve, check_getrs, solve_flops, NULL, "getrf"},
    {"gesv", "nkApBi", {NULL}, describe_lu_solve, check_gesv, gesv_flops, NULL, NULL},
    {"potrf", "0nAi", {"LU"}, describe_potrf, check_potrf, potrf_flops, NULL, NULL},
    {"potrs", "0nkABi", {"LU"}, describe_cholesky_solve, check_potrs, solve_flops, NULL, "potrf"},
    {"posv", "0nkABi", {"LU"}, describe_cholesky_solve, check_posv, posv_flops, NULL, NULL},
    {NULL},
};
