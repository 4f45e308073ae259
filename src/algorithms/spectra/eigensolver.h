/* What all solvers of a Hermitian eigenproblem take and give, so that one can stand on another. */
#pragma once

#include "algorithms/steps/job.h"

/* Positions among the ascending eigenvalues. */
typedef struct {
  int64_t first, count;
} sl_positions;

typedef struct {
  sl_view A;          /* Finite and not empty, with both triangles and no flags. It is lost. */
  double largest;     /* The size of its largest element. */
  double least_scale; /* No eigenvalue needs more digits than one of this size has. */
  double *values;     /* On the host. It gets all eigenvalues, ascending. */
  bool wants_vectors;
  /* Names the wanted vectors, once `values` is filled. In the dry run it names no fewer than it
   * will later. With NULL, all are wanted. */
  sl_positions (*choose)(void *context);
  void *context;
  /* The vectors are formed in at least so many slabs. More take less memory and more launches. */
  int64_t least_slabs;
} sl_eigenproblem;

/* Collective over the team. Returns the wanted vectors, which last as long as the job's memory.
 * They lie in A only if that is a whole matrix, and not a part of one. A failure is the device's.
 *
 * The memory that the dry run takes does for any smaller order too. */
typedef sl_view sl_hermitian_solver(sl_job *job, const sl_eigenproblem *problem);

/* A value that is not finite is a failure of the device. It becomes 0, since the steps that follow
 * a failure still choose their sizes by the values. */
void sl_require_finite_values(sl_job *job, double *values, int64_t count);
/* A solver calls this once, when it has the values. Without vectors, the count is 0. */
sl_positions sl_wanted_vectors(const sl_eigenproblem *problem);

/* Sets `order` to the indices of the keys, from the least up. Equal keys keep their order. */
void sl_order_by(const double *keys, int64_t count, int64_t *order);
/* Sets it to those of finite keys, from the largest down. Equal keys keep their order. */
void sl_order_falling(const double *keys, int64_t count, int64_t *order);
/* Collective over the team. Pair i of the `count` becomes what pair order[i] was. Z has their
 * vectors, or no columns. */
void sl_reorder_eigenpairs(sl_job *job, const int64_t *order, int64_t count, double *values,
                           sl_view Z);
