#include "api/slabs.h"

/* Narrower products fall short of the GPU's rate. One of five times that depth takes as long as its
 * result does on the bus. */
enum { NARROWEST_SLAB = 1024, UNITS_TO_HIDE_A_RESULT = 5 };

static int64_t unit_of(const sl_call *call) { return sl_min(call->job.tile, NARROWEST_SLAB); }

int64_t sl_slab_width(const sl_call *call, int64_t extent, int most) {
  int64_t unit = unit_of(call);
  return sl_ceil_div(sl_ceil_div(extent, sl_can_overlap(call) ? most : 1), unit) * unit;
}

sl_slabs sl_cut_columns(const sl_call *call, sl_view matrix, int most) {
  int64_t n = matrix.cols.extent, width = sl_slab_width(call, n, most);
  sl_slabs slabs = {0};
  for (int64_t col = 0; col < n; col += width) {
    slabs.regions[slabs.count++] = (sl_region){0, col, matrix.rows.extent, sl_min(width, n - col)};
  }
  return slabs;
}

sl_slabs sl_merge_slabs(sl_slabs slabs, const int *counts) {
  sl_slabs merged = {0};
  for (int i = 0; i < slabs.count; merged.count++) {
    sl_region *joined = &merged.regions[merged.count];
    *joined = slabs.regions[i++];
    for (int more = counts[merged.count] - 1; more > 0 && i < slabs.count; more--)
      joined->cols += slabs.regions[i++].cols;
  }
  return merged;
}

sl_slabs sl_fetch_slabs(sl_call *call, int operand, sl_band read, int most) {
  sl_slabs slabs = sl_cut_columns(call, call->placed[operand].view, most);
  for (int i = 0; i < slabs.count; i++)
    slabs.fetched[i] = sl_fetch_region(call, operand, read, slabs.regions[i]);
  return slabs;
}

int64_t sl_depth_in_panels(const sl_call *call, int64_t depth) {
  return sl_can_overlap(call)
             ? sl_max(depth / unit_of(call) - UNITS_TO_HIDE_A_RESULT, 0) * unit_of(call)
             : 0;
}

void sl_multiply_in_slabs(sl_call *call, sl_product *multiply, int64_t done, sl_view A, sl_view B,
                          sl_view C) {
  sl_slabs slabs = sl_cut_columns(call, C, SL_MOST_SLABS);
  sl_event begun = sl_record(call->job.device, SL_UPDATE);
  for (int i = 0; i < slabs.count; i++) {
    sl_region slab = slabs.regions[i];
    sl_fetch_region(call, SL_B, SL_WHOLE,
                    (sl_region){done, slab.col, B.rows.extent - done, slab.cols});
    slabs.fetched[i] =
        done > 0
            ? sl_add_region(call, SL_C, call->beta, slab, begun)
            : sl_fetch_region(call, SL_C, sl_is_zero(call->beta) ? SL_NOTHING : SL_WHOLE, slab);
  }
  for (int i = 0; i < slabs.count; i++) {
    sl_region slab = slabs.regions[i];
    sl_await_fetch(call, slabs.fetched[i]);
    multiply(call, sl_cols_from(A, done), sl_cols(sl_rows_from(B, done), slab.col, slab.cols),
             done > 0 ? SL_ONE : call->beta, sl_slab_of(C, slab));
    sl_return_region(call, SL_C, SL_WHOLE, slab);
  }
}
