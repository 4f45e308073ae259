/* Kernels whose blocks wait for one another. A cooperative launch has all blocks resident at once,
 * or else it is refused, so none waits for a block that cannot start. */
#pragma once

#include "backend/cuda/warps.cuh"

extern __shared__ double2 dynamic_shared_memory[];

template <typename T>
__device__ T *shared_memory() {
  return reinterpret_cast<T *>(dynamic_shared_memory);
}

/* The kernel's limit is set to the chip's, since other threads may launch it with other sizes. */
template <typename Arguments>
cudaError_t launch_together(void (*kernel)(Arguments), sl_chip chip, int64_t blocks, int warps,
                            int64_t shared_bytes, cudaStream_t stream, Arguments arguments) {
  void *pointers[] = {&arguments};
  cudaError_t error =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, chip.shared_bytes);
  if (error) return error;
  return cudaLaunchCooperativeKernel(kernel, dim3(unsigned(blocks)), dim3(lanes, unsigned(warps)),
                                     pointers, size_t(shared_bytes), stream);
}

/* Sums four numbers over the warp as far as two exchanges go. Lanes 8 c to 8 c + 7 are left with
 * the parts of sum c. */
template <typename T>
__device__ __forceinline__ T fold_group(const T (&sums)[SL_COLUMN_GROUP]) {
  int lane = int(threadIdx.x);
  bool is_upper = lane & 16, is_odd = lane & 8;
  T even = (is_upper ? sums[2] : sums[0]) + from_lane(is_upper ? sums[0] : sums[2], lane ^ 16);
  T odd = (is_upper ? sums[3] : sums[1]) + from_lane(is_upper ? sums[1] : sums[3], lane ^ 16);
  return (is_odd ? odd : even) + from_lane(is_odd ? even : odd, lane ^ 8);
}

/* Ends what fold_group began. All eight lanes get their sum. */
template <typename T>
__device__ __forceinline__ T over_eight_lanes(T x) {
#pragma unroll
  for (int distance = 4; distance > 0; distance /= 2)
    x = x + from_lane(x, int(threadIdx.x) ^ distance);
  return x;
}

/* Adds up every `stride`th element as a tree, whose additions overlap. */
template <int count, typename T>
__device__ __forceinline__ T sum_of(const T *x, int stride) {
  if constexpr (count == 1) {
    return x[0];
  } else {
    return sum_of<count / 2>(x, stride) + sum_of<count / 2>(x + count / 2 * stride, stride);
  }
}

/* The reflector that takes a column (alpha, x) to (beta, 0). Its vector is (1, x inverse). */
template <typename T>
struct column_reflector {
  T tau, beta, inverse;

  column_reflector() = default;
  __device__ column_reflector(T alpha, real_of<T> squares) {
    constexpr sl_type precision = sizeof(real_of<T>) == sizeof(float) ? SL_FLOAT : SL_DOUBLE;
    sl_reflector H = sl_unit_reflector_for(precision, parts_of(alpha), squares);
    tau = number<T>(H.tau);
    beta = number<T>({H.beta.re, 0});
    inverse = H.tau.re == 0 ? T{} : reciprocal<T>(H.divisor);
  }
};
