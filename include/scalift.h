/* Scalift: distributed dense linear algebra on GPUs.
 *
 * Matrices are block-cyclic, as in ScaLAPACK, and indices count from 1. They may be host or device
 * arrays, with any block sizes and offsets. Options are BLAS's letters, in either case.
 *
 * The operations are collective over the grid of their matrices. They return when the result is
 * complete, with the same status on every rank. Call them from one thread at a time. */
#ifndef SCALIFT_H
#define SCALIFT_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef enum {
  SCALIFT_OK,
  /* After these three, the outputs are untouched. */
  SCALIFT_INVALID_ARGUMENT,
  SCALIFT_OUT_OF_MEMORY,
  SCALIFT_UNAVAILABLE, /* A GPU, a transport or a vendor routine cannot be used. */
  /* A failure while the outputs were being written. */
  SCALIFT_OUTPUT_LOST
} scalift_status;

/* What went wrong in this process's last failed call. */
const char *scalift_last_error(void);

/* How many calls of a routine, such as "pdgemm" or "scalift_gemm", this process has served. */
int64_t scalift_served_calls(const char *routine);

typedef struct scalift_grid scalift_grid;

/* Collective. Arranges all ranks of `comm` in row ('R') or column ('C') order. A size of 0 is
 * chosen for you. The grid takes the SCALIFT_* settings of its first rank. */
scalift_status scalift_grid_create(MPI_Comm comm, int rows, int cols, char order,
                                   scalift_grid **grid);
/* Before MPI_Finalize, if at all. It waits for no other rank. */
void scalift_grid_free(scalift_grid *grid);

typedef enum {
  SCALIFT_FLOAT,
  SCALIFT_DOUBLE,
  SCALIFT_COMPLEX_FLOAT,
  SCALIFT_COMPLEX_DOUBLE
} scalift_type;

/* Rounded to the matrices' type. With real matrices, the imaginary part is ignored. */
__extension__ typedef double _Complex scalift_scalar;

/* The rows or the columns of a matrix. */
typedef struct {
  int64_t extent;             /* Of the whole matrix. */
  int64_t first_block, block; /* The size of the first block, and of the others. */
  int source;                 /* The process with the first block, or -1 if all have everything. */
  int64_t start, count;       /* The part that an operation works on. */
} scalift_dimension;

/* A description of an array. It owns nothing. */
typedef struct {
  scalift_grid *grid;
  scalift_type type;
  void *data;
  int64_t ld;
  scalift_dimension rows, cols;
} scalift_matrix;

/* `descriptor` is ScaLAPACK's, of nine or eleven integers. Its context is ignored. */
scalift_matrix scalift_typed_matrix(scalift_grid *grid, scalift_type type, const void *data,
                                    const int *descriptor);

#ifndef __cplusplus
/* The same, with the type taken from the pointer. */
#define scalift_matrix_of(grid, data, descriptor)                        \
  scalift_typed_matrix(grid,                                             \
                       _Generic(*(data), float                           \
                                : SCALIFT_FLOAT, double                  \
                                : SCALIFT_DOUBLE, float _Complex         \
                                : SCALIFT_COMPLEX_FLOAT, double _Complex \
                                : SCALIFT_COMPLEX_DOUBLE),               \
                       data, descriptor)
#endif

/* The part of A that has `rows` x `cols` elements and starts at A(row, col). */
scalift_matrix scalift_submatrix(scalift_matrix A, int64_t row, int64_t col, int64_t rows,
                                 int64_t cols);

/* C = alpha op(A) op(B) + beta C */
scalift_status scalift_gemm(char trans_a, char trans_b, scalift_scalar alpha, scalift_matrix A,
                            scalift_matrix B, scalift_scalar beta, scalift_matrix C);

/* C = alpha A B + beta C for side 'L', or alpha B A + beta C for 'R', with a symmetric or Hermitian
 * A */
scalift_status scalift_symm(char side, char uplo, scalift_scalar alpha, scalift_matrix A,
                            scalift_matrix B, scalift_scalar beta, scalift_matrix C);
scalift_status scalift_hemm(char side, char uplo, scalift_scalar alpha, scalift_matrix A,
                            scalift_matrix B, scalift_scalar beta, scalift_matrix C);

/* One triangle of C = alpha op(A) op(A)^T + beta C, or the same with ^H */
scalift_status scalift_syrk(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                            scalift_scalar beta, scalift_matrix C);
scalift_status scalift_herk(char uplo, char trans, double alpha, scalift_matrix A, double beta,
                            scalift_matrix C);

/* One triangle of C = S + S^T + beta C with S = alpha op(A) op(B)^T, or the same with ^H */
scalift_status scalift_syr2k(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_matrix B, scalift_scalar beta, scalift_matrix C);
scalift_status scalift_her2k(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_matrix B, double beta, scalift_matrix C);

/* B = alpha op(A) B for side 'L', or alpha B op(A) for 'R', with a triangular A */
scalift_status scalift_trmm(char side, char uplo, char trans, char diag, scalift_scalar alpha,
                            scalift_matrix A, scalift_matrix B);
/* B = alpha op(A)^-1 B for side 'L', or alpha B op(A)^-1 for 'R', with a triangular A */
scalift_status scalift_trsm(char side, char uplo, char trans, char diag, scalift_scalar alpha,
                            scalift_matrix A, scalift_matrix B);

/* B = op(A)^-1 B and A = A^-1, with a triangular A. Here and in the other inverses, `info` is 0, or
 * the position of the first zero on the diagonal, and then nothing is changed. */
scalift_status scalift_trtrs(char uplo, char trans, char diag, scalift_matrix A, scalift_matrix B,
                             int *info);
scalift_status scalift_trtri(char uplo, char diag, scalift_matrix A, int *info);

/* C = alpha op(A) + beta C: all of it, or the trapezoid on one side of the diagonal. A and C may be
 * the same matrix if op is 'N', and must not overlap otherwise. */
scalift_status scalift_geadd(char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_scalar beta, scalift_matrix C);
scalift_status scalift_tradd(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_scalar beta, scalift_matrix C);
/* C = alpha A^T + beta C, or the same with ^H */
scalift_status scalift_tran(scalift_scalar alpha, scalift_matrix A, scalift_scalar beta,
                            scalift_matrix C);
scalift_status scalift_tranc(scalift_scalar alpha, scalift_matrix A, scalift_scalar beta,
                             scalift_matrix C);

/* B = A, between any two grids whose ranks are in `all`. Collective over `all`. A rank outside a
 * matrix's grid passes a matrix with a NULL grid. */
scalift_status scalift_gemr2d(scalift_grid *all, scalift_matrix A, scalift_matrix B);
/* The same for a trapezoid. Its diagonal starts in the first corner or ends in the last, whichever
 * leaves more in it. */
scalift_status scalift_trmr2d(scalift_grid *all, char uplo, char diag, scalift_matrix A,
                              scalift_matrix B);

/* A = P L U. `ipiv` is ScaLAPACK's: a host array, dealt like the rows of the whole of A and copied
 * in every process column. `info` is 0, or the position of the first zero pivot. */
scalift_status scalift_getrf(scalift_matrix A, int *ipiv, int *info);
/* B = op(A)^-1 B, from the factors */
scalift_status scalift_getrs(char trans, scalift_matrix A, const int *ipiv, scalift_matrix B);
/* Both. B is left alone if `info` is not 0. */
scalift_status scalift_gesv(scalift_matrix A, int *ipiv, scalift_matrix B, int *info);
/* A = A^-1, from the factors */
scalift_status scalift_getri(scalift_matrix A, const int *ipiv, int *info);

/* A = L L^H or U^H U. `info` is 0, or the order of the first minor that is not positive definite.
 */
scalift_status scalift_potrf(char uplo, scalift_matrix A, int *info);
/* B = A^-1 B, from the factor */
scalift_status scalift_potrs(char uplo, scalift_matrix A, scalift_matrix B);
/* Both. B is left alone if `info` is not 0. */
scalift_status scalift_posv(char uplo, scalift_matrix A, scalift_matrix B, int *info);
/* One triangle of A^-1, from the factor */
scalift_status scalift_potri(char uplo, scalift_matrix A, int *info);

/* Which eigenvalues are wanted: 'A' for all, 'V' for those in (lower, upper], or 'I' for those from
 * position `first` to `last`. */
typedef struct {
  char kind;
  double lower, upper;
  int64_t first, last;
} scalift_range;

/* The eigenvalues of a Hermitian or real symmetric A, ascending. `values` is a host array with room
 * for n real numbers of A's precision. For jobz 'V', the first columns of Z get their orthonormal
 * vectors. For 'N', Z is ignored. A is left as it is, and must fit on one GPU with its workspace.
 * `info` is 0, or 1 if A has a NaN or an infinity. Then all values are NaN, and none is found. */
scalift_status scalift_heev(char jobz, char uplo, scalift_matrix A, void *values, scalift_matrix Z,
                            int *info);
scalift_status scalift_heevx(char jobz, scalift_range range, char uplo, scalift_matrix A,
                             int *found, void *values, scalift_matrix Z, int *info);
/* The same for form 1: A x = w B x, 2: A B x = w x, or 3: B A x = w x. B is replaced by its
 * Cholesky factor. If its minor of order i is not positive definite, `info` is n + i. */
scalift_status scalift_hegvx(int form, char jobz, scalift_range range, char uplo, scalift_matrix A,
                             scalift_matrix B, int *found, void *values, scalift_matrix Z,
                             int *info);
/* Replaces A by the matrix that has the form's eigenvalues. B is the factor from scalift_potrf. */
scalift_status scalift_hegst(int form, char uplo, scalift_matrix A, scalift_matrix B);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
