#pragma once

#include "algorithms/job.h"

/* B = alpha T^-1 B. Collective over the team. T and B have the same tiles, and are not empty. For a
 * solve from the right, transpose the equation. */
void sl_trsm(sl_job *job, sl_triangle triangle, sl_diagonal diagonal, sl_scalar alpha, sl_view T,
             sl_view B);
