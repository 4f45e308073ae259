#include "route/forecast.h"

#include <math.h>

#include "route/machine.h"

/* The steps that a panel costs when a call goes in blocks. An estimate. */
static const double serial_steps_per_panel = 30;

double sl_flops(const sl_cost *cost, sl_type type) {
  return cost->flops * (sl_is_complex(type) ? 4 : 1);
}

double sl_cpu_seconds(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  if (cost->is_real_in_reference) type = sl_real_type(type);
  double element = (double)sl_size_of(type);
  double working =
      sl_flops(cost, type) / (sl_assumed.reference.flops * (sl_is_single(type) ? 2 : 1)) +
      cost->copied * element / sl_assumed.reference.copied_bytes +
      cost->streamed * element / sl_assumed.reference.read_bytes;
  double waiting = cost->serial_steps * sl_assumed.reference.panel_step_seconds +
                   cost->collective_steps * sl_assumed.reference.collective_step_seconds;
  return working / grid->size + (grid->size > 1 ? waiting : 0);
}

double sl_move_seconds(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  double bytes = cost->copied * (double)sl_size_of(type);
  return sl_assumed.host.call_seconds +
         (bytes / sl_assumed.host.moved_bytes + cost->lines * sl_assumed.host.line_seconds) /
             grid->size;
}

/* What one leader receives from the others. */
static double elements_received(const sl_cost *cost, const int shape[2]) {
  double p = shape[0], q = shape[1];
  return cost->depth * (cost->rows / p * (1 - 1 / q) + cost->cols / q * (1 - 1 / p));
}

static void choose_shape(sl_strategy *strategy, const sl_cost *cost) {
  double least = INFINITY;
  for (int p = 1; p <= strategy->size; p++) {
    int shape[] = {p, strategy->size / p};
    if (strategy->size % p != 0 || elements_received(cost, shape) >= least) continue;
    least = elements_received(cost, shape) * (1 - 1e-9); /* Ties go to the flatter shape. */
    strategy->shape[0] = shape[0];
    strategy->shape[1] = shape[1];
  }
}

static bool knows_gpus(const sl_grid *grid) { return grid->topology.leader_count > 0; }

/* In a team of that size. */
static sl_gpu weakest_of(const sl_grid *grid, int size) {
  return knows_gpus(grid) ? grid->topology.leaders[size - 1].weakest : sl_assumed.typical_gpu;
}

static double rate_of(sl_gpu gpu, sl_type type) {
  return sl_is_single(type) ? gpu.single_rate : gpu.double_rate;
}

static double moving_seconds(const sl_grid *grid, int size, double bytes) {
  const sl_topology *topology = &grid->topology;
  double seconds =
      bytes / fmin(size * sl_assumed.links.bus_bytes, grid->size * sl_assumed.host.ring_bytes);
  if (!knows_gpus(grid)) return seconds;
  int nodes = 1, neighbours = 0;
  for (int i = 1; i < size; i++) {
    nodes += topology->node_of[topology->leaders[i].rank] !=
             topology->node_of[topology->leaders[i - 1].rank];
  }
  for (int rank = 0; rank < grid->size; rank++) {
    neighbours += topology->node_of[rank] == topology->node_of[topology->leaders[0].rank];
  }
  return fmax(seconds, bytes * (1 - (double)neighbours / grid->size) /
                           (nodes * sl_assumed.links.network_bytes));
}

static double computing_seconds(const sl_cost *cost, sl_type type, sl_gpu gpu, int size) {
  double tile_rate =
      gpu.double_rate / (gpu.lacks_double_tiles ? sl_assumed.gpu.slowdown_without_tiles : 1);
  double shared = sl_flops(cost, type) / rate_of(gpu, type) +
                  cost->double_flops * (sl_is_complex(type) ? 4 : 1) / tile_rate +
                  cost->streamed * (double)sl_size_of(type) / gpu.memory_rate;
  return shared / size + cost->serial_steps * sl_assumed.gpu.serial_step_seconds +
         cost->serial_seconds + cost->seconds_per_doubling * log2(size);
}

static double longest_share(const sl_strategy *strategy, const sl_cost *cost) {
  return fmax(cost->rows / strategy->shape[0], cost->cols / strategy->shape[1]);
}

/* Products reach their full rate near 1024, but a leader needs several tiles to stay busy. */
static int64_t tile_for(double share) {
  return share >= 4096 ? 1024 : share >= 2048 ? 512 : SL_SMALLEST_TILE;
}

static sl_strategy strategy_for(const sl_grid *grid, int size, const sl_cost *cost, sl_type type) {
  sl_strategy strategy = {.size = size};
  choose_shape(&strategy, cost);
  double element = (double)sl_size_of(type);
  double received = elements_received(cost, strategy.shape) + (size > 1 ? cost->broadcast : 0);
  strategy.gpu_seconds = computing_seconds(cost, type, weakest_of(grid, size), size);
  strategy.seconds = sl_assumed.host.call_seconds + sl_assumed.host.team_seconds * log2(size) +
                     moving_seconds(grid, size, (cost->placed + cost->returned) * element) +
                     strategy.gpu_seconds + received * element / sl_assumed.links.gpu_bytes;
  strategy.tile = size > 1 ? tile_for(longest_share(&strategy, cost)) : cost->tile_alone;
  return strategy;
}

double sl_seconds_among(const sl_strategy *strategy, int ranks) {
  int others = (int)sl_min(ranks, sl_assumed.ranks_per_gpu) - 1;
  return strategy->seconds + others * strategy->gpu_seconds;
}

/* By one leader: its share of the matrices and, in a team, the panels that pass through it. */
static double elements_held(const sl_strategy *strategy, const sl_cost *cost) {
  double panel = (double)strategy->tile * longest_share(strategy, cost);
  return cost->held / strategy->size + (strategy->size > 1 ? 6 * panel : 0);
}

/* A leader's GPUs copy panels from each other, and each leader loads about half by itself. */
sl_strategy sl_strategy_apart(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  const sl_topology *topology = &grid->topology;
  int leaders = topology->leader_count, gpus = sl_gpu_count(grid);
  double rate = rate_of(weakest_of(grid, leaders), type);
  double moved = cost->placed * (leaders + 1) / 2 + cost->returned;
  sl_strategy strategy = strategy_for(grid, leaders, cost, type);
  strategy.seconds =
      sl_assumed.host.call_seconds + sl_assumed.host.team_seconds * log2(gpus) +
      (topology->spares_started ? 0
                                : sl_assumed.gpu.start_seconds * topology->spare_count / leaders) +
      moving_seconds(grid, leaders, moved * (double)sl_size_of(type)) +
      sl_flops(cost, type) / (gpus * rate);
  return strategy;
}

sl_strategy sl_best_strategy(const sl_grid *grid, const sl_cost *cost, sl_type type,
                             int most_gpus) {
  const sl_topology *topology = &grid->topology;
  int most = knows_gpus(grid) ? topology->leader_count
                              : (int)sl_ceil_div(grid->size, sl_assumed.ranks_per_gpu);
  if (most_gpus > 0 && most > most_gpus) most = most_gpus;
  sl_strategy best = strategy_for(grid, most, cost, type);
  if (grid->settings.virtual_gpus) return best;
  int strong = topology->strong_count;
  for (int size = 1; size < most;
       size = size < strong ? (int)sl_min(2L * size, strong) : 2 * size) {
    sl_strategy smaller = strategy_for(grid, size, cost, type);
    int64_t room =
        sl_min(sl_or_default(grid->settings.memory, SL_FAR), weakest_of(grid, size).memory);
    bool fits = elements_held(&smaller, cost) * (double)sl_size_of(type) <= 0.85 * (double)room;
    if (fits && smaller.seconds < best.seconds) best = smaller;
  }
  return best;
}

sl_cost sl_cost_in_blocks(sl_cost cost, int64_t room) {
  /* Two blocks and their panels share the room. A slab needs panels from one side only. */
  double area = (double)room / 3,
         width = cost.slab_height > 0 ? area / cost.slab_height : sqrt(area);
  cost.placed += cost.flops / width / (cost.slab_height > 0 ? 2 : 1);
  cost.serial_steps += serial_steps_per_panel * cost.flops / (2 * area * fmin(width / 4, 1024));
  return cost;
}

int64_t sl_tournament_rows(const sl_grid *grid, int leaders, int64_t width, sl_type type) {
  if (leaders == 1 || grid->settings.pivoting == SL_PIVOTING_PARTIAL) return 0;
  if (grid->settings.pivoting == SL_PIVOTING_TOURNAMENT) return 1;
  double w = (double)width, rounds = ceil(log2(leaders) / 2);
  double to_send = w * (double)sl_size_of(type) / sl_assumed.links.gpu_bytes, /* A row. */
      to_factor = w * w * (sl_is_complex(type) ? 4 : 1) / sl_assumed.gpu.panel_flops;
  /* A gathered row travels twice. One that stays is factored and solved for, on all at once. */
  double gain = (2 * to_send + to_factor) * (1 - 1.0 / leaders) - to_factor / 2 / leaders;
  double cost = rounds * (w * sl_assumed.gpu.serial_step_seconds + 4 * w * (to_send + to_factor)) +
                2 * w * to_send + (rounds + 2) * sl_assumed.gpu.round_seconds;
  return (int64_t)(cost / gain) + 2;
}
