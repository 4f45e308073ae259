/* The server's side of one rank's connection. */
#pragma once

#include "backend/backend.h"

/* Carries out requests until the rank hangs up, and then frees what it has left. It closes the
 * socket. Without a back end, `why_not` is the answer to everything. */
void sl_serve_guest(int socket, const sl_backend *backend, const char *why_not);
