/* A GPU that several ranks want at once. */
#pragma once

#include "backend/backend.h"

/* Allocating costs as much as a small call does, while the program may want the large blocks.
 * Freeing one takes 2 to 8 ms, with cudaMallocAsync too. */
#define SL_MOST_SPARE_BYTES (INT64_C(256) << 20)
/* A larger block is kept only while that many times its size is free. */
#define SL_MOST_SPARE_IN_PLENTY (INT64_C(1) << 30)
enum { SL_PLENTY = 64 };

/* The vendor libraries load kernels as they go, and a failure may then be fatal. */
#define SL_HEADROOM_BYTES (INT64_C(512) << 20)

/* The cause that `open` gives while another process has a GPU in exclusive-process mode. */
#define SL_GPU_IS_TAKEN "it is closed to this process, as in exclusive mode while another has it"

/* The start of the cause that `open` gives for a GPU that this build cannot run on. */
#define SL_GPU_LACKS_CODE "Scalift has no code that this GPU and its driver can run"

/* The CUDA module's `open` for one of the server's ranks. Such a context waits only for its own
 * streams, in `release` and `synchronize` too. Its memory cannot be handed to MPI or NCCL. */
__attribute__((visibility("default"))) const char *scalift_cuda_open_shared(int ordinal,
                                                                            sl_context **context);

/* GPUs get equal shares of the work, so such a GPU would only hold the other up. */
static inline bool sl_is_weak_beside(sl_gpu gpu, double others_rate) {
  return gpu.double_rate < others_rate / 2;
}

/* Which of `count` GPUs a node's rank takes, with nothing else to go by. Each run of `count` ranks
 * takes them all. It is the sum of the rank's digits to that base, since a plain remainder would
 * give one GPU to a whole socket where ranks alternate between two. */
static inline int sl_turn_of(int local_rank, int count) {
  int sum = 0;
  for (int rest = local_rank; rest > 0 && count > 1; rest /= count) sum += rest % count;
  return sum % count;
}
