/* scalift-bench --api: calls of the C API on one GPU, beside what the vendor offers instead. */
#pragma once

#include <stdbool.h>

#define API_ROUTINES "getrf_nopiv,gemm_batched,heev"

/* Returns whether the result is right. A batch has sizes of its own. */
bool time_api(const char *routine, int n, int repeats);
