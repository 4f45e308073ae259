#include "operations/eigensolvers.h"

#include <math.h>

#include "algorithms/spectra/reduction.h"
#include "route/machine.h"

/* The trips to the host for the looks at a matrix before any solver, and for the checks. */
static const double scan_seconds = 0.6e-3;

sl_chip sl_chip_of(const sl_call *call) {
  const sl_topology *topology = &call->grid->topology;
  return (topology->leader_count > 0 ? topology->leaders[0].gpu : sl_assumed.typical_gpu).chip;
}

/* A GPU that cannot run the one stage gets the others, whatever the setting. */
bool sl_may_use(const sl_call *call, sl_eigensolver solver, int64_t order) {
  int64_t setting = call->grid->settings.eigensolver;
  if (!sl_can_reduce(sl_chip_of(call), call->type, order)) {
    if (solver == SL_EIGENSOLVER_ONE_STAGE) return false;
    if (setting == SL_EIGENSOLVER_ONE_STAGE) return true;
  }
  return setting == SL_EIGENSOLVER_AUTO || setting == solver;
}

/* Fitted to cuSOLVER on an H200. It is slow to read the matrix, and no quicker in real single
 * precision than in double. */
sl_cost sl_cost_by_the_vendor(const sl_call *call, sl_cost cost, int64_t order) {
  cost.serial_seconds = scan_seconds + (double)order * 10e-6;
  cost.streamed *= call->type == SL_FLOAT ? 3.4 : 1.7;
  return cost;
}

/* Only the columns before the chip's are read from memory. The times of a column are fitted to an
 * H200, those in panels to where two stages draw level. */
sl_cost sl_cost_in_one_stage(const sl_call *call, sl_cost cost, int64_t order, int64_t vectors) {
  static const double in_panels[] = {[SL_FLOAT] = 10e-6,
                                     [SL_DOUBLE] = 7.5e-6,
                                     [SL_COMPLEX_FLOAT] = 7.5e-6,
                                     [SL_COMPLEX_DOUBLE] = 14e-6};
  double n = (double)order;
  double on_chip = fmin(n, (double)sl_largest_order_on_chip(sl_chip_of(call), call->type));
  cost.streamed = (n * n * n - on_chip * on_chip * on_chip) / 6;
  cost.serial_seconds = scan_seconds + on_chip * (sl_is_complex(call->type) ? 4.5e-6 : 3.5e-6) +
                        (n - on_chip) * in_panels[call->type];
  cost.held += 2 * n * (double)vectors;
  return cost;
}

/* Memory does not bound its reduction. The chase's reflectors reach every leader, and are applied
 * in double precision. A column's share of the panels and the chase is fitted to an H200, and what
 * a team adds to it to scalift-forecast. */
sl_cost sl_cost_in_two_stages(const sl_call *call, sl_cost cost, int64_t order, int64_t vectors) {
  double n = (double)order, k = (double)vectors;
  cost.streamed = 0;
  cost.serial_seconds = scan_seconds + n * (sl_is_complex(call->type) ? 29e-6 : 20e-6);
  cost.seconds_per_doubling = n * 10e-6;
  cost.double_flops = 2 * n * n * k;
  cost.broadcast = k > 0 ? n * n / 2 : 0;
  cost.held += k > 0 ? n * (n + k) / 2 : 0;
  cost.rows = cost.cols = n;
  cost.depth += 1.5 * n + 1.5 * k;
  return cost;
}
