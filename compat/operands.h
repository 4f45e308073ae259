/* ScaLAPACK's arguments as the C API takes them. The core checks the rules that the two share.
 * These add what only the reference demands, so that a program fails alike whichever library serves
 * it. */
#pragma once

#include "stand_in.h"

static inline bool is_letter(letter option, char upper) { return (*option & ~0x20) == upper; }

scalift_scalar scalar(const stand_in *call, const void *value);

/* PBLAS takes any layout. */
scalift_matrix pblas_matrix(const stand_in *call, int rows, int cols, const void *data, integer row,
                            integer col, integer descriptor);

/* A matrix to factor, or its factors: square blocks, and a start on a block's corner. */
scalift_matrix factored_matrix(const stand_in *call, int rows, int cols, const void *data,
                               integer row, integer col, integer descriptor);

/* Right sides, whose rows must be dealt like those of A. */
scalift_matrix right_sides(const stand_in *call, scalift_matrix A, int cols, const void *data,
                           integer row, integer col, integer descriptor);
