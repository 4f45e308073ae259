/* The back end of a rank that shares a server's CUDA context with the other ranks of its node. It
 * serves a team of one with host arrays. All of this needs sl_lock_resources. */
#pragma once

#include "backend/backend.h"

extern const sl_backend sl_server_backend;

/* Starts the server if need be, and has it open a GPU for that rank. It waits for neither. Returns
 * whether there is a server. */
bool sl_reach_server(int world_rank);
