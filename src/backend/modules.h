/* The parts that need CUDA. They are loaded on first need, from beside the core library. */
#pragma once

#include "backend/backend.h"
#include "runtime/problem.h"

/* NULL, with the cause, if the module or what it depends on is missing. */
const sl_backend *sl_load_cuda(sl_problem *problem);
const sl_link_library *sl_load_nccl(sl_problem *problem);

/* NULL until sl_load_cuda has succeeded. */
const sl_backend *sl_cuda_if_loaded(void);
