/* The machine that forecasts assume: a server with a data-centre GPU, in round figures. Rates are
 * per second. A figure is an estimate unless its comment says where it was measured. */
#pragma once

#include "backend/backend.h"

typedef struct {
  /* The program's own ScaLAPACK, on each core. */
  struct {
    double flops;        /* In double precision. Its pdgemm on 16 Xeon cores. */
    double copied_bytes; /* Between two layouts. */
    double read_bytes;   /* In a step that memory bounds. Fitted to its pdsyevd on those cores. */
    double panel_step_seconds;      /* The messages for one column of a panel. */
    double collective_step_seconds; /* A step in which all ranks meet. Fitted to that pdsyevd. */
  } reference;
  /* Scalift's work on the host. */
  struct {
    double ring_bytes;   /* One core's copies into the ring. Rounded down from an H200's host. */
    double moved_bytes;  /* One core's share of a sum or a copy. */
    double line_seconds; /* For each column of that sum or copy. */
    double call_seconds; /* A call's votes and launches. */
    double team_seconds; /* More of both, for each doubling of the team. */
  } host;
  struct {
    double bus_bytes;     /* One GPU's ring. Rounded down from an H200's host. */
    double gpu_bytes;     /* Between two leaders. */
    double network_bytes; /* Of one node. */
  } links;
  struct {
    double start_seconds;          /* A context, the vendor's libraries and the ring, on an H200. */
    double serial_step_seconds;    /* One column of a factorization. */
    double panel_flops;            /* In the LU of a tall panel, beside those steps. */
    double round_seconds;          /* In a tournament, whose host waits for its GPU. */
    double slowdown_without_tiles; /* If the tensor cores take no double precision. */
  } gpu;
  /* What a grid is taken to have until it has found its GPUs. */
  sl_gpu typical_gpu;
  int ranks_per_gpu;
} sl_machine;

extern const sl_machine sl_assumed;
