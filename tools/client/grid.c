#include "grid.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int world_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size(void) {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

static void complain(const char *format, va_list arguments) {
  char text[512];
  vsnprintf(text, sizeof text, format, arguments);
  fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  complain(format, arguments);
  va_end(arguments);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

void usage_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (world_rank() == 0) complain(format, arguments);
  va_end(arguments);
  MPI_Finalize();
  exit(2);
}

void *zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) die("out of memory");
  return memory;
}

static int new_context(int rows, int cols, char order) {
  int context;
  Cblacs_get(-1, 0, &context);
  if (order != 'P') {
    Cblacs_gridinit(&context, &order, rows, cols);
    return context;
  }
  int *ranks = zeroed((size_t)rows * cols, sizeof *ranks), next = 0;
  for (int parity = 1; parity >= 0; parity--) { /* Odd ranks first, and downwards. */
    for (int rank = rows * cols - 1; rank >= 0; rank--) {
      if (rank % 2 == parity) ranks[next++] = rank;
    }
  }
  Cblacs_gridmap(&context, ranks, rows, rows, cols);
  free(ranks);
  return context;
}

/* A grid keeps the settings that hold at its first call, so an empty one is made here. */
static void turn_scalift_off(int context) {
  const char *setting = getenv("SCALIFT_OFFLOAD");
  char *users = setting ? strdup(setting) : NULL;
  setenv("SCALIFT_OFFLOAD", "never", 1);
  int zero = 0, one = 1, desc[] = {1, context, 0, 0, 1, 1, 0, 0, 1};
  double x = 0;
  pdgemm_("N", "N", &zero, &zero, &zero, &x, &x, &one, &one, desc, &x, &one, &one, desc, &x, &x,
          &one, &one, desc);
  if (users) {
    setenv("SCALIFT_OFFLOAD", users, 1);
  } else {
    unsetenv("SCALIFT_OFFLOAD");
  }
  free(users);
}

client_grid open_grid(int rows, int cols, char order) {
  if (rows < 1 || cols < 1 || (long)rows * cols > world_size()) {
    usage_error("%d ranks cannot make a %dx%d grid", world_size(), rows, cols);
  }
  client_grid grid;
  grid.context = new_context(rows, cols, order);
  grid.reference_context = new_context(rows, cols, order);
  Cblacs_gridinfo(grid.context, &grid.shape[0], &grid.shape[1], &grid.place[0], &grid.place[1]);
  bool inside = grid.place[0] >= 0;
  MPI_Comm_split(MPI_COMM_WORLD, inside ? 0 : MPI_UNDEFINED, world_rank(), &grid.comm);
  if (inside) turn_scalift_off(grid.reference_context);
  return grid;
}

client_grid open_part_of(const client_grid *all, int rows, int cols, char order) {
  client_grid part = open_grid(rows, cols, order);
  if (part.comm != MPI_COMM_NULL) MPI_Comm_free(&part.comm);
  part.comm = all->comm;
  part.shape[0] = rows;
  part.shape[1] = cols;
  return part;
}

void close_grid(client_grid *grid) {
  if (grid->comm == MPI_COMM_NULL) return;
  Cblacs_gridexit(grid->context);
  Cblacs_gridexit(grid->reference_context);
  MPI_Comm_free(&grid->comm);
}

double grid_maximum(const client_grid *grid, double value) {
  if (isnan(value)) value = INFINITY;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, grid->comm);
  return value;
}
