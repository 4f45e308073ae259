/* What this process served and forwarded. */
#pragma once

#include <stdint.h>

#include "runtime/problem.h"

typedef struct sl_tally {
  char routine[32];
  int64_t served, in_blocks, forwarded[SL_REASON_COUNT];
  double seconds, forwarded_seconds, flops;
  int64_t bytes_placed, bytes_returned;
  int64_t bytes_received; /* From other leaders, by the leader that received the most. */
  struct sl_tally *next;
} sl_tally;

/* What one served call used. */
typedef struct {
  const char *backend, *transport;
  int team, gpus;
  bool in_blocks;
  double seconds, flops;
  int64_t peak_bytes, bytes_placed, bytes_returned, bytes_received;
} sl_usage;

/* The routine's tally, which lasts as long as the process. */
sl_tally *sl_tally_of(const char *routine);
int64_t sl_served_count(const char *routine);

void sl_count_served(sl_tally *tally, const sl_usage *usage);
void sl_count_forwarded(sl_tally *tally, const sl_problem *why);

/* Reads SCALIFT_REPORT now, since the program may change its folder before the report is due. */
void sl_prepare_report(int world_rank);
void sl_write_report(void);
/* JSON, or for NULL the table on standard error. */
bool sl_write_report_to(const char *path, sl_problem *problem);
