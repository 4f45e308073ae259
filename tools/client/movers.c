/* Sums, transposes and copies. */
#include <string.h>

#include "equations.h"

static char op_of(const problem *p) {
  const char *name = p->routine->name;
  if (takes(p->routine, 'g')) return 'N';
  if (strncmp(name, "tran", 4) == 0) return name[4] == 'c' ? 'C' : 'T';
  return p->options[takes(p->routine, '1')];
}

static void describe_sum(problem *p, structure form) {
  output(B, p->m, p->n, form, unless_zero(p->beta, RANDOM));
  if (op_of(p) != 'N') form.uplo = form.uplo == 'L' ? 'U' : 'L';
  input(A, op_of(p), p->m, p->n, form, unless_zero(p->alpha, RANDOM));
}

static void describe_geadd(problem *p) { describe_sum(p, general); }
static void describe_tradd(problem *p) { describe_sum(p, triangle(p->options[0], 'N')); }

static void describe_copy(problem *p) {
  p->alpha = 1;
  p->beta = 0;
  structure form = takes(p->routine, '0') ? triangle(p->options[0], p->options[1]) : general;
  if ((form.uplo == 'U') == (p->m > p->n)) form.shift = p->m - p->n;
  describe_sum(p, form);
}

static double check_sum(const problem *p, probe x) {
  return mismatch(p->type, result_times(B, x),
                  combine(p->alpha, input_times(A, op_of(p), x), p->beta, input_times(B, 'N', x)));
}

FLOPS(no_flops, 0)

const routine movers[] = {
    {"geadd", "0mnaAbB", describe_geadd, check_sum, no_flops, .options = {"NTC"}},
    {"tradd", "01mnaAbB", describe_tradd, check_sum, no_flops, .options = {"LU", "NTC"}},
    {"tran", "mnaAbB", describe_geadd, check_sum, no_flops, .types = "sd"},
    {"tranu", "mnaAbB", describe_geadd, check_sum, no_flops, .types = "cz"},
    {"tranc", "mnaAbB", describe_geadd, check_sum, no_flops, .types = "cz"},
    {"gemr2d", "mnABg", describe_copy, check_sum, no_flops, .options = {NULL}},
    {"trmr2d", "01mnABg", describe_copy, check_sum, no_flops, .options = {"LU", "NU"}},
    {0},
};
