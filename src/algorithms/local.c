#include "algorithms/local.h"

#include <assert.h>

static bool is_empty(sl_block block) { return block.rows == 0 || block.cols == 0; }

/* Restates a task for an output without flags, by transposing and conjugating its equation. */
static sl_task for_plain_output(sl_task task) {
  sl_block *blocks[] = {&task.a, &task.b, &task.c};
  bool transposed = task.c.transposed, conjugated = task.c.conjugated;
  for (int i = 0; i < 3; i++) {
    blocks[i]->transposed ^= transposed;
    blocks[i]->conjugated ^= conjugated;
  }
  if (conjugated) {
    task.alpha = sl_conjugate(task.alpha);
    task.beta = sl_conjugate(task.beta);
  }
  return task;
}

/* BLAS cannot conjugate without transposing. */
static bool suits_blas(sl_block block) { return block.transposed || !block.conjugated; }

static sl_triangle as_stored(sl_triangle triangle, sl_view view) {
  return view.transposed ? sl_opposite(triangle) : triangle;
}

static void submit(sl_job *job, sl_stream stream, sl_task task) {
  if (!is_empty(task.c)) sl_submit(job->device, stream, &task);
}

void sl_local_add(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_scalar beta,
                  sl_view C) {
  sl_task task = {
      .kernel = SL_ADD, .a = sl_local(A), .c = sl_local(C), .alpha = alpha, .beta = beta};
  submit(job, stream, for_plain_output(task));
}

void sl_local_copy(sl_job *job, sl_stream stream, sl_view from, sl_view to) {
  sl_local_add(job, stream, SL_ONE, from, SL_ZERO, to);
}

void sl_local_scale(sl_job *job, sl_stream stream, sl_scalar beta, sl_view C) {
  if (!sl_is_one(beta)) sl_local_add(job, stream, SL_ZERO, C, beta, C);
}

void sl_local_make_diagonal_real(sl_job *job, sl_stream stream, sl_view A) {
  if (!sl_is_complex(A.type) || is_empty(sl_local(A))) return;
  sl_type real = sl_real_type(A.type);
  sl_block imaginary_parts = {.type = real,
                              .data = A.data + sl_size_of(real),
                              .rows = 1,
                              .cols = A.cols.extent,
                              .ld = 2 * (A.ld + 1)};
  submit(job, stream, (sl_task){.kernel = SL_ADD, .a = imaginary_parts, .c = imaginary_parts});
}

void sl_local_gemm(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_view B,
                   sl_scalar beta, sl_view C) {
  if (sl_local_extent(A.cols) == 0) {
    sl_local_scale(job, stream, beta, C);
    return;
  }
  sl_task task = for_plain_output((sl_task){.kernel = SL_GEMM,
                                            .a = sl_local(C.transposed ? B : A),
                                            .b = sl_local(C.transposed ? A : B),
                                            .c = sl_local(C),
                                            .alpha = alpha,
                                            .beta = beta});
  assert(suits_blas(task.a) && suits_blas(task.b));
  submit(job, stream, task);
}

void sl_local_herk(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_scalar beta,
                   sl_view C) {
  /* A Hermitian C is its own adjoint, so only its triangle depends on how it is stored. */
  assert(!sl_is_complex(C.type) || C.transposed == C.conjugated);
  sl_block c = sl_local(C.transposed ? sl_adjoint(C) : C);
  submit(job, stream,
         (sl_task){.kernel = SL_HERK,
                   .a = sl_local(A),
                   .c = c,
                   .alpha = alpha,
                   .beta = beta,
                   .triangle = as_stored(SL_LOWER, C)});
}

void sl_local_trsm(sl_job *job, sl_stream stream, sl_triangle triangle, sl_diagonal diagonal,
                   sl_scalar alpha, sl_view T, sl_view B) {
  sl_task task = for_plain_output((sl_task){.kernel = SL_TRSM,
                                            .a = sl_local(T),
                                            .c = sl_local(B),
                                            .alpha = alpha,
                                            .triangle = as_stored(triangle, T),
                                            .diagonal = diagonal,
                                            .on_right = B.transposed});
  assert(suits_blas(task.a));
  submit(job, stream, task);
}

static sl_task factorization(sl_kernel kernel, sl_view A, sl_buffer workspace) {
  return (sl_task){.kernel = kernel,
                   .c = sl_local(A.transposed ? sl_adjoint(A) : A),
                   .triangle = as_stored(SL_LOWER, A),
                   .work = workspace.data,
                   .work_bytes = workspace.bytes};
}

sl_buffer sl_take_workspace(sl_job *job, sl_kernel kernel, sl_view A) {
  A.rows = sl_replicated(A.rows);
  A.cols = sl_replicated(A.cols);
  A.ld = sl_max(A.ld, sl_local(A).rows);
  sl_task task = factorization(kernel, A, (sl_buffer){0});
  return sl_take(job, sl_workspace(job->device, &task));
}

void sl_local_potrf(sl_job *job, sl_view A, sl_buffer workspace, int *info) {
  sl_task task = factorization(SL_POTRF, A, workspace);
  task.info = info;
  submit(job, SL_PANEL, task);
}

void sl_local_getrf(sl_job *job, sl_view A, sl_buffer workspace, int64_t *pivots, int *info) {
  sl_task task = factorization(SL_GETRF, A, workspace);
  task.indices = pivots;
  task.info = info;
  submit(job, SL_PANEL, task);
}
