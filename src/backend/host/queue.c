#include "backend/host/queue.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
  struct entry *next;
  bool is_wait;
  sl_event awaited;
  sl_task task;
  char written[]; /* The source of an SL_WRITE. */
} entry;

typedef struct {
  entry *head, *tail;
  uint64_t submitted, finished;
} queue;

struct sl_queues {
  queue streams[SL_STREAM_COUNT];
  unsigned random;
  void (*run)(const sl_task *task);
};

sl_queues *sl_queues_create(unsigned seed, void (*run)(const sl_task *task)) {
  sl_queues *queues = malloc(sizeof *queues);
  if (queues) *queues = (sl_queues){.random = seed, .run = run};
  return queues;
}

static entry *append(queue *stream, int64_t extra_bytes) {
  entry *added = calloc(1, sizeof *added + (size_t)extra_bytes);
  if (!added) return NULL;
  *(stream->head ? &stream->tail->next : &stream->head) = added;
  stream->submitted++;
  return stream->tail = added;
}

bool sl_queues_submit(sl_queues *queues, sl_stream stream, const sl_task *task) {
  entry *added = append(&queues->streams[stream], task->kernel == SL_WRITE ? task->copy.bytes : 0);
  if (!added) return false;
  added->task = *task;
  if (task->kernel == SL_WRITE) {
    added->task.copy.from = memcpy(added->written, task->copy.from, (size_t)task->copy.bytes);
  }
  return true;
}

bool sl_queues_wait(sl_queues *queues, sl_stream stream, sl_event event) {
  entry *added = append(&queues->streams[stream], 0);
  if (!added) return false;
  added->is_wait = true;
  added->awaited = event;
  return true;
}

sl_event sl_queues_record(const sl_queues *queues, sl_stream stream) {
  return (sl_event){stream, queues->streams[stream].submitted};
}

static bool has_passed(const sl_queues *queues, sl_event event) {
  return queues->streams[event.stream].finished >= event.serial;
}

/* Runs the stream's next task or, if the stream is blocked, one that it waits for. */
static void advance(sl_queues *queues, sl_stream wanted) {
  queue *stream = &queues->streams[wanted];
  while (stream->head && stream->head->is_wait && !has_passed(queues, stream->head->awaited)) {
    stream = &queues->streams[stream->head->awaited.stream];
  }
  entry *next = stream->head;
  if (!next) return;
  if (!next->is_wait) queues->run(&next->task);
  stream->head = next->next;
  stream->finished++;
  free(next);
}

/* In bursts, so that one stream gets far ahead of another. */
bool sl_queues_query(sl_queues *queues, sl_event event) {
  if (has_passed(queues, event)) return true;
  bool at_random = rand_r(&queues->random) % 4 == 0;
  sl_stream stream = at_random ? rand_r(&queues->random) % SL_STREAM_COUNT : (int)event.stream;
  for (int burst = 1 << rand_r(&queues->random) % 7; burst > 0; burst--) advance(queues, stream);
  return has_passed(queues, event);
}

void sl_queues_drain(sl_queues *queues) {
  for (int stream = 0; stream < SL_STREAM_COUNT; stream++) {
    while (!sl_queues_query(queues, sl_queues_record(queues, stream))) continue;
  }
}
