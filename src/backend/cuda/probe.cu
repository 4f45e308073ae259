/* SL_PROBE: a matrix times a vector, with the scale of each entry's rounding error. */
#include "backend/cuda/numbers.cuh"
#include "backend/scalars.h"

namespace {

constexpr int entries = 16, turns = 64;

/* A block takes 16 entries of y, so that a matrix of order 2048 fills the GPU. Each has 64 threads,
 * which take its terms in turn. Neighbouring threads always read down a stored column. Memory's
 * bandwidth bounds it. */
template <sl_type type>
__global__ void __launch_bounds__(entries *turns) multiply(sl_probe_task probe) {
  __shared__ sl_probe_entry parts[turns][entries + 1];
  sl_block A = probe.A;
  sl_band band = probe.band;
  int mine = A.transposed ? threadIdx.y : threadIdx.x,
      turn = A.transposed ? threadIdx.x : threadIdx.y;
  sl_axis outer = A.transposed ? probe.cols : probe.rows,
          inner = A.transposed ? probe.rows : probe.cols;
  if (!A.transposed) band = sl_transposed_band(band);
  int64_t entry = int64_t(blockIdx.x) * entries + mine, first = 0, end = 0, diagonal = 0,
          past_it = 0;
  bool exists = entry < sl_local_extent(outer);
  if (exists) {
    sl_local_rows_in_band(inner, band, sl_global_of(outer, entry), &first, &end);
    sl_local_rows_in_band(inner, {0, 0}, sl_global_of(outer, entry), &diagonal, &past_it);
  }
  if (!probe.has_real_diagonal || diagonal == past_it) diagonal = -1;
  A.type = type;
  sl_probe_entry sum = {0, 0, 0};
#pragma unroll 4
  for (int64_t k = first - first % turns + turn; k < end; k += turns) {
    if (k < first) continue;
    sl_scalar a = sl_get(A, entry, k);
    if (k == diagonal) a.im = 0;
    sl_add_probe_term(type, &sum, a, probe.x[k]);
  }
  parts[turn][mine] = sum;
  __syncthreads();
  if (turn > 0 || !exists) return;
  for (int other = 1; other < turns; other++) {
    sl_probe_entry part = parts[other][mine];
    sum = {sum.re + part.re, sum.im + part.im, sum.squares + part.squares};
  }
  probe.y[entry] = sum;
}

}  // namespace

cudaError_t sl_cuda_launch_probe(cudaStream_t stream, const sl_task *task) {
  static constexpr decltype(&multiply<SL_FLOAT>) kernels[] = {
      multiply<SL_FLOAT>, multiply<SL_DOUBLE>, multiply<SL_COMPLEX_FLOAT>,
      multiply<SL_COMPLEX_DOUBLE>};
  sl_block A = task->probe.A;
  unsigned blocks = unsigned(sl_ceil_div(A.transposed ? A.cols : A.rows, entries));
  dim3 threads = A.transposed ? dim3(turns, entries) : dim3(entries, turns);
  kernels[A.type]<<<blocks, threads, 0, stream>>>(task->probe);
  return cudaGetLastError();
}
