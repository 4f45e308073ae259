/* The host's test mode. Tasks wait in their streams, and run as late as the caller allows, in a
 * seeded random order that only the declared waits constrain. A missing wait then corrupts data, as
 * it would on a GPU. */
#pragma once

#include "backend/backend.h"

typedef struct sl_queues sl_queues;

sl_queues *sl_queues_create(unsigned seed, void (*run)(const sl_task *task));
/* These two return false when memory runs out. */
bool sl_queues_submit(sl_queues *queues, sl_stream stream, const sl_task *task);
bool sl_queues_wait(sl_queues *queues, sl_stream stream, sl_event event);
sl_event sl_queues_record(const sl_queues *queues, sl_stream stream);
/* Runs some tasks, and tells whether the event has passed. */
bool sl_queues_query(sl_queues *queues, sl_event event);
void sl_queues_drain(sl_queues *queues);
