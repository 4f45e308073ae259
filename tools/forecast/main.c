/* scalift-forecast: the library's own algorithms on simulated teams, beside measured times. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backend/host/host.h"
#include "client/flags.h"
#include "client/grid.h"
#include "kernels.h"
#include "network.h"
#include "route/forecast.h"
#include "routines.h"

enum { ROUTINE, GPUS, MEGABYTES, TILE, LINK, LATENCY, KERNELS, SAVE, NO_MEASURE };

static flag flags[] = {
    [ROUTINE] = {"routine", "gemm,potrf,getrf,geqrf", "a list, which may have heev too", false},
    [GPUS] = {"gpus", "8,64", "the sizes of the teams, beside 1 and the number of ranks", false},
    [MEGABYTES] = {"megabytes", "", "of the operands on each GPU; else half of its memory", false},
    [TILE] = {"tile", "1024", "the side of a tile", false},
    [LINK] = {"link", "25", "gigabytes a second between GPUs, each way", false},
    [LATENCY] = {"latency", "20", "microseconds for a message", false},
    [KERNELS] = {"kernels", "", "take the kernels' times from this file, and use no GPU", false},
    [SAVE] = {"save", "", "write the kernels' times to this file", false},
    [NO_MEASURE] = {"no-measure", NULL, "only forecast", true},
    {0},
};

enum { MOST_TEAMS = 32 };
/* Every leader of LU keeps lists as long as n, which one process cannot hold for larger teams. */
enum { LARGEST_WHOLE_LU = 64 };

static const forecast_routine *routine_at(int index) {
  item name = item_at(flags[ROUTINE].value, index);
  const forecast_routine *routine = forecast_routine_named(name.text);
  if (!routine)
    usage_error("--routine takes gemm, potrf, getrf, geqrf and heev, not \"%s\"", name.text);
  return routine;
}

/* Without repeats. Returns their number. */
static int list_teams(int sizes[MOST_TEAMS]) {
  int count = 0, given = item_count(flags[GPUS].value);
  if (given > MOST_TEAMS - 2) usage_error("--gpus takes at most %d sizes", MOST_TEAMS - 2);
  for (int i = -2; i < given; i++) {
    sizes[count] = i == -2   ? 1
                   : i == -1 ? world_size()
                             : whole_number(&flags[GPUS], item_at(flags[GPUS].value, i), 1);
    int first = 0;
    while (sizes[first] != sizes[count]) first++;
    count += first == count;
  }
  return count;
}

static simulated_team team_of(int size) {
  simulated_team team = {
      .tile = number_of(&flags[TILE], 1),
      .shrink = 1,
      .link = {1e9 * number_of(&flags[LINK], 1), 1e-6 * number_of(&flags[LATENCY], 0)}};
  squarest_shape(size, team.shape);
  return team;
}

static int order_for(const forecast_routine *routine, int size, double bytes) {
  int tile = number_of(&flags[TILE], 1);
  return tile * (int)fmax(round(sqrt(size * bytes / sizeof(double) / routine->matrices) / tile), 1);
}

typedef struct {
  int64_t n, tournament_rows;
  const forecast_routine *routine;
} problem;

static void solve(sl_job *job, const void *arguments) {
  const problem *p = arguments;
  job->tournament_rows = p->tournament_rows;
  p->routine->simulate(job, &p->n);
}

static outcome forecast(const forecast_routine *routine, int size, int n) {
  simulated_team team = team_of(size);
  int64_t tournament_rows = sl_tournament_rows(&(sl_grid){0}, team.shape[0], team.tile, SL_DOUBLE);
  while (strcmp(routine->name, "getrf") == 0 && size > LARGEST_WHOLE_LU * team.shrink &&
         team.tile % 2 == 0)
    team.shrink *= 2, team.tile /= 2;
  return simulate(team, solve,
                  &(problem){n / team.shrink, sl_ceil_div(tournament_rows, team.shrink), routine});
}

/* The device that SCALIFT_BACKEND would give the first rank. */
static sl_device *open_device(void) {
  char setting[24];
  scalift_get(scalift_local_grid(), "backend", setting, sizeof setting);
  const sl_backend *backend = &sl_host_backend;
  if (strcmp(setting, "host") != 0) {
    /* sl_load_cuda would look beside this program, which has its own copy of the core. */
    void *module = dlopen("libscalift_cuda.so", RTLD_LAZY | RTLD_LOCAL);
    backend = module ? dlsym(module, "scalift_cuda_backend") : NULL;
  }
  sl_problem failure = {0};
  sl_device *device = backend ? sl_open_device(backend, 0, &failure) : NULL;
  if (!device)
    die("there is no GPU to measure, so give --kernels: %s", backend ? failure.text : dlerror());
  return device;
}

static double share_in_bytes(sl_device *device) {
  if (*flags[MEGABYTES].value) return 1e6 * number_of(&flags[MEGABYTES], 1);
  sl_gpu gpus[SL_MAX_GPUS];
  int count = 0;
  if (device && device->backend != &sl_host_backend) device->backend->list(gpus, &count);
  if (count == 0) die("without a GPU, give --megabytes");
  return (double)gpus[0].memory / 2;
}

static double measure(const forecast_routine *routine, int size, int n) {
  bool is_possible = size == world_size() || (size == 1 && world_rank() == 0);
  if (!is_possible || flags[NO_MEASURE].value || *flags[KERNELS].value) return NAN;
  return measured_seconds(routine, size == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD, team_of(size).shape,
                          n, number_of(&flags[TILE], 1));
}

static void print_cell(int decimals, double value) {
  if (isnan(value)) {
    printf(" %10s", "-");
  } else {
    printf(" %10.*f", decimals, value);
  }
}

static void print_rows(const forecast_routine *routine, const int *sizes, int count, double bytes) {
  double alone[2] = {NAN, NAN}; /* The forecast and the measured rate of one GPU. */
  for (int i = 0; i < count; i++) {
    int n = order_for(routine, sizes[i], bytes);
    double measured = measure(routine, sizes[i], n);
    if (world_rank() > 0) continue;
    outcome simulated = forecast(routine, sizes[i], n);
    printf("%-8s %6d %10d %12.0f", routine->name, sizes[i], n, simulated.bytes_received);
    for (int j = 0; j < 2; j++) {
      double seconds = j ? measured : simulated.seconds,
             rate = routine->flops_per_cube * pow(n, 3) / seconds / sizes[i];
      if (i == 0) alone[j] = rate;
      print_cell(4, seconds), print_cell(1, rate / 1e12), print_cell(2, rate / alone[j]);
    }
    putchar('\n');
    fflush(stdout);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  parse_flags(
      argc, argv,
      "Forecasts routines on teams of GPUs, from the times of their kernels on this one. With\n"
      "one rank for each GPU, it also measures them. A share is a GPU's rate over its rate alone.",
      flags);
  int sizes[MOST_TEAMS], teams = list_teams(sizes), routines = item_count(flags[ROUTINE].value);
  for (int i = 0; i < routines; i++)
    routine_at(i); /* Any mistake is reported before the long runs. */
  team_of(1);
  double bytes = 0;
  if (world_rank() == 0) {
    sl_device *device = *flags[KERNELS].value ? NULL : open_device();
    bytes = share_in_bytes(device);
    if (device) measure_kernels_on(device, (int64_t)(bytes / 2));
    if (!device) read_kernels(flags[KERNELS].value);
    printf("%-8s %6s %10s %12s %10s %10s %10s %10s %10s %10s\n", "routine", "GPUs", "n", "received",
           "forecast", "TFLOP/s", "share", "measured", "TFLOP/s", "share");
  }
  MPI_Bcast(&bytes, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  for (int i = 0; i < routines; i++) print_rows(routine_at(i), sizes, teams, bytes);
  if (world_rank() == 0 && *flags[SAVE].value) write_kernels(flags[SAVE].value);
  stop_measuring_kernels();
  MPI_Finalize();
  return 0;
}
