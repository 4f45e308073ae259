/* The back end that runs on the CPU. */
#pragma once

#include "backend/backend.h"

extern const sl_backend sl_host_backend;

/* Runs an SL_SHUFFLE task at once. Holders of host arrays call it without opening a device. */
void sl_host_shuffle(const sl_task *task);
