/* Calls that only move elements from the first matrix, or the first two, to the last. They need no
 * team. */
#pragma once

#include "api/call.h"

/* What the call's `serve` is set to. */
void sl_serve_move(sl_call *call, sl_usage *usage);
