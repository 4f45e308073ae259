#include "comm/topology.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/device.h"
#include "backend/driver.h"
#include "backend/host/host.h"
#include "backend/modules.h"
#include "backend/server/client.h"
#include "backend/start.h"
#include "comm/leaders.h"
#include "runtime/hash.h"
#include "runtime/launcher.h"
#include "runtime/process.h"

typedef struct {
  uint64_t visibility, affinity;
  int grid_rank, local_rank, preferred;
  sl_distances distances;
} neighbour;

typedef struct {
  int rank, node, node_size, ordinal, seniority, spare_count;
  sl_gpu gpu;
  bool is_weak;
} candidate;

typedef struct {
  MPI_Comm comm;
  int rank, size;
  int copies; /* Each GPU may have that many leaders. */
  neighbour *neighbours;
  sl_rank_gpus *gpus_of;
  candidate *candidates; /* One for each rank of the whole grid. */
} node;

/* A grid of one rank calls no MPI: see sl_process_grid. */
static void gather_all(const void *mine, int bytes, void *all, int size, MPI_Comm comm) {
  if (size == 1) {
    memcpy(all, mine, (size_t)bytes);
  } else {
    MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm);
  }
}

/* Starting the driver costs time and memory, so one rank lists the GPUs for all that see them. */
static int listing_rank_for(const node *here, int rank) {
  int first = -1;
  for (int r = 0; r < here->size; r++) {
    if (here->neighbours[r].visibility != here->neighbours[rank].visibility) continue;
    if (here->neighbours[r].preferred >= 0) return r;
    if (first < 0) first = r;
  }
  return first;
}

const sl_backend *sl_backend_for(bool for_gpus, bool uses_server, sl_problem *problem) {
  return !for_gpus ? &sl_host_backend : uses_server ? &sl_server_backend : sl_load_cuda(problem);
}

/* Ranks that are dealt round the nodes, as by `srun -m cyclic`, have world ranks with a stride. */
static int local_rank_of(const sl_grid *grid) {
  int local_rank = sl_launchers_local_rank();
  return local_rank >= 0 ? local_rank : grid->world_rank;
}

/* Each of a node's ranks would otherwise start a context of its own for its own calls. */
static bool wants_server(const sl_grid *grid) {
  return grid->is_of_process && grid->settings.backend != SL_BACKEND_HOST &&
         sl_launchers_ranks_here() > 1 && sl_may_have_gpu(NULL);
}

static sl_rank_on_node this_rank(const sl_grid *grid) {
  return (sl_rank_on_node){local_rank_of(grid), sl_launchers_ranks_here(), sl_current_gpu(),
                           sl_numa_distances()};
}

static sl_rank_gpus list_gpus(bool for_gpus, bool uses_server, sl_problem *no_gpu) {
  sl_rank_gpus listed = {.gpu_count = 0};
  if (for_gpus && !sl_may_have_gpu(no_gpu)) return listed;
  const sl_backend *backend = sl_backend_for(for_gpus, uses_server, no_gpu);
  const char *cause = backend ? backend->list(listed.gpus, &listed.gpu_count) : NULL;
  if (cause) sl_fail(no_gpu, SL_NO_GPU, "%s", cause);
  for (int i = 0; i < listed.gpu_count; i++)
    listed.numa_nodes[i] = sl_numa_node_of(listed.gpus[i].pci_address);
  return listed;
}

static int by_seniority(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  if (a->is_weak != b->is_weak) return a->is_weak - b->is_weak;
  if (a->node_size != b->node_size) return b->node_size - a->node_size;
  return a->node != b->node ? a->node - b->node : a->seniority - b->seniority;
}

static void line_up(sl_topology *topology, candidate *candidates, int count) {
  double best_rate = 0;
  for (int i = 0; i < count; i++) best_rate = fmax(best_rate, candidates[i].gpu.double_rate);
  for (int i = 0; i < count; i++)
    candidates[i].is_weak = sl_is_weak_beside(candidates[i].gpu, best_rate);
  qsort(candidates, (size_t)count, sizeof *candidates, by_seniority);
  sl_gpu weakest = {
      .memory = SL_FAR, .single_rate = INFINITY, .double_rate = INFINITY, .memory_rate = INFINITY};
  for (const candidate *c = candidates; c < candidates + count; c++) {
    topology->node_of[c->rank] = c->node;
    if (c->ordinal < 0) continue;
    weakest.memory = sl_min(weakest.memory, c->gpu.memory);
    weakest.single_rate = fmin(weakest.single_rate, c->gpu.single_rate);
    weakest.double_rate = fmin(weakest.double_rate, c->gpu.double_rate);
    weakest.memory_rate = fmin(weakest.memory_rate, c->gpu.memory_rate);
    weakest.lacks_double_tiles |= c->gpu.lacks_double_tiles;
    topology->leaders[topology->leader_count++] =
        (sl_leader){c->rank, c->ordinal, c->spare_count, c->gpu, weakest};
    topology->strong_count += !c->is_weak;
    topology->spare_count += c->spare_count;
  }
}

/* Each rank gets the list that was made for it. */
static void choose_leaders(node *here, bool for_gpus) {
  for (int r = 0; r < here->size; r++) {
    here->gpus_of[r] = here->gpus_of[listing_rank_for(here, r)];
    here->gpus_of[r].preferred = for_gpus ? here->neighbours[r].preferred : -1;
    here->gpus_of[r].distances = for_gpus ? here->neighbours[r].distances : (sl_distances){{0}};
  }
  /* The turn gives different GPUs to disjoint grids that share a node. */
  sl_choose_leaders(here->gpus_of, here->size, here->copies,
                    here->neighbours[0].local_rank / here->size);
}

static void elect(sl_grid *grid, node *here, bool for_gpus) {
  sl_topology *topology = &grid->topology;
  sl_rank_gpus mine = {.gpu_count = 0};
  if (listing_rank_for(here, here->rank) == here->rank)
    mine = list_gpus(for_gpus, topology->uses_server, &topology->no_gpu);
  gather_all(&mine, sizeof mine, here->gpus_of, here->size, here->comm);
  choose_leaders(here, for_gpus);
  mine = here->gpus_of[here->rank];
  memcpy(topology->my_spares, mine.spares, sizeof mine.spares);
  candidate me = {.rank = grid->rank,
                  .node = here->neighbours[0].grid_rank,
                  .node_size = here->size,
                  .ordinal = mine.ordinal,
                  .seniority = mine.seniority,
                  .spare_count = mine.spare_count};
  if (mine.ordinal >= 0) me.gpu = mine.gpus[mine.ordinal];
  gather_all(&me, sizeof me, here->candidates, grid->size, grid->comm);
  line_up(topology, here->candidates, grid->size);
  topology->on_gpus = for_gpus;
}

static int gpu_in_use(int data_gpu) {
  int gpu = data_gpu >= 0 ? data_gpu : sl_current_gpu();
  return gpu >= 0 ? gpu : sl_opened_ordinal(sl_cuda_if_loaded());
}

static void share_out_cores(sl_grid *grid, const node *here, int allowed) {
  sl_topology *topology = &grid->topology;
  int sharers = 0;
  for (int r = 0; r < here->size; r++)
    sharers += here->neighbours[r].affinity == here->neighbours[here->rank].affinity;
  topology->ranks_here = sl_may_call_mpi(grid) ? here->size : sl_launchers_ranks_here();
  topology->cores_if_unbound = (int)sysconf(_SC_NPROCESSORS_ONLN) / topology->ranks_here;
  topology->my_cores = allowed / (int)sl_max(sharers, 1);
  if (!sl_may_call_mpi(grid)) topology->my_cores = (int)sl_min(allowed, topology->cores_if_unbound);
}

/* Collective over the grid. Returns whether all ranks have the memory for it. */
static bool meet_neighbours(sl_grid *grid, node *here, int data_gpu, sl_problem *problem) {
  *here = (node){
      .comm = MPI_COMM_NULL, .size = 1, .copies = (int)sl_max(grid->settings.virtual_gpus, 1)};
  if (grid->size > 1) {
    MPI_Comm_split_type(grid->comm, MPI_COMM_TYPE_SHARED, grid->rank, MPI_INFO_NULL, &here->comm);
    MPI_Comm_rank(here->comm, &here->rank);
    MPI_Comm_size(here->comm, &here->size);
  }
  here->neighbours = sl_new_array(here->size, sizeof *here->neighbours, problem);
  here->gpus_of = sl_new_array(here->size, sizeof *here->gpus_of, problem);
  here->candidates = sl_new_array(grid->size, sizeof *here->candidates, problem);
  if (!sl_agree(grid, problem)) return false;
  cpu_set_t allowed = {0};
  sched_getaffinity(0, sizeof allowed, &allowed);
  neighbour me = {.visibility = sl_gpu_visibility(),
                  .affinity = sl_hash(SL_HASH_START, &allowed, sizeof allowed),
                  .grid_rank = grid->rank,
                  .local_rank = local_rank_of(grid),
                  .preferred = gpu_in_use(data_gpu),
                  .distances = sl_numa_distances()};
  gather_all(&me, sizeof me, here->neighbours, here->size, here->comm);
  share_out_cores(grid, here, CPU_COUNT(&allowed));
  return true;
}

static void forget_neighbours(node *here) {
  free(here->neighbours);
  free(here->gpus_of);
  free(here->candidates);
}

static void find_leaders(sl_grid *grid, node *here, bool accept_host) {
  sl_topology *topology = &grid->topology;
  sl_backend_choice choice = grid->settings.backend;
  if (choice != SL_BACKEND_HOST) elect(grid, here, true);
  if (topology->leader_count > 0) return;
  if (choice == SL_BACKEND_HOST || (choice == SL_BACKEND_AUTO && accept_host)) {
    elect(grid, here, false);
    return;
  }
  if (grid->rank == 0) sl_fail(&topology->no_gpu, SL_NO_GPU, "none was found");
  sl_agree(grid, &topology->no_gpu);
}

static void survey(sl_grid *grid, bool accept_host, int preferred_gpu, sl_problem *problem) {
  sl_topology *topology = &grid->topology;
  sl_finish_start(); /* The rank that has opened a GPU is to lead it. */
  if (!topology->node_of) topology->node_of = sl_new_array(grid->size, sizeof(int), problem);
  if (!topology->leaders) topology->leaders = sl_new_array(grid->size, sizeof(sl_leader), problem);
  node here;
  topology->done = meet_neighbours(grid, &here, preferred_gpu, problem);
  if (topology->done) find_leaders(grid, &here, accept_host);
  forget_neighbours(&here);
  if (grid->size > 1) MPI_Comm_free(&here.comm);
}

/* Where the server has failed to start, a context of the rank's own gives the same bits. It is not
 * tried after a farewell: the driver may hang, or the GPU be wanted by a leader. */
static void survey_with_server(sl_grid *grid, bool accept_host, sl_problem *problem) {
  sl_topology *topology = &grid->topology;
  sl_rank_on_node rank = this_rank(grid);
  sl_problem of_server = {0};
  int ordinal = sl_join_server(&rank, grid->settings.timeout, &of_server);
  topology->uses_server = ordinal >= 0 || sl_server_farewell();
  survey(grid, accept_host, ordinal, problem);
  if (!topology->done || (topology->on_gpus && topology->leader_count > 0)) return;
  bool node_lacks_cuda = !sl_cuda_if_loaded() && !sl_ok(&of_server) &&
                         strcmp(of_server.text, topology->no_gpu.text) == 0;
  if (!node_lacks_cuda)
    sl_warn(
        "the BLAS runs on the CPU on rank %d, so its last bits may differ from other ranks': %s",
        grid->world_rank, topology->no_gpu.text);
}

bool sl_find_topology(sl_grid *grid, bool accept_host, int data_gpu, sl_problem *problem) {
  sl_topology *topology = &grid->topology;
  if (!topology->done && data_gpu < 0 && wants_server(grid)) {
    survey_with_server(grid, accept_host, problem);
  } else if (!topology->done) {
    topology->uses_server = false;
    survey(grid, accept_host, data_gpu, problem);
  }
  if (topology->done && topology->leader_count == 0) *problem = topology->no_gpu;
  /* A call that went on would fail in its set-up, and so pause the ScaLAPACK calls' set-ups too. */
  const char *farewell = topology->uses_server && topology->on_gpus ? sl_server_farewell() : NULL;
  if (farewell) sl_fail(problem, SL_NO_GPU, "%s", farewell);
  return sl_ok(problem);
}

/* This runs on a listing rank's helper thread, which cannot hear from the others. Returns the GPU
 * that it would lead if they saw none. */
static int foresee_my_gpu(void *data) {
  node *here = data;
  here->gpus_of[here->rank] = list_gpus(true, false, &(sl_problem){0});
  choose_leaders(here, true);
  int ordinal = here->gpus_of[here->rank].ordinal;
  forget_neighbours(here);
  return ordinal;
}

void sl_start_gpus_early(sl_grid *grid) {
  static node of_the_start;
  if (grid->settings.backend == SL_BACKEND_HOST) return;
  if (wants_server(grid)) {
    if (!sl_try_to_lock_resources()) return;
    sl_rank_on_node rank = this_rank(grid);
    bool has_server = sl_start_server(&rank, grid->settings.timeout);
    sl_unlock_resources();
    if (has_server) return;
  }
  node here;
  bool is_handed_over = false;
  bool lists = meet_neighbours(grid, &here, -1, &(sl_problem){0}) &&
               listing_rank_for(&here, here.rank) == here.rank;
  if (grid->size > 1) MPI_Comm_free(&here.comm);
  if (lists && sl_try_to_lock_resources()) {
    if (sl_state_of_start() == SL_NOT_STARTED && sl_opened_ordinal(sl_cuda_if_loaded()) < 0) {
      of_the_start = here;
      is_handed_over = sl_start_in_background(foresee_my_gpu, &of_the_start);
    }
    sl_unlock_resources();
  }
  if (is_handed_over) {
    /* MPI's hooks on mmap must not go while the thread may be in them. */
    static sl_last_action wait = {.run = sl_let_start_end};
    if (sl_may_call_mpi(grid)) sl_at_finalize(&wait);
  } else {
    forget_neighbours(&here);
  }
}
