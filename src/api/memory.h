#pragma once

#include <stddef.h>

#include "runtime/problem.h"

/* Between any two memories, after the program's work on `stream`, or for NULL all of it. */
void sl_copy_anywhere(void *to, const void *from, size_t bytes, void *stream, sl_problem *problem);
