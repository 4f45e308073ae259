/* Hermitian eigenproblems, standard and generalized. The forms are those of
 * algorithms/spectra/standard_form.h. */
#include <math.h>

#include "algorithms/factorizations/cholesky.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/spectra/chains.h"
#include "algorithms/spectra/spread.h"
#include "algorithms/spectra/standard_form.h"
#include "algorithms/spectra/uncoupled.h"
#include "algorithms/steps/local.h"
#include "operations/eigen.h"
#include "operations/spectra.h"

typedef sl_eigen_arguments arguments;

/* The call's `replicated` array. */
typedef struct {
  sl_positions range;
  double values[];
} spectrum;

static int form_of(const sl_call *call) {
  const arguments *a = call->arguments;
  return a->inverse == SL_NO_INVERSE ? a->form : SL_FORM_BY_INVERSE;
}

static int64_t order_of(const sl_call *call) { return sl_matrix(call, SL_A)->rows.count; }

/* Returns the most values in it. All values become a range of positions. */
static int64_t require_range(sl_call *call, scalift_range *range) {
  int64_t n = order_of(call);
  if (sl_option(call, "range", &range->kind, "AVI") == 'V') {
    sl_require(call, n == 0 || range->lower < range->upper,
               "the range's lower must be below its upper");
    sl_require_same(call, range->lower);
    sl_require_same(call, range->upper);
    return n;
  }
  if (range->kind != 'I') *range = (scalift_range){.kind = 'I', .first = 1, .last = n};
  sl_require(call,
             range->first >= 1 && range->first <= sl_max(n, 1) &&
                 range->last >= sl_min(n, range->first) && range->last <= n,
             "the range must have 1 <= first <= last <= the order of A");
  sl_require_same(call, (double)range->first);
  sl_require_same(call, (double)range->last);
  return sl_ok(&call->problem) ? range->last - range->first + 1 : 0;
}

static void require_matrix(sl_call *call) {
  arguments *a = call->arguments;
  sl_require_uplo(call, &a->uplo, SL_HERMITIAN);
  sl_require_shape(call, a->A.cols.count == order_of(call), "A must be square");
}

static void require_form(sl_call *call) {
  const arguments *a = call->arguments;
  sl_require(call, a->form >= 1 && a->form <= 3, "form must be 1, 2 or 3");
  sl_require_same(call, a->form);
  sl_require_shape(call, a->B.rows.count == order_of(call) && a->B.cols.count == order_of(call),
                   "A and B must have one size");
}

static void check_standard(sl_call *call) {
  arguments *a = call->arguments;
  require_matrix(call);
  int64_t n = order_of(call), vectors = require_range(call, &a->range);
  if (sl_option(call, "jobz", &a->jobz, "VN") == 'V') {
    sl_require_shape(
        call, a->Z.rows.count == n && a->Z.cols.count >= vectors,
        "Z must have the rows of A, and a column for each value that the range can hold");
    a->Z.cols.count = vectors;
  } else {
    sl_omit_operand(call, sl_last_operand(call));
  }
  sl_require_same(call, a->seeks_all_digits);
  sl_require(call, a->found != NULL, "found must not be NULL");
  sl_require(call, n == 0 || a->values, "values must be a host array");
  if (n > 0) sl_require_on_host(call, "values", a->values);
  sl_require_info(call, a->info);
  call->replicated_bytes = (int64_t)sizeof(spectrum) + n * (int64_t)sizeof(double);
}

static void check_generalized(sl_call *call) {
  const arguments *a = call->arguments;
  require_form(call);
  check_standard(call);
  sl_require_same(call, a->inverse);
  if (a->inverse == SL_HAS_INVERSE) call->operands[SL_B].written = SL_NOTHING;
}

static void check_reduction(sl_call *call) {
  require_matrix(call);
  require_form(call);
}

static sl_cost solve_cost(const sl_call *call) {
  const arguments *a = call->arguments;
  double n = (double)order_of(call), vectors = (double)a->Z.cols.count;
  double of_b = a->form ? n * n * (4 * n / 3 + vectors) : 0;
  return sl_with_reduction((sl_cost){.flops = n * n * (4 * n / 3 + 10 * vectors / 3) + of_b}, n);
}

static sl_cost reduction_cost(const sl_call *call) {
  double n = (double)order_of(call);
  return (sl_cost){.flops = n * n * n,
                   .rows = n / 2,
                   .cols = n,
                   .depth = 2 * n,
                   .tile_alone = form_of(call) == 1 ? 0 : 1024};
}

/* Both triangles of A, in a matrix that may be overwritten. */
static sl_view need_hermitian(sl_call *call) {
  sl_job *job = &call->job;
  sl_view A = sl_need_operand(call, SL_A);
  sl_view whole =
      call->operands[SL_A].is_in_place ? sl_take_matrix(job, A.type, A.rows, A.cols) : A;
  char op = call->uplo == SL_LOWER ? 'N' : 'C';
  if (sl_is_alone(job)) {
    sl_local_expand(job, SL_UPDATE, SL_HERMITIAN, sl_apply(op, A), sl_apply(op, whole));
  } else {
    sl_local_make_diagonal_real(job, SL_UPDATE, A);
  }
  sl_join(job, sl_mark_memory(job));
  return whole;
}

/* In the dry run, a range of values has all of them. */
static sl_positions select_range(void *context) {
  const sl_call *call = context;
  spectrum *s = call->replicated;
  scalift_range range = ((const arguments *)call->arguments)->range;
  if (range.kind == 'I')
    return s->range = (sl_positions){range.first - 1, range.last - range.first + 1};
  if (sl_is_dry_run(&call->job)) return s->range = (sl_positions){0, order_of(call)};
  for (int64_t i = 0; i < order_of(call); i++) {
    /* As the caller will see it. */
    double value = sl_is_single(call->type) ? (float)s->values[i] : s->values[i];
    s->range.first += value <= range.lower;
    s->range.count += value > range.lower && value <= range.upper;
  }
  return s->range;
}

static sl_factor lower_of(sl_factor L) { return sl_triangular(SL_LOWER, SL_NON_UNIT, L); }

/* Returns whether B is positive definite. */
static bool factor_b(sl_call *call, sl_view L) {
  sl_factor B = sl_working(call, L), factor = sl_as_result(lower_of(B));
  sl_equation equation = sl_product_equation((sl_term){SL_ONE, {factor, sl_with_op('C', factor)}},
                                             sl_symmetric(SL_HERMITIAN, SL_LOWER, B));
  sl_check check = sl_begin_step(call, equation);
  int64_t minor = sl_cholesky(&call->job, L);
  if (minor == 0) {
    sl_end_step(call, equation, check);
    return true;
  }
  call->info = order_of(call) + minor;
  sl_done(&call->job, sl_part(call->views[SL_B], 0, 0, minor - 1, minor - 1));
  return false;
}

/* It is L X that is close to I, and L must be read first. */
static void invert_factor(sl_call *call, sl_view L) {
  sl_job *job = &call->job;
  sl_factor before = sl_with_op('C', lower_of(sl_working(call, L)));
  sl_equation equation = sl_inverse_equation((sl_term){SL_ONE, {sl_as_result(before), before}});
  sl_check check = sl_begin_step(call, equation);
  sl_mark mark = sl_mark_memory(job);
  sl_view X = sl_inverse_of_triangle(job, SL_LOWER, SL_NON_UNIT, L);
  sl_local_add_band(job, SL_UPDATE, sl_band_of(SL_LOWER, SL_NON_UNIT), SL_ONE, X, SL_ZERO, L);
  sl_join(job, mark);
  sl_end_step(call, equation, check);
}

/* L C L^H = A, or C = L A L^H, or C = L^H A L */
static sl_equation standard_form_equation(int form, sl_factor A, sl_factor L, sl_factor C) {
  sl_factor adjoint = sl_with_op('C', L);
  if (form == SL_FORM_BY_INVERSE) return sl_product_equation((sl_term){SL_ONE, {L, A, adjoint}}, C);
  return form == 1 ? sl_product_equation((sl_term){SL_ONE, {L, C, adjoint}}, A)
                   : sl_product_equation((sl_term){SL_ONE, {adjoint, A, L}}, C);
}

static void take_standard_form(sl_call *call, sl_view L, sl_view A) {
  sl_factor whole = sl_working(call, A);
  sl_equation equation = standard_form_equation(form_of(call), whole, lower_of(sl_working(call, L)),
                                                sl_as_result(whole));
  sl_check check = sl_begin_step(call, equation);
  sl_to_standard_form(&call->job, form_of(call), L, A);
  sl_mirror_lower(&call->job, A);
  sl_end_step(call, equation, check);
}

/* Z^H A = W Z^H, which needs A only before it is overwritten. */
static sl_equation eigen_equation(const sl_call *call, sl_view A, const double *values, sl_view Z) {
  sl_factor adjoint = sl_as_result(sl_working(call, sl_adjoint(Z))),
            W = sl_as_result(sl_values(values, Z.cols.extent));
  return (sl_equation){{{SL_ONE, {adjoint, sl_working(call, A)}}, {SL_MINUS_ONE, {W, adjoint}}},
                       .depth = order_of(call)};
}

static bool needs_the_reference(sl_call *call, sl_view A, const sl_spread *spread) {
  const arguments *a = call->arguments;
  return a->seeks_all_digits && sl_can_be_forwarded(call) &&
         (spread->is_sparse || sl_is_dry_run(&call->job)) &&
         sl_is_strongly_coupled_chain(&call->job, A);
}

/* Returns the vectors in the range, of which there may be none. The checks are of the matrix whose
 * uncoupled rows are zero, since huge ones would hide any error in the rest. */
static sl_view solve_standard(sl_call *call, sl_view A, sl_hermitian_solver *solver,
                              bool is_plain) {
  const arguments *a = call->arguments;
  sl_job *job = &call->job;
  spectrum *s = call->replicated;
  int64_t n = order_of(call);
  sl_row_sizes sizes = sl_measure_rows(job, A);
  if ((call->info = !sizes.is_finite)) return sl_cols(A, 0, 0);
  sl_uncoupled_rows rows = sl_take_out_uncoupled_rows(job, A, &sizes);
  sl_spread spread = sl_spread_of(job, A, call->uplo, &sizes);
  if (needs_the_reference(call, A, &spread)) {
    sl_give_way(call, "bisection finds even the tiny values of a tridiagonal matrix to all digits");
    return sl_cols(A, 0, 0);
  }
  if (is_plain && spread.is_wide) {
    sl_give_way(call, "its rows differ widely in size");
    return sl_cols(A, 0, 0);
  }
  /* The vectors say nothing of the values outside the range. */
  bool has_all = a->jobz == 'V' && a->range.kind == 'I' && a->Z.cols.count == n;
  sl_invariants invariants =
      has_all ? (sl_invariants){0} : sl_invariants_of(call, A, spread.largest, true);
  sl_check check =
      a->jobz == 'V' ? sl_begin_step(call, eigen_equation(call, A, s->values, A)) : (sl_check){0};
  sl_eigenproblem problem = {A,
                             spread.largest,
                             spread.least_scale,
                             s->values,
                             a->jobz == 'V',
                             select_range,
                             .context = call};
  sl_view Z = sl_solve_coupled_rows(job, &rows, solver, &problem);
  const double *values = sl_values_without_uncoupled(job, &rows, n);
  if (!has_all) sl_verify_values(call, invariants, values, n);
  if (Z.cols.extent == 0) return Z;
  sl_equation equation = eigen_equation(call, A, values + s->range.first, Z);
  equation.norm = is_plain ? spread.norm : 0;
  sl_end_step(call, equation, check);
  sl_verify_orthonormal(call, Z);
  return Z;
}

static void take_vectors_of_form(sl_call *call, sl_view L, sl_view Z) {
  sl_factor factor = lower_of(sl_working(call, L)), before = sl_working(call, Z),
            after = sl_as_result(before);
  int form = form_of(call);
  if (form != 3) factor = sl_with_op('C', factor);
  sl_equation equation = form == 3 || form == SL_FORM_BY_INVERSE
                             ? sl_product_equation((sl_term){SL_ONE, {factor, before}}, after)
                             : sl_product_equation((sl_term){SL_ONE, {factor, after}}, before);
  sl_check check = sl_begin_step(call, equation);
  sl_vectors_of_form(&call->job, form, L, Z);
  sl_end_step(call, equation, check);
}

void sl_solve_eigenproblem(sl_call *call, sl_hermitian_solver *solver, bool is_plain) {
  const arguments *a = call->arguments;
  const sl_eigen_adapter *adapter = call->prepared;
  sl_view L = a->form ? sl_need_operand(call, SL_B) : (sl_view){0};
  *(spectrum *)call->replicated = (spectrum){0}; /* The dry run has filled it. */
  if (a->form && a->inverse != SL_HAS_INVERSE && !factor_b(call, L)) return;
  if (a->inverse == SL_FINDS_INVERSE) invert_factor(call, L);
  /* It has arrived meanwhile. */
  sl_view A = adapter ? adapter->need_hermitian(call) : need_hermitian(call);
  if (a->form) take_standard_form(call, L, A);
  sl_view Z = solve_standard(call, A, solver, is_plain);
  if (Z.cols.extent == 0) return;
  if (a->form) take_vectors_of_form(call, L, Z);
  if (adapter) {
    adapter->return_vectors(call, A, Z);
  } else if (!sl_is_dry_run(&call->job)) {
    sl_return_result(call, sl_last_operand(call), Z);
  }
}

static void deliver(sl_call *call) {
  const arguments *a = call->arguments;
  const spectrum *s = call->replicated;
  bool not_finite = call->info == 1;
  *a->found = s ? (int)s->range.count : 0;
  if (!s) return;
  bool has_all = not_finite || (a->wants_all_values && call->info == 0);
  for (int64_t i = 0; i < (has_all ? order_of(call) : s->range.count); i++)
    sl_set_element(sl_real_type(call->type), a->values, i,
                   (sl_scalar){not_finite ? NAN : s->values[has_all ? i : s->range.first + i], 0});
}

static void verify_reduction(sl_call *call) {
  sl_expect(call, standard_form_equation(form_of(call), sl_whole_matrix(call, sl_input(call, SL_A)),
                                         sl_lower_triangle(call, sl_input(call, SL_B)),
                                         sl_whole_matrix(call, sl_result(call, SL_A))));
}

static void reduce(sl_call *call) {
  sl_view L = sl_need_operand(call, SL_B), A = need_hermitian(call);
  sl_to_standard_form(&call->job, form_of(call), L, call->uplo == SL_LOWER ? A : sl_adjoint(A));
  sl_return_result(call, SL_A, A);
}

#define SOLVE                                                                 \
  .methods = sl_eigen_methods, .is_not_unique = true, .verifies_steps = true, \
  .is_verified_by_default = true, .cost = solve_cost, .deliver = deliver

const sl_operation scalift_op_heevx = {
    .name = "heevx",
    .operands = {{SL_MATRIX(arguments, A), SL_READ, SL_ALL_OF_HERMITIAN},
                 {SL_MATRIX(arguments, Z), SL_WRITE_ONLY}},
    SOLVE,
    .check = check_standard};

const sl_operation scalift_op_hegvx = {
    .name = "hegvx",
    .operands = {{SL_MATRIX(arguments, A), SL_READ, SL_ALL_OF_HERMITIAN},
                 {SL_MATRIX(arguments, B), SL_READ_WRITE, SL_LOWER_OF_SYMMETRIC},
                 {SL_MATRIX(arguments, Z), SL_WRITE_ONLY}},
    SOLVE,
    .check = check_generalized};

const sl_operation scalift_op_hegst = {
    .name = "hegst",
    .operands = {{SL_MATRIX(arguments, A), SL_READ_WRITE, SL_ALL_OF_HERMITIAN},
                 {SL_MATRIX(arguments, B), SL_READ, SL_LOWER_OF_SYMMETRIC}},
    .check = check_reduction,
    .cost = reduction_cost,
    .verify = verify_reduction,
    .methods = SL_METHODS(SL_IN_CORE(reduce))};
