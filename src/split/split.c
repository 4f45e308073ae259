#include "split/split.h"

#include <stdlib.h>
#include <string.h>

/* Half this depth reaches the GPU's rate, but a panel of rows then has runs too short to copy
 * quickly. */
enum { LARGEST_TILE = 2048 };

static bool add_lone_worker(sl_split *split, int index, sl_problem *problem) {
  sl_team *team = split->team;
  sl_device *device = index == 0 ? team->device : sl_open_spare(team, index - 1, problem);
  sl_worker *worker = &split->workers[index];
  *worker = (sl_worker){.split = split,
                        .job = {.team = &worker->alone, .device = device, .shape = {1, 1}},
                        .alone = {.grid = team->grid, .size = 1, .device = device}};
  return device && sl_ready_for_transfers(device, problem);
}

sl_split *sl_split_create(const sl_job *job, sl_mover *mover, sl_type type, bool spread,
                          sl_problem *problem) {
  sl_team *team = job->team;
  const sl_survey *survey = &team->grid->survey;
  int count = spread ? 1 + survey->leaders[team->member].spare_count : 1;
  sl_split *split = sl_new_array(1, sizeof *split + count * sizeof(sl_worker), problem);
  if (!split) return NULL;
  *split = (sl_split){.team = team,
                      .mover = mover,
                      .type = type,
                      .largest_tile = team->grid->settings.tile ?: LARGEST_TILE,
                      .all_workers = spread ? team->size + survey->spare_count : 1,
                      .worker_count = count};
  if (!spread) {
    split->workers[0] = (sl_worker){.split = split, .job = *job};
    return split;
  }
  for (int member = 0; member < team->member; member++)
    split->first_worker += 1 + survey->leaders[member].spare_count;
  for (int i = 0; i < count && add_lone_worker(split, i, problem); i++) continue;
  if (sl_ok(problem)) return split;
  free(split);
  return NULL;
}

void sl_split_start(sl_split *split) {
  split->voted = split->committed = false;
  split->most_at_work = 1;
  for (int i = 0; i < split->worker_count; i++) {
    sl_job *job = &split->workers[i].job;
    sl_job_start(job, job->on_device.base, job->on_host.base);
  }
}

void sl_split_finish(sl_split *split, sl_problem *problem) {
  sl_split_commit(split); /* A leader with nothing to store has not voted yet. */
  for (int i = 0; i < split->worker_count; i++) {
    sl_device *device = split->workers[i].job.device;
    device->rehearsing = false;
    sl_device_is_ok(device, problem);
  }
}

static void await_workers(sl_split *split) {
  for (int i = 0; i < split->worker_count; i++) {
    sl_job *job = &split->workers[i].job;
    sl_team_await(job->team, sl_record(job->device, SL_UPDATE));
  }
}

bool sl_split_commit(sl_split *split) {
  if (split->voted || split->team->device->rehearsing) return split->committed;
  await_workers(split);
  int64_t failed = 0;
  for (int i = 0; i < split->worker_count; i++)
    failed |= !sl_ok(&split->workers[i].job.device->problem);
  sl_team_maximum(split->team, &failed, 1);
  for (int i = 0; i < split->worker_count; i++) split->workers[i].job.device->rehearsing = failed;
  split->voted = true;
  return split->committed = !failed;
}

void sl_begin_pass(sl_split *split, int64_t most_depth) {
  const int *shape = split->workers[0].job.shape;
  int64_t tile = split->largest_tile, tiles = sl_max(shape[0], shape[1]);
  while (tile > 1 && tile * tiles > most_depth) tile /= 2;
  split->depth = tile * tiles;
  for (sl_worker *worker = split->workers; worker < split->workers + split->worker_count;
       worker++) {
    worker->job.tile = tile;
    worker->pass_start = sl_mark_memory(&worker->job);
    memset(worker->pools, 0, sizeof worker->pools);
    memset(worker->stores, 0, sizeof worker->stores);
  }
}

void sl_end_pass(sl_split *split) {
  sl_drain(split->mover);
  await_workers(split);
  sl_team_maximum(split->workers[0].job.team, &(int64_t){0}, 1);
  for (int i = 0; i < split->worker_count; i++)
    sl_join(&split->workers[i].job, split->workers[i].pass_start);
}

int64_t sl_even_share(int64_t extent, int64_t most, int64_t unit) {
  if (extent <= sl_max(most, unit)) return extent;
  int64_t parts = sl_ceil_div(extent, sl_max(most / unit, 1) * unit);
  return sl_ceil_div(sl_ceil_div(extent, parts), unit) * unit;
}
