#include "kernels.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/grid.h"
#include "runtime/clock.h"
#include "runtime/hash.h"

enum { MOST_SHAPES = 1 << 16, LONGEST_SIDE = 1 << 17, MOST_ELEMENTS = 1 << 28 };
static const char heading[] = "kernel,a_transposed,b_transposed,on_right,m,n,k,seconds\n";

/* The output is m x n. k is the inner size of a product, the order of a triangle, or the sweeps
 * that are applied. The chase's output is its reflectors, and k the rows of its band. */
typedef struct {
  int64_t kernel, a_transposed, b_transposed, on_right, m, n, k;
} shape;

typedef struct {
  shape shape;
  double seconds;
  bool is_measured;
} entry;

static entry table[MOST_SHAPES];
static struct {
  sl_device *device;
  int64_t elements; /* In each of the arrays. */
  char *arrays[3];
  int64_t *indices;
} bench = {.elements = 1};

static shape shape_of(const sl_task *task, int shrink) {
  if (task->kernel == SL_CHASE)
    return (shape){SL_CHASE, .m = task->a.rows, task->a.cols, task->c.rows};
  if (task->kernel == SL_APPLY_SWEEPS)
    return (shape){SL_APPLY_SWEEPS, .m = task->c.rows, task->a.rows, task->a.cols};
  /* The tasks of divide and conquer need its poles, so they count as one pass over their output. */
  if (task->kernel >= SL_SECULAR_ROOTS || task->kernel == SL_GEMM_BATCH)
    return (shape){SL_ADD, .m = task->c.rows, task->c.cols, 1};
  sl_block c = task->kernel == SL_NORMS || task->kernel == SL_SCATTER_ROWS ? task->a : task->c;
  bool is_diagonal = task->kernel == SL_NORMS && task->band.low >= task->band.high;
  shape s = {task->kernel, .m = is_diagonal ? 1 : c.rows * shrink, .n = c.cols * shrink, .k = 1};
  if (task->kernel < SL_GEMM && task->kernel != SL_ADD) return s;
  s.a_transposed = task->a.transposed;
  s.b_transposed = task->kernel == SL_GEMM && task->b.transposed;
  s.on_right = task->on_right;
  if (task->kernel >= SL_GEMM && task->kernel <= SL_TRSM)
    s.k = (task->a.transposed ? task->a.rows : task->a.cols) * shrink;
  return s;
}

/* To 1, 2, 3, 4, 6, 8, 12 and so on. */
static int64_t rounded(int64_t side, int64_t most) {
  int64_t unit = 1;
  while (side >= 4 * unit) unit *= 2;
  return sl_min((side + unit / 2) / unit * unit, most);
}

static int64_t elements_for(shape s) {
  int64_t of_band = s.kernel == SL_APPLY_SWEEPS ? s.n * 2 * SL_BAND : 0;
  return sl_max(sl_max(s.m * s.n, sl_max(s.m, s.n) * s.k), of_band);
}

/* One that fits the arrays, and has about the same rate. */
static shape sample_for(shape s) {
  for (int64_t most = LONGEST_SIDE;; most /= 2) {
    s.m = rounded(s.m, most), s.n = rounded(s.n, most), s.k = rounded(s.k, most);
    if (elements_for(s) <= bench.elements) return s;
  }
}

static entry *entry_for(shape s) {
  for (uint64_t i = sl_hash(SL_HASH_START, &s, sizeof s), end = i + MOST_SHAPES; i != end; i++) {
    entry *e = &table[i % MOST_SHAPES];
    if (e->shape.m == 0) e->shape = s;
    if (memcmp(&e->shape, &s, sizeof s) == 0) return e;
  }
  die("there are more than %d shapes of kernels", MOST_SHAPES);
}

static sl_block block_in(int array, bool transposed, int64_t rows, int64_t cols) {
  int64_t ld = transposed ? cols : rows;
  return (sl_block){SL_DOUBLE, transposed, false, bench.arrays[array], ld, rows * cols / ld, ld};
}

static sl_task task_for(shape s) {
  sl_task task = {(sl_kernel)s.kernel,
                  .a = block_in(0, s.a_transposed, s.m, s.n),
                  .b = block_in(1, s.b_transposed, s.k, s.n),
                  .c = block_in(2, false, s.m, s.n),
                  .alpha = SL_ONE,
                  .beta = s.kernel == SL_ADD ? SL_ZERO : SL_ONE,
                  .band = SL_WHOLE,
                  .on_right = s.on_right,
                  .indices = bench.indices,
                  .values = bench.arrays[1],
                  .info = (int *)bench.arrays[0]};
  switch (s.kernel) {
    case SL_GEMM:
    case SL_HERK:
    case SL_SYRK: task.a = block_in(0, s.a_transposed, s.m, s.k); break;
    case SL_TRSM: task.a = block_in(0, s.a_transposed, s.k, s.k); break;
    case SL_NORMS: task.c = block_in(2, false, s.n, 1); break;
    case SL_RANDOM:
      task.random = (sl_random){0, sl_view_of_block(task.c).rows, sl_view_of_block(task.c).cols};
      break;
    case SL_GATHER_ROWS: task.a = block_in(0, false, bench.elements / s.n, s.n); break;
    case SL_SCATTER_ROWS: task.c = block_in(2, false, bench.elements / s.n, s.n); break;
    case SL_BLOCK_QR:
    case SL_BLOCK_PRODUCT:
      task.a = block_in(0, false, sl_ceil_div(s.m, SL_TSQR_ROWS) * s.n, s.n);
      break;
    case SL_REBUILD_REFLECTORS: task.b = block_in(1, false, s.n, s.n); break;
    case SL_CHASE:
      task.c = block_in(2, false, s.k, s.m);
      task.work_bytes = (s.n + 1) * (int64_t)sizeof(int);
      break;
    case SL_APPLY_SWEEPS:
      task.a = block_in(0, false, s.n, s.k);
      task.work_bytes = sl_sweeps_work_bytes(task.a, s.m);
      break;
    default: break;
  }
  return task;
}

/* With a heavy diagonal, a square has a Cholesky factor, and a triangle solves without overflow. */
static void fill(sl_block A) {
  sl_view view = sl_view_of_block(A);
  A.transposed = false;
  sl_submit(bench.device, SL_PANEL,
            &(sl_task){SL_RANDOM, .c = A, .random = {1, view.rows, view.cols}});
  if (A.rows != A.cols) return;
  sl_submit(bench.device, SL_PANEL,
            &(sl_task){SL_FILL, .c = A, .alpha = {(double)A.rows, 0}, .band = SL_DIAGONAL});
}

/* Rows that are swapped lie far apart. */
static void spread_indices(const sl_task *task) {
  int64_t count = sl_min(task->a.rows, task->c.rows),
          stride = sl_max(task->a.rows, task->c.rows) / count;
  int64_t *indices = zeroed((size_t)count, sizeof *indices);
  for (int64_t i = 0; i < count; i++) indices[i] = i * stride;
  sl_write(bench.device, SL_PANEL, bench.indices, indices, count * (int64_t)sizeof *indices);
  free(indices);
}

/* Random numbers in their place would overflow. */
static void make_reflectors(const sl_task *task) {
  sl_task chase = {SL_CHASE, task->a, .c = block_in(1, false, INT64_C(2) * SL_BAND, task->c.cols),
                   .work = task->work};
  fill(chase.c);
  sl_submit(bench.device, SL_PANEL, &(sl_task){SL_FILL, .c = task->a, .band = SL_WHOLE});
  sl_submit(bench.device, SL_PANEL, &chase);
}

/* Short kernels are timed in a row, as they run in an algorithm. Factors need new input each. */
static double measure(shape s) {
  sl_task task = task_for(s);
  bool is_factorization = s.kernel == SL_GETRF || s.kernel == SL_POTRF || s.kernel == SL_GEQRF;
  if (is_factorization) task.work_bytes = sl_workspace(bench.device, &task);
  task.work = sl_allocate(bench.device, task.work_bytes);
  double least = INFINITY;
  for (int run = 0, count = 1; run < 3; run++) {
    fill(task.a), fill(task.b), fill(task.c);
    if (s.kernel == SL_GATHER_ROWS || s.kernel == SL_SCATTER_ROWS) spread_indices(&task);
    if (s.kernel == SL_APPLY_SWEEPS) make_reflectors(&task);
    sl_finish(bench.device, SL_PANEL);
    double start = sl_now();
    for (int i = 0; i < count; i++) sl_submit(bench.device, SL_PANEL, &task);
    sl_finish(bench.device, SL_PANEL);
    least = fmin(least, (sl_now() - start) / count);
    if (!is_factorization) count = (int)fmin(1 + 0.5e-3 / least, 16);
  }
  sl_release(bench.device, task.work);
  if (!sl_ok(&bench.device->problem)) die("%s", bench.device->problem.text);
  return ceil(least * 1e9) / 1e9; /* Whole nanoseconds are saved exactly. */
}

static double work_of(shape s) { return (double)s.m * (double)s.n * (double)s.k; }

static double distance(shape a, shape b) {
  return fabs(log((double)a.m / (double)b.m)) + fabs(log((double)a.n / (double)b.n)) +
         fabs(log((double)a.k / (double)b.k)) + (a.a_transposed != b.a_transposed) +
         (a.b_transposed != b.b_transposed) + (a.on_right != b.on_right);
}

/* Less work may take just as long, so a larger neighbour's time stands as it is. */
static double from_the_nearest(shape s) {
  const entry *best = NULL;
  for (const entry *e = table; e < table + MOST_SHAPES; e++) {
    if (!e->is_measured || e->shape.kernel != s.kernel) continue;
    if (!best || distance(e->shape, s) < distance(best->shape, s)) best = e;
  }
  if (!best) die("the table of kernels has no \"%s\"", sl_kernel_names[s.kernel]);
  return best->seconds * fmax(work_of(s) / work_of(best->shape), 1);
}

double seconds_of(const sl_task *task, int shrink) {
  shape s = shape_of(task, shrink);
  entry *e = entry_for(sample_for(s));
  if (e->seconds == 0) {
    e->seconds = bench.device ? measure(e->shape) : from_the_nearest(e->shape);
    e->is_measured = bench.device != NULL;
  }
  return e->seconds * work_of(s) / work_of(e->shape);
}

void measure_kernels_on(sl_device *device, int64_t most_bytes) {
  bench.device = device;
  bench.elements = sl_min(MOST_ELEMENTS, most_bytes / 4 / (int64_t)sizeof(double));
  for (int i = 0; i < 3; i++)
    bench.arrays[i] = sl_allocate(device, bench.elements * (int64_t)sizeof(double));
  bench.indices = sl_allocate(device, LONGEST_SIDE * (int64_t)sizeof(int64_t));
  if (!sl_ok(&device->problem)) die("%s", device->problem.text);
}

void stop_measuring_kernels(void) {
  if (!bench.device) return;
  for (int i = 0; i < 3; i++) sl_release(bench.device, bench.arrays[i]);
  sl_release(bench.device, bench.indices);
  bench.device = NULL;
}

static FILE *open_table(const char *path, const char *mode) {
  FILE *file = fopen(path, mode);
  if (!file) die("cannot open %s: %s", path, strerror(errno));
  return file;
}

static bool read_entry(const char *line) {
  shape s = {0};
  char name[32] = "";
  double seconds = 0;
  int fields = sscanf(
      line, "%31[^,],%" SCNd64 ",%" SCNd64 ",%" SCNd64 ",%" SCNd64 ",%" SCNd64 ",%" SCNd64 ",%lf",
      name, &s.a_transposed, &s.b_transposed, &s.on_right, &s.m, &s.n, &s.k, &seconds);
  while (s.kernel < SL_KERNEL_COUNT && strcmp(sl_kernel_names[s.kernel], name) != 0) s.kernel++;
  if (fields != 8 || s.kernel == SL_KERNEL_COUNT || sl_min(s.m, sl_min(s.n, s.k)) < 1 ||
      sl_max(s.m, sl_max(s.n, s.k)) > LONGEST_SIDE || !(seconds > 0))
    return false;
  *entry_for(s) = (entry){s, seconds, true};
  /* So a task gets the sample that it got when the table was measured. */
  bench.elements = sl_max(bench.elements, elements_for(s));
  return true;
}

void read_kernels(const char *path) {
  FILE *file = open_table(path, "r");
  char line[256];
  for (int number = 1; fgets(line, sizeof line, file); number++) {
    if (number == 1 ? strcmp(line, heading) != 0 : !read_entry(line))
      die("line %d of %s is not what --save writes", number, path);
  }
  fclose(file);
}

static int by_shape(const void *first, const void *second) {
  const int64_t *a = first, *b = second;
  for (size_t i = 0; i < sizeof(shape) / sizeof *a; i++) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

void write_kernels(const char *path) {
  entry *sorted = memcpy(zeroed(1, sizeof table), table, sizeof table);
  qsort(sorted, MOST_SHAPES, sizeof *sorted, by_shape);
  FILE *file = open_table(path, "w");
  fputs(heading, file);
  for (const entry *e = sorted; e < sorted + MOST_SHAPES; e++) {
    if (!e->is_measured) continue;
    shape s = e->shape;
    fprintf(file,
            "%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%.9f\n",
            sl_kernel_names[s.kernel], s.a_transposed, s.b_transposed, s.on_right, s.m, s.n, s.k,
            e->seconds);
  }
  if (fclose(file) != 0) die("cannot write %s: %s", path, strerror(errno));
  free(sorted);
}
