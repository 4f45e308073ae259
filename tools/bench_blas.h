#pragma once

#include "client/grid.h"

/* Times the dgemm that a program would get, from pageable memory, beside the BLAS's own and the
 * vendor's. Prints a line, and returns whether the result is right. */
bool time_blas(const client_grid *grid, int n, int repeats, bool has_reference);
