/* The Hermitian eigensolvers. The five drivers differ in their arguments and rules, and are one
 * operation here. */
#include "eigen_rules.h"

typedef struct {
  void *data;
  integer row, col, descriptor;
} array;

/* What a driver lacks is NULL. */
typedef struct {
  driver driver;
  integer form, n;
  letter jobz, range, uplo;
  array a, b, z;
  const void *vl, *vu;
  integer il, iu;
  void *w, *gap;
  int *m, *nz, *ifail, *iclustr, *info;
  workspace space;
} arguments;

/* Bits of p?syevx's INFO. */
enum { VALUES_FAILED = 8, NOT_POSITIVE_DEFINITE = 16 };

static scalift_matrix square(shim_call *call, int n, array a) {
  return plain_matrix(call, n, n, a.data, a.row, a.col, a.descriptor);
}

static scalift_range range_of(const shim_call *call, const arguments *given) {
  if (!given->range || is_letter(given->range, 'A')) return (scalift_range){.kind = 'A'};
  if (is_letter(given->range, 'I'))
    return (scalift_range){.kind = 'I', .first = *given->il, .last = *given->iu};
  if (!is_letter(given->range, 'V')) return (scalift_range){0};
  return (scalift_range){
      .kind = 'V', .lower = real(call, given->vl).re, .upper = real(call, given->vu).re};
}

/* No vector fails to converge, and no cluster is left unorthogonalized. */
static void report_vectors(const shim_call *call, const arguments *given, int found) {
  *given->nz = found;
  if (!given->ifail) return;
  for (int i = 0; i < found; i++) given->ifail[i] = 0;
  for (int64_t i = 0; i < (int64_t)call->shape[0] * call->shape[1]; i++) {
    given->iclustr[2 * i] = given->iclustr[2 * i + 1] = 0;
    sl_set_element(sl_real_type(type_of(call)), given->gap, i, SL_MINUS_ONE);
  }
}

static void report(const shim_call *call, const arguments *given, int found, int info) {
  *given->info = info && given->ifail ? VALUES_FAILED : info;
  if (info > *given->n && given->ifail) {
    *given->info = NOT_POSITIVE_DEFINITE;
    *given->ifail = info - *given->n;
  } else if (given->m) {
    *given->m = found;
    if (is_letter(given->jobz, 'V')) report_vectors(call, given, found);
  }
}

static bool solved(shim_call *call, const arguments *given) {
  use_workspace(call, given->space);
  eigenproblem e = {given->driver, is_letter(given->jobz, 'V'), is_letter(given->uplo, 'L'),
                    range_of(call, given), .A = square(call, *given->n, given->a)};
  if (given->form) e.B = square(call, *given->n, given->b);
  if (given->form || e.wants_vectors) e.Z = square(call, *given->n, given->z);
  /* These two return from an empty call at once. */
  if (*given->n == 0 && given->driver <= DRIVER_EVD) call->policy.compares_arguments = false;
  if (given->ifail && e.wants_vectors) {
    require_on_host(call, "IFAIL", given->ifail);
    require_on_host(call, "ICLUSTR", given->iclustr);
    require_on_host(call, "GAP", given->gap);
  }
  /* The core sees only the columns of Z that the call can fill. */
  if (e.Z.grid && is_valid_so_far(call)) require(call, !scalift_private_broken_rule(&e.Z));
  if (is_valid_so_far(call)) require(call, has_valid_layouts(call, &e));
  if (is_valid_so_far(call)) require_workspace(call, least_for_eigenproblem(call, &e));

  int found = 0, info = 0, form = given->form ? *given->form : 0;
  sl_eigen_arguments problem = {form, *given->uplo, *given->jobz, e.A,      e.B,
                                e.Z,  e.range,      &found,       given->w, .info = &info};
  if (!offer(call, given->form ? &scalift_op_hegvx : &scalift_op_heevx, &problem)) return false;
  report(call, given, found, info);
  return true;
}

/* The runs of arguments that the drivers share. */
#define MATRIX_PARAMETERS letter uplo, integer n, void *a, integer ia, integer ja, integer desca
#define MATRIX_ARGUMENTS uplo, n, a, ia, ja, desca
#define MATRIX_FIELDS .jobz = jobz, .uplo = uplo, .n = n, .a = {a, ia, ja, desca}, .info = info
#define BOUNDS_PARAMETERS const void *vl, const void *vu, integer il, integer iu
#define BOUNDS_ARGUMENTS vl, vu, il, iu
#define BOUNDS_FIELDS .range = range, .vl = vl, .vu = vu, .il = il, .iu = iu, .m = m, .nz = nz
#define VECTORS_PARAMETERS void *z, integer iz, integer jz, integer descz, void *work, integer lwork
#define VECTORS_ARGUMENTS z, iz, jz, descz, work, lwork
#define VECTORS_FIELDS .w = w, .z = {z, iz, jz, descz}, .space.work = work, .space.lwork = lwork
#define RWORK_PARAMETERS void *rwork, integer lrwork
#define RWORK_ARGUMENTS rwork, lrwork
#define RWORK_FIELDS .space.rwork = rwork, .space.lrwork = lrwork
#define IWORK_PARAMETERS int *iwork, integer liwork
#define IWORK_ARGUMENTS iwork, liwork
#define IWORK_FIELDS .space.iwork = iwork, .space.liwork = liwork
#define FAILURES_PARAMETERS int *ifail, int *iclustr, void *gap
#define FAILURES_ARGUMENTS ifail, iclustr, gap
#define FAILURES_FIELDS .ifail = ifail, .iclustr = iclustr, .gap = gap

/* Two symbols of one kind, REAL or COMPLEX. The rest is the driver, and the fields that not all
 * have. */
#define DRIVER(KIND, LIST, in_single, in_double, ...)                                        \
  static bool solve_##LIST(shim_call *call, LIST##_PARAMETERS) {                             \
    return solved(call, &(arguments){.driver = __VA_ARGS__, MATRIX_FIELDS, VECTORS_FIELDS}); \
  }                                                                                          \
  KIND##_SHIMS(solve_##LIST, LIST, in_single, in_double)

#define SYEV_PARAMETERS letter jobz, MATRIX_PARAMETERS, void *w, VECTORS_PARAMETERS, int *info
#define SYEV_ARGUMENTS jobz, MATRIX_ARGUMENTS, w, VECTORS_ARGUMENTS, info

DRIVER(REAL, SYEV, pssyev_, pdsyev_, DRIVER_EV)

#define HEEV_PARAMETERS \
  letter jobz, MATRIX_PARAMETERS, void *w, VECTORS_PARAMETERS, RWORK_PARAMETERS, int *info
#define HEEV_ARGUMENTS jobz, MATRIX_ARGUMENTS, w, VECTORS_ARGUMENTS, RWORK_ARGUMENTS, info

DRIVER(COMPLEX, HEEV, pcheev_, pzheev_, DRIVER_EV, RWORK_FIELDS)

#define SYEVD_PARAMETERS \
  letter jobz, MATRIX_PARAMETERS, void *w, VECTORS_PARAMETERS, IWORK_PARAMETERS, int *info
#define SYEVD_ARGUMENTS jobz, MATRIX_ARGUMENTS, w, VECTORS_ARGUMENTS, IWORK_ARGUMENTS, info

DRIVER(REAL, SYEVD, pssyevd_, pdsyevd_, DRIVER_EVD, IWORK_FIELDS)

#define HEEVD_PARAMETERS                                                                           \
  letter jobz, MATRIX_PARAMETERS, void *w, VECTORS_PARAMETERS, RWORK_PARAMETERS, IWORK_PARAMETERS, \
      int *info
#define HEEVD_ARGUMENTS \
  jobz, MATRIX_ARGUMENTS, w, VECTORS_ARGUMENTS, RWORK_ARGUMENTS, IWORK_ARGUMENTS, info

DRIVER(COMPLEX, HEEVD, pcheevd_, pzheevd_, DRIVER_EVD, RWORK_FIELDS, IWORK_FIELDS,
       .space.unchecked_integers = true)

#define SYEVX_PARAMETERS                                                                        \
  letter jobz, letter range, MATRIX_PARAMETERS, BOUNDS_PARAMETERS, UNUSED const void *abstol,   \
      int *m, int *nz, void *w, UNUSED const void *orfac, VECTORS_PARAMETERS, IWORK_PARAMETERS, \
      FAILURES_PARAMETERS, int *info
#define SYEVX_ARGUMENTS                                                                        \
  jobz, range, MATRIX_ARGUMENTS, BOUNDS_ARGUMENTS, abstol, m, nz, w, orfac, VECTORS_ARGUMENTS, \
      IWORK_ARGUMENTS, FAILURES_ARGUMENTS, info

DRIVER(REAL, SYEVX, pssyevx_, pdsyevx_, DRIVER_EVX, BOUNDS_FIELDS, IWORK_FIELDS, FAILURES_FIELDS)

#define HEEVX_PARAMETERS                                                                        \
  letter jobz, letter range, MATRIX_PARAMETERS, BOUNDS_PARAMETERS, UNUSED const void *abstol,   \
      int *m, int *nz, void *w, UNUSED const void *orfac, VECTORS_PARAMETERS, RWORK_PARAMETERS, \
      IWORK_PARAMETERS, FAILURES_PARAMETERS, int *info
#define HEEVX_ARGUMENTS                                                                        \
  jobz, range, MATRIX_ARGUMENTS, BOUNDS_ARGUMENTS, abstol, m, nz, w, orfac, VECTORS_ARGUMENTS, \
      RWORK_ARGUMENTS, IWORK_ARGUMENTS, FAILURES_ARGUMENTS, info

DRIVER(COMPLEX, HEEVX, pcheevx_, pzheevx_, DRIVER_EVX, BOUNDS_FIELDS, RWORK_FIELDS, IWORK_FIELDS,
       FAILURES_FIELDS)

#define SYEVR_PARAMETERS                                                                     \
  letter jobz, letter range, MATRIX_PARAMETERS, BOUNDS_PARAMETERS, int *m, int *nz, void *w, \
      VECTORS_PARAMETERS, IWORK_PARAMETERS, int *info
#define SYEVR_ARGUMENTS                                                                          \
  jobz, range, MATRIX_ARGUMENTS, BOUNDS_ARGUMENTS, m, nz, w, VECTORS_ARGUMENTS, IWORK_ARGUMENTS, \
      info

DRIVER(REAL, SYEVR, pssyevr_, pdsyevr_, DRIVER_EVR, BOUNDS_FIELDS, IWORK_FIELDS)

#define HEEVR_PARAMETERS                                                                     \
  letter jobz, letter range, MATRIX_PARAMETERS, BOUNDS_PARAMETERS, int *m, int *nz, void *w, \
      VECTORS_PARAMETERS, RWORK_PARAMETERS, IWORK_PARAMETERS, int *info
#define HEEVR_ARGUMENTS                                                                          \
  jobz, range, MATRIX_ARGUMENTS, BOUNDS_ARGUMENTS, m, nz, w, VECTORS_ARGUMENTS, RWORK_ARGUMENTS, \
      IWORK_ARGUMENTS, info

DRIVER(COMPLEX, HEEVR, pcheevr_, pzheevr_, DRIVER_EVR, BOUNDS_FIELDS, RWORK_FIELDS, IWORK_FIELDS)

#define SYGVX_PARAMETERS                                                                         \
  integer ibtype, letter jobz, letter range, MATRIX_PARAMETERS, void *b, integer ib, integer jb, \
      integer descb, BOUNDS_PARAMETERS, UNUSED const void *abstol, int *m, int *nz, void *w,     \
      UNUSED const void *orfac, VECTORS_PARAMETERS, IWORK_PARAMETERS, FAILURES_PARAMETERS,       \
      int *info
#define SYGVX_ARGUMENTS                                                                        \
  ibtype, jobz, range, MATRIX_ARGUMENTS, b, ib, jb, descb, BOUNDS_ARGUMENTS, abstol, m, nz, w, \
      orfac, VECTORS_ARGUMENTS, IWORK_ARGUMENTS, FAILURES_ARGUMENTS, info

DRIVER(REAL, SYGVX, pssygvx_, pdsygvx_, DRIVER_GVX, BOUNDS_FIELDS, IWORK_FIELDS, FAILURES_FIELDS,
       .form = ibtype, .b = {b, ib, jb, descb})

#define HEGVX_PARAMETERS                                                                         \
  integer ibtype, letter jobz, letter range, MATRIX_PARAMETERS, void *b, integer ib, integer jb, \
      integer descb, BOUNDS_PARAMETERS, UNUSED const void *abstol, int *m, int *nz, void *w,     \
      UNUSED const void *orfac, VECTORS_PARAMETERS, RWORK_PARAMETERS, IWORK_PARAMETERS,          \
      FAILURES_PARAMETERS, int *info
#define HEGVX_ARGUMENTS                                                                        \
  ibtype, jobz, range, MATRIX_ARGUMENTS, b, ib, jb, descb, BOUNDS_ARGUMENTS, abstol, m, nz, w, \
      orfac, VECTORS_ARGUMENTS, RWORK_ARGUMENTS, IWORK_ARGUMENTS, FAILURES_ARGUMENTS, info

DRIVER(COMPLEX, HEGVX, pchegvx_, pzhegvx_, DRIVER_GVX, BOUNDS_FIELDS, RWORK_FIELDS, IWORK_FIELDS,
       FAILURES_FIELDS, .form = ibtype, .b = {b, ib, jb, descb})
