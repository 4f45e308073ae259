#include "runtime/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool sl_fail(sl_problem *problem, sl_reason reason, const char *format, ...) {
  if (!sl_ok(problem)) return false;
  problem->reason = reason;
  problem->names_rank = false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem->text, sizeof problem->text, format, arguments);
  va_end(arguments);
  return false;
}

void sl_warn(const char *format, ...) {
  char line[1024]; /* One write, so that the lines of several ranks do not mix. */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  fprintf(stderr, "scalift: %s\n", line);
}
