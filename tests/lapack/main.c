/* test-lapack SCENARIO [TYPES] */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "scenarios.h"

const char *types = "sdcz";
const lapack_call nameless = {0};

void fail(const lapack_call *call, const char *file, int line, const char *condition) {
  const lapack_problem *p = &call->problem;
  fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  if (!*call->name) _exit(1);
  fprintf(
      stderr,
      "  of %s with m %d, n %d, k %d, form %d, jobs %c%c, range %c, uplo %c, trans %c, diag %c\n",
      call->name, p->m, p->n, p->k, p->form, p->jobz, p->jobvt, p->range, p->uplo, p->trans,
      p->diag);
  _exit(1);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {{"results", results_are_right},
                   {"server", results_are_right_through_a_server},
                   {"room", vectors_fit_in_the_least_room},
                   {"breakdowns", breakdowns_are_the_librarys},
                   {"invalid", invalid_calls_are_the_librarys},
                   {"workspaces", least_workspaces_are_the_librarys},
                   {"digits", small_values_keep_their_digits},
                   {"faults", faults_leave_the_inputs_intact},
                   {"late-fault", a_late_fault_leaves_large_inputs_intact},
                   {"set-up-faults", a_failed_set_up_leads_to_no_other_method},
                   {"orders", orders_decide},
                   {"threads", threads_may_call},
                   {"arithmetic", arithmetic_stays_as_it_was},
                   {"too-small", a_call_that_is_too_small},
                   {"large", a_large_call},
                   {"lapacke", through_lapacke},
                   {"wide", with_wide_integers}};
  if (argc > 2) types = argv[2];
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios && argc >= 2; i++) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    scenarios[i].run();
    return 0;
  }
  return 2;
}
