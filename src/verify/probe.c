#include "verify/probe.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/factorizations/qr.h"
#include "backend/host/host.h"
#include "backend/modules.h"
#include "backend/scalars.h"
#include "comm/team.h"
#include "runtime/hash.h"
#include "runtime/process.h"

enum { MOST_THREADS = 16, BYTES_PER_THREAD = 16 << 20, MOST_REFLECTORS_AT_A_TIME = 64 };
/* A product whose squares leave this range is repeated with x scaled by 2^SHIFT or 2^-SHIFT. */
enum { SHIFT = 600 };
static const double least_square = 1e-150, largest_square = 1e280;
/* Beside the largest. A square that has underflowed must not make a bound too tight. */
static const double least_size = 0x1p-200;

bool sl_open_prober(sl_prober *prober, sl_grid *grid, sl_type type, int64_t longest,
                    sl_problem *problem) {
  *prober = (sl_prober){grid, type, longest,
                        .mine = sl_new_array(3 * longest, sizeof(sl_probe_entry), problem)};
  if (prober->mine) prober->product = prober->mine + 2 * longest;
  return prober->mine != NULL;
}

sl_device *sl_add_gpu_to_prober(sl_prober *prober, int gpu, sl_problem *problem) {
  sl_device *device = sl_open_gpu_of_array(gpu, prober->grid->stream, problem);
  if (!device) return NULL;
  int i = 0;
  while (prober->gpus[i] && prober->gpus[i] != device) i++;
  prober->gpus[i] = device;
  sl_require_scratch(device, 2 * prober->longest * (int64_t)sizeof(sl_probe_entry));
  return sl_device_is_ok(device, problem) ? device : NULL;
}

void sl_close_prober(sl_prober *prober, sl_problem *problem) {
  for (int i = 0; i < SL_MAX_OPERANDS && prober->gpus[i]; i++) {
    sl_finish(prober->gpus[i], SL_UPDATE);
    sl_device_is_ok(prober->gpus[i], problem);
  }
  free(prober->mine);
}

void sl_set_random(sl_vector *x, int64_t count) {
  x->count = count;
  x->exponent = 0;
  for (int64_t i = 0; i < count; i++) {
    uint64_t bits = sl_mix((uint64_t)i);
    double size = 0.5 + (double)(bits >> 24 & 0xffffff) * 0x1p-25;
    x->entries[i] = (sl_probe_entry){bits >> 52 & 1 ? size : -size, 0, size};
  }
}

static sl_probe_entry entry_of(const sl_vector *x, int64_t i, double factor) {
  sl_probe_entry e = i < x->count ? x->entries[i] : (sl_probe_entry){0};
  return (sl_probe_entry){factor * e.re, factor * e.im, factor * e.squares};
}

typedef struct {
  const sl_probe_task *task;
  int64_t first, last;
  pthread_t thread;
  bool has_thread;
} stretch;

static void *multiply_stretch(void *data) {
  const stretch *s = data;
  sl_host_probe_part(s->task, s->first, s->last);
  return NULL;
}

static void multiply_on_host(const sl_prober *prober, const sl_probe_task *task, sl_view A) {
  int64_t rows = sl_local_extent(A.rows),
          cores = sl_min(prober->grid->topology.my_cores, MOST_THREADS);
  int64_t count = sl_max(sl_min(cores, sl_local_bytes(A) / BYTES_PER_THREAD), 1);
  stretch all[MOST_THREADS];
  for (int64_t i = 0; i < count; i++) {
    all[i] = (stretch){task, rows * i / count, rows * (i + 1) / count, .has_thread = false};
    all[i].has_thread = i + 1 < count && sl_start_thread(&all[i].thread, multiply_stretch, &all[i]);
    if (!all[i].has_thread) multiply_stretch(&all[i]);
  }
  for (int64_t i = 0; i < count; i++) {
    if (all[i].has_thread) pthread_join(all[i].thread, NULL);
  }
}

/* Of this rank's parts of x and y. */
static int64_t bytes_of_vectors(sl_view A) {
  return (sl_local_extent(A.rows) + sl_local_extent(A.cols)) * (int64_t)sizeof(sl_probe_entry);
}

static void multiply_on_device(const sl_prober *prober, sl_device *device, sl_probe_task task,
                               sl_view A) {
  sl_team alone = {.grid = prober->grid, .size = 1, .device = device};
  sl_job own = {.team = &alone, .device = device}, *job = prober->job ? prober->job : &own;
  int64_t rows = sl_local_extent(A.rows), cols = sl_local_extent(A.cols),
          size = sizeof(sl_probe_entry);
  sl_mark mark = sl_mark_memory(job);
  sl_probe_entry *memory = prober->job ? (sl_probe_entry *)sl_take(job, bytes_of_vectors(A)).data
                                       : device->scratch.memory;
  sl_probe_entry *on_host = task.y;
  sl_follow(device, SL_UPDATE, SL_PANEL);
  sl_write(device, SL_UPDATE, memory, task.x, cols * size);
  task.x = memory;
  task.y = memory + cols;
  sl_submit(device, SL_UPDATE, &(sl_task){SL_PROBE, .probe = task});
  sl_read(job, SL_UPDATE, on_host, task.y, rows * size);
  sl_drop(job, mark);
}

static int copies_of(sl_axis axis) { return sl_is_distributed(axis) ? 1 : axis.procs; }

/* Adds this rank's share of `factor` A x to the product. All copies of a replicated A count. */
static void add_my_share(sl_prober *prober, const sl_factor *A, const sl_vector *x, double factor) {
  sl_view view = A->view, stored = view.transposed ? sl_transposed(view) : view;
  if (A->is_elsewhere || sl_local_bytes(view) == 0) return;
  sl_probe_entry *my_x = prober->mine, *my_y = prober->mine + prober->longest;
  for (int64_t j = 0, cols = sl_local_extent(view.cols); j < cols; j++)
    my_x[j] = entry_of(x, sl_global_of(view.cols, j), factor);
  sl_probe_task task = {.A = sl_local(view),
                        .x = my_x,
                        .y = my_y,
                        .band = view.transposed ? sl_transposed_band(A->band) : A->band,
                        .rows = stored.rows,
                        .cols = stored.cols,
                        .has_real_diagonal = A->has_real_diagonal};
  if (A->device) {
    multiply_on_device(prober, A->device, task, view);
  } else {
    multiply_on_host(prober, &task, view);
  }
  double weight = 1.0 / (copies_of(view.rows) * copies_of(view.cols));
  for (int64_t i = 0, rows = sl_local_extent(view.rows); i < rows; i++) {
    sl_probe_entry *sum = &prober->product[sl_global_of(view.rows, i)];
    *sum = (sl_probe_entry){sum->re + weight * my_y[i].re, sum->im + weight * my_y[i].im,
                            sum->squares + weight * my_y[i].squares};
  }
}

static void clear_product(sl_prober *prober, int64_t rows) {
  memset(prober->product, 0, (size_t)rows * sizeof *prober->product);
}

static void sum_products(sl_prober *prober, int64_t rows) {
  double *numbers = &prober->product->re;
  if (prober->job) {
    sl_team_sum(prober->job->team, numbers, 3 * rows);
  } else {
    sl_total(prober->grid, prober->grid->comm, numbers, 3 * rows);
  }
}

static void multiply_elements(sl_prober *prober, const sl_factor *A, const sl_vector *x,
                              double factor) {
  int64_t rows = A->view.rows.extent;
  clear_product(prober, rows);
  add_my_share(prober, A, x, factor);
  if (A->is_mirrored) {
    sl_factor image = sl_with_op(A->has_real_diagonal ? 'C' : 'T', *A);
    image.band = sl_band_of(A->band.low < 0 ? SL_LOWER : SL_UPPER, SL_UNIT);
    add_my_share(prober, &image, x, factor);
  }
  sum_products(prober, rows);
  for (int64_t i = 0; i < sl_min(rows, A->view.cols.extent) && A->has_unit_diagonal; i++)
    sl_add_probe_term(prober->type, &prober->product[i], SL_ONE, entry_of(x, i, factor));
}

static void multiply_values(sl_prober *prober, const sl_factor *A, const sl_vector *x,
                            double factor) {
  clear_product(prober, A->count);
  for (int64_t i = 0; i < A->count; i++)
    sl_add_probe_term(prober->type, &prober->product[i], (sl_scalar){A->values[i], 0},
                      entry_of(x, i, factor));
}

/* Blocks of another width than the operation's, so that a wrong T does not come out the same. On a
 * team, each must lie within a tile. */
static int64_t reflectors_at_a_time(const sl_job *job, int64_t count) {
  int64_t width = sl_max(sl_min(sl_min(count, job->tile) / 2, MOST_REFLECTORS_AT_A_TIME), 1);
  while (!sl_is_alone(job) && job->tile % width != 0) width--;
  return width;
}

/* Q spreads the largest error over all entries. */
static void multiply_reflectors(sl_prober *prober, const sl_factor *Q, const sl_vector *x) {
  sl_job *job = prober->job;
  assert(job);
  sl_mark mark = sl_mark_memory(job);
  sl_axis rows = Q->view.rows;
  sl_view v =
      sl_take_matrix(job, prober->type, rows, sl_working_axis(job, 1, sl_across(rows.direction)));
  int64_t bytes = sl_local_bytes(v), mine = bytes / sl_size_of(v.type);
  for (int64_t i = 0; i < mine; i++) {
    sl_probe_entry e = entry_of(x, sl_global_of(rows, i), 1);
    sl_set_element(v.type, prober->mine, i, (sl_scalar){e.re, e.im});
  }
  sl_write(job->device, SL_PANEL, v.data, prober->mine, bytes);
  sl_join(job, sl_mark_memory(job));
  int64_t width = reflectors_at_a_time(job, Q->tau.cols.extent);
  sl_apply_q_in_blocks(job, width, Q->op, Q->view, Q->tau, v);
  sl_read(job, SL_PANEL, prober->mine, v.data, bytes);
  sl_join(job, mark);
  clear_product(prober, rows.extent);
  for (int64_t i = 0; i < mine; i++) {
    sl_scalar y = sl_element(v.type, prober->mine, i);
    prober->product[sl_global_of(rows, i)] = (sl_probe_entry){y.re, y.im, 0};
  }
  sum_products(prober, rows.extent);
  for (int64_t i = 0; i < rows.extent; i++) prober->product[i].squares = 1;
}

static void swap_entries(const sl_factor *P, sl_vector *x) {
  for (; x->count < P->view.rows.extent; x->count++) x->entries[x->count] = (sl_probe_entry){0};
  for (int64_t step = 0; step < P->count; step++) {
    int64_t i = P->view.transposed ? P->count - 1 - step : step;
    sl_probe_entry kept = x->entries[i];
    x->entries[i] = x->entries[P->pivots[i]];
    x->entries[P->pivots[i]] = kept;
  }
}

/* The product's largest `squares`, or NaN if an entry is not finite. */
static double largest_of_squares(const sl_prober *prober, int64_t rows) {
  double largest = 0;
  for (const sl_probe_entry *y = prober->product; y < prober->product + rows; y++) {
    if (!isfinite(y->re + y->im + y->squares)) return NAN;
    largest = sl_measured(SL_LARGEST, largest, y->squares);
  }
  return largest;
}

/* Makes x the product, which is of x times 2^shift, and whose largest `squares` is given. */
static void take_product(const sl_prober *prober, int64_t rows, int shift, double largest,
                         sl_vector *x) {
  /* An element that has underflowed errs as much as the least normal number does. */
  double floor = ldexp(sl_least_normal(prober->type) * sqrt((double)x->count), shift);
  int exponent;
  frexp(sqrt(largest) + floor, &exponent);
  double factor = ldexp(1, -exponent);
  for (int64_t i = 0; i < rows; i++) {
    sl_probe_entry y = prober->product[i];
    x->entries[i] =
        (sl_probe_entry){factor * y.re, factor * y.im,
                         sl_measured(SL_LARGEST, factor * (sqrt(y.squares) + floor), least_size)};
  }
  x->count = rows;
  x->exponent += exponent - shift;
}

static void multiply(sl_prober *prober, const sl_factor *A, const sl_vector *x, double factor) {
  if (A->kind == SL_VALUES) multiply_values(prober, A, x, factor);
  if (A->kind == SL_ELEMENTS) multiply_elements(prober, A, x, factor);
  if (A->kind == SL_REFLECTORS) multiply_reflectors(prober, A, x);
}

/* A dry run's part of a product. */
static void take_memory(sl_prober *prober, const sl_factor *A, const sl_vector *x) {
  if (A->kind == SL_REFLECTORS) multiply_reflectors(prober, A, x);
  if (A->kind != SL_ELEMENTS || !A->device) return;
  sl_mark mark = sl_mark_memory(prober->job);
  sl_take(prober->job, bytes_of_vectors(A->view));
  sl_drop(prober->job, mark);
}

bool sl_multiply_vector(sl_prober *prober, const sl_factor *A, sl_vector *x) {
  if (sl_is_dry_prober(prober)) {
    take_memory(prober, A, x);
    return true;
  }
  if (A->kind == SL_SWAPS) {
    swap_entries(A, x);
    return true;
  }
  int64_t rows = A->view.rows.extent;
  multiply(prober, A, x, 1);
  double largest = largest_of_squares(prober, rows);
  int shift = largest < least_square ? SHIFT : largest <= largest_square ? 0 : -SHIFT;
  if (A->kind == SL_REFLECTORS) shift = 0; /* Q keeps a vector's size. */
  if (shift) {
    multiply(prober, A, x, ldexp(1, shift));
    largest = largest_of_squares(prober, rows);
  }
  if (isnan(largest)) return false;
  take_product(prober, rows, shift, largest, x);
  return true;
}
