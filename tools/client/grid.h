/* BLACS grids for the benchmark and the tests. This folder is a plain ScaLAPACK client: it shares
 * no code with Scalift, so that it can check it. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridmap(int *context, const int *ranks, int ld, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
void Cblacs_exit(int keep_mpi);

typedef void pdgemm_function(const char *, const char *, const int *, const int *, const int *,
                             const double *, const double *, const int *, const int *, const int *,
                             const double *, const int *, const int *, const int *, const double *,
                             double *, const int *, const int *, const int *);
pdgemm_function pdgemm_;

typedef struct {
  int shape[2], place[2];
  /* Two contexts on the same ranks. Scalift forwards all calls on the second. */
  int context, reference_context;
  MPI_Comm comm; /* MPI_COMM_NULL outside the grid. */
} client_grid;

/* Collective over all ranks. `order` is 'R', 'C', or 'P' for a permuted map. */
client_grid open_grid(int rows, int cols, char order);
void close_grid(client_grid *grid);
/* A grid whose matrices all ranks of `all` can check, those outside it too. It is never closed. */
client_grid open_part_of(const client_grid *all, int rows, int cols, char order);

int world_rank(void);
int world_size(void);
/* A NaN on any rank gives infinity. */
double grid_maximum(const client_grid *grid, double value);

/* These end the job. For an error that all ranks meet, usage_error prints only once. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *zeroed(size_t count, size_t size);
