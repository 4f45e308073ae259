/* SL_REDUCE_ON_CHIP: Householder's reduction of a matrix that stays in registers and shared memory.
 *
 * A step takes the column (alpha, x) under the diagonal to its reflector u = (1, x inverse), forms
 * q = tau A u, and sets A -= w u^H + u q^H, where w = q - u Re(conj(tau) u^H q). One pass over the
 * matrix makes the last step's update and the product A x. That needs no norm, so the root and the
 * divisions for the reflector are done while the products travel.
 *
 * A block holds 8 to 32 whole columns, and each of its 256 threads up to 9 rows of them, of x, of u
 * and of w. In each step a block posts two numbers for each column: its product with x, and its
 * element in the next row. Every block reads them all, and works out the vectors for itself, with
 * the same bits. The latency of that one exchange through L2 and of two sums over the block bounds
 * a step. From about order 1500, the pass over the columns in shared memory adds as much again.
 *
 * A launch ends when the threads' first rows have all been reduced, and the next deals out the rest
 * anew. So only a thread's first row is ever masked. A block ends with its last column. */
#include <cuda/atomic>

#include "backend/cuda/together.cuh"

namespace {

constexpr int threads = SL_CHIP_THREADS, warps = threads / lanes, group = SL_COLUMN_GROUP;
static_assert(SL_MOST_CHIP_COLS == warps * group, "a warp posts each group of columns");

/* ---- The exchange. Each step has slots of its own, which start blank, so it needs no flags ----
 */

template <typename Real>
struct slot {
  using bits = std::conditional_t<sizeof(Real) == 8, unsigned long long, unsigned>;
  static constexpr bits blank = ~bits(0); /* A NaN. */
  bits contents;

  __device__ static bits bits_of(Real x) {
    bits found;
    memcpy(&found, &x, sizeof x);
    return found;
  }
  __device__ static Real number_of(bits found) {
    Real x;
    memcpy(&x, &found, sizeof x);
    return x;
  }
  __device__ auto atomic() { return cuda::atomic_ref<bits, cuda::thread_scope_device>(contents); }

  /* A matrix that holds the blank NaN must not leave the readers waiting. */
  __device__ void post(Real x) {
    atomic().store(bits_of(x) == blank ? blank - 1 : bits_of(x), cuda::memory_order_relaxed);
  }
  __device__ bits look() { return atomic().load(cuda::memory_order_relaxed); }
};

struct arguments {
  sl_reduction_task task;
  int cols; /* Of each block. */
};

/* What a block's threads tell each other. A wide load of one notice must not take in another, which
 * the race check would report. */
template <typename T>
struct notices {
  /* The factors of w and of u in each column's update, and its element in the next row. */
  T of_w[SL_MOST_CHIP_COLS], of_u[SL_MOST_CHIP_COLS], next_row[SL_MOST_CHIP_COLS];
  alignas(16) T alpha;
  alignas(16) T first_of_q;
  alignas(16) real_of<T> squares[warps], energies[warps];
};

/* One thread's part of the reduction. Rows and columns go by places, which end with the matrix's
 * last at 256 rows - 1. The thread has the places `thread` + 256 r. */
template <typename T, int rows>
struct reduction {
  using Real = real_of<T>;
  static constexpr int places = threads * rows, parts = sizeof(T) / sizeof(Real);
  static constexpr int kept = SL_COLS_IN_REGISTERS(sizeof(T), rows);
  static_assert(sizeof(notices<T>) <= SL_CHIP_SCALARS * sizeof(T));

  const sl_reduction_task &task;
  const int thread = int(threadIdx.x + lanes * threadIdx.y), cols;
  const int first_col = places - (int(blockIdx.x) + 1) * cols;
  const int shift = int(task.A.rows) - places; /* From a place to its index. */
  notices<T> &shared = *shared_memory<notices<T>>();
  T *const folded = shared_memory<T>() + SL_CHIP_SCALARS; /* For each group and thread. */
  T *const spilt = folded + cols / group * threads + thread;
  T a[kept][rows], x[rows], u[rows] = {}, w[rows] = {};

  __device__ explicit reduction(const arguments &given) : task(given.task), cols(given.cols) {}

  __device__ int place_of(int r) const { return thread + threads * r; }
  /* The thread's elements of a column of A lie `threads` apart from here. */
  __device__ T *in_memory(int col_place) const {
    return &at<T>(task.A, thread + shift, col_place + shift);
  }

  /* Calls visit(column, its elements) for each of the block's columns. */
  template <typename Visit>
  __device__ __forceinline__ void for_each_column(Visit visit) {
#pragma unroll
    for (int c = 0; c < kept; c++) visit(c, [&](int r) -> T & { return a[c][r]; });
#pragma unroll 1
    for (int c = kept; c < cols; c++)
      visit(c, [&](int r) -> T & { return spilt[(c - kept) * places + threads * r]; });
  }

  /* `next` is the place of alpha, in the row under the diagonal. The last block may have places
   * before it, which repeat that column and are never posted. */
  __device__ __forceinline__ void load(int next) {
    for_each_column([&](int c, auto mine) {
      const T *column = in_memory(max(first_col + c, next));
#pragma unroll
      for (int r = 0; r < rows; r++) mine(r) = r > 0 || thread >= next ? column[threads * r] : T{};
    });
    const T *first = in_memory(next - 1);
#pragma unroll
    for (int r = 0; r < rows; r++) x[r] = r > 0 || thread > next ? first[threads * r] : T{};
    if (thread == next) shared.alpha = *first;
    if (thread < SL_MOST_CHIP_COLS) shared.of_w[thread] = shared.of_u[thread] = T{};
    if (blockIdx.x == 0 && thread == 0) at<T>(task.T, 0, 0) = T{real_part(at<T>(task.A, 0, 0))};
    __syncthreads();
  }

  /* Stores what is left, which starts at the last place of the threads' first rows. */
  __device__ __forceinline__ void store() {
    for_each_column([&](int c, auto mine) {
      if (first_col + c < threads - 1) return;
      T *column = in_memory(first_col + c);
#pragma unroll
      for (int r = 0; r < rows; r++) {
        if (r > 0 || thread == threads - 1) column[threads * r] = mine(r);
      }
    });
  }

  template <typename Elements>
  __device__ __forceinline__ void pass_over_group(int first, int next, Elements mine) {
    T products[group] = {}, in_first_row[group];
#pragma unroll
    for (int c = 0; c < group; c++) {
      T of_w = shared.of_w[first + c], of_u = shared.of_u[first + c];
#pragma unroll
      for (int r = 0; r < rows; r++) {
        T updated = mine(c, r);
        add_product(updated, w[r], of_w);
        add_product(updated, u[r], of_u);
        add_product(products[c], conjugate(updated), x[r]);
        mine(c, r) = updated;
        if (r == 0) in_first_row[c] = updated;
      }
    }
#pragma unroll
    for (int c = 0; c < group; c++) {
      if (thread == next) shared.next_row[first + c] = in_first_row[c];
    }
    folded[first / group * threads + thread] = fold_group(products);
  }

  /* Makes the last step's update, and leaves the parts of A x and of x^H x in shared memory. */
  __device__ __forceinline__ void update_and_multiply(int next) {
    Real squares = 0;
#pragma unroll
    for (int r = 0; r < rows; r++) squares += real_dot(x[r], x[r]);
    squares = over_warp(squares);
#pragma unroll
    for (int first = 0; first < kept; first += group)
      pass_over_group(first, next, [&](int c, int r) -> T & { return a[first + c][r]; });
#pragma unroll 1
    for (int first = kept; first < cols; first += group) {
      T *mine = spilt + (first - kept) * places;
      pass_over_group(first, next,
                      [&](int c, int r) -> T & { return mine[c * places + threads * r]; });
    }
    if (threadIdx.x == 0) shared.squares[threadIdx.y] = squares;
  }

  /* A step's slots hold the parts of A x and then those of the next column, each at all places. */
  __device__ slot<Real> *slots_of(int next) const {
    return static_cast<slot<Real> *>(task.work) + (next + shift - 1) * (2 * parts * places);
  }

  __device__ __forceinline__ void post(int next) {
    int c = thread / 8, plane = thread % 8;
    if (int(threadIdx.y) * group >= cols) return;
    T product =
        over_eight_lanes(sum_of<warps>(folded + threadIdx.y * threads + threadIdx.x, lanes));
    T posted = plane < parts ? product : conjugate(shared.next_row[c]);
    if (plane < 2 * parts && first_col + c >= next)
      slots_of(next)[plane * places + first_col + c].post(part_of(posted, plane % parts));
  }

  /* Waits for all blocks. w gets A x, and x the next column. */
  __device__ __forceinline__ void receive(int next) {
    using box = slot<Real>;
    box *mine = slots_of(next) + thread;
    typename box::bits got[rows][2 * parts];
#pragma unroll
    for (int e = 0; e < rows * 2 * parts; e++)
      got[e % rows][e / rows] = e % rows > 0 || thread >= next ? box::blank : 0;
    for (bool waits = true; waits;) {
#pragma unroll
      for (int e = 0; e < rows * 2 * parts; e++) {
        if (got[e % rows][e / rows] == box::blank)
          got[e % rows][e / rows] = mine[threads * e].look();
      }
      waits = false;
#pragma unroll
      for (int e = 0; e < rows * 2 * parts; e++) waits |= got[e % rows][e / rows] == box::blank;
    }
#pragma unroll
    for (int r = 0; r < rows; r++) {
      w[r] = from_parts<T>(box::number_of(got[r][0]), box::number_of(got[r][parts - 1]));
      x[r] = from_parts<T>(box::number_of(got[r][parts]), box::number_of(got[r][2 * parts - 1]));
    }
  }

  /* Turns w from A x into q, and tells the block its columns' factors and the parts of u^H q. */
  __device__ __forceinline__ void form_q(int next, const column_reflector<T> &H) {
    Real energy = 0;
#pragma unroll
    for (int r = 0; r < rows; r++) {
      T product = x[r];
      add_product(product, w[r], H.inverse);
      energy += real_dot(u[r], product);
      w[r] = H.tau * product;
      unsigned c = unsigned(place_of(r) - first_col);
      if (c < unsigned(cols)) {
        shared.of_w[c] = -conjugate(u[r]);
        shared.of_u[c] = -conjugate(w[r]);
      }
    }
    if (thread == next) shared.first_of_q = w[0];
    energy = over_warp(energy);
    if (threadIdx.x == 0) shared.energies[threadIdx.y] = energy;
  }

  /* Turns w from q into w, and updates the next column in x. */
  __device__ __forceinline__ void form_w(const column_reflector<T> &H) {
    T of_u = -conjugate(shared.first_of_q);
    Real gamma = real_dot(H.tau, H.tau) * sum_of<warps>(shared.energies, 1);
#pragma unroll
    for (int r = 0; r < rows; r++) {
      w[r] = w[r] - scaled(gamma, u[r]);
      x[r] = x[r] - w[r];
      add_product(x[r], u[r], of_u);
    }
  }

  /* Block 0 does this, since it has the last columns and lives longest. All blocks have read the
   * column by now. */
  __device__ __forceinline__ void write_results(int next, const column_reflector<T> &H) {
    T *column = in_memory(next - 1);
#pragma unroll
    for (int r = 0; r < rows; r++) {
      if (r > 0 || thread >= next) column[threads * r] = u[r];
    }
    if (thread != next) return;
    at<T>(task.T, 1, next - 1 + shift) = H.beta;
    at<T>(task.T, 2, next - 1 + shift) = H.tau;
    at<T>(task.T, 0, next + shift) = T{real_part(x[0])};
  }

  __device__ __forceinline__ void find_next_update(int next) {
    __syncthreads();
    post(next);
    column_reflector<T> H(shared.alpha, sum_of<warps>(shared.squares, 1));
#pragma unroll
    for (int r = 0; r < rows; r++) u[r] = r == 0 && thread == next ? T{1} : x[r] * H.inverse;
    receive(next);
    form_q(next, H);
    __syncthreads();
    form_w(H);
    if (blockIdx.x == 0) write_results(next, H);
    if (thread == next + 1) shared.alpha = x[0];
    if (thread <= next + 1) x[0] = T{};
  }
};

template <typename T, int rows>
__global__ void __launch_bounds__(threads, 1) reduce_on_chip(const arguments given) {
  reduction<T, rows> mine(given);
  int next = 1 - mine.shift, last_col = mine.first_col + mine.cols - 1;
  mine.load(next);
  for (;; next++) {
    if (last_col < min(next, threads - 1)) return;
    mine.update_and_multiply(next);
    if (next == threads) break;
    mine.find_next_update(next);
  }
  mine.store();
}

template <typename T, int rows = SL_MOST_ROWS_ON_CHIP(sizeof(T))>
auto kernel_for(int wanted_rows) -> void (*)(arguments) {
  if constexpr (rows > 1) {
    if (wanted_rows < rows) return kernel_for<T, rows - 1>(wanted_rows);
  }
  return reduce_on_chip<T, rows>;
}

}  // namespace

cudaError_t sl_cuda_launch_on_chip(cudaStream_t stream, const sl_task *task) {
  const sl_reduction_task &reduction = task->reduction;
  sl_type type = reduction.A.type;
  int64_t order = reduction.A.rows, cols = sl_cols_on_chip(reduction.chip, type, order);
  int rows = sl_rows_on_chip(order);
  size_t slot_bytes = size_t(sl_steps_on_chip(order) * 2 * threads * rows * sl_size_of(type));
  cudaError_t error = cudaMemsetAsync(reduction.work, 0xff, slot_bytes, stream);
  if (error) return error;
  auto kernel = with_type(type, [&](auto zero) { return kernel_for<decltype(zero)>(rows); });
  return launch_together(kernel, reduction.chip, sl_ceil_div(order - 1, cols), warps,
                         sl_shared_bytes_on_chip(type, rows, cols), stream,
                         arguments{reduction, int(cols)});
}
