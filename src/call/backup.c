/* Undoes what a call of one process has written before it failed. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "call/state.h"
#include "runtime/process.h"

enum { HUGE_PAGE_BYTES = 2 << 20, MOST_KEPT_BYTES = 128 << 20 };

/* It is kept for the next call, since faults of fresh pages take longer than the copy itself.
 * sl_lock_resources guards it. */
static struct {
  char *data;
  size_t bytes;
} room;

/* Only the band is copied, since other threads may be at work on the rest of the array. */
static void copy_output(const sl_call *call, int operand, bool restores) {
  sl_view C = call->state->arrays[operand].view;
  char *backup = call->attempt->backups[operand];
  int64_t size = sl_size_of(C.type), top, end;
  for (int64_t j = 0; backup && j < C.cols.extent; j++) {
    sl_local_rows_in_band(C.rows, call->operands[operand].written, j, &top, &end);
    char *callers = C.data + (top + j * C.ld) * size,
         *saved = backup + (top + j * C.rows.extent) * size;
    if (top < end)
      memcpy(restores ? callers : saved, restores ? saved : callers, (size_t)((end - top) * size));
  }
}

static bool can_undo(const sl_call *call) {
  return call->state->policy->keeps_backups && call->gpu < 0;
}

static void free_room(void) {
  free(room.data);
  room.data = NULL;
  room.bytes = 0;
}

static bool make_room(size_t bytes) {
  if (bytes <= room.bytes) return true;
  free_room();
  if (!(room.data = malloc(bytes))) return false;
  room.bytes = bytes;
  /* Small pages would make the faults several times as slow. */
  size_t unaligned = -(uintptr_t)room.data % HUGE_PAGE_BYTES;
  if (bytes > unaligned) madvise(room.data + unaligned, bytes - unaligned, MADV_HUGEPAGE);
  return true;
}

/* An output that is not read needs no backup: the next try writes all of it anew. */
static int64_t bytes_to_back_up(const sl_call *call, int operand) {
  const sl_operand *A = &call->operands[operand];
  bool is_read = !sl_is_empty_band(A->read) || call->state->vote.is_aliased;
  bool is_needed = is_read && !sl_is_empty_band(A->written);
  return is_needed ? sl_local_bytes(call->state->arrays[operand].view) : 0;
}

void sl_prepare_backups(sl_call *call) {
  if (!can_undo(call) || !sl_ok(&call->problem)) return;
  /* Only the program's own library knows which flags it sets for any other result. */
  sl_accept_only_finite_results(call->attempt->mover);
  int64_t starts[SL_MAX_OPERANDS + 1] = {0};
  for (int i = 0; i < call->operand_count; i++)
    starts[i + 1] = starts[i] + bytes_to_back_up(call, i);
  if (!make_room((size_t)starts[call->operand_count])) {
    sl_fail(&call->problem, SL_NO_MEMORY, "out of host memory");
    return;
  }
  for (int i = 0; i < call->operand_count; i++)
    call->attempt->backups[i] = starts[i + 1] > starts[i] ? room.data + starts[i] : NULL;
}

static void *copy_outputs(void *data) {
  const sl_call *call = data;
  for (int i = 0; i < call->operand_count; i++) copy_output(call, i, false);
  return NULL;
}

/* A call that verifies its steps has waited for the GPU's last one before its first store. */
void sl_start_backups(sl_call *call) {
  sl_attempt *attempt = call->attempt;
  int64_t bytes = 0;
  for (int i = 0; i < call->operand_count; i++)
    bytes += attempt->backups[i] ? sl_local_bytes(call->state->arrays[i].view) : 0;
  if (call->operation->verifies_steps && attempt->verification && bytes >= HUGE_PAGE_BYTES)
    attempt->has_backup_thread = sl_start_thread(&attempt->backup_thread, copy_outputs, call);
}

/* Returns whether there was a thread. */
static bool join_thread(sl_attempt *attempt) {
  if (!attempt->has_backup_thread) return false;
  pthread_join(attempt->backup_thread, NULL);
  attempt->has_backup_thread = false;
  return true;
}

void sl_back_up_outputs(const sl_call *call) {
  if (!join_thread(call->attempt)) copy_outputs((void *)call);
}

void sl_end_backups(sl_call *call) {
  if (!can_undo(call)) return;
  join_thread(call->attempt);
  bool undoes = call->attempt->is_committed && !sl_ok(&call->problem);
  for (int i = 0; undoes && i < call->operand_count; i++) copy_output(call, i, true);
  if (room.bytes > MOST_KEPT_BYTES || call->state->vote.has_memory_limit) free_room();
  call->attempt->is_undone |= undoes;
}
