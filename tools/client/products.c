/* Level 3. */
#include "equations.h"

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

static double check_trmm(const problem *p, probe x) {
  char op = p->options[2];
  probe product = p->options[0] == 'L' ? input_times(A, op, input_times(B, 'N', x))
                                       : input_times(B, 'N', input_times(A, op, x));
  return mismatch(p->type, result_times(B, x), scaled(p->alpha, product));
}

static bool is_hermitian(const problem *p) { return p->routine->name[0] == 'h'; }

static structure mirrored(const problem *p, char uplo) {
  return (structure){.kind = is_hermitian(p) ? HERMITIAN : SYMMETRIC, .uplo = uplo, .diag = 'N'};
}

static void describe_symm(problem *p) {
  int order = p->options[0] == 'L' ? p->m : p->n;
  input(A, 'N', order, order, mirrored(p, p->options[1]), unless_zero(p->alpha, RANDOM));
  input(B, 'N', p->m, p->n, general, unless_zero(p->alpha, RANDOM));
  output(C, p->m, p->n, general, unless_zero(p->beta, RANDOM));
}

static double check_symm(const problem *p, probe x) {
  bool left = p->options[0] == 'L';
  probe product = input_times(left ? A : B, 'N', input_times(left ? B : A, 'N', x));
  return mismatch(p->type, result_times(C, x),
                  combine(p->alpha, product, p->beta, input_times(C, 'N', x)));
}

static void describe_rank_k(problem *p) {
  int inputs = operand_count(p->routine) - 1;
  if (is_hermitian(p)) p->beta = creal(p->beta);
  if (is_hermitian(p) && inputs == 1) p->alpha = creal(p->alpha);
  for (int i = 0; i < inputs; i++)
    input(&p->operands[i], p->options[1], p->n, p->k, general, unless_zero(p->alpha, RANDOM));
  output(&p->operands[inputs], p->n, p->n, mirrored(p, p->options[0]),
         unless_zero(p->beta, RANDOM));
  p->operands[inputs].written = p->beta != 1 || (p->alpha != 0 && p->k != 0);
}

/* op(left) op(right)' x */
static probe outer_product(const problem *p, const matrix *left, const matrix *right, probe x) {
  char back = (char)(p->options[1] != 'N' ? 'N' : is_hermitian(p) ? 'C' : 'T');
  return input_times(left, p->options[1], input_times(right, back, x));
}

static double check_rank_k(const problem *p, probe x) {
  const matrix *result = takes(p->routine, 'C') ? C : B;
  if (!result->written) return 0;
  probe update =
      result == B ? scaled(p->alpha, outer_product(p, A, A, x))
                  : combine(p->alpha, outer_product(p, A, B, x),
                            is_hermitian(p) ? conj(p->alpha) : p->alpha, outer_product(p, B, A, x));
  return mismatch(p->type, result_times(result, x),
                  combine(1, update, p->beta, input_times(result, 'N', x)));
}

FLOPS(gemm_flops, 2 * (m * n * k))
FLOPS(triangle_flops, (m * m * n))
FLOPS(symm_flops, 2 * (m * m * n))
FLOPS(rank_k_flops, (n * n * k))
FLOPS(rank_2k_flops, 2 * (n * n * k))

const routine products[] = {
    {"gemm", "01mnkaABbC", describe_gemm, check_gemm, gemm_flops, .options = {"NTC", "NTC"}},
    {"trsm", "0123mnaAB", describe_trsm, check_trsm, triangle_flops,
     .options = {"LR", "LU", "NTC", "NU"}},
    {"trmm", "0123mnaAB", describe_trsm, check_trmm, triangle_flops,
     .options = {"LR", "LU", "NTC", "NU"}},
    {"symm", "01mnaABbC", describe_symm, check_symm, symm_flops, .options = {"LR", "LU"}},
    {"hemm", "01mnaABbC", describe_symm, check_symm, symm_flops, .options = {"LR", "LU"},
     .types = "cz"},
    {"syrk", "01nkaAbB", describe_rank_k, check_rank_k, rank_k_flops, .options = {"LU", "NT"}},
    {"herk", "01nkaAbB", describe_rank_k, check_rank_k, rank_k_flops, .options = {"LU", "NC"},
     .types = "cz"},
    {"syr2k", "01nkaABbC", describe_rank_k, check_rank_k, rank_2k_flops, .options = {"LU", "NT"}},
    {"her2k", "01nkaABbC", describe_rank_k, check_rank_k, rank_2k_flops, .options = {"LU", "NC"},
     .types = "cz"},
    {0},
};
