#include "move/flow.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/clock.h"

_Static_assert(SL_BATCHES *SL_BATCH_CHUNKS <= SL_CHUNKS_EACH_WAY, "the ring holds all the plans");

static sl_team *team_of(const sl_flow *flow) { return flow->holder->team; }
static sl_device *device_of(const sl_batch *batch) { return batch->request.transfer.device; }
static sl_ring *ring_of(const sl_flow *flow) { return team_of(flow)->rings[team_of(flow)->member]; }
static sl_stream bus_of(const sl_flow *flow) { return flow->store ? SL_DOWNLOAD : SL_UPLOAD; }

static sl_staging *staging_of(const sl_flow *flow, const sl_batch *batch) {
  return (sl_staging *)device_of(batch)->staging + flow->store;
}

static sl_chunk *chunks_of(const sl_flow *flow, int batch) {
  return &ring_of(flow)->chunks[flow->store][(int64_t)batch * SL_BATCH_CHUNKS];
}

sl_flow *sl_flow_create(sl_holder *holder, bool store, sl_problem *problem) {
  sl_flow *flow = sl_new_array(1, sizeof *flow, problem);
  if (!flow) return NULL;
  flow->holder = holder;
  flow->store = store;
  flow->plans = sl_new_array(holder->team->grid->size, sizeof(sl_plan), problem);
  for (int i = 0; i < SL_SLOTS_EACH_WAY; i++) flow->replies[i] = MPI_REQUEST_NULL;
  return flow;
}

void sl_flow_free(sl_flow *flow) {
  if (flow) free(flow->plans);
  free(flow);
}

bool sl_flow_add(sl_flow *flow, const sl_request *request) {
  if (flow->requested - flow->planned == SL_QUEUED_TRANSFERS) return false;
  flow->requests[flow->requested++ % SL_QUEUED_TRANSFERS] = *request;
  return true;
}

bool sl_flow_is_idle(const sl_flow *flow) {
  return flow->batches_retired == flow->batches_opened && flow->planned == flow->requested &&
         flow->busy_slots == 0;
}

bool sl_flow_has_moved(const sl_flow *flow, sl_ticket request) {
  bool moved = flow->submitted >= request;
  for (const sl_slot *slot = flow->slots; slot < flow->slots + SL_SLOTS_EACH_WAY; slot++)
    moved &= slot->state == SL_SLOT_FREE || slot->ticket > request;
  return moved;
}

/* Between a batch's cells and the working matrix. Returns the event of its end. */
static sl_event shuffle_batch(sl_flow *flow, int index) {
  const sl_batch *batch = &flow->batches[index];
  sl_device *device = device_of(batch);
  sl_staging *staging = staging_of(flow, batch);
  const sl_request *request = &batch->request;
  sl_stream stream = flow->store ? SL_PACK : SL_UNPACK;

  sl_wait(device, stream, request->transfer.after);
  sl_wait(device, stream, batch->ready);
  sl_shuffle_task shuffle =
      sl_shuffle_between(request, &flow->holder->operands[request->transfer.operand],
                         flow->store ? SL_PULLED : SL_PACKED, flow->store ? SL_PACKED : SL_PULLED);
  shuffle.chunks = staging->chunks[index];
  shuffle.count = batch->count;
  shuffle.packed = staging->cells[index][0];
  shuffle.typical_bytes = SL_SLOT_BYTES;
  if (batch->count > 0) sl_submit(device, stream, &(sl_task){SL_SHUFFLE, .shuffle = shuffle});
  return sl_record(device, stream);
}

/* In line with the data. A copy engine keeps to one stream for as long as that has work, so on any
 * other this would wait until the uploads ran dry. */
static void upload_plan(sl_flow *flow, int index) {
  const sl_batch *batch = &flow->batches[index];
  sl_copy(device_of(batch), SL_UPLOAD, staging_of(flow, batch)->chunks[index],
          chunks_of(flow, index), batch->count * (int64_t)sizeof(sl_chunk));
}

/* Holders that each filled a single slot would all do so while the bus stands idle. */
static int64_t chunk_elements_for(const sl_grid *grid, sl_view operand) {
  enum { CHUNKS_PER_HOLDER = 4, LEAST_BYTES = SL_SLOT_BYTES / 4 };
  int64_t size = sl_size_of(operand.type), most = SL_SLOT_BYTES / size;
  int64_t share = operand.rows.extent * operand.cols.extent / grid->size;
  if (grid->size > 1) most = sl_min(most, sl_max(share / CHUNKS_PER_HOLDER, LEAST_BYTES / size));
  return sl_min(sl_most_chunk_elements(grid), most);
}

static void start_plans(sl_flow *flow, const sl_request *request) {
  const sl_grid *grid = team_of(flow)->grid;
  const sl_array *operand = &flow->holder->operands[request->transfer.operand];
  sl_chunk_limits limits = {chunk_elements_for(grid, operand->view), SL_FAR};
  flow->turn = grid->rank;
  for (int rank = 0; rank < grid->size; rank++) {
    flow->plans[rank] =
        sl_plan_of(request, operand, rank, grid->rank, request->transfer.working, limits);
    flow->unfinished += !flow->plans[rank].cursor.finished;
  }
}

/* Takes the holders in turn, so that all work at once. Returns the chunk's, or -1 at the end. */
static int cut_chunk(sl_flow *flow, sl_chunk *chunk) {
  while (flow->unfinished > 0) {
    flow->turn = (flow->turn + 1) % team_of(flow)->grid->size;
    sl_plan *plan = &flow->plans[flow->turn];
    if (plan->cursor.finished) continue;
    if (sl_plan_next(plan, chunk)) return flow->turn;
    flow->unfinished--;
  }
  return -1;
}

static bool open_batch(sl_flow *flow) {
  if (flow->planned == flow->requested) return false;
  if (flow->batches_opened - flow->batches_retired == SL_BATCHES) return false;
  int index = (int)(flow->batches_opened++ % SL_BATCHES);
  sl_batch *batch = &flow->batches[index];
  *batch = (sl_batch){.request = flow->requests[flow->planned % SL_QUEUED_TRANSFERS],
                      .ticket = flow->planned + 1};
  if (flow->unfinished == 0) start_plans(flow, &batch->request);
  while (batch->count < SL_BATCH_CHUNKS && !batch->ends_request) {
    sl_chunk *chunk = &chunks_of(flow, index)[batch->count];
    int holder = cut_chunk(flow, chunk);
    chunk->offset = (int64_t)batch->count * SL_SLOT_BYTES;
    batch->ends_request = holder < 0;
    if (holder >= 0) batch->holders[batch->count++] = holder;
  }
  batch->uncopied = batch->count;
  flow->planned += batch->ends_request;
  upload_plan(flow, index);
  if (!flow->store) return true; /* The events of its chunks stand for the plan too. */
  batch->ready = sl_record(device_of(batch), SL_UPLOAD);
  batch->ready = batch->done = shuffle_batch(flow, index);
  return true;
}

/* A batch closes when all its copies are on the bus, and retires when the device is through. */
static bool close_batches(sl_flow *flow) {
  int64_t before = flow->batches_closed + flow->batches_retired;
  for (; flow->batches_closed < flow->batches_opened; flow->batches_closed++) {
    int index = (int)(flow->batches_closed % SL_BATCHES);
    sl_batch *batch = &flow->batches[index];
    if (batch->uncopied > 0) break;
    if (!flow->store) batch->done = shuffle_batch(flow, index);
    flow->submitted += batch->ends_request;
  }
  for (; flow->batches_retired < flow->batches_closed; flow->batches_retired++) {
    const sl_batch *batch = &flow->batches[flow->batches_retired % SL_BATCHES];
    if (!sl_has_passed(device_of(batch), batch->done)) break;
  }
  return flow->batches_closed + flow->batches_retired > before;
}

static void free_slot(sl_flow *flow, sl_slot *slot) {
  slot->state = SL_SLOT_FREE;
  flow->busy_slots--;
}

/* The bus's part: between the slot and its cell. */
static void start_copy(sl_flow *flow, sl_slot *slot) {
  sl_batch *batch = &flow->batches[slot->batch];
  sl_device *device = slot->device;
  char *cell = staging_of(flow, batch)->cells[slot->batch][slot->cell];
  char *in_ring = ring_of(flow)->slots[slot->order.slot];
  int64_t bytes = sl_order_bytes(flow->holder, &slot->order);
  atomic_thread_fence(memory_order_seq_cst);
  if (flow->store) sl_wait(device, SL_DOWNLOAD, batch->ready);
  sl_copy(device, bus_of(flow), flow->store ? in_ring : cell, flow->store ? cell : in_ring, bytes);
  slot->copied = *(flow->store ? &batch->done : &batch->ready) = sl_record(device, bus_of(flow));
  slot->state = SL_SLOT_COPYING;
  flow->copying[flow->copies_started++ % SL_SLOTS_EACH_WAY] = (int)(slot - flow->slots);
  flow->bytes += bytes;
  batch->uncopied--;
}

/* The holder's part: between its array and the slot. */
static void send_order(sl_flow *flow, sl_slot *slot) {
  const sl_grid *grid = team_of(flow)->grid;
  slot->state = slot->holder == grid->rank ? SL_SLOT_OWN_TURN : SL_SLOT_ORDERED;
  if (slot->state == SL_SLOT_OWN_TURN) return;
  /* The holder must not reach the slot before the device has left it. MPI need not order that. */
  atomic_thread_fence(memory_order_seq_cst);
  const sl_order *order = &slot->order;
  MPI_Request *reply = &flow->replies[slot - flow->slots];
  char *packed = ring_of(flow)->slots[order->slot];
  int bytes = order->in_ring ? 0 : (int)sl_order_bytes(flow->holder, order);
  if (flow->store && !order->in_ring) {
    /* Synchronous, or the call could end with the order still unread. */
    MPI_Issend(packed, bytes, MPI_BYTE, slot->holder, order->slot, grid->comm, reply);
  } else {
    MPI_Irecv(packed, bytes, MPI_BYTE, slot->holder, order->slot, grid->comm, reply);
  }
  MPI_Isend(order, sizeof *order, MPI_BYTE, slot->holder, SL_ORDER_TAG, grid->comm,
            &slot->order_sent);
}

static void end_order(sl_flow *flow, sl_slot *slot) {
  if (flow->store) {
    free_slot(flow, slot);
  } else {
    start_copy(flow, slot);
  }
}

static bool end_copies(sl_flow *flow) {
  int64_t before = flow->copies_ended;
  for (; flow->copies_ended < flow->copies_started; flow->copies_ended++) {
    sl_slot *slot = &flow->slots[flow->copying[flow->copies_ended % SL_SLOTS_EACH_WAY]];
    if (!sl_has_passed(slot->device, slot->copied)) break;
    /* What a failed device leaves in a slot must not reach the caller. */
    if (flow->store && sl_is_working(slot->device)) {
      send_order(flow, slot);
    } else {
      free_slot(flow, slot);
    }
  }
  return flow->copies_ended > before;
}

static bool take_replies(sl_flow *flow) {
  if (team_of(flow)->grid->size == 1) return false;
  int count, finished[SL_SLOTS_EACH_WAY];
  MPI_Status statuses[SL_SLOTS_EACH_WAY];
  MPI_Testsome(SL_SLOTS_EACH_WAY, flow->replies, &count, finished, statuses);
  if (count == MPI_UNDEFINED) return false;
  for (int i = 0; i < count; i++) {
    MPI_Wait(&flow->slots[finished[i]].order_sent, MPI_STATUS_IGNORE);
    end_order(flow, &flow->slots[finished[i]]);
  }
  return count > 0;
}

static sl_slot *oldest_own_turn(sl_flow *flow) {
  sl_slot *oldest = NULL;
  for (sl_slot *slot = flow->slots; slot < flow->slots + SL_SLOTS_EACH_WAY; slot++) {
    if (slot->state == SL_SLOT_OWN_TURN && (!oldest || slot->serial < oldest->serial))
      oldest = slot;
  }
  return oldest;
}

static bool take_back_turns(sl_flow *flow) {
  bool any = false;
  for (sl_slot *slot = flow->slots; slot < flow->slots + SL_SLOTS_EACH_WAY; slot++) {
    if (slot->state != SL_SLOT_DELEGATED || !sl_take_back(slot->copier)) continue;
    end_order(flow, slot);
    any = true;
  }
  return any;
}

/* It copies one chunk itself at most: the other holders' replies should not wait behind several. */
static bool take_own_turns(sl_flow *flow) {
  bool worked = false;
  for (sl_slot *slot; (slot = oldest_own_turn(flow)); worked = true) {
    char *packed = ring_of(flow)->slots[slot->order.slot];
    if ((slot->copier = sl_delegate(flow->holder, &slot->order, packed))) {
      slot->state = SL_SLOT_DELEGATED;
      continue;
    }
    if (sl_leaves_copies_to_threads(flow->holder) && !flow->holder->devices[slot->order.operand])
      return true;
    sl_carry_out(flow->holder, &slot->order, packed);
    end_order(flow, slot);
    return true;
  }
  return worked;
}

/* Holders with threads share out the pairs of slots that no other has. A feeder gets few, since
 * they count as its memory. */
static sl_slot *free_slot_for(sl_flow *flow, int holder) {
  const sl_grid *grid = team_of(flow)->grid;
  int pairs = !flow->holder->copiers ? 1 : holder == grid->rank ? SL_SLOT_PAIRS : 3;
  for (int pair = holder % SL_SLOT_PAIRS; pair < SL_SLOT_PAIRS && pairs-- > 0; pair += grid->size) {
    for (int i = 2 * pair; i < 2 * (pair + 1); i++) {
      if (flow->slots[i].state == SL_SLOT_FREE) return &flow->slots[i];
    }
  }
  return NULL;
}

static void fill_slot(sl_flow *flow, sl_slot *slot, int index, int cell) {
  sl_batch *batch = &flow->batches[index];
  slot->holder = batch->holders[cell];
  slot->batch = index;
  slot->cell = cell;
  slot->serial = flow->slots_filled++;
  slot->ticket = batch->ticket;
  slot->device = device_of(batch);
  slot->order = (sl_order){.operand = batch->request.transfer.operand,
                           .member = team_of(flow)->member,
                           .slot = flow->store * SL_SLOTS_EACH_WAY + (int)(slot - flow->slots),
                           .store = flow->store,
                           .in_ring = sl_uses_ring(team_of(flow), slot->holder),
                           .band = batch->request.transfer.band,
                           .beta = batch->request.transfer.beta,
                           .chunk = chunks_of(flow, index)[cell]};
  slot->order.chunk.offset = 0;
  batch->holders[cell] = -1;
  flow->busy_slots++;
  if (flow->store) {
    start_copy(flow, slot);
  } else {
    send_order(flow, slot);
  }
}

static bool fill_slots(sl_flow *flow) {
  int64_t before = flow->slots_filled;
  for (int64_t open = flow->batches_closed; open < flow->batches_opened; open++) {
    int index = (int)(open % SL_BATCHES);
    const sl_batch *batch = &flow->batches[index];
    for (int cell = 0; cell < batch->count; cell++) {
      sl_slot *slot = batch->holders[cell] >= 0 ? free_slot_for(flow, batch->holders[cell]) : NULL;
      if (slot) fill_slot(flow, slot, index, cell);
    }
  }
  return flow->slots_filled > before;
}

/* A store's slots are taken early, while the result is being computed. That does not count. */
static void note_activity(sl_flow *flow) {
  bool active = flow->busy_slots > (flow->store ? flow->copies_started - flow->copies_ended : 0);
  if (active == (flow->active_since > 0)) return;
  const char *phase = sl_phase_names[flow->store ? SL_RETURNING : SL_PLACING];
  double now = sl_now();
  if (active) {
    flow->range = sl_open_range(team_of(flow)->device, phase);
  } else {
    sl_close_range(team_of(flow)->device, flow->range);
    sl_draw_span((sl_track){phase, 0}, phase, flow->active_since, now);
    flow->seconds += now - flow->active_since;
  }
  flow->active_since = active ? now : 0;
}

bool sl_flow_advance(sl_flow *flow) {
  if (sl_flow_is_idle(flow)) return false;
  bool worked = take_replies(flow);
  worked |= take_back_turns(flow);
  worked |= end_copies(flow);
  worked |= close_batches(flow);
  while (open_batch(flow)) worked = true;
  worked |= fill_slots(flow);
  note_activity(flow);
  worked |= take_own_turns(flow);
  note_activity(flow);
  return worked;
}
