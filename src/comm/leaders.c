#include "comm/leaders.h"

#include <stdlib.h>

enum { MOST_NODE_GPUS = 128 };

typedef struct {
  uint64_t ids[MOST_NODE_GPUS];
  int count;
} gpu_set;

static int position_of(uint64_t id, const uint64_t *ids, int count) {
  for (int i = 0; i < count; i++) {
    if (ids[i] == id) return i;
  }
  return -1;
}

static void insert(gpu_set *set, uint64_t id) {
  if (set->count < MOST_NODE_GPUS && position_of(id, set->ids, set->count) < 0) {
    set->ids[set->count++] = id;
  }
}

static gpu_set in_order_of_use(const sl_sighting *ranks, int count, int rotation) {
  gpu_set all = {.count = 0}, ordered = {.count = 0};
  for (const sl_sighting *rank = ranks; rank < ranks + count; rank++) {
    for (int i = 0; i < rank->gpu_count; i++) insert(&all, rank->gpus[i]);
    if (rank->preferred >= 0 && rank->preferred < rank->gpu_count) {
      insert(&ordered, rank->gpus[rank->preferred]);
    }
  }
  for (int i = 0; i < all.count; i++) insert(&ordered, all.ids[(rotation + i) % all.count]);
  return ordered;
}

/* The free rank that suits a GPU best: one that uses it already, then one with few other choices,
 * then the nearest to `ideal`. */
static sl_sighting *best_rank(sl_sighting *ranks, int count, uint64_t gpu, int ideal) {
  sl_sighting *best = NULL;
  int64_t least = INT64_MAX;
  for (int r = 0; r < count; r++) {
    int ordinal = position_of(gpu, ranks[r].gpus, ranks[r].gpu_count);
    if (ordinal < 0 || ranks[r].ordinal >= 0) continue;
    int64_t penalty = (ordinal != ranks[r].preferred) * (SL_MAX_GPUS + 1) + ranks[r].gpu_count;
    penalty = penalty * count + abs(r - ideal);
    if (penalty < least) {
      least = penalty;
      best = &ranks[r];
    }
  }
  return best;
}

static void hand_out_as_spare(sl_sighting *ranks, int count, uint64_t gpu) {
  sl_sighting *idlest = NULL;
  for (sl_sighting *rank = ranks; rank < ranks + count; rank++) {
    int most = idlest ? idlest->spare_count : SL_MAX_GPUS - 1;
    if (position_of(gpu, rank->gpus, rank->gpu_count) >= 0 && rank->spare_count < most)
      idlest = rank;
  }
  if (idlest)
    idlest->spares[idlest->spare_count++] = position_of(gpu, idlest->gpus, idlest->gpu_count);
}

void sl_choose_leaders(sl_sighting *ranks, int count, int copies, int rotation) {
  for (int r = 0; r < count; r++) {
    ranks[r].ordinal = -1;
    ranks[r].spare_count = 0;
  }
  gpu_set gpus = in_order_of_use(ranks, count, rotation);
  int posts = gpus.count * copies, chosen = 0;
  for (int post = 0; post < posts; post++) {
    uint64_t gpu = gpus.ids[post % gpus.count];
    /* Evenly spaced ranks tend to sit on the socket of their GPU. */
    sl_sighting *leader = best_rank(ranks, count, gpu, post * count / posts);
    if (!leader) {
      hand_out_as_spare(ranks, count, gpu);
      continue;
    }
    leader->ordinal = position_of(gpu, leader->gpus, leader->gpu_count);
    leader->seniority = chosen++;
  }
}
