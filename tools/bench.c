/* scalift-bench: a ScaLAPACK client that times the reference, Scalift and the GPU's own floor. */
#include <ctype.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench_api.h"
#include "bench_blas.h"
#include "bench_feed.h"
#include "bench_lapack.h"
#include "bench_row.h"
#include "client/flags.h"
#include "client/gpu.h"
#include "oracle/problem.h"
#include "runtime/symbols.h"

enum {
  ROUTINE,
  N,
  NB,
  GRID,
  ORDER,
  OPTIONS,
  M,
  K,
  LOWEST,
  MATRIX,
  OFFSET,
  TO_NB,
  TO_GRID,
  REPEAT,
  ONCE,
  MEDIAN,
  LABEL,
  NO_REFERENCE,
  FLOORS,
  DEVICE,
  CSV,
  OVERHEAD,
  API,
  BLAS,
  LAPACK,
  PART,
  TYPES
};

/* --lapack and --api have defaults of their own. They know by the address whether these flags were
 * given. */
static const char usual_routines[] = "pdgemm,pdtrsm,pdgetrf,pdpotrf", usual_order[] = "4096";

static flag flags[] = {
    [ROUTINE] = {"routine", usual_routines, "ScaLAPACK's names, or those of --lapack or --api",
                 false},
    [N] = {"n", usual_order, "orders of the square matrices", false},
    [NB] = {"nb", "64", "block sizes", false},
    [GRID] = {"grid", "auto", "the process grid, such as 4x4", false},
    [ORDER] = {"order", "R", "of the ranks in the grid: R or C", false},
    [OPTIONS] = {"options", "", "the routine's letters, such as NT; else the first of each", false},
    [M] = {"m", "", "rows for QR, least squares, the SVD and gemm; else n", false},
    [K] = {"k", "", "right sides, reflectors, or gemm's inner dimension; else n", false},
    [LOWEST] = {"lowest", "", "eigenpairs that range I wants; else some from the middle", false},
    [MATRIX] = {"matrix", "random", "for eigensolvers, QR and the SVD: " CONTENTS_NAMES, false},
    [OFFSET] = {"offset", "0", "rows and columns before the operands of PBLAS routines", false},
    [TO_NB] = {"to-nb", "", "the block size of the last operand of PBLAS and gemr2d; else nb",
               false},
    [TO_GRID] = {"to-grid", "", "the grid of gemr2d's target; else the same", false},
    [REPEAT] = {"repeat", "3", "timed calls after the first, of which the quickest counts", false},
    [ONCE] = {"once", NULL, "make one call and check it, with no baseline", true},
    [MEDIAN] = {"median", NULL, "take turns with the reference, and count the median call of each",
                true},
    [LABEL] = {"label", "scalift", "a word for each row, such as a preloaded library's name",
               false},
    [NO_REFERENCE] = {"no-reference", NULL, "skip the reference, which is slow", true},
    [FLOORS] = {"floors", "V,F", "the others to time: V, which brings T, and F; or none", false},
    [DEVICE] = {"device", NULL, "pass device arrays; needs SCALIFT_OFFLOAD=always", true},
    [CSV] = {"csv", NULL, "print comma-separated values", true},
    [OVERHEAD] = {"overhead", NULL, "instead, time what forwarding adds to a tiny pdgemm", true},
    [API] = {"api", NULL, "instead, time the C API on one GPU: " API_ROUTINES, true},
    [BLAS] = {"blas", NULL, "time each rank's own dgemm, with whatever library is preloaded", true},
    [LAPACK] = {"lapack", NULL, "time each rank's own LAPACK; needs scalift-run --lapack", true},
    [PART] = {"part", LAPACK_PARTS, "what --lapack times", false},
    [TYPES] = {"types", "dz", "in which --lapack times all routines at their thresholds", false},
    {0},
};

static void choose_options(problem *p) {
  const char *given = flags[OPTIONS].value;
  for (int i = 0; i < MOST_OPTIONS && p->routine->options[i]; i++) {
    p->options[i] = p->routine->options[i][0];
    if (*given)
      p->options[i] = letter_of(&flags[OPTIONS], (item){{*given++}}, p->routine->options[i]);
  }
}

static problem problem_of(item name, int n, int nb) {
  for (char *c = name.text; *c; c++) *c = (char)tolower(*c);
  problem p = {.type = name.text[1],
               .m = n,
               .n = n,
               .alpha = 1,
               .ambiguous = true,
               .allows_tournament = true};
  p.routine = name.text[0] == 'p' && p.type ? find_routine(name.text + 2) : NULL;
  if (!p.routine || !has_type(p.routine, p.type)) {
    usage_error("--routine takes routines that Scalift serves, such as pdgemm, not \"%s\"",
                name.text);
  }
  p.k = *flags[K].value ? number_of(&flags[K], 1) : n;
  if (*flags[M].value && takes(p.routine, ARG_M)) p.m = number_of(&flags[M], 1);
  choose_options(&p);
  for (int i = 0; i < MOST_OPERANDS; i++) {
    layout *l = &p.operands[i].layout;
    bool is_target = i == operand_count(p.routine) - 1 && !takes(p.routine, ARG_INFO);
    *l = square_blocks(is_target && *flags[TO_NB].value ? number_of(&flags[TO_NB], 1) : nb);
    if (!takes(p.routine, ARG_INFO)) l->rows.before = l->cols.before = number_of(&flags[OFFSET], 0);
  }
  return p;
}

static problem problem_at(long combination) {
  int nb = whole_number(&flags[NB], next_item(flags[NB].value, &combination), 1);
  int n = whole_number(&flags[N], next_item(flags[N].value, &combination), 1);
  return problem_of(next_item(flags[ROUTINE].value, &combination), n, nb);
}

static double memory_status(const char *field) {
  char line[256];
  double kilobytes = NAN;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status)) {
    if (strncmp(line, field, strlen(field)) == 0) kilobytes = strtod(line + strlen(field), NULL);
  }
  if (status) fclose(status);
  return 1024 * kilobytes;
}

/* Returns the resident memory, and makes that the high-water mark. */
static double reset_peak_memory(void) {
  FILE *control = fopen("/proc/self/clear_refs", "w");
  if (!control) return NAN;
  fputs("5", control);
  return fclose(control) == 0 ? memory_status("VmRSS:") : NAN;
}

typedef enum { TO_GPU, FROM_GPU } passage;

static void move_arrays(problem *p, passage way) {
  const client_gpu *gpu = load_gpu();
  if (!gpu) die("--device needs a GPU, and a build with CUDA");
  for (int i = 0; i < operand_count(p->routine); i++) {
    matrix *M = &p->operands[i];
    bool is_new = !p->arrays[i];
    if (is_new) p->arrays[i] = gpu->allocate(bytes_of(M));
    if (way == TO_GPU) {
      if (is_new || M->written) gpu->copy(p->arrays[i], M->data, bytes_of(M));
      continue;
    }
    if (M->written) gpu->copy(M->data, p->arrays[i], bytes_of(M));
    gpu->release(p->arrays[i]);
    p->arrays[i] = NULL;
  }
}

static double timed_call(problem *p, const client_grid *grid, int context, bool *served) {
  MPI_Barrier(grid->comm);
  double start = MPI_Wtime();
  *served = call_served(p, context);
  return grid_maximum(grid, MPI_Wtime() - start);
}

/* With few blocks on a rank, the reference's p?syevd asks for less than its own p?ormtr needs. */
static int missing_workspace(const problem *p) {
  int block = p->operands[0].layout.rows.block;
  return strcmp(p->routine->name, "syevd") == 0 ? block * (2 * p->n + 2 * block) : 0;
}

/* The reference's eigensolvers read the diagonal's imaginary parts, which hold NaN for Scalift. */
static double reference_seconds(problem *p, const client_grid *grid) {
  if (is_eigensolver(p->routine)) clear_imaginary_diagonal(&p->operands[0]);
  p->work_deficits[0] = -missing_workspace(p);
  double seconds = timed_call(p, grid, grid->reference_context, &(bool){false});
  p->work_deficits[0] = 0;
  return seconds;
}

/* Puts back what the last call overwrote. Device arrays have their inputs on the host still. */
static void restore_inputs(problem *p, int context) {
  if (flags[DEVICE].value) {
    move_arrays(p, TO_GPU);
    return;
  }
  if (p->routine->factored_by && !uses_factors(p->routine)) {
    fill_problem(p, context);
    return;
  }
  for (int i = 0; i < operand_count(p->routine); i++) {
    matrix *M = &p->operands[i];
    if (M->written && M->contents != UNREAD) fill_matrix(M);
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double counted_of(double *seconds, int runs) {
  qsort(seconds, (size_t)runs, sizeof *seconds, ascending);
  return seconds[flags[MEDIAN].value ? runs / 2 : 0];
}

/* A reference that takes turns with Scalift meets the same noise. Its turns stop after a second. */
static void time_again(problem *p, const client_grid *grid, bench_row *r) {
  int runs = number_of(&flags[REPEAT], 1), turns = 0;
  double *ours = zeroed((size_t)runs, sizeof *ours), *theirs = zeroed((size_t)runs, sizeof *theirs),
         spent = 0;
  for (int run = 0; run < runs; run++) {
    if (flags[MEDIAN].value && !flags[NO_REFERENCE].value && !flags[DEVICE].value && spent < 1) {
      restore_inputs(p, grid->reference_context);
      spent += theirs[turns++] = reference_seconds(p, grid);
    }
    restore_inputs(p, grid->context);
    ours[run] = timed_call(p, grid, grid->context, &r->served);
  }
  r->later = counted_of(ours, runs);
  if (turns > 0) r->reference = counted_of(theirs, turns);
  free(ours);
  free(theirs);
}

static void time_scalift(problem *p, const client_grid *grid, bench_row *r) {
  fill_problem(p, grid->context);
  if (flags[DEVICE].value) move_arrays(p, TO_GPU);
  double resident = reset_peak_memory();
  r->first = timed_call(p, grid, grid->context, &r->served);
  if (!flags[ONCE].value) time_again(p, grid, r);
  r->contexts = has_gpu_context();
  r->feeder_bytes = grid_maximum(grid, r->contexts > 0 ? 0 : memory_status("VmHWM:") - resident);
  MPI_Allreduce(MPI_IN_PLACE, &r->contexts, 1, MPI_DOUBLE, MPI_SUM, grid->comm);
  if (flags[DEVICE].value) move_arrays(p, FROM_GPU);
  r->residual = residual_of(p);
}

static double stored_bytes(const matrix *M) {
  double elements = (double)M->rows * M->cols;
  return (M->structure.kind == GENERAL ? elements : (elements + M->rows) / 2) *
         (double)size_of(M->type);
}

static double bytes_on_the_bus(const problem *p, passage way) {
  double bytes = 0;
  for (int i = 0; i < operand_count(p->routine) && !flags[DEVICE].value; i++) {
    const matrix *M = &p->operands[i];
    bytes += stored_bytes(M) * (way == TO_GPU ? M->contents != UNREAD : M->written && !M->spoiled);
  }
  return bytes;
}

/* V and T. They come after Scalift's calls, so that its first one finds the GPU cold. */
static void time_floor(const problem *p, bench_row *r) {
  const client_gpu *gpu = flops_of(p) > 0 ? load_gpu() : NULL;
  if (!gpu) return;
  static double in_rate, out_rate;
  if (in_rate == 0) {
    gpu->bus_rates(&in_rate, &out_rate);
    fprintf(stderr, "%s; pinned copies: %.1f GB/s in, %.1f out\n", gpu->name(), in_rate / 1e9,
            out_rate / 1e9);
  }
  r->vendor = gpu->vendor_seconds(p->routine->name, p->type, p->options, p->m, p->n, p->k,
                                  number_of(&flags[REPEAT], 1));
  r->transfer = bytes_on_the_bus(p, TO_GPU) / in_rate + bytes_on_the_bus(p, FROM_GPU) / out_rate;
}

static bench_row row_for(const problem *p, const client_grid *grid) {
  bench_row r = blank_row("", p->n);
  snprintf(r.routine, sizeof r.routine, "p%c%s", p->type, p->routine->name);
  r.m = p->m;
  r.k = p->k;
  r.block = p->operands[0].layout.rows.block;
  memcpy(r.shape, grid->shape, sizeof r.shape);
  r.flops = flops_of(p);
  return r;
}

static bool wants_floor(char letter) {
  const char *list = flags[FLOORS].value;
  bool is_named = false;
  for (int i = 0; strcasecmp(list, "none") != 0 && i < item_count(list); i++)
    is_named |= letter_of(&flags[FLOORS], item_at(list, i), "VF") == letter;
  return is_named && !flags[ONCE].value;
}

static bench_row measure(problem *p, const client_grid *grid) {
  p->kind = contents_named(flags[MATRIX].value);
  create_problem(p, grid);
  if (*flags[LOWEST].value) {
    p->spectrum.first = 1;
    p->spectrum.last = number_of(&flags[LOWEST], 1);
    if (p->spectrum.last > p->n) usage_error("--lowest must not be above --n");
  }
  bench_row r = row_for(p, grid);
  time_scalift(p, grid, &r);
  if (!flags[NO_REFERENCE].value && !flags[ONCE].value && isnan(r.reference)) {
    fill_problem(p, grid->context);
    r.reference = reference_seconds(p, grid);
  }
  if (wants_floor('V') && world_rank() == 0) time_floor(p, &r);
  if (wants_floor('F') && !flags[DEVICE].value && flops_of(p) > 0)
    r.feed = feed_seconds(grid, bytes_on_the_bus(p, TO_GPU), bytes_on_the_bus(p, FROM_GPU),
                          number_of(&flags[REPEAT], 1));
  MPI_Barrier(grid->comm);
  destroy_problem(p);
  return r;
}

static double seconds_per_call(pdgemm_function *gemm, int context) {
  enum { CALLS = 20000 };
  int zero = 0, one = 1, desc[] = {1, context, 1, 1, 1, 1, 0, 0, 1};
  double x = 1, best = INFINITY;
  for (int run = 0; run < 20; run++) {
    double start = MPI_Wtime();
    /* With k = 0 the reference returns at once, so its own time hides nothing. */
    for (int i = 0; i < CALLS; i++) {
      gemm("N", "N", &one, &one, &zero, &x, &x, &one, &one, desc, &x, &one, &one, desc, &x, &x,
           &one, &one, desc);
    }
    best = fmin(best, (MPI_Wtime() - start) / CALLS);
  }
  return best;
}

static void print_overhead(const client_grid *grid) {
  void *library = sl_library_at(dlsym(RTLD_DEFAULT, "Cblacs_get"));
  pdgemm_function *reference =
      library ? (pdgemm_function *)sl_function_in(library, "pdgemm_") : NULL;
  if (!reference) die("--overhead needs BLACS and pdgemm in one shared library");
  double direct = seconds_per_call(reference, grid->context),
         forwarded = seconds_per_call(pdgemm_, grid->context);
  if (world_rank() > 0) return;
  printf("pdgemm: %.0f ns direct, %.0f ns forwarded, %.0f ns extra\n", 1e9 * direct,
         1e9 * forwarded, 1e9 * (forwarded - direct));
}

static double pdsyevd_seconds(const client_grid *grid, int n) {
  problem p = problem_of((item){"pdsyevd"}, n, number_of(&flags[NB], 1));
  bench_row r = blank_row("pdsyevd", n);
  p.kind = RANDOM;
  create_problem(&p, grid);
  time_scalift(&p, grid, &r);
  destroy_problem(&p);
  return r.served && r.residual <= MOST_RESIDUAL ? r.later : NAN;
}

static bool time_parts_of_lapack(const client_grid *grid, int repeats) {
  bool all_right = true, has_orders = flags[N].value != usual_order;
  for (long i = 0; i < (long)item_count(flags[PART].value) * item_count(flags[N].value); i++) {
    long combination = i;
    int n = whole_number(&flags[N], next_item(flags[N].value, &combination), 1);
    item part = next_item(flags[PART].value, &combination);
    all_right &= time_lapack(&(lapack_bench){
        grid, part.text, flags[ROUTINE].value != usual_routines ? flags[ROUTINE].value : NULL,
        flags[TYPES].value, has_orders ? n : 0, repeats, !flags[NO_REFERENCE].value,
        pdsyevd_seconds});
  }
  return all_right;
}

static bool time_routines_of_api(int repeats) {
  const char *routines =
      flags[ROUTINE].value != usual_routines ? flags[ROUTINE].value : API_ROUTINES;
  bool all_right = true;
  for (long i = 0; i < (long)item_count(routines) * item_count(flags[N].value); i++) {
    long combination = i;
    int n = whole_number(&flags[N], next_item(flags[N].value, &combination), 1);
    all_right &= time_api(next_item(routines, &combination).text, n, repeats);
  }
  return all_right;
}

static bool time_other_things(const client_grid *grid) {
  int repeats = number_of(&flags[REPEAT], 1);
  if (grid->comm == MPI_COMM_NULL) return true;
  if (flags[OVERHEAD].value) print_overhead(grid);
  bool all_right = !flags[API].value || world_rank() > 0 || time_routines_of_api(repeats);
  for (int i = 0; flags[BLAS].value && i < item_count(flags[N].value); i++)
    all_right &= time_blas(grid, whole_number(&flags[N], item_at(flags[N].value, i), 1), repeats,
                           !flags[NO_REFERENCE].value);
  if (flags[LAPACK].value) all_right &= time_parts_of_lapack(grid, repeats);
  return all_right;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  parse_flags(
      argc, argv,
      "Times each routine, in seconds. V is the vendor's routine on data that is on the GPU,\n"
      "T the operands' trip over the bus, and F the least time in which the ranks can feed it.\n"
      "The first three flags take lists.",
      flags);
  long rows = (long)item_count(flags[ROUTINE].value) * item_count(flags[N].value) *
              item_count(flags[NB].value);
  if (flags[LAPACK].value || flags[API].value) rows = 0;
  for (long i = 0; i < rows; i++) problem_at(i); /* Any mistake is reported before the long runs. */
  number_of(&flags[REPEAT], 1);
  wants_floor('V');
  if (strpbrk(flags[LABEL].value, ",\"\n"))
    usage_error("--label takes no comma, quote or line break");
  set_row_style(flags[CSV].value != NULL, flags[LABEL].value);
  int shape[2];
  grid_shape(&flags[GRID], item_at(flags[GRID].value, 0), shape);
  client_grid grid =
      open_grid(shape[0], shape[1], letter_of(&flags[ORDER], item_at(flags[ORDER].value, 0), "RC"));
  client_grid target = grid;
  if (*flags[TO_GRID].value) {
    grid_shape(&flags[TO_GRID], item_at(flags[TO_GRID].value, 0), shape);
    target = open_part_of(&grid, shape[0], shape[1], 'R');
  }
  bool all_right = true;
  if (flags[OVERHEAD].value || flags[API].value || flags[BLAS].value || flags[LAPACK].value) {
    all_right = time_other_things(&grid);
    rows = 0;
  }
  for (long i = 0; i < rows && grid.comm != MPI_COMM_NULL; i++) {
    problem p = problem_at(i);
    if (is_redistribution(p.routine)) p.target_grid = &target;
    bench_row r = measure(&p, &grid);
    if (world_rank() == 0) print_bench_row(&r);
    all_right &= r.residual <= MOST_RESIDUAL;
    if (world_rank() == 0 && !(r.residual <= MOST_RESIDUAL))
      fprintf(stderr, "WRONG: that residual is above %g\n", MOST_RESIDUAL);
  }
  close_grid(&grid);
  MPI_Finalize();
  return !all_right;
}
