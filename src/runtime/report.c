#include "runtime/report.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/settings.h"

static const struct {
  const char *key, *meaning;
} reasons[SL_REASON_COUNT] = {
    [SL_NEVER] = {"never", "SCALIFT_OFFLOAD is never"},
    [SL_SMALL] = {"small", "too small to gain from a GPU"},
    [SL_CPU_IS_FASTER] = {"cpu_faster", "the CPU is forecast to be faster"},
    [SL_START_NOT_REPAID] = {"start_not_repaid",
                             "the savings so far would not repay a GPU's start"},
    [SL_NO_GPU] = {"no_gpu", "no GPU can be used"},
    [SL_NO_TRANSPORT] = {"no_transport", "the transport is not available"},
    [SL_NO_RING] = {"no_ring", "the shared-memory ring could not be set up"},
    [SL_NO_MEMORY] = {"no_memory", "too little memory"},
    [SL_BACKEND_FAILED] = {"backend_failed", "the back end failed before anything was written"},
    [SL_QUERY] = {"query", "a workspace query"},
    [SL_WIDE_INTEGERS] = {"ilp64", "the program's ScaLAPACK has 8-byte integers"},
    [SL_OUTSIDE_GRID] = {"outside_grid", "this rank is not in the call's grid"},
    [SL_INVALID] = {"invalid", "an argument is invalid"},
};

static struct {
  sl_report_form form;
  char path[2 * PATH_MAX];
  int world_rank, max_team, max_gpus;
  const char *backend, *transport;
  int64_t peak_bytes;
  sl_problem latest[SL_REASON_COUNT];
  sl_tally *tallies; /* In alphabetical order. */
} report;

sl_tally *sl_tally_of(const char *routine) {
  static sl_tally pool[512]; /* Several times the number of routines, so counting never fails. */
  static int used;
  sl_tally **link = &report.tallies;
  while (*link && strcmp((*link)->routine, routine) < 0) link = &(*link)->next;
  if (*link && strcmp((*link)->routine, routine) == 0) return *link;
  sl_tally *tally = &pool[used++];
  snprintf(tally->routine, sizeof tally->routine, "%s", routine);
  tally->next = *link;
  return *link = tally;
}

int64_t sl_served_count(const char *routine) {
  for (const sl_tally *tally = report.tallies; tally; tally = tally->next) {
    if (strcmp(tally->routine, routine) == 0) return tally->served;
  }
  return 0;
}

void sl_count_served(sl_tally *tally, const sl_usage *usage) {
  tally->served++;
  tally->in_blocks += usage->in_blocks;
  tally->seconds += usage->seconds;
  tally->flops += usage->flops;
  tally->bytes_placed += usage->bytes_placed;
  tally->bytes_returned += usage->bytes_returned;
  tally->bytes_received += usage->bytes_received;
  /* Host arrays are moved on the host, whichever back end computes. */
  if (usage->backend && (!report.backend || usage->team > 0 || strcmp(usage->backend, "host") != 0))
    report.backend = usage->backend;
  if (usage->transport) report.transport = usage->transport;
  if (usage->team > report.max_team) report.max_team = usage->team;
  if (usage->team > report.max_gpus) report.max_gpus = usage->team;
  if (usage->gpus > report.max_gpus) report.max_gpus = usage->gpus;
  if (usage->peak_bytes > report.peak_bytes) report.peak_bytes = usage->peak_bytes;
}

void sl_count_forwarded(sl_tally *tally, const sl_problem *why) {
  tally->forwarded[why->reason]++;
  if (why->text[0]) report.latest[why->reason] = *why;
}

static int64_t call_count(const sl_tally *tally) {
  int64_t calls = tally->served;
  for (int reason = SL_NEVER; reason < SL_REASON_COUNT; reason++) calls += tally->forwarded[reason];
  return calls;
}

static const char *or_none(const char *name) { return name ? name : "none"; }

static void write_table(FILE *out) {
  fprintf(out, "Scalift report, rank %d: back end %s, largest team %d, peak memory %.1f MiB\n",
          report.world_rank, or_none(report.backend), report.max_team,
          (double)report.peak_bytes / 0x1p20);
  fprintf(out, "  %-14s %8s %8s %10s %10s %10s %12s\n", "routine", "calls", "served", "seconds",
          "GFLOP/s", "GB moved", "forwarded s");
  for (const sl_tally *t = report.tallies; t; t = t->next) {
    fprintf(out, "  %-14s %8" PRId64 " %8" PRId64 " %10.3f %10.1f %10.3f %12.3f\n", t->routine,
            call_count(t), t->served, t->seconds, t->seconds > 0 ? t->flops / t->seconds / 1e9 : 0,
            (double)(t->bytes_placed + t->bytes_returned) / 1e9, t->forwarded_seconds);
  }
  for (const sl_tally *t = report.tallies; t; t = t->next) {
    if (t->in_blocks)
      fprintf(out, "  %s: %" PRId64 " served in blocks\n", t->routine, t->in_blocks);
    for (int reason = SL_NEVER; reason < SL_REASON_COUNT; reason++) {
      if (!t->forwarded[reason]) continue;
      const char *detail = report.latest[reason].text;
      fprintf(out, "  %s: %" PRId64 " forwarded: %s%s%s\n", t->routine, t->forwarded[reason],
              reasons[reason].meaning, *detail ? ": " : "", detail);
    }
  }
}

/* Bytes outside ASCII are escaped one by one, since a path in a message need not be UTF-8. */
static void write_json_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    bool plain = *c >= ' ' && *c <= '~' && *c != '"' && *c != '\\';
    fprintf(out, plain ? "%c" : "\\u%04x", *c);
  }
  fputc('"', out);
}

static void write_json_tally(FILE *out, const sl_tally *t) {
  fprintf(out,
          "    \"%s\": {\"calls\": %" PRId64 ", \"served\": %" PRId64 ", \"in_blocks\": %" PRId64
          ", \"seconds\": %.6f, \"flops\": %.0f,\n      \"bytes_placed\": %" PRId64
          ", \"bytes_returned\": %" PRId64 ", \"bytes_received\": %" PRId64
          ",\n      \"forwarded_seconds\": %.6f, \"forwarded\": {",
          t->routine, call_count(t), t->served, t->in_blocks, t->seconds, t->flops, t->bytes_placed,
          t->bytes_returned, t->bytes_received, t->forwarded_seconds);
  const char *separator = "";
  for (int reason = SL_NEVER; reason < SL_REASON_COUNT; reason++) {
    if (!t->forwarded[reason]) continue;
    fprintf(out, "%s\"%s\": %" PRId64, separator, reasons[reason].key, t->forwarded[reason]);
    separator = ", ";
  }
  fprintf(out, "}}%s\n", t->next ? "," : "");
}

static void write_json(FILE *out) {
  fprintf(out,
          "{\n  \"backend\": \"%s\", \"transport\": \"%s\", \"max_team\": %d, \"max_gpus\": %d,\n"
          "  \"peak_bytes\": %" PRId64 ",\n  \"routines\": {\n",
          or_none(report.backend), or_none(report.transport), report.max_team, report.max_gpus,
          report.peak_bytes);
  for (const sl_tally *t = report.tallies; t; t = t->next) write_json_tally(out, t);
  fputs("  },\n  \"details\": {", out);
  const char *separator = "";
  for (int reason = SL_NEVER; reason < SL_REASON_COUNT; reason++) {
    if (sl_ok(&report.latest[reason])) continue;
    fprintf(out, "%s\"%s\": ", separator, reasons[reason].key);
    write_json_string(out, report.latest[reason].text);
    separator = ", ";
  }
  fputs("}\n}\n", out);
}

bool sl_write_report_to(const char *path, sl_problem *problem) {
  FILE *out = path ? fopen(path, "w") : stderr;
  if (out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), callers = uselocale(plain);
    (path ? write_json : write_table)(out);
    uselocale(callers);
    freelocale(plain);
  }
  return !path || (out && fclose(out) == 0) ||
         sl_fail(problem, SL_INVALID, "cannot write %s: %s", path, strerror(errno));
}

void sl_prepare_report(int world_rank) {
  const char *path = NULL;
  report.world_rank = world_rank;
  report.form = sl_read_report_setting(&path);
  if (report.form != SL_REPORT_JSON) return;
  char folder[PATH_MAX] = "", suffix[16] = "";
  bool relative = path[0] != '/' && getcwd(folder, sizeof folder);
  if (world_rank != 0) snprintf(suffix, sizeof suffix, ".%d", world_rank);
  snprintf(report.path, sizeof report.path, "%s%s%s%s", folder, relative ? "/" : "", path, suffix);
}

void sl_write_report(void) {
  if (report.form == SL_REPORT_NONE) return;
  sl_problem problem = {0};
  if (report.form == SL_REPORT_JSON && sl_write_report_to(report.path, &problem)) return;
  if (!sl_ok(&problem)) sl_warn("SCALIFT_REPORT: %s. The table follows.", problem.text);
  sl_write_report_to(NULL, &problem);
}
