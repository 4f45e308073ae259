/* Hermitian eigenproblems. Their matrices have both triangles stored, and are not empty.
 *
 * The generalized forms are 1: A x = w B x, 2: A B x = w x and 3: B A x = w x, with B = L L^H. */
#pragma once

#include "algorithms/job.h"

/* On a team of one. Puts the eigenvalues in `values` on the host, ascending, and if wanted replaces
 * A by its vectors. Returns false, and does neither, if A has a NaN or an infinity. */
bool sl_eigen(sl_job *job, sl_view A, bool wants_vectors, double *values);

/* Collective. Replaces A by the matrix whose own eigenvalues are those of the form. */
void sl_to_standard_form(sl_job *job, int form, sl_view L, sl_view A);
/* Collective. Turns that matrix's vectors into those of the form. */
void sl_vectors_of_form(sl_job *job, int form, sl_view L, sl_view Z);
