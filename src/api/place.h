/* An operation's steps on a leader: place each operand, await them, compute, return the outputs. */
#pragma once

#include "api/call.h"

/* op(operand) in the working layout, with its rows dealt in the given direction. Starts to fetch
 * the band of the operand that is `read`. */
sl_view sl_place(sl_call *call, int operand, char op, sl_direction rows_over, sl_band read);

/* Puts the compute streams behind all fetches. */
void sl_await_operands(sl_call *call);

/* Starts to store a band of a placed operand, or of its leading square of the given order. The
 * first of these commits the call, unless some leader has failed. */
void sl_return(sl_call *call, int operand, sl_band written);
void sl_return_leading(sl_call *call, int operand, sl_band written, int64_t order);
