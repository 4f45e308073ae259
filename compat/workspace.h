/* Scalift needs none of the caller's workspace, but demands as much of it as the reference does. */
#pragma once

#include "operands.h"

typedef struct {
  int64_t elements, reals, integers;
} workspace_sizes;

/* What a routine lacks is NULL. */
typedef struct {
  void *work, *rwork;
  int *iwork;
  integer lwork, lrwork, liwork;
  bool unchecked_integers; /* The reference takes any LIWORK. */
  workspace_sizes least;
} workspace;

/* `enter`, except that a query is left to the reference, whose answer also covers a forwarded call.
 */
bool enter_with_workspace(stand_in *call, routine *called, integer descriptor,
                          const workspace *space);
void require_workspace(const stand_in *call, workspace *space, workspace_sizes least);
/* After a served call, puts a sufficient size in the first element of each array. */
void report_workspace(const stand_in *call, const workspace *space);
/* After a forwarded call. In single precision the reference may round a query's answer down. */
void round_query_up(const stand_in *call, const workspace *space);
