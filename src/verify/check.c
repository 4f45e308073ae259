#include "verify/check.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/scalars.h"

/* A sum of up to 2^31 terms, each of which may be some times the typical one. */
enum { GROWTH_EXPONENT = 24 };
enum { NORMWISE_EPSILONS = 64 }; /* What a method may err by, beside an equation's `norm`. */

bool sl_open_checker(sl_checker *checker, sl_grid *grid, sl_type type, int64_t longest,
                     int64_t entries, sl_problem *problem) {
  *checker =
      (sl_checker){.used = SL_MOST_TERMS * longest, .capacity = SL_MOST_TERMS * longest + entries};
  checker->room = sl_new_array(checker->capacity, sizeof *checker->room, problem);
  return checker->room && sl_open_prober(&checker->prober, grid, type, longest, problem);
}

void sl_close_checker(sl_checker *checker, sl_problem *problem) {
  sl_close_prober(&checker->prober, problem);
  free(checker->room);
}

static int factor_count(const sl_term *term) {
  int count = 0;
  while (count < SL_MOST_FACTORS && term->factors[count].kind != SL_NO_FACTOR) count++;
  return count;
}

/* The factors from this one on are inputs. */
static int first_early_factor(const sl_term *term) {
  int first = factor_count(term);
  while (first > 0 && !term->factors[first - 1].is_result) first--;
  return first;
}

static const sl_term *last_term(const sl_equation *equation) {
  const sl_term *last = &equation->terms[SL_MOST_TERMS - 1];
  while (sl_is_zero(last->scale)) last--;
  return last;
}

static int64_t columns_of(const sl_equation *equation) {
  const sl_term *last = last_term(equation);
  return last->factors[factor_count(last) - 1].view.cols.extent;
}

/* Each term has room for the longest vector. */
static sl_probe_entry *room_of(const sl_checker *checker, int term) {
  return checker->room + term * checker->prober.longest;
}

static sl_vector random_vector(const sl_checker *checker, const sl_equation *equation, int term) {
  sl_vector x = {.entries = room_of(checker, term)};
  if (!sl_is_dry_prober(&checker->prober)) sl_set_random(&x, columns_of(equation));
  return x;
}

static void copy_vector(const sl_vector *from, sl_probe_entry *entries, sl_vector *to) {
  *to = (sl_vector){from->count, from->exponent,
                    memcpy(entries, from->entries, (size_t)from->count * sizeof *entries)};
}

static int exponent_of(sl_scalar x) {
  int exponent;
  frexp(fmax(fabs(x.re), fabs(x.im)), &exponent);
  return exponent;
}

sl_probe_entry *sl_keep_entries(sl_checker *checker, int64_t count) {
  checker->used += count;
  assert(checker->used <= checker->capacity);
  return checker->room + checker->used - count;
}

void sl_forget_check(sl_checker *checker, const sl_check *check) { checker->used = check->mark; }

sl_check sl_begin_check(sl_checker *checker, const sl_equation *equation) {
  sl_check check = {.largest_exponent = INT_MIN, .mark = checker->used};
  for (int t = 0; t < SL_MOST_TERMS && !check.is_void; t++) {
    const sl_term *term = &equation->terms[t];
    check.is_void = !isfinite(term->scale.re) || !isfinite(term->scale.im);
    if (sl_is_zero(term->scale) || first_early_factor(term) == factor_count(term)) continue;
    sl_vector x = random_vector(checker, equation, t);
    for (int f = factor_count(term) - 1; f >= first_early_factor(term) && !check.is_void; f--) {
      check.is_void = !sl_multiply_vector(&checker->prober, &term->factors[f], &x);
      int exponent = x.exponent + (int)sl_max(exponent_of(term->scale), 0);
      check.largest_exponent = (int)sl_max(check.largest_exponent, exponent);
    }
    copy_vector(&x, sl_keep_entries(checker, x.count), &check.vectors[t]);
  }
  return check;
}

/* In units of epsilon. Sums of equal terms err in proportion to their length. */
static double rounding_of(int64_t depth) { return (double)depth + 32 * sqrt((double)depth) + 32; }

static double note(sl_checker *checker, double share) {
  checker->any_done = true;
  checker->worst = fmax(checker->worst, share);
  return share;
}

double sl_judge(sl_checker *checker, int64_t depth, double residual, double size) {
  const sl_prober *prober = &checker->prober;
  double bound =
      rounding_of(depth) * sl_epsilon(prober->type) + rounding_of(prober->longest) * DBL_EPSILON;
  return note(checker, residual == 0 ? 0 : isnan(residual) ? INFINITY : residual / size / bound);
}

static double judge_sum(sl_checker *checker, const sl_equation *equation,
                        const sl_vector vectors[]) {
  const sl_term *terms = equation->terms;
  int common = INT_MIN, largest_scale = 0;
  for (int t = 0; t < SL_MOST_TERMS; t++) {
    if (sl_is_zero(terms[t].scale)) continue;
    common = (int)sl_max(common, vectors[t].exponent + exponent_of(terms[t].scale));
    largest_scale = (int)sl_max(largest_scale, exponent_of(terms[t].scale));
  }
  sl_scalar scales[SL_MOST_TERMS];
  for (int t = 0; t < SL_MOST_TERMS; t++)
    scales[t] = sl_times_power_of_two(terms[t].scale, vectors[t].exponent - common);
  double squared_residual = 0, squared_size = 0;
  for (int64_t i = 0, count = vectors[last_term(equation) - terms].count; i < count; i++) {
    sl_probe_entry sum = {0};
    for (int t = 0; t < SL_MOST_TERMS; t++) {
      if (i < vectors[t].count)
        sl_add_probe_term(SL_COMPLEX_DOUBLE, &sum, scales[t], vectors[t].entries[i]);
    }
    squared_residual = sl_measured(SL_LARGEST, squared_residual, sum.re * sum.re + sum.im * sum.im);
    squared_size = sl_measured(SL_LARGEST, squared_size, sum.squares);
  }
  double residual = sqrt(squared_residual), size = sqrt(squared_size);
  /* A product may have underflowed before it was scaled. */
  size += ldexp(sl_least_normal(checker->prober.type) * sqrt((double)columns_of(equation)),
                largest_scale - common);
  /* Such a method's error does not grow with the depth, as the bound for the terms does. */
  size += ldexp(equation->norm, -common) * NORMWISE_EPSILONS / rounding_of(equation->depth);
  if (equation->is_unstable) size *= sqrt(fmax(ldexp(size, common), 1));
  return sl_judge(checker, equation->depth, residual, size);
}

static double give_no_verdict(sl_checker *checker) {
  checker->any_void = true;
  return 0;
}

/* A factor that is not finite is the caller's, an overflow, or else an error. */
static double judge_non_finite(sl_checker *checker, const sl_equation *equation,
                               const sl_check *check, const sl_factor *factor) {
  int most = sl_is_single(checker->prober.type) ? FLT_MAX_EXP : DBL_MAX_EXP;
  bool is_explained = !factor->is_result || equation->may_overflow ||
                      check->largest_exponent > most - GROWTH_EXPONENT;
  return is_explained ? give_no_verdict(checker) : note(checker, INFINITY);
}

double sl_end_check(sl_checker *checker, const sl_equation *equation, const sl_check *check) {
  const sl_job *job = checker->prober.job;
  if (check->is_void) return give_no_verdict(checker);
  sl_vector vectors[SL_MOST_TERMS] = {{0}};
  for (int t = 0; t < SL_MOST_TERMS; t++) {
    const sl_term *term = &equation->terms[t];
    if (sl_is_zero(term->scale)) continue;
    if (check->vectors[t].entries) {
      copy_vector(&check->vectors[t], room_of(checker, t), &vectors[t]);
    } else {
      vectors[t] = random_vector(checker, equation, t);
    }
    for (const sl_factor *A = term->factors + first_early_factor(term); A-- > term->factors;) {
      if (!A->is_result && !job && checker->inputs_change) return give_no_verdict(checker);
      if (!sl_multiply_vector(&checker->prober, A, &vectors[t]))
        return judge_non_finite(checker, equation, check, A);
    }
  }
  return job && !sl_is_working(job->device) ? 0 : judge_sum(checker, equation, vectors);
}

double sl_compare_checks(sl_checker *checker, int64_t cols, const sl_check *right,
                         const sl_check *other) {
  if (right->is_void) return give_no_verdict(checker);
  if (other->is_void) return note(checker, INFINITY);
  sl_factor A = {.kind = SL_ELEMENTS, .view.cols.extent = cols};
  return judge_sum(checker, &(sl_equation){.terms = {{SL_ONE, {A}}, {SL_MINUS_ONE, {A}}}},
                   (const sl_vector[SL_MOST_TERMS]){right->vectors[0], other->vectors[0]});
}
