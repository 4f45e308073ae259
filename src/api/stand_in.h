/* What the other two libraries use of the core beside the C API. No program may call these. */
#pragma once

#include "runtime/report.h"
#include "scalift.h"

#pragma GCC visibility push(default)

/* The grid that is kept with a BLACS communicator, made collectively on first use. The next
 * operation on it is counted in `tally`. Any status but SCALIFT_OK then means that the call is to
 * be forwarded. NULL, and counted as forwarded, if there can be no such grid. */
scalift_grid *scalift_private_offer(MPI_Comm comm, const int shape[2], const int place[2],
                                    sl_tally *tally);

sl_tally *scalift_private_tally(const char *routine);
/* The reference has returned from a call that it got at `start`. */
void scalift_private_forwarded(sl_tally *tally, double start);
/* Sets the last error. */
scalift_status scalift_private_refuse(const char *function, const char *rule);
/* Which of the rules for any matrix it breaks on this rank, or NULL. */
const char *scalift_private_broken_rule(const scalift_matrix *A);

/* For a process that cannot have grids: the first of all ranks writes the report. */
void scalift_private_want_report(void);

#pragma GCC visibility pop
