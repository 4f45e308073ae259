#include "api/move.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "api/route.h"
#include "comm/survey.h"
#include "move/redistribute.h"

enum { FROM, TO };

/* What the ranks of a matrix's grid tell those outside it. */
typedef struct {
  int64_t type, shape[2];
  struct {
    int64_t extent, first_block, block, source, start, count;
  } dimensions[2];
} description;

static description describe(const scalift_matrix *M) {
  description d = {M->type, {M->grid->shape[0], M->grid->shape[1]}, {{0}}};
  for (int i = 0; i < 2; i++) {
    scalift_dimension of = i ? M->cols : M->rows;
    d.dimensions[i] = (__typeof__(*d.dimensions)){of.extent, of.first_block, of.block,
                                                  of.source, of.start,       of.count};
  }
  return d;
}

/* A valid matrix for a rank that holds none of it, whose elements are never touched. */
static scalift_matrix stand_for(const description *d, sl_grid *outline) {
  *outline = (sl_grid){.shape = {(int)d->shape[0], (int)d->shape[1]}};
  scalift_matrix M = {.grid = outline,
                      .type = (scalift_type)d->type,
                      .data = outline,
                      .ld = sl_max(d->dimensions[0].extent, 1)};
  for (int i = 0; i < 2; i++) {
    __typeof__(*d->dimensions) of = d->dimensions[i];
    *(i ? &M.cols : &M.rows) = (scalift_dimension){of.extent,      of.first_block, of.block,
                                                   (int)of.source, of.start,       of.count};
  }
  return M;
}

/* Collective. Tells every rank about a matrix on another grid, and which rank has which place in
 * it. */
static void locate(sl_call *call, int which, int64_t *places, sl_grid *outline) {
  sl_grid *grid = sl_grid_of(call);
  scalift_matrix *M = &call->matrices[which];
  for (int rank = 0; rank < grid->size; rank++) places[rank] = -1;
  if (M->grid)
    places[grid->rank] = (int64_t)M->grid->place[0] * M->grid->shape[1] + M->grid->place[1];
  sl_maximum(grid, grid->comm, places, grid->size);
  int speaker = 0, present = 0;
  for (int rank = 0; rank < grid->size; rank++) {
    if (places[rank] >= 0 && present++ == 0) speaker = rank;
  }
  description known = M->grid ? describe(M) : (description){0};
  MPI_Bcast(&known, sizeof known, MPI_BYTE, speaker, grid->comm);
  if (present == 0 || present != known.shape[0] * known.shape[1]) {
    sl_fail(&call->problem, SL_INVALID, "%c must be on one grid, all of whose ranks take part",
            'A' + which);
  } else if (!M->grid) {
    *M = stand_for(&known, outline);
  }
}

static bool intersect(scalift_dimension a, scalift_dimension b) {
  return a.start < b.start + b.count && b.start < a.start + a.count;
}

/* An element may be its own source. Any other overlap would make the result depend on timing. */
static void require_apart(sl_call *call) {
  const scalift_matrix *A = &call->matrices[FROM], *C = &call->matrices[TO];
  if (!sl_ok(&call->problem) || A->data != C->data || sl_is_zero(call->alpha) || !A->grid) return;
  if (sl_broken_rule(A) || sl_local_bytes(sl_view_of(A)) == 0) return;
  bool in_place = call->options.trans_a == 'N' && A->ld == C->ld &&
                  A->rows.start == C->rows.start && A->cols.start == C->cols.start &&
                  A->rows.block == C->rows.block && A->cols.block == C->cols.block;
  sl_require(call, in_place || !intersect(A->rows, C->rows) || !intersect(A->cols, C->cols),
             "the two matrices must not overlap");
}

/* The team of all ranks, if each leads the GPU with its arrays. They then never reach the host. */
static sl_team *team_of_owners(sl_call *call) {
  sl_grid *grid = sl_grid_of(call);
  const sl_survey *survey = &grid->survey;
  int gpus[] = {call->operands[FROM].gpu, call->operands[TO].gpu};
  if (!call->on_gpu_somewhere || grid->size == 1 ||
      !sl_survey_grid(grid, true, (int)sl_max(gpus[0], gpus[1]), &(sl_problem){0}) ||
      !survey->on_gpus || survey->leader_count < grid->size) {
    return NULL;
  }
  int64_t elsewhere = 0;
  for (const sl_leader *leader = survey->leaders; leader < survey->leaders + grid->size; leader++) {
    for (int i = FROM; i <= TO && leader->rank == grid->rank; i++) {
      bool holds = call->matrices[i].data != call->matrices[i].grid &&
                   sl_local_bytes(call->operands[i].view) > 0;
      elsewhere |= holds && gpus[i] != leader->ordinal;
    }
  }
  sl_maximum(grid, grid->comm, &elsewhere, 1);
  return elsewhere ? NULL : sl_team_of(grid, grid->size, &call->problem);
}

static void redistribute(sl_call *call, const int64_t *places, sl_usage *usage) {
  sl_grid *grid = sl_grid_of(call);
  bool scales = sl_is_zero(call->alpha); /* Then the target is its own source, which is not read. */
  char op = (char)(scales ? 'N' : call->options.trans_a);
  sl_redistribution move = {.grid = grid,
                            .from = call->operands[scales ? TO : FROM],
                            .to = {sl_apply(op, call->operands[TO].view), call->operands[TO].gpu},
                            .band = op == 'N' ? call->moved : sl_transposed_band(call->moved),
                            .alpha = call->alpha,
                            .beta = call->beta,
                            .from_places = places,
                            .to_places = places ? places + grid->size : NULL,
                            .on_gpu_somewhere = call->on_gpu_somewhere,
                            .team = team_of_owners(call)};
  if (!sl_ok(&call->problem)) return;
  sl_redistribute(&move, &call->problem);
  call->committed = move.committed;
  if (move.committed && call->on_gpu_somewhere) sl_agree(grid, &call->problem);
  int64_t staged[] = {move.bytes_uploaded, move.bytes_downloaded}, total[2] = {0};
  if (call->on_gpu_somewhere) MPI_Reduce(staged, total, 2, MPI_INT64_T, MPI_SUM, 0, grid->comm);
  *usage = (sl_usage){.backend = call->on_gpu_somewhere ? "cuda" : "host",
                      .transport = move.team ? move.team->transport->name : NULL,
                      .team = move.team ? move.team->size : 0,
                      .bytes_placed = total[0],
                      .bytes_returned = total[1]};
  MPI_Reduce(&move.bytes_received, &usage->bytes_received, 1, MPI_INT64_T, MPI_MAX, 0, grid->comm);
}

void sl_serve_move(sl_call *call, sl_usage *usage) {
  sl_grid *grid = sl_grid_of(call), outlines[2];
  int64_t *places = NULL;
  if (call->over) {
    sl_problem memory = {0};
    places = sl_new_array(INT64_C(2) * grid->size, sizeof *places, &memory);
    if (!sl_agree(grid, &memory)) {
      call->problem = memory;
      free(places);
      return;
    }
    for (int i = FROM; i <= TO; i++)
      locate(call, i, places + (int64_t)i * grid->size, &outlines[i]);
  }
  call->describe_move(call);
  require_apart(call);
  if (sl_accepts_move(call) && !call->does_nothing) redistribute(call, places, usage);
  free(places);
}
