/* QR and LQ, and what is done with their Q. The call's vector is tau. */
#include "operations/qr.h"

#include <math.h>

#include "algorithms/factorizations/qr.h"
#include "call/verify.h"
#include "operations/operations.h"

typedef sl_qr_arguments arguments;

/* The dimension of A that counts the reflectors, and the one that they run along. */
static scalift_dimension across(const arguments *a) { return a->by_rows ? a->A.rows : a->A.cols; }
static scalift_dimension along(const arguments *a) { return a->by_rows ? a->A.cols : a->A.rows; }

static sl_band band_of_reflectors(const arguments *a) {
  return sl_band_of(a->by_rows ? SL_UPPER : SL_LOWER, SL_UNIT);
}

/* Ends each `check`. */
static void require_reflectors(sl_call *call) {
  const arguments *a = call->arguments;
  call->operands[SL_A].op = a->by_rows ? 'C' : 'N';
  sl_require_vector(call, a->by_rows ? 'N' : 'T', a->k);
}

static void check_factor(sl_call *call) {
  arguments *a = call->arguments;
  a->k = sl_min(a->A.rows.count, a->A.cols.count);
  require_reflectors(call);
}

static void check_form(sl_call *call) {
  const arguments *a = call->arguments;
  sl_require_shape(call, across(a).count <= along(a).count,
                   a->by_rows ? "A must have no more rows than columns"
                              : "A must have no more columns than rows");
  sl_require_shape(call, a->k >= 0 && a->k <= across(a).count,
                   "k must lie between 0 and the smaller size of A");
  sl_require_same(call, (double)a->k);
  call->operands[SL_A].read = band_of_reflectors(a);
  require_reflectors(call);
}

/* C Q is the adjoint of Q^H C^H. */
static void check_apply(sl_call *call) {
  arguments *a = call->arguments;
  bool left = sl_option(call, "side", &a->side, "LR") == 'L';
  sl_option(call, "trans", &a->trans, sl_is_complex(call->type) ? "NC" : "NTC");
  a->k = across(a).count;
  sl_require_shape(call, along(a).count == (left ? a->C.rows : a->C.cols).count,
                   "A's reflectors must be as long as C's columns (side L) or rows (side R)");
  sl_require_shape(call, a->k <= along(a).count,
                   "A must have no more reflectors than each has elements");
  call->operands[SL_A].read = band_of_reflectors(a);
  call->operands[sl_last_operand(call)].op = left ? 'N' : 'C';
  call->does_nothing = sl_is_empty(&a->C) || a->k == 0;
  require_reflectors(call);
}

sl_cost sl_qr_cost(double m, double n) {
  double steps = fmin(m, n);
  return (sl_cost){.flops = 4 * steps * (m * n - (m + n) * steps / 2 + steps * steps / 3),
                   .serial_steps = 3 * steps,
                   .rows = 2 * m - steps,
                   .cols = 2 * (2 * n - steps),
                   .depth = steps / 2,
                   .tile_alone = SL_QR_TILE};
}

sl_cost sl_reflection_cost(double m, double n, double k) {
  return (sl_cost){.flops = 2 * n * k * (2 * m - k),
                   .rows = m - k / 2,
                   .cols = 2 * n,
                   .depth = k,
                   .tile_alone = SL_QR_TILE};
}

static sl_cost factor_cost(const sl_call *call) {
  const arguments *a = call->arguments;
  return sl_qr_cost((double)along(a).count, (double)across(a).count);
}

static sl_cost form_cost(const sl_call *call) {
  const arguments *a = call->arguments;
  double k = (double)a->k;
  return sl_reflection_cost((double)along(a).count, (double)across(a).count - k / 2, k);
}

static sl_cost apply_cost(const sl_call *call) {
  const arguments *a = call->arguments;
  int64_t n = (a->side == 'L' ? a->C.cols : a->C.rows).count;
  return sl_reflection_cost((double)along(a).count, (double)n, (double)a->k);
}

sl_view sl_qr_step(sl_call *call) {
  sl_view A = sl_need_operand(call, SL_A);
  sl_view tau = sl_take_tau(&call->job, A.type, sl_min(A.rows.extent, A.cols.extent));
  sl_factor Q = sl_as_result(sl_reflectors('N', A, tau)), before = sl_working(call, A);
  sl_factor R = sl_as_result(sl_triangular(SL_UPPER, SL_NON_UNIT, before));
  sl_equation equation = {{{SL_ONE, {Q, R}}, {SL_MINUS_ONE, {before}}}, .depth = A.rows.extent};
  sl_check check = sl_begin_step(call, equation);
  /* A panel may leave as soon as it is factored, unless the check is still to come. */
  sl_qr(&call->job, sl_is_verified(call) ? A : call->views[SL_A], tau);
  sl_end_step(call, equation, check);
  return tau;
}

void sl_reflection_step(sl_call *call, char op, sl_view A, sl_view tau, sl_view C) {
  sl_factor before = sl_working(call, C);
  sl_equation equation = {
      {{SL_ONE, {sl_reflectors(op, A, tau), before}}, {SL_MINUS_ONE, {sl_as_result(before)}}},
      .depth = A.rows.extent};
  sl_check check = sl_begin_step(call, equation);
  sl_apply_q(&call->job, op, A, tau, C);
  sl_end_step(call, equation, check);
}

static void factor(sl_call *call) {
  sl_view tau = sl_qr_step(call);
  sl_read(&call->job, SL_PANEL, call->vector.numbers, tau.data, sl_vector_bytes(&call->vector));
}

static sl_view place_tau(sl_call *call) {
  const arguments *a = call->arguments;
  sl_view tau = sl_take_tau(&call->job, call->type, a->k);
  sl_write(call->job.device, SL_PANEL, tau.data, call->vector.numbers,
           sl_vector_bytes(&call->vector));
  return tau;
}

static void form(sl_call *call) {
  sl_view tau = place_tau(call), A = sl_need_operand(call, SL_A);
  sl_equation equation = {
      {{SL_ONE, {sl_reflectors('N', A, tau)}}, {SL_MINUS_ONE, {sl_as_result(sl_working(call, A))}}},
      .depth = A.rows.extent};
  sl_check check = sl_begin_step(call, equation);
  sl_form_q(&call->job, A, tau);
  sl_end_step(call, equation, check);
}

static void apply(sl_call *call) {
  const arguments *a = call->arguments;
  bool adjoint = (a->trans != 'N') ^ (a->side == 'R') ^ a->by_rows;
  sl_view tau = place_tau(call), A = sl_need_operand(call, SL_A);
  sl_reflection_step(call, adjoint ? 'C' : 'N', A, tau,
                     sl_need_operand(call, sl_last_operand(call)));
}

#define TAU(access) .vector = {SL_VECTOR(arguments, tau), access, SL_NUMBERS}

const sl_operation scalift_op_geqrf = {.name = "geqrf",
                                       .operands = {{SL_MATRIX(arguments, A), SL_READ_WRITE}},
                                       .verifies_steps = true,
                                       .check = check_factor,
                                       .cost = factor_cost,
                                       .methods = SL_METHODS(SL_IN_CORE(factor)),
                                       TAU(SL_WRITE_ONLY)};

const sl_operation scalift_op_ungqr = {.name = "ungqr",
                                       .operands = {{SL_MATRIX(arguments, A), SL_READ_WRITE}},
                                       .verifies_steps = true,
                                       .check = check_form,
                                       .cost = form_cost,
                                       TAU(SL_READ),
                                       .methods = SL_METHODS(SL_IN_CORE(form))};

const sl_operation scalift_op_unmqr = {
    .name = "unmqr",
    .operands = {{SL_MATRIX(arguments, A), SL_READ}, {SL_MATRIX(arguments, C), SL_READ_WRITE}},
    .verifies_steps = true,
    .check = check_apply,
    .cost = apply_cost,
    TAU(SL_READ),
    .methods = SL_METHODS(SL_IN_CORE(apply))};
