/* Calls beside the rest of a program's life: faults, threads, traps and the settings. */
#include <fenv.h>
#include <pthread.h>

#include "mock/faults.h"
#include "oracle/probe.h"
#include "scenarios.h"

/* Each step of that kind fails in turn. Returns how many of the calls were forwarded. */
static int fail_each_step(const lapack_call *inputs, mock_faults *faults, mock_step kind) {
  faults->counted = kind;
  int step = 0, forwarded = 0;
  do {
    faults->seconds_skipped += 3600; /* Past the pause that follows a failed set-up. */
    faults->steps_until_failure = ++step;
    forwarded += !expect_right_result(inputs);
  } while (faults->steps_until_failure == 0);
  faults->steps_until_failure = 0;
  return forwarded;
}

static void with_each_fault(lapack_problem problem) {
  mock_faults *faults = dlsym(RTLD_DEFAULT, "mock_fault_state");
  lapack_call inputs = create_call(problem);
  EXPECT(&inputs, faults);
  expect_served(&inputs);
  EXPECT(&inputs, fail_each_step(&inputs, faults, ANYTHING) > 10);
  destroy_call(&inputs);
}

static void with_faults_over_a(lapack_problem problem) {
  if (problem.routine->input == FOR_THE_SVD) problem.jobz = 'O', problem.jobvt = 'A';
  with_each_fault(problem);
}

void faults_leave_the_inputs_intact(void) { for_each_routine(8, with_faults_over_a); }

/* These matrices are large enough for a thread of their own to back them up. The second call fails
 * at one of its last steps, when most of its vectors have arrived in A. */
void a_late_fault_leaves_large_inputs_intact(void) {
  enum { MANY_STEPS = 1 << 30 };
  mock_faults *faults = dlsym(RTLD_DEFAULT, "mock_fault_state");
  lapack_call first = create_call(problem_named("heevd", 'z', 430)),
              inputs = create_call(problem_named("hegvd", 'z', 300));
  EXPECT(&inputs, faults);
  expect_served(&first); /* It takes the steps of the start, and makes the room for backups. */
  faults->counted = ANYTHING;
  faults->steps_until_failure = MANY_STEPS;
  expect_served(&inputs);
  faults->steps_until_failure = MANY_STEPS - faults->steps_until_failure - 1;
  expect_forwarded(&inputs);
  destroy_call(&first), destroy_call(&inputs);
}

/* The larger call must also make more room for its backups. */
void a_failed_set_up_leads_to_no_other_method(void) {
  mock_faults *faults = dlsym(RTLD_DEFAULT, "mock_fault_state");
  lapack_call small = create_call(problem_named("heevd", 'z', 4)),
              inputs = create_call(problem_named("hegvd", 'z', 300));
  EXPECT(&inputs, faults);
  expect_served(&small);
  EXPECT(&inputs, fail_each_step(&inputs, faults, SET_UP) > 0);
  destroy_call(&small), destroy_call(&inputs);
}

static bool is_served_at(lapack_problem problem, int n) {
  problem.n = problem.k = n;
  lapack_call call = create_call(problem);
  bool is_served = call_first_lapack(&call);
  EXPECT(&call, *integer_in(&call, INFO) == 0);
  destroy_call(&call);
  return is_served;
}

/* Under auto. The very first call waits for the start, and a slow GPU is never given up. */
void orders_decide(void) {
  enum { COMPLEX_DOUBLE = 3 };
  lapack_problem problem = problem_named("heevd", 'z', 1);
  lapack_call named = create_call(problem);
  int least = least_orders[MOST_EIGENVECTORS][COMPLEX_DOUBLE];
  for (int round = 0; round < 2; round++)
    EXPECT(&named, is_served_at(problem, least) && !is_served_at(problem, least - 1));
  problem.jobz = 'N';
  EXPECT(&named, !is_served_at(problem, least));
  EXPECT(&named, is_served_at(problem, least_orders[FEW_EIGENVECTORS][COMPLEX_DOUBLE]));
  destroy_call(&named);
}

static void *keep_calling(void *inputs) {
  for (int round = 0; round < 20; round++) {
    lapack_call call = copy_of_call(inputs);
    repeat_call(&call, call.first, 1);
    EXPECT(&call,
           *integer_in(&call, INFO) == 0 && vectors_residual(inputs, &call) <= MOST_RESIDUAL);
    destroy_call(&call);
  }
  return NULL;
}

void threads_may_call(void) {
  const char *const names[] = {"hegvx", "heevd", "gesdd", "heevr"};
  lapack_call inputs[4];
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) inputs[i] = create_call(problem_named(names[i], 'z', 20 + i));
  for (int i = 0; i < 4; i++)
    EXPECT(&inputs[i], pthread_create(&threads[i], NULL, keep_calling, &inputs[i]) == 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL), destroy_call(&inputs[i]);
}

static void with_traps_or_rounding(lapack_problem problem) {
  /* LAPACK's own ?syevr divides by zero on purpose, in its query too. */
  bool tests_infinity = has_argument(problem.routine, problem.type, ISUPPZ);
  const int traps = FE_OVERFLOW | (tests_infinity ? 0 : FE_INVALID | FE_DIVBYZERO);
  lapack_call inputs = create_call(problem), call = copy_of_call(&inputs);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(traps);
  EXPECT(&call, call_first_lapack(&call) && !fetestexcept(traps));
  EXPECT(&call, fedisableexcept(traps) == traps);
  fesetround(FE_UPWARD);
  expect_forwarded(&inputs);
  fesetround(FE_TONEAREST);
  destroy_call(&inputs), destroy_call(&call);
}

void arithmetic_stays_as_it_was(void) { for_each_routine(10, with_traps_or_rounding); }

static void query_and_call(lapack_problem problem) {
  lapack_call call = create_call(problem), query = copy_of_call(&call);
  *integer_in(&query, LWORK) = -1;
  call_first_lapack(&query);
  call_first_lapack(&call);
  EXPECT(&call, *integer_in(&call, INFO) == 0);
  destroy_call(&call), destroy_call(&query);
}

/* The products inside it are large enough for the BLAS's rule. */
void a_call_that_is_too_small(void) { query_and_call(problem_named("sygvd", 's', 760)); }
void a_large_call(void) { query_and_call(problem_named("hegvx", 'z', 400)); }
