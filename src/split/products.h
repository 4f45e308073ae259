/* Products of the caller's matrices, a block at a time. None is empty. */
#pragma once

#include "split/sweep.h"

/* C = beta C */
void sl_split_scale(sl_split *split, sl_scalar beta, sl_held C);
/* C = alpha A B + beta C */
void sl_split_gemm(sl_split *split, sl_scalar alpha, sl_held A, sl_held B, sl_scalar beta,
                   sl_held C);
/* C = alpha A A' + beta C, or with a B, alpha A B' + (alpha A B')' + beta C, for a lower triangle C
 */
void sl_split_rank_k(sl_split *split, sl_scalar alpha, sl_held A, const sl_held *B, sl_scalar beta,
                     sl_held C);

/* A step of a sweep: the block += alpha A B, over the panel of that inner dimension which starts at
 * k. */
void sl_add_panel_product(const sl_open_block *block, sl_scalar alpha, sl_held A, sl_held B,
                          int64_t k);
