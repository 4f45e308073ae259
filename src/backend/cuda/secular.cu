/* The tasks of divide and conquer. */
#include "backend/cuda/kernels.h"
#include "backend/secular.h"

namespace {

constexpr int threads = 128;

/* A pole's threads go through all of its merge, and are bound by their divisions. */
__global__ void for_each_pole(sl_secular_task task) {
  int64_t row = (int64_t(blockIdx.x) * threads + threadIdx.x) / SL_THREADS_PER_POLE;
  if (row < task.c.rows) sl_solve_for_pole(&task, row);
}

/* A thread takes elements of one row, and is bound by memory. */
__global__ void for_each_element(sl_secular_task task) {
  int64_t row = int64_t(blockIdx.x) * threads + threadIdx.x;
  for (int64_t col = blockIdx.y; col < task.c.cols && row < task.c.rows; col += gridDim.y)
    sl_secular_element(&task, row, col);
}

}  // namespace

cudaError_t sl_cuda_launch_secular(cudaStream_t stream, const sl_task *task) {
  sl_block c = task->c;
  if (sl_is_for_poles(task->kernel)) {
    unsigned blocks = unsigned(sl_ceil_div(c.rows * SL_THREADS_PER_POLE, threads));
    for_each_pole<<<blocks, threads, 0, stream>>>(sl_secular_task_of(task));
  } else {
    dim3 blocks(unsigned(sl_ceil_div(c.rows, threads)), unsigned(sl_min(c.cols, 4096)));
    for_each_element<<<blocks, threads, 0, stream>>>(sl_secular_task_of(task));
  }
  return cudaGetLastError();
}
