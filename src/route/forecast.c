#include "route/forecast.h"

#include <math.h>

/* Round figures for a server with a data-centre GPU. docs/architecture.md has their origin. */
static const double rank_flops = 15e9;          /* ScaLAPACK on one core, in double precision */
static const double rank_bytes = 5e9;           /* one core's copies into the ring */
static const double reference_copy_bytes = 1e9; /* ScaLAPACK's redistributions, per core */
static const double mover_bytes = 3e9, line_seconds = 10e-9; /* Scalift's */
static const double bus_bytes = 40e9;                        /* one GPU's ring */
static const double network_bytes = 10e9;                    /* one node's link */
static const double gpu_link_bytes = 20e9;                   /* between leaders */
static const double call_seconds = 0.4e-3;                   /* votes and launches */
static const double team_seconds = 5e-3; /* the same, per doubling of the team */
static const double serial_step_seconds = 3e-6, rank_step_seconds = 5e-6;
static const double panel_flops = 8e12;          /* in the LU of a tall panel, beside its steps */
static const double round_seconds = 60e-6;       /* of a tournament, whose host waits for its GPU */
static const double serial_steps_per_panel = 30; /* Out of core. */
/* A reduction to tridiagonal form reads what is left of a triangle once per column. */
static const double rank_read_bytes = 3e9, rank_column_seconds = 40e-6;
static const double gpu_read_bytes = 2e12, gpu_column_seconds = 10e-6;
/* In two stages, a column's share of the panels and the chase, which no team shortens. */
static const double real_column_seconds = 25e-6, complex_column_seconds = 33e-6;
static const double team_column_seconds = 10e-6; /* Its messages, per doubling of the team */
static const double slowdown_without_tiles = 8;
static const double small_seconds = 1e-3;
static const sl_gpu typical_gpu = {.memory = SL_FAR, .single_rate = 30e12, .double_rate = 30e12};
enum { TYPICAL_RANKS_PER_GPU = 16 };

double sl_flops(const sl_cost *cost, sl_type type) {
  return cost->flops * (sl_is_complex(type) ? 4 : 1);
}

static double reduction_seconds(const sl_cost *cost, int64_t element, double read_bytes,
                                double column_seconds) {
  double n = cost->tridiagonalized;
  return n * n * n / 6 * (double)element / read_bytes + n * column_seconds;
}

double sl_cpu_seconds(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  double computing = sl_flops(cost, type) / (rank_flops * (sl_is_single(type) ? 2 : 1));
  double waiting = grid->size > 1 ? cost->serial_steps * rank_step_seconds : 0;
  return waiting +
         (computing + cost->copied * (double)sl_size_of(type) / reference_copy_bytes) / grid->size +
         reduction_seconds(cost, sl_size_of(type), grid->size * rank_read_bytes,
                           grid->size > 1 ? rank_column_seconds : 0);
}

bool sl_is_small(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  return sl_cpu_seconds(grid, cost, type) < small_seconds;
}

/* A core multiplies at 33 GFLOP/s, and copies at 2.2 GB/s while 15 others do. So a call breaks even
 * at 15 flops a byte. Threads raise both rates alike. */
double sl_offload_margin(const sl_cost *cost, sl_type type) {
  const double least_flops = 2e8, least_flops_per_byte = 24;
  double flops = sl_flops(cost, type) / (sl_is_single(type) ? 2 : 1),
         bytes = (cost->placed + cost->returned) * (double)sl_size_of(type);
  return flops / fmax(least_flops, least_flops_per_byte * bytes);
}

bool sl_outruns_a_node(sl_gpu gpu, sl_type type) {
  return sl_is_single(type) ? gpu.single_rate >= 4e12 : gpu.double_rate >= 2e12;
}

double sl_move_seconds(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  double bytes = cost->copied * (double)sl_size_of(type);
  return call_seconds + (bytes / mover_bytes + cost->lines * line_seconds) / grid->size;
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
  return knows_gpus(grid) ? grid->topology.leaders[size - 1].weakest : typical_gpu;
}

static double rate_of(sl_gpu gpu, sl_type type) {
  return sl_is_single(type) ? gpu.single_rate : gpu.double_rate;
}

static double moving_seconds(const sl_grid *grid, int size, double bytes) {
  const sl_topology *topology = &grid->topology;
  double seconds = bytes / fmin(size * bus_bytes, grid->size * rank_bytes);
  if (!knows_gpus(grid)) return seconds;
  int nodes = 1, neighbours = 0;
  for (int i = 1; i < size; i++) {
    nodes += topology->node_of[topology->leaders[i].rank] !=
             topology->node_of[topology->leaders[i - 1].rank];
  }
  for (int rank = 0; rank < grid->size; rank++) {
    neighbours += topology->node_of[rank] == topology->node_of[topology->leaders[0].rank];
  }
  return fmax(seconds, bytes * (1 - (double)neighbours / grid->size) / (nodes * network_bytes));
}

/* Beside its flops. The vendor's is no quicker in real single precision than in double. Two stages
 * apply the chase's reflectors in double precision, and those reach every leader. */
static double eigensolver_seconds(const sl_cost *cost, sl_type type, sl_gpu gpu, int size) {
  if (!cost->has_two_stages)
    return reduction_seconds(cost, sl_max(sl_size_of(type), 8), gpu_read_bytes, gpu_column_seconds);
  double n = cost->tridiagonalized,
         rate = size * gpu.double_rate / (gpu.lacks_double_tiles ? slowdown_without_tiles : 1),
         sent = size > 1 && cost->vectors > 0 ? n * n / 2 * (double)sl_size_of(type) : 0;
  return n * (sl_is_complex(type) ? complex_column_seconds : real_column_seconds) +
         n * team_column_seconds * log2(size) + sent / gpu_link_bytes +
         2 * n * n * cost->vectors * (sl_is_complex(type) ? 4 : 1) / rate;
}

static sl_strategy strategy_for(const sl_grid *grid, int size, const sl_cost *cost, sl_type type) {
  sl_strategy strategy = {.size = size};
  choose_shape(&strategy, cost);
  double element = (double)sl_size_of(type);
  double rate = rate_of(weakest_of(grid, size), type);
  strategy.seconds = call_seconds + team_seconds * log2(size) +
                     moving_seconds(grid, size, (cost->placed + cost->returned) * element) +
                     sl_flops(cost, type) / (size * rate) +
                     cost->serial_steps * serial_step_seconds +
                     eigensolver_seconds(cost, type, weakest_of(grid, size), size) +
                     elements_received(cost, strategy.shape) * element / gpu_link_bytes;
  return strategy;
}

static double longest_share(const sl_strategy *strategy, const sl_cost *cost) {
  return fmax(cost->rows / strategy->shape[0], cost->cols / strategy->shape[1]);
}

/* By one leader: its share of the matrices and, in a team, the panels that pass through it. */
static double elements_held(const sl_strategy *strategy, const sl_cost *cost) {
  double panel = (double)sl_team_tile(strategy, cost) * longest_share(strategy, cost);
  return cost->held / strategy->size + (strategy->size > 1 ? 6 * panel : 0);
}

/* A leader's GPUs copy panels from each other, and each leader loads about half by itself. */
static double spread_seconds(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  const sl_topology *topology = &grid->topology;
  int leaders = topology->leader_count, gpus = sl_gpu_count(grid);
  double rate = rate_of(weakest_of(grid, leaders), type);
  double moved = cost->placed * (leaders + 1) / 2 + cost->returned;
  return call_seconds + team_seconds * log2(gpus) +
         (topology->spares_started ? 0 : SL_START_SECONDS * topology->spare_count / leaders) +
         moving_seconds(grid, leaders, moved * (double)sl_size_of(type)) +
         sl_flops(cost, type) / (gpus * rate);
}

sl_strategy sl_best_strategy(const sl_grid *grid, const sl_cost *cost, sl_type type) {
  const sl_topology *topology = &grid->topology;
  int most = knows_gpus(grid) ? topology->leader_count
                              : (int)sl_ceil_div(grid->size, TYPICAL_RANKS_PER_GPU);
  if (cost->takes_one_gpu) most = 1;
  sl_strategy best = strategy_for(grid, most, cost, type);
  double spread = cost->independent_blocks && topology->spare_count > 0
                      ? spread_seconds(grid, cost, type)
                      : INFINITY;
  if (spread < (grid->settings.virtual_gpus ? INFINITY : best.seconds)) {
    best.spread = true;
    best.seconds = spread;
  }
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

sl_cost sl_cost_out_of_core(sl_cost cost, int64_t room) {
  /* Two blocks and their panels share the room. A slab needs panels from one side only. */
  double area = (double)room / 3,
         width = cost.slab_height > 0 ? area / cost.slab_height : sqrt(area);
  cost.placed += cost.flops / width / (cost.slab_height > 0 ? 2 : 1);
  cost.serial_steps += serial_steps_per_panel * cost.flops / (2 * area * fmin(width / 4, 1024));
  cost.independent_blocks = false;
  return cost;
}

int64_t sl_tournament_rows(const sl_grid *grid, int leaders, int64_t width, sl_type type) {
  if (leaders == 1 || grid->settings.pivoting == SL_PIVOTING_PARTIAL) return 0;
  if (grid->settings.pivoting == SL_PIVOTING_TOURNAMENT) return 1;
  double w = (double)width, rounds = ceil(log2(leaders) / 2);
  double to_send = w * (double)sl_size_of(type) / gpu_link_bytes, /* A row. */
      to_factor = w * w * (sl_is_complex(type) ? 4 : 1) / panel_flops;
  /* A gathered row travels twice. One that stays is factored and solved for, on all at once. */
  double gain = (2 * to_send + to_factor) * (1 - 1.0 / leaders) - to_factor / 2 / leaders;
  double cost = rounds * (w * serial_step_seconds + 4 * w * (to_send + to_factor)) +
                2 * w * to_send + (rounds + 2) * round_seconds;
  return (int64_t)(cost / gain) + 2;
}

/* Products reach their full rate near 1024, but a leader needs several tiles to stay busy. */
static int64_t tile_for(double share) {
  return share >= 4096 ? 1024 : share >= 2048 ? 512 : SL_SMALLEST_TILE;
}

int64_t sl_team_tile(const sl_strategy *strategy, const sl_cost *cost) {
  return strategy->size > 1 ? tile_for(longest_share(strategy, cost)) : cost->tile_alone;
}
