/* Steps on the elements of views that this leader holds. Any of the views may be transposed. */
#pragma once

#include "algorithms/job.h"

/* C = alpha A + beta C */
void sl_local_add(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_scalar beta,
                  sl_view C);
void sl_local_copy(sl_job *job, sl_stream stream, sl_view from, sl_view to);
void sl_local_scale(sl_job *job, sl_stream stream, sl_scalar beta, sl_view C);
/* Zeroes the imaginary parts on the diagonal of a square that one leader holds. */
void sl_local_make_diagonal_real(sl_job *job, sl_stream stream, sl_view A);

/* C = alpha A B + beta C */
void sl_local_gemm(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_view B,
                   sl_scalar beta, sl_view C);
/* The lower triangle of C = alpha A A^H + beta C */
void sl_local_herk(sl_job *job, sl_stream stream, sl_scalar alpha, sl_view A, sl_scalar beta,
                   sl_view C);
/* B = alpha T^-1 B */
void sl_local_trsm(sl_job *job, sl_stream stream, sl_triangle triangle, sl_diagonal diagonal,
                   sl_scalar alpha, sl_view T, sl_view B);

/* The factorizations run on the panel stream. This is the workspace for matrices up to A's size. */
sl_buffer sl_take_workspace(sl_job *job, sl_kernel kernel, sl_view A);
/* A = L L^H. `info` and `pivots` are device memory. */
void sl_local_potrf(sl_job *job, sl_view A, sl_buffer workspace, int *info);
/* A = P L U, for an A that is not transposed. */
void sl_local_getrf(sl_job *job, sl_view A, sl_buffer workspace, int64_t *pivots, int *info);
