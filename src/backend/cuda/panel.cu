/* SL_REDUCE_PANEL: 32 steps of Householder's reduction, for a matrix that the chip cannot hold.
 *
 * The matrix stands for A - V W^H - W V^H, so A is only read, and only its lower triangle. As in
 * on_chip.cu, a step multiplies by the column x before that has become a reflector u. It has two
 * halves, with a barrier of the whole grid after each:
 *
 * 1. Each warp multiplies one tile of the triangle by x, and its adjoint too. A lane holds four
 *    rows of x and of the product, or two in complex double. The tile's first columns stay in
 *    shared memory, and the others are read forwards and backwards in turn, so that L2 keeps many.
 * 2. Each block adds up the tiles' sums for its own rows, 32 at a time, and forms them of u and q.
 *
 * The next column needs u^H q, which is known only after the second barrier. So its readers finish
 * it themselves. Each half asks for all that it needs before it uses any, to wait for L2 only once.
 *
 * At order 2336 on an H200, the barriers take a third of a step, the tiles a quarter, and the trips
 * to L2 most of the rest. From about order 4000, the reads of A from memory bound it. */
#include <cooperative_groups.h>

#include "backend/cuda/together.cuh"

namespace {

constexpr int warps = SL_PANEL_WARPS, threads = warps * lanes, group = SL_COLUMN_GROUP;
constexpr int steps = SL_PANEL_STEPS, cols_per_warp = steps / warps;

struct arguments {
  sl_reduction_task task;
  int width;  /* Of a tile. */
  int cached; /* A tile's columns in shared memory. */
};

/* A is read once in a step, which is not worth a place in L1. A complex number takes one load. */
template <typename T>
__device__ T stream_in(const T &x) {
  if constexpr (std::is_floating_point_v<T>) {
    return __ldcg(&x);
  } else {
    using pair = std::conditional_t<sizeof(T) == sizeof(double2), double2, float2>;
    pair both = __ldcg(reinterpret_cast<const pair *>(&x));
    return {both.x, both.y};
  }
}

/* The sum of term(i) for i = first, first + stride, ... below `end`. A plain loop would wait for
 * the loads of its last few terms one by one. */
template <int batch, typename Term>
__device__ __forceinline__ auto sum_in_batches(int first, int stride, int end, Term term) {
  decltype(term(0)) sum = {}, terms[batch];
#pragma unroll 1
  for (; first < end; first += batch * stride) {
#pragma unroll
    for (int i = 0; i < batch; i++)
      terms[i] = first + i * stride < end ? term(first + i * stride) : decltype(sum){};
    sum = sum + sum_of<batch>(terms, 1);
  }
  return sum;
}

/* Numbers that are loaded together. */
template <typename T>
struct alignas(16) four {
  T of[group];
  __device__ four operator+(four other) const {
#pragma unroll
    for (int i = 0; i < group; i++) other.of[i] = of[i] + other.of[i];
    return other;
  }
};
static_assert(2 * cols_per_warp == group);

/* One thread's part of the panel. */
template <typename T>
struct panel {
  using Real = real_of<T>;
  static constexpr int height = SL_STRIP_ROWS(sizeof(T)), rows = height / lanes;

  const sl_reduction_task &task;
  const int order = int(task.A.rows), width, cached;
  const int lane = int(threadIdx.x), warp = int(threadIdx.y), blocks = int(gridDim.x);
  const int owners = min(blocks, (order + lanes - 1) / lanes); /* The blocks that have rows. */
  const int strips = (order + height - 1) / height;
  int strip = 0, tile = warp * blocks + int(blockIdx.x); /* Within its strip, once that is found. */

  __device__ explicit panel(const arguments &given)
      : task(given.task), width(given.width), cached(given.cached) {
    for (; strip < strips && tile >= tiles_in(strip); strip++) tile -= tiles_in(strip);
  }

  __device__ bool is_owner() const { return int(blockIdx.x) < owners; }
  /* The last warp has the fewest columns of V and W. */
  __device__ bool writes_results() const { return warp == warps - 1; }
  __device__ int end_of(int which_strip) const { return min((which_strip + 1) * height, order); }
  __device__ int tiles_in(int which_strip) const {
    return (end_of(which_strip) + width - 1) / width;
  }
  __device__ T &V(int row, int col) const { return at<T>(task.A, row, col); }
  __device__ T &W(int row, int col) const { return at<T>(task.W, row, col); }

  /* ---- The workspace ---- */

  /* These three have a part from each owner. A warp's dot products are with its first column of V
   * and of W, and then with its second. */
  __device__ four<T> *dots() const { return static_cast<four<T> *>(task.work) + warp * blocks; }
  __device__ T *squares() const { return static_cast<T *>(task.work) + 2 * steps * blocks; }
  __device__ T *energies() const { return squares() + blocks; }
  __device__ T *first_of_q() const { return energies() + blocks; }
  /* The next column, but for its multiple of u. */
  __device__ T *unfinished() const { return first_of_q() + 1; }
  /* The parts of A x: one for each strip's adjoint, and then one for each tile of a strip. */
  __device__ T *products(int index) const { return unfinished() + int64_t(index + 1) * order; }

  __device__ Real over_owners(const T *parts) const {
    return over_warp(
        sum_in_batches<4>(lane, lanes, owners, [&](int b) { return real_part(parts[b]); }));
  }

  __device__ T *sums_of_warps() const { return shared_memory<T>(); }
  __device__ T *cache() const {
    return sums_of_warps() + 2 * threads + warp * cached * height + lane;
  }

  /* An element of a step's column, as it is loaded. */
  struct pending {
    T unfinished, u;
  };

  /* What the last step has left to do. */
  struct ending {
    T of_u;
    Real gamma; /* |tau|^2 u^H A u */
    __device__ T operator()(pending x) const {
      add_product(x.unfinished, x.u, of_u);
      return x.unfinished;
    }
  };

  __device__ pending fetch(int k, int row) const {
    return {(k > 0 ? unfinished() : &V(0, 0))[row], V(row, max(k - 1, 0))};
  }
  __device__ pending fetch_x(int k, int row) const {
    return row > k + 1 && row < order ? fetch(k, row) : pending{};
  }
  __device__ ending ending_before(int k) const {
    if (k == 0) return {};
    T first = *first_of_q();
    Real gamma = over_owners(energies());
    return {T{gamma} - conjugate(first), gamma};
  }

  /* What a lane has of one of the block's own rows: x, and its warp's columns of V and W. */
  struct own_row {
    pending x;
    T v[cols_per_warp], w[cols_per_warp];
  };

  __device__ int first_own_row() const { return int(blockIdx.x) * lanes + lane; }
  __device__ bool has_rows_from(int row) const { return row - lane < order; }

  __device__ __forceinline__ own_row fetch_row(int k, int row) const {
    own_row found = {fetch_x(k, row)};
#pragma unroll
    for (int i = 0; i < cols_per_warp; i++) {
      bool exists = warp + i * warps < k && row >= k && row < order;
      found.v[i] = exists ? V(row, warp + i * warps) : T{};
      found.w[i] = exists ? W(row, warp + i * warps) : T{};
    }
    return found;
  }

  /* ---- The first half ---- */

  /* Both products take the diagonal, so it is halved. */
  __device__ __forceinline__ void load_group(int first, T (&a)[group][rows]) const {
    int first_row = strip * height + lane;
    if (first + group <= strip * height && (strip + 1) * height <= order) { /* Masks are costly. */
      const T *corner = &V(first_row, first);
#pragma unroll
      for (int e = 0; e < group * rows; e++)
        a[e / rows][e % rows] = stream_in(corner[e / rows * task.A.ld + e % rows * lanes]);
      return;
    }
#pragma unroll
    for (int e = 0; e < group * rows; e++) {
      int row = first_row + e % rows * lanes, col = first + e / rows;
      a[e / rows][e % rows] = row >= col && row < order ? stream_in(V(row, col)) : T{};
    }
    if (first + group <= strip * height) return;
#pragma unroll
    for (int e = 0; e < group * rows; e++) {
      T &element = a[e / rows][e % rows];
      if (first_row + e % rows * lanes == first + e / rows) element = T{real_part(element) / 2};
    }
  }

  __device__ __forceinline__ void fill_cache() const {
    for (int c = 0; c < cached && strip < strips; c += group) {
      T a[group][rows];
      load_group(tile * width + c, a);
#pragma unroll
      for (int e = 0; e < group * rows; e++)
        cache()[c * height + e * lanes] = a[e / rows][e % rows];
    }
  }

  /* A warp takes its tile in windows of 32 columns, whose x it keeps in shared memory. */
  __device__ int cols_of_tile() const { return min(width, end_of(strip) - tile * width); }
  __device__ bool goes_backwards(int k) const { return (k + warp) % 2; }
  __device__ int first_window(int k) const {
    return goes_backwards(k) ? (cols_of_tile() - 1) & -lanes : 0;
  }
  __device__ T *x_of_window() const { return sums_of_warps() + warp * lanes; }

  /* What a lane needs of x for its tile: its rows, and a column of the next window. */
  struct tile_input {
    pending of_rows[rows], of_col;
  };

  __device__ __forceinline__ tile_input fetch_for_tile(int k) const {
    tile_input x = {};
    if (strip == strips) return x;
#pragma unroll
    for (int r = 0; r < rows; r++) x.of_rows[r] = fetch_x(k, strip * height + lane + r * lanes);
    x.of_col = fetch_x(k, tile * width + first_window(k) + lane);
    return x;
  }

  /* Adds the products of the group at the tile's column c to `by_rows`, and stores its adjoint's.
   */
  __device__ __forceinline__ void multiply_group(int c, const T (&of_rows)[rows],
                                                 T (&by_rows)[rows], T *of_adjoint) const {
    T a[group][rows], by_cols[group] = {};
    if (c >= cached) {
      load_group(tile * width + c, a);
    } else {
#pragma unroll
      for (int e = 0; e < group * rows; e++)
        a[e / rows][e % rows] = cache()[c * height + e * lanes];
    }
    const four<T> of_cols = *reinterpret_cast<four<T> *>(x_of_window() + (c & (lanes - 1)));
#pragma unroll
    for (int j = 0; j < group; j++) {
#pragma unroll
      for (int r = 0; r < rows; r++) {
        add_product(by_rows[r], a[j][r], of_cols.of[j]);
        add_product(by_cols[j], conjugate(a[j][r]), of_rows[r]);
      }
    }
    T sum = over_eight_lanes(fold_group(by_cols));
    if (lane % 8 == 0 && tile * width + c + lane / 8 < order) of_adjoint[c] = sum;
  }

  __device__ __forceinline__ void multiply_tile(int k, tile_input x, ending finish) const {
    const int first_row = strip * height + lane, cols = cols_of_tile();
    const int direction = goes_backwards(k) ? -1 : 1;
    T of_rows[rows], by_rows[rows] = {}, *of_adjoint = products(strip) + tile * width + lane / 8;
#pragma unroll
    for (int r = 0; r < rows; r++) of_rows[r] = finish(x.of_rows[r]);
#pragma unroll 1
    for (int window = first_window(k); window >= 0 && window < cols; window += direction * lanes) {
      __syncwarp();
      x_of_window()[lane] = finish(x.of_col);
      __syncwarp();
      if (cols > lanes) x.of_col = fetch_x(k, tile * width + window + direction * lanes + lane);
      int end = min(window + lanes, cols);
#pragma unroll 1
      for (int c = direction > 0 ? window : (end - 1) & -group; c >= window && c < end;
           c += direction * group)
        multiply_group(c, of_rows, by_rows, of_adjoint);
    }
#pragma unroll
    for (int r = 0; r < rows; r++) {
      if (first_row + r * lanes < order)
        products(strips + tile)[first_row + r * lanes] = by_rows[r];
    }
  }

  /* Turns W's latest column from q into q - u gamma / 2. */
  __device__ __forceinline__ void finish_w(int k, int row, own_row &mine, Real gamma) const {
#pragma unroll
    for (int i = 0; i < cols_per_warp; i++) {
      if (warp + i * warps != k - 1 || row < k || row >= order) continue;
      W(row, k - 1) = mine.w[i] = mine.w[i] - scaled(gamma / 2, mine.v[i]);
    }
  }

  /* The block's parts of x^H x, V^H x and W^H x. `mine` is the lane's first row. */
  __device__ __forceinline__ void take_dots(int k, own_row mine, ending finish) const {
    T sums[group] = {};
    Real own_squares = 0;
    for (int row = first_own_row();; mine = fetch_row(k, row)) {
      finish_w(k, row, mine, finish.gamma);
      T x = finish(mine.x);
      own_squares += real_dot(x, x);
#pragma unroll
      for (int i = 0; i < cols_per_warp; i++) {
        add_product(sums[2 * i], conjugate(mine.v[i]), x);
        add_product(sums[2 * i + 1], conjugate(mine.w[i]), x);
      }
      if (!has_rows_from(row += blocks * lanes)) break;
    }
    T sum = over_eight_lanes(fold_group(sums));
    if (lane % 8 == 0) dots()[blockIdx.x].of[lane / 8] = sum;
    if (!writes_results()) return;
    own_squares = over_warp(own_squares);
    if (lane == 0) squares()[blockIdx.x] = T{own_squares};
  }

  /* ---- The second half ---- */

  __device__ __forceinline__ four<T> gather_dots(int k) const {
    if (warp >= k) return {};
    auto found = sum_in_batches<(sizeof(T) > sizeof(double) ? 2 : 4)>(
        lane, lanes, owners, [&](int b) { return dots()[b]; });
    sum_over_warp(found.of);
    return found;
  }

  /* Leaves this warp's terms of a row's product with x, and of its element in the next column.
   * `pivot` is the row under the diagonal. */
  __device__ __forceinline__ void add_up_row(int k, int row, const own_row &mine,
                                             const own_row &pivot, const four<T> &by) const {
    T product = {}, next = {};
    if (row > k && row < order) {
      if (warp == 0) next = row == k + 1 ? T{real_part(V(row, k + 1))} : V(row, k + 1);
      product = sum_in_batches<8>(row / height + warp, warps, strips + tiles_in(row / height),
                                  [&](int i) { return products(i)[row]; });
#pragma unroll
      for (int i = 0; i < cols_per_warp; i++) {
        add_product(product, mine.v[i], -by.of[2 * i + 1]);
        add_product(product, mine.w[i], -by.of[2 * i]);
        add_product(next, mine.v[i], -conjugate(pivot.w[i]));
        add_product(next, mine.w[i], -conjugate(pivot.v[i]));
      }
    }
    sums_of_warps()[warp * lanes + lane] = product;
    sums_of_warps()[threads + warp * lanes + lane] = next;
  }

  /* Writes a row of u and of q. Returns its term of u^H A u. */
  __device__ __forceinline__ Real finish_row(int k, int row, T x,
                                             const column_reflector<T> &H) const {
    if (row <= k) W(row, k) = T{};
    if (row <= k || row >= order) return 0;
    T next = sum_of<warps>(sums_of_warps() + threads + lane, lanes), product = next;
    add_product(product, sum_of<warps>(sums_of_warps() + lane, lanes), H.inverse);
    T u = row == k + 1 ? T{1} : x * H.inverse, q = H.tau * product;
    V(row, k) = u;
    W(row, k) = q;
    unfinished()[row] = next - q;
    if (row == k + 1) *first_of_q() = q;
    return real_dot(u, product);
  }

  __device__ __forceinline__ void form_reflector(int k, T alpha, ending finish) const {
    int row = first_own_row();
    own_row mine = fetch_row(k, row), pivot = fetch_row(k, k + 1);
    four<T> by = gather_dots(k);
    column_reflector<T> H;
    if (writes_results()) H = {alpha, over_owners(squares())};
    Real energy = 0;
    for (;; mine = fetch_row(k, row)) {
      add_up_row(k, row, mine, pivot, by);
      __syncthreads();
      if (writes_results()) energy += finish_row(k, row, finish(mine.x), H);
      if (!has_rows_from(row += blocks * lanes)) break;
      __syncthreads();
    }
    if (!writes_results()) return;
    energy = over_warp(energy);
    if (lane == 0) energies()[blockIdx.x] = T{real_dot(H.tau, H.tau) * energy};
    if (lane > 0 || blockIdx.x > 0) return;
    at<T>(task.T, 1, k) = H.beta;
    at<T>(task.T, 2, k) = H.tau;
  }

  __device__ __forceinline__ void take_step(int k) const {
    tile_input x = fetch_for_tile(k);
    own_row first = fetch_row(k, first_own_row());
    pending corner = fetch(k, k + min(lane, 1)); /* The diagonal element, or alpha. */
    ending finish = ending_before(k);
    if (is_owner()) take_dots(k, first, finish);
    T alpha = from_lane(finish(corner), 1);
    if (blockIdx.x == 0 && warp == 0 && lane == 0)
      at<T>(task.T, 0, k) = T{real_part(finish(corner))};
    if (strip < strips) multiply_tile(k, x, finish);
    cooperative_groups::this_grid().sync();
    if (is_owner()) form_reflector(k, alpha, finish);
    cooperative_groups::this_grid().sync();
  }

  __device__ __forceinline__ void finish_panel() const {
    Real gamma = ending_before(steps).gamma;
    for (int row = first_own_row(); has_rows_from(row); row += blocks * lanes) {
      own_row mine = fetch_row(steps, row);
      finish_w(steps, row, mine, gamma);
    }
  }
};

template <typename T>
__global__ void __launch_bounds__(threads, 1) reduce_panel(const arguments given) {
  const panel<T> mine(given);
  mine.fill_cache();
  for (int k = 0; k < steps; k++) mine.take_step(k);
  mine.finish_panel();
}

/* The narrowest tiles of which there is one for each warp, in whole groups of columns. */
int64_t tile_width(int64_t order, int64_t height, int64_t all_warps) {
  for (int64_t width = sl_max(order * order / (2 * height * all_warps * group), 1) * group;;
       width += group) {
    int64_t tiles = 0;
    for (int64_t row = 0; row < order; row += height)
      tiles += sl_ceil_div(sl_min(row + height, order), width);
    if (tiles <= all_warps) return width;
  }
}

}  // namespace

cudaError_t sl_cuda_launch_panel(cudaStream_t stream, const sl_task *task) {
  const sl_reduction_task &reduction = task->reduction;
  sl_chip chip = reduction.chip;
  int64_t size = sl_size_of(reduction.A.type), height = SL_STRIP_ROWS(size);
  int64_t width = tile_width(reduction.A.rows, height, int64_t(chip.blocks) * warps);
  /* L1 has what shared memory leaves, and the loads that are under way need room there. */
  int64_t of_sums = 2 * threads * size, of_column = warps * height * size;
  int64_t room = sl_max(chip.shared_bytes / 4 * 3 - of_sums, 0);
  int64_t cached = sl_min(room / of_column / group * group, width);
  auto kernel =
      with_type(reduction.A.type, [](auto zero) { return &reduce_panel<decltype(zero)>; });
  return launch_together(kernel, chip, chip.blocks, warps, of_sums + cached * of_column, stream,
                         arguments{reduction, int(width), int(cached)});
}
