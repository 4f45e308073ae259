/* Times the operations that ScaLAPACK lacks, on this rank's GPU. */
#pragma once

#include <stdbool.h>

/* Prints a line for each, and returns whether their results were right. */
bool time_api(int n, int repeats);
