/* A client of the BLAS, which starts MPI only where a scenario says so. */
#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <scalift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mock/faults.h"

typedef const void *in;
void dgemm_(in, in, in, in, in, in, in, in, in, in, in, void *, in);
void dsyrk_(in, in, in, in, in, in, in, in, void *, in);
void dtrsm_(in, in, in, in, in, in, in, in, in, void *, in);
void cblas_dgemm(int, int, int, long, long, long, double, in, long, in, long, double, void *, long);

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

static void fail(int line, const char *condition) {
  fprintf(stderr, "%s:%d: expected %s\n", __FILE__, line, condition);
  _exit(1);
}

/* Small whole numbers, so that every way of adding them up is exact. */
static double *filled(int rows, int cols, int seed) {
  double *A = malloc(sizeof *A * rows * cols);
  EXPECT(A);
  for (int i = 0; i < rows * cols; i++) A[i] = (int)((unsigned)(i + seed) * 2654435761U >> 29) - 3;
  return A;
}

/* C = A B + beta C. Returns whether Scalift has served a dgemm meanwhile. */
static bool multiply(int n, int k, double beta) {
  double *A = filled(n, k, 1), *B = filled(k, n, 2), *C = filled(n, n, 3),
         *before = filled(n, n, 3);
  int64_t served = scalift_served_calls("dgemm");
  dgemm_("N", "N", &n, &n, &k, &(double){1}, A, &n, B, &k, &beta, C, &n);
  for (int j = 0; j < n; j++) {
    for (int i = j % 7; i<n; i += n> 100 ? 97 : 1) {
      double sum = beta * before[i + j * n];
      for (int l = 0; l < k; l++) sum += A[i + l * n] * B[l + j * k];
      EXPECT(C[i + j * n] == sum);
    }
  }
  free(A), free(B), free(C), free(before);
  return scalift_served_calls("dgemm") > served;
}

static void update_lower_triangle(int n) {
  double *A = filled(n, n, 1), *C = filled(n, n, 2), *before = filled(n, n, 2);
  dsyrk_("L", "N", &n, &n, &(double){1}, A, &n, &(double){2}, C, &n);
  for (int at = 0; at < n * n; at++) {
    int i = at % n, j = at / n;
    double sum = i < j ? before[at] : 2 * before[at];
    for (int l = 0; l < n && i >= j; l++) sum += A[i + l * n] * A[j + l * n];
    EXPECT(C[at] == sum);
  }
  free(A), free(C), free(before);
}

/* With ones on and below the diagonal, the solution is the differences of B's rows. */
static void solve(int n) {
  double *L = filled(n, n, 1), *X = filled(n, n, 2), *B = filled(n, n, 2);
  for (int at = 0; at < n * n; at++) L[at] = at % n >= at / n ? 1 : NAN;
  dtrsm_("L", "L", "N", "N", &n, &n, &(double){1}, L, &n, X, &n);
  for (int at = 0; at < n * n; at++) EXPECT(X[at] == B[at] - (at % n > 0 ? B[at - 1] : 0));
  free(L), free(X), free(B);
}

/* Under auto. The very first call waits for the start, and a slow GPU is never given up. */
static void routing(void) {
  for (int round = 0; round < 4; round++) {
    EXPECT(multiply(700, 700, 0));
    EXPECT(!multiply(1500, 64, 1) && !multiply(200, 200, 0) && !multiply(8, 8, 0));
  }
}

static void small_calls(void) { EXPECT(!multiply(200, 200, 0) && !multiply(1500, 16, 1)); }
static void nearly_large_call(void) { EXPECT(!multiply(400, 400, 0)); }

/* They add up to 10^10 flops. */
static void nearly_large_calls(void) {
  for (int i = 0; i < 79; i++) nearly_large_call();
}

static void large_call(void) { multiply(900, 900, 1); }

static void every_fault(void) {
  mock_faults *faults = dlsym(RTLD_DEFAULT, "mock_fault_state");
  EXPECT(faults && multiply(20, 20, 0));
  faults->counted = ANYTHING;
  for (int routine = 0; routine < 4; routine++) {
    int step = 0;
    do {
      faults->seconds_skipped += 1000; /* Past the pause that follows a failed set-up. */
      faults->steps_until_failure = ++step;
      if (routine < 2) multiply(20, 20, 3 * routine);
      if (routine == 2) update_lower_triangle(20);
      if (routine == 3) solve(20);
    } while (faults->steps_until_failure == 0);
    EXPECT(step > 20);
  }
}

static void spoilt_result(void) {
  mock_faults *faults = dlsym(RTLD_DEFAULT, "mock_fault_state");
  EXPECT(faults);
  faults->tasks_until_spoilt = 1;
  EXPECT(!multiply(20, 20, 3) && multiply(20, 20, 3));
}

static void *keep_calling(void *unused) {
  for (int round = 0; round < 50; round++) multiply(30 + round, 20, round % 2), solve(17);
  return unused;
}

static void threads(void) {
  pthread_t others[3];
  for (int i = 0; i < 3; i++) EXPECT(pthread_create(&others[i], NULL, keep_calling, NULL) == 0);
  keep_calling(NULL);
  for (int i = 0; i < 3; i++) pthread_join(others[i], NULL);
  EXPECT(scalift_served_calls("dgemm") == 200 && scalift_served_calls("dtrsm") == 200);
}

static void forks(void) {
  EXPECT(multiply(40, 40, 1));
  pid_t child = fork();
  if (child == 0) exit(multiply(40, 40, 1));
  int status;
  EXPECT(waitpid(child, &status, 0) == child && status == 0 && multiply(40, 40, 1));
}

static void around_mpi(void) {
  EXPECT(multiply(40, 40, 1));
  MPI_Init(NULL, NULL);
  EXPECT(scalift_local_grid() && multiply(40, 40, 1));
  MPI_Finalize();
  EXPECT(multiply(40, 40, 1));
}

static bool has_loaded_cuda(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  EXPECT(maps);
  bool has = false;
  for (char line[1024]; fgets(line, sizeof line, maps);) has |= !!strstr(line, "libscalift_cuda");
  fclose(maps);
  return has;
}

static void through_a_server(void) {
  threads();
  update_lower_triangle(300);
  EXPECT(multiply(900, 900, 1) && !has_loaded_cuda());
}

static void ahead_of_need(void) {
  nearly_large_calls();
  EXPECT(multiply(700, 700, 0) && !has_loaded_cuda());
}

/* It fails in the second call. */
static void failing_server(void) {
  EXPECT(multiply(40, 40, 3) && !multiply(40, 40, 3) && multiply(40, 40, 3));
  EXPECT(!has_loaded_cuda());
}

static void wide_integers(void) {
  enum { COLUMN_MAJOR = 102, NO_TRANS = 111 };
  long n = 1;
  double x = 3, y = 0;
  dgemm_("N", "N", &n, &n, &n, &x, &x, &n, &x, &n, &x, &y, &n);
  EXPECT(y == 27);
  cblas_dgemm(COLUMN_MAJOR, NO_TRANS, NO_TRANS, n, n, n, 1, &x, n, &x, n, 1, &y, n);
  EXPECT(y == 36);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {{"routing", routing},
                   {"small", small_calls},
                   {"nearly-large", nearly_large_call},
                   {"many-nearly-large", nearly_large_calls},
                   {"large", large_call},
                   {"faults", every_fault},
                   {"spoilt", spoilt_result},
                   {"threads", threads},
                   {"forks", forks},
                   {"mpi", around_mpi},
                   {"wide", wide_integers},
                   {"ahead", ahead_of_need},
                   {"server", through_a_server},
                   {"failing-server", failing_server}};
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios && argc >= 2; i++) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    scenarios[i].run();
    /* With two files, it makes the first and then waits for the second. */
    EXPECT(argc == 2 || close(creat(argv[2], 0600)) == 0);
    while (argc > 3 && access(argv[3], F_OK) != 0) usleep(1000);
    return 0;
  }
  return 2;
}
