/* test-lapack is a client of LAPACK that never starts MPI. Its oracle is the program's own library.
 */
#pragma once

#include "lapack/residual.h"

/* A failure names the call. */
#define EXPECT(call, condition) ((condition) ? (void)0 : fail(call, __FILE__, __LINE__, #condition))
_Noreturn void fail(const lapack_call *call, const char *file, int line, const char *condition);
extern const lapack_call nameless; /* For an expectation of no one call. */

/* The types that the command line has asked for. */
extern const char *types;

typedef void problem_test(lapack_problem problem);
/* Runs the test on each routine in each of those types, with its usual options. */
void for_each_routine(int n, problem_test *test);
/* Runs it with each combination of the options that the routine takes, and each of its shapes. */
void for_each_variant(lapack_problem problem, problem_test *test);

lapack_problem problem_named(const char *name, char type, int n);

/* These make the call, on copies of `inputs`. The first wants it served, with the right result. The
 * second wants it forwarded, with the library's own result in every bit. The last takes either. */
void expect_served(const lapack_call *inputs);
void expect_forwarded(const lapack_call *inputs);
bool expect_right_result(const lapack_call *inputs);

/* What the library has told its XERBLA, which is this program's. */
typedef struct {
  int count, position;
  char routine[8];
} complaints;
extern complaints complained;

void results_are_right(void);
void results_are_right_through_a_server(void);
void vectors_fit_in_the_least_room(void);
void breakdowns_are_the_librarys(void);
void invalid_calls_are_the_librarys(void);
void least_workspaces_are_the_librarys(void);
void small_values_keep_their_digits(void);
void faults_leave_the_inputs_intact(void);
void a_late_fault_leaves_large_inputs_intact(void);
void a_failed_set_up_leads_to_no_other_method(void);
void orders_decide(void);
void threads_may_call(void);
void arithmetic_stays_as_it_was(void);
void a_call_that_is_too_small(void);
void a_large_call(void);
void through_lapacke(void);
void with_wide_integers(void);
