/* How the ranks of a GPU share its memory.
 *
 * A call borrows all that it needs at once, so no rank waits while it has a loan. Calls that fit
 * run side by side. The others wait, first come, first served. A call is refused only if it does
 * not fit while no other rank has anything, so the ranks' load never decides whether it is served.
 *
 * Small blocks stay in a rank's account for its next call, until another rank needs the room.
 * Only the rank's own thread calls these functions. Those that can fail return NULL, or the cause.
 */
#pragma once

#include "backend/backend.h"

typedef struct sl_account {
  int ordinal;
  sl_context *context; /* It is NULL until the GPU is open. */
  /* A rank that waits has this called a few times a second, and leaves the queue if it is false. */
  bool (*keeps_waiting)(void *rank, bool has_queue_moved);
  void *rank;
  /* The rest is private, and starts as zeros. */
  sl_loan kept;
  bool is_in_use; /* No other rank may free its blocks. */
  struct sl_account *next, *next_in_queue;
} sl_account;

void sl_open_account(sl_account *account);
/* Frees all that the rank has. Its work must have ended. */
void sl_close_account(sl_account *account);

/* Gives the account its context, unless that would pass the queue or take a running call's
 * headroom. It does not wait. */
const char *sl_open_context(sl_account *account);

/* Gives each block of the loan a start, for the bytes that it has. It may wait. */
const char *sl_lend(sl_account *account, sl_loan *loan);
/* Ends the loan. The rank's work must have ended. */
void sl_take_back_loan(sl_account *account);

/* Takes a step in which the vendor's libraries allocate for themselves. If it fails between two
 * loans, the rank waits for room as for a loan, and takes the step again. */
const char *sl_with_room(sl_account *account, const char *(*run)(void *data), void *data);
