#include "backend/server/loans.h"

#include <pthread.h>
#include <time.h>

#include "backend/server/gpus.h"
#include "backend/sharing.h"

enum { NANOSECONDS_BETWEEN_LOOKS = 200000000 };
/* A rank's streams and cuBLAS handles take 132 MB on an H200. */
static const int64_t context_bytes = INT64_C(160) << 20;
static const char no_room[] = "the GPU has too little free memory",
                  has_left[] = "the rank has left";

typedef struct {
  sl_account *accounts, *queue; /* Only the first in the queue allocates or frees others' blocks. */
  bool is_short;                /* A rank in the queue has lacked memory, so none may pass it. */
  _Atomic int opening;          /* The contexts that are being opened. */
  uint64_t returns;             /* The count of loans and openings that have ended. */
} lender;

/* The lock is never held during a call of the driver, or a wait. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static lender lenders[SL_MAX_GPUS];

static lender *lender_of(const sl_account *account) { return &lenders[account->ordinal]; }

static void release(sl_context *context, sl_range *block) {
  if (block->start) sl_cuda()->release(context, block->start);
  *block = (sl_range){0};
}

static void release_all(sl_context *context, sl_loan *loan) {
  for (int i = 0; i < SL_LOAN_BLOCKS; i++) release(context, &loan->blocks[i]);
}

static int64_t missing_bytes(const sl_account *account, const sl_loan *loan) {
  int64_t missing = 0;
  for (int i = 0; i < SL_LOAN_BLOCKS; i++) {
    if (account->kept.blocks[i].bytes < loan->blocks[i].bytes) missing += loan->blocks[i].bytes;
  }
  return missing;
}

/* ---- The queue. These functions are called with the lock, and may give it up for a while ---- */

static bool has_memory(const sl_account *account) {
  bool has = account->is_in_use;
  for (int i = 0; i < SL_LOAN_BLOCKS && !has; i++) has = account->kept.blocks[i].start != NULL;
  return has;
}

static bool is_alone(const sl_account *account) {
  for (const sl_account *other = lender_of(account)->accounts; other; other = other->next) {
    if (other != account && has_memory(other)) return false;
  }
  return lender_of(account)->opening == 0;
}

/* Frees what one other rank keeps between its calls. Returns whether there was such a rank. */
static bool evict_for(const sl_account *account) {
  sl_account *idle = lender_of(account)->accounts;
  while (idle && (idle == account || idle->is_in_use || !has_memory(idle))) idle = idle->next;
  if (!idle) return false;
  sl_context *context = idle->context; /* Unlike the account, a context is never freed. */
  sl_loan kept = idle->kept;
  idle->kept = (sl_loan){0};
  pthread_mutex_unlock(&lock);
  release_all(context, &kept);
  pthread_mutex_lock(&lock);
  return true;
}

/* Waits until something may have changed. Returns false if the rank has left. */
static bool await_change(sl_account *account, uint64_t *returns_seen) {
  struct timespec soon;
  clock_gettime(CLOCK_REALTIME, &soon);
  soon.tv_nsec += NANOSECONDS_BETWEEN_LOOKS;
  soon.tv_sec += soon.tv_nsec / 1000000000;
  soon.tv_nsec %= 1000000000;
  pthread_cond_timedwait(&changed, &lock, &soon);
  bool has_moved = lender_of(account)->returns != *returns_seen;
  *returns_seen = lender_of(account)->returns;
  pthread_mutex_unlock(&lock);
  bool stays = account->keeps_waiting(account->rank, has_moved);
  pthread_mutex_lock(&lock);
  return stays;
}

typedef struct {
  const char *(*run)(sl_account *account, void *data, bool is_alone);
  void *data;
} step;

/* The first in the queue repeats its step with ever more room, until it succeeds or has all. */
static const char *try_until_alone(sl_account *account, step wanted) {
  lender *gpu = lender_of(account);
  for (;;) {
    uint64_t returns = gpu->returns, seen = returns;
    bool is_last_try = is_alone(account);
    pthread_mutex_unlock(&lock);
    const char *cause = wanted.run(account, wanted.data, is_last_try);
    pthread_mutex_lock(&lock);
    if (!cause || is_last_try) return cause;
    gpu->is_short = true;
    if (evict_for(account)) continue;
    while (gpu->returns == returns) {
      if (!await_change(account, &seen)) return has_left;
    }
  }
}

static sl_account **link_in_queue(lender *gpu, const sl_account *account) {
  sl_account **link = &gpu->queue;
  while (*link != account) link = &(*link)->next_in_queue;
  return link;
}

static const char *take_turn(sl_account *account, step wanted) {
  lender *gpu = lender_of(account);
  account->next_in_queue = NULL;
  *link_in_queue(gpu, NULL) = account;
  bool stays = true;
  for (uint64_t seen = gpu->returns; stays && gpu->queue != account;)
    stays = await_change(account, &seen);
  const char *cause = stays ? try_until_alone(account, wanted) : has_left;
  *link_in_queue(gpu, account) = account->next_in_queue;
  if (!gpu->queue) gpu->is_short = false;
  pthread_cond_broadcast(&changed);
  return cause;
}

static void note_return(const sl_account *account) {
  lender_of(account)->returns++;
  pthread_cond_broadcast(&changed);
}

/* ---- Accounts ---- */

void sl_open_account(sl_account *account) {
  pthread_mutex_lock(&lock);
  account->next = lender_of(account)->accounts;
  lender_of(account)->accounts = account;
  pthread_mutex_unlock(&lock);
}

void sl_close_account(sl_account *account) {
  pthread_mutex_lock(&lock);
  account->is_in_use = true;
  pthread_mutex_unlock(&lock);
  release_all(account->context, &account->kept);
  pthread_mutex_lock(&lock);
  sl_account **link = &lender_of(account)->accounts;
  while (*link != account) link = &(*link)->next;
  *link = account->next;
  account->is_in_use = false;
  note_return(account);
  pthread_mutex_unlock(&lock);
}

static int64_t headroom_on(const lender *gpu) {
  return SL_HEADROOM_BYTES + gpu->opening * context_bytes;
}

/* Other ranks' calls must keep their headroom. A rank that is alone goes by the rule of a process
 * with a context of its own, for which small blocks need none. */
static const char *allocate_missing(sl_account *account, void *data, bool is_last_try) {
  const sl_loan *loan = data;
  int64_t missing = missing_bytes(account, loan), unused = 0;
  if (missing == 0) return NULL;
  for (int i = 0; i < SL_LOAN_BLOCKS; i++) {
    sl_range *kept = &account->kept.blocks[i];
    if (kept->bytes < loan->blocks[i].bytes) release(account->context, kept);
  }
  int64_t headroom = headroom_on(lender_of(account));
  const char *cause = sl_cuda()->free_bytes(account->context, &unused);
  bool needs_headroom = !is_last_try || loan->blocks[SL_WORK].bytes > SL_MOST_SPARE_BYTES;
  if (!cause && needs_headroom && unused - missing < headroom) cause = no_room;
  for (int i = 0; i < SL_LOAN_BLOCKS && !cause; i++) {
    void *memory = NULL;
    if (account->kept.blocks[i].start) continue;
    cause = sl_cuda()->allocate(account->context, loan->blocks[i].bytes, &memory);
    if (!cause) account->kept.blocks[i] = (sl_range){memory, loan->blocks[i].bytes};
  }
  return cause;
}

const char *sl_lend(sl_account *account, sl_loan *loan) {
  pthread_mutex_lock(&lock);
  bool must_queue = lender_of(account)->is_short || missing_bytes(account, loan) > 0;
  const char *cause = must_queue ? take_turn(account, (step){allocate_missing, loan}) : NULL;
  account->is_in_use = !cause;
  for (int i = 0; i < SL_LOAN_BLOCKS && !cause; i++)
    loan->blocks[i].start = account->kept.blocks[i].start;
  pthread_mutex_unlock(&lock);
  return cause;
}

void sl_take_back_loan(sl_account *account) {
  sl_range *work = &account->kept.blocks[SL_WORK];
  if (work->bytes > SL_MOST_SPARE_BYTES) release(account->context, work);
  pthread_mutex_lock(&lock);
  account->is_in_use = false;
  note_return(account);
  pthread_mutex_unlock(&lock);
}

/* Called with the lock. Returns the context of some call that is running, or NULL. */
static sl_context *context_in_use(const lender *gpu) {
  const sl_account *other = gpu->accounts;
  while (other && !(other->is_in_use && other->context)) other = other->next;
  return other ? other->context : NULL;
}

const char *sl_open_context(sl_account *account) {
  if (account->context) return NULL;
  lender *gpu = lender_of(account);
  pthread_mutex_lock(&lock);
  bool has_turn = gpu->queue == account, may_open = has_turn || !gpu->queue;
  gpu->opening += may_open;
  sl_context *running = context_in_use(gpu);
  int64_t headroom = headroom_on(gpu), unused = headroom;
  pthread_mutex_unlock(&lock);
  if (!may_open) return no_room;
  const char *cause = running ? sl_cuda()->free_bytes(running, &unused) : NULL;
  if (!cause)
    cause = unused < headroom ? no_room : sl_take_context(account->ordinal, &account->context);
  pthread_mutex_lock(&lock);
  gpu->opening--;
  if (!has_turn) note_return(account);
  pthread_mutex_unlock(&lock);
  return cause;
}

typedef struct {
  const char *(*run)(void *data);
  void *data;
} vendors_step;

static const char *run_vendors_step(sl_account *account, void *data, bool is_last_try) {
  (void)account, (void)is_last_try;
  const vendors_step *wanted = data;
  return wanted->run(wanted->data);
}

const char *sl_with_room(sl_account *account, const char *(*run)(void *data), void *data) {
  const char *cause = run(data);
  if (!cause || account->is_in_use) return cause;
  pthread_mutex_lock(&lock);
  cause = take_turn(account, (step){run_vendors_step, &(vendors_step){run, data}});
  pthread_mutex_unlock(&lock);
  return cause;
}
