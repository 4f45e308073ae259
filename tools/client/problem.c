#include "problem.h"

#include <dlfcn.h>
#include <scalift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const routine *find_routine(const char *name) {
  for (const routine *r = routines; r->name; r++) {
    if (strcmp(r->name, name) == 0) return r;
  }
  return NULL;
}

bool takes(const routine *routine, char argument) { return strchr(routine->signature, argument); }
bool has_type(const routine *routine, char type) { return strchr(routine->types ?: "sdcz", type); }
int operand_count(const routine *routine) { return 1 + takes(routine, 'B') + takes(routine, 'C'); }

void create_problem(problem *p, const client_grid *grid) {
  /* Rounded as the routine will get them. */
  double complex rounded;
  store(p->type, &rounded, 0, p->alpha);
  p->alpha = load(p->type, &rounded, 0);
  store(p->type, &rounded, 0, p->beta);
  p->beta = load(p->type, &rounded, 0);
  p->routine->describe(p);
  for (int i = 0; i < operand_count(p->routine); i++) {
    create_matrix(&p->operands[i], grid, p->type, MOST_OPERANDS * p->seed + i);
  }
  /* The reference uses a block beyond the local rows. */
  const matrix *A = &p->operands[0];
  p->ipiv = zeroed((size_t)A->local_rows + A->layout.rows.block, sizeof *p->ipiv);
}

void destroy_problem(problem *p) {
  for (int i = 0; i < operand_count(p->routine); i++) destroy_matrix(&p->operands[i]);
  free(p->ipiv);
}

void fill_problem(problem *p, int context) {
  const matrix *A = &p->operands[0];
  for (int i = 0; i < operand_count(p->routine); i++) fill_matrix(&p->operands[i]);
  for (int i = 0; i < A->local_rows + A->layout.rows.block; i++) p->ipiv[i] = UNWRITTEN_PIVOT;
  p->info = -99;
  if (!p->routine->factored_by) return;
  problem factoring = *p;
  factoring.routine = find_routine(p->routine->factored_by);
  factoring.m = p->n;
  factoring.arrays[0] = NULL;
  call_routine(&factoring, context);
  if (factoring.info != 0) die("%s gave INFO = %d", factoring.routine->name, factoring.info);
}

typedef struct {
  char text[32];
} symbol_name;

static symbol_name name_of(const problem *p, const char *suffix) {
  symbol_name name;
  snprintf(name.text, sizeof name.text, "p%c%s%s", p->type, p->routine->name, suffix);
  return name;
}

#define EIGHT(a, i) a[i], a[i + 1], a[i + 2], a[i + 3], a[i + 4], a[i + 5], a[i + 6], a[i + 7]
#define EIGHT_POINTERS void *, void *, void *, void *, void *, void *, void *, void *

/* All arguments are one word, and a routine ignores those beyond its own. */
void call_routine(problem *p, int context) {
  void *words[24] = {0}, **next = words;
  double complex scalars[2];
  store(p->type, &scalars[0], 0, p->alpha);
  store(p->type, &scalars[1], 0, p->beta);
  const char *singles = "0123mnkabpi";
  void *values[] = {p->options, p->options + 1, p->options + 2, p->options + 3, &p->m,   &p->n,
                    &p->k,      &scalars[0],    &scalars[1],    p->ipiv,        &p->info};
  int operand = 0;
  for (const char *argument = p->routine->signature; *argument; argument++) {
    if (strchr(singles, *argument)) {
      *next++ = values[strchr(singles, *argument) - singles];
      continue;
    }
    matrix *M = &p->operands[operand];
    M->desc[1] = context;
    *next++ = p->arrays[operand++] ?: M->data;
    *next++ = &M->i;
    *next++ = &M->j;
    *next++ = M->desc;
  }
  size_t length = 1;
  for (int i = 0; i < MOST_OPTIONS && p->routine->options[i]; i++)
    memcpy(next++, &length, sizeof length);
  symbol_name symbol = name_of(p, "_");
  void (*function)(EIGHT_POINTERS, EIGHT_POINTERS, EIGHT_POINTERS) =
      dlsym(RTLD_DEFAULT, symbol.text);
  if (!function) die("there is no %s", symbol.text);
  function(EIGHT(words, 0), EIGHT(words, 8), EIGHT(words, 16));
}

bool call_served(problem *p, int context) {
  int64_t before = scalift_served_calls(name_of(p, "").text);
  call_routine(p, context);
  return scalift_served_calls(name_of(p, "").text) == before + 1;
}

double residual_of(const problem *p) {
  int longest = p->m > p->n ? p->m : p->n;
  double residual = p->routine->residual(p, random_probe(longest > p->k ? longest : p->k));
  free_probes();
  return residual;
}

double flops_of(const problem *p) {
  return p->routine->flops(p->m, p->n, p->k) * (is_complex(p->type) ? 4 : 1);
}
