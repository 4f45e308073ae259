#include "backend/host/kernels.h"

#include <string.h>

#include "backend/host/stream_copy.h"

/* y = alpha x + beta y on vectors whose steps count elements. */
typedef struct {
  sl_type type;
  sl_scalar alpha, beta;
  bool conjugate;
  int64_t x_step, y_step;
} vector_update;

#define SPECIALIZED static inline __attribute__((always_inline))

SPECIALIZED sl_scalar load(sl_type type, const char *vector, int64_t i) {
  const float *floats = (const float *)vector;
  const double *doubles = (const double *)vector;
  if (!sl_is_complex(type)) return (sl_scalar){sl_is_single(type) ? floats[i] : doubles[i], 0};
  return sl_is_single(type) ? (sl_scalar){floats[2 * i], floats[2 * i + 1]}
                            : (sl_scalar){doubles[2 * i], doubles[2 * i + 1]};
}

/* A factor of 1 is not multiplied by, which would turn an infinite complex number into NaN. */
SPECIALIZED sl_scalar times(sl_type type, sl_scalar factor, sl_scalar x) {
  if (!sl_is_complex(type)) return (sl_scalar){factor.re * x.re, 0};
  if (sl_is_one(factor)) return x;
  return (sl_scalar){factor.re * x.re - factor.im * x.im, factor.re * x.im + factor.im * x.re};
}

SPECIALIZED void update_as(sl_type type, vector_update u, int64_t count, const char *x, char *y) {
  bool reads_x = !sl_is_zero(u.alpha), reads_y = !sl_is_zero(u.beta);
  for (int64_t i = 0; i < count; i++) {
    sl_scalar sum = reads_x ? load(type, x, i * u.x_step) : SL_ZERO;
    sum = times(type, u.alpha, u.conjugate ? sl_conjugate(sum) : sum);
    if (reads_y) {
      sl_scalar old = times(type, u.beta, load(type, y, i * u.y_step));
      sum = (sl_scalar){sum.re + old.re, sum.im + old.im};
    }
    sl_typed_scalar typed = sl_typed(type, sum);
    memcpy(y + i * u.y_step * sl_size_of(type), &typed, (size_t)sl_size_of(type));
  }
}

static void update_vector(const vector_update *u, int64_t count, const char *x, char *y) {
  if (u->x_step == 1 && u->y_step == 1 && sl_is_one(u->alpha) && sl_is_zero(u->beta) &&
      !u->conjugate) {
    memcpy(y, x, (size_t)(count * sl_size_of(u->type)));
    return;
  }
  switch (u->type) {
    case SL_FLOAT: update_as(SL_FLOAT, *u, count, x, y); break;
    case SL_DOUBLE: update_as(SL_DOUBLE, *u, count, x, y); break;
    case SL_COMPLEX_FLOAT: update_as(SL_COMPLEX_FLOAT, *u, count, x, y); break;
    default: update_as(SL_COMPLEX_DOUBLE, *u, count, x, y); break;
  }
}

/* The element of a block as it is read. */
static char *element(sl_block block, int64_t row, int64_t col) {
  int64_t offset = block.transposed ? col + row * block.ld : row + col * block.ld;
  return block.data + offset * sl_size_of(block.type);
}

void sl_host_add(const sl_task *task) {
  sl_block a = task->a, c = task->c;
  vector_update update = {c.type, task->alpha, task->beta, a.conjugated, a.transposed ? a.ld : 1,
                          1};
  for (int64_t j = 0; j < c.cols; j++) {
    update_vector(&update, c.rows, element(a, 0, j), element(c, 0, j));
  }
}

void sl_host_gather_rows(const sl_task *task) {
  size_t size = (size_t)sl_size_of(task->c.type);
  for (int64_t j = 0; j < task->c.cols; j++) {
    for (int64_t i = 0; i < task->c.rows; i++) {
      memcpy(element(task->c, i, j), element(task->a, task->indices[i], j), size);
    }
  }
}

void sl_host_scatter_rows(const sl_task *task) {
  size_t size = (size_t)sl_size_of(task->c.type);
  for (int64_t j = 0; j < task->a.cols; j++) {
    for (int64_t i = 0; i < task->a.rows; i++) {
      memcpy(element(task->c, task->indices[i], j), element(task->a, i, j), size);
    }
  }
}

static void shuffle_column(const sl_task *task, const vector_update *update,
                           const sl_selection *rows, sl_position col, char *packed) {
  const sl_shuffle *shuffle = &task->shuffle;
  sl_axis axis = rows->holder;
  int64_t top = sl_min(sl_max(col.global + shuffle->band.low, 0), axis.extent);
  int64_t bottom = sl_min(sl_max(col.global + shuffle->band.high + 1, 0), axis.extent);
  int64_t band_start = sl_local_before(axis, top), band_end = sl_local_before(axis, bottom);
  for (const sl_run *run = rows->runs; run < rows->runs + rows->run_count; run++) {
    int64_t packed_end = run + 1 < rows->runs + rows->run_count ? run[1].packed : rows->count;
    int64_t end = sl_min(run->held + packed_end - run->packed, band_end);
    for (int64_t held = sl_max(run->held, band_start), length; held < end; held += length) {
      char *in_matrix;
      length = end - held;
      if (shuffle->at_holder) {
        in_matrix = element(task->c, held, col.held);
      } else { /* The holder's blocks lie apart at the puller. */
        int64_t global = sl_global_of(axis, held);
        if (sl_is_dealt(axis)) length = sl_min(length, sl_block_end(axis, global) - global);
        in_matrix = element(task->c, global + run->shift, col.pulled);
      }
      char *in_chunk = packed + (run->packed + held - run->held) * sl_size_of(update->type);
      char *from = shuffle->unpack ? in_chunk : in_matrix,
           *to = shuffle->unpack ? in_matrix : in_chunk;
      if (shuffle->at_holder && shuffle->unpack) {
        sl_stream_copy(to, from, (size_t)(length * sl_size_of(update->type)));
      } else {
        update_vector(update, length, from, to);
      }
    }
  }
}

void sl_host_shuffle(const sl_task *task) {
  const sl_shuffle *shuffle = &task->shuffle;
  sl_block c = task->c;
  int64_t step = c.transposed ? c.ld : 1;
  vector_update update = {c.type, SL_ONE, SL_ZERO, c.conjugated, step, 1};
  if (shuffle->unpack) {
    update = (vector_update){c.type, task->alpha, task->beta, c.conjugated, 1, step};
  }
  for (int i = 0; i < shuffle->count; i++) {
    const sl_chunk *chunk = &shuffle->chunks[i];
    char *packed = shuffle->packed + i * shuffle->stride;
    for (int64_t j = 0; j < chunk->cols.count; j++) {
      shuffle_column(task, &update, &chunk->rows, sl_position_of(&chunk->cols, j),
                     packed + j * chunk->rows.count * sl_size_of(c.type));
    }
  }
  sl_end_stream_copies();
}
