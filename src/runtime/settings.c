#include "runtime/settings.h"

#include <ctype.h>
#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/problem.h"

typedef struct {
  const char *name, *accepts;
  bool warned;
} variable;

typedef struct {
  char text[64];
} word;

/* The value in lower case, trimmed, with '-' for '_'. A longer one than fits matches nothing. */
static word read_word(const char *name) {
  word result = {""};
  const char *value = getenv(name);
  if (!value) return result;
  while (isspace((unsigned char)*value)) value++;
  size_t length = strlen(value);
  while (length > 0 && isspace((unsigned char)value[length - 1])) length--;
  if (length >= sizeof result.text) return (word){"?"};
  for (size_t i = 0; i < length; i++) {
    result.text[i] = (char)(value[i] == '_' ? '-' : tolower((unsigned char)value[i]));
  }
  return result;
}

static int position_in(const char *const *words, const char *text) {
  for (int i = 0; words[i]; i++) {
    if (strcmp(words[i], text) == 0) return i;
  }
  return -1;
}

static bool means_default(const word *value) {
  return position_in((const char *[]){"", "auto", NULL}, value->text) >= 0;
}

static int reject(variable *setting) {
  if (!setting->warned) {
    sl_warn("%s=\"%s\" is ignored: it accepts %s", setting->name, getenv(setting->name),
            setting->accepts);
  }
  setting->warned = true;
  return 0;
}

/* 0 for auto, then the position in `choices` from 1. */
static int read_choice(variable *setting, const char *const *choices) {
  word value = read_word(setting->name);
  if (means_default(&value)) return 0;
  int position = position_in(choices, value.text);
  return position >= 0 ? position + 1 : reject(setting);
}

static int64_t read_count(variable *setting, int64_t most) {
  word value = read_word(setting->name);
  if (means_default(&value)) return 0;
  char *end;
  long long count = strtoll(value.text, &end, 10);
  return !*end && count >= 1 && count <= most ? count : reject(setting);
}

static int64_t read_bytes(variable *setting) {
  word value = read_word(setting->name);
  if (means_default(&value)) return 0;
  char *unit;
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  double bytes = strtod_l(value.text, &unit, plain);
  freelocale(plain);
  while (*unit == ' ') unit++;
  const char *prefixes = "kmgt", *prefix = *unit ? strchr(prefixes, *unit) : NULL;
  if (prefix) {
    bytes *= (double)(INT64_C(1) << (10 * (prefix - prefixes + 1)));
    unit += unit[1] == 'i' ? 2 : 1;
  }
  bool ends_well = position_in((const char *[]){"", "b", NULL}, unit) >= 0;
  /* A bare "8" is a forgotten unit, not eight bytes. */
  return ends_well && bytes >= 1024 && bytes < 0x1p62 ? (int64_t)bytes : reject(setting);
}

sl_settings sl_read_settings(void) {
  static variable offload = {.name = "SCALIFT_OFFLOAD", .accepts = "auto, always or never"};
  static variable backend = {.name = "SCALIFT_BACKEND", .accepts = "auto, cuda or host"};
  static variable transport = {.name = "SCALIFT_TRANSPORT",
                               .accepts = "auto, nccl, mpi-device or mpi-host"};
  static variable tile = {.name = "SCALIFT_TILE", .accepts = "a whole number from 1 to 1000000"};
  static variable memory = {.name = "SCALIFT_MEMORY",
                            .accepts = "a size of at least 1K, such as 256K, 512M or 8G"};
  static variable virtual_gpus = {.name = "SCALIFT_VIRTUAL_GPUS",
                                  .accepts = "a whole number from 1 to 1024"};
  return (sl_settings){
      .offload = read_choice(&offload, (const char *[]){"always", "never", NULL}),
      .backend = read_choice(&backend, (const char *[]){"cuda", "host", NULL}),
      .transport =
          read_choice(&transport, (const char *[]){"nccl", "mpi-device", "mpi-host", NULL}),
      .tile = read_count(&tile, 1000000),
      .memory = read_bytes(&memory),
      .virtual_gpus = read_count(&virtual_gpus, 1024),
  };
}

sl_report_form sl_read_report_setting(const char **path) {
  static variable report = {.name = "SCALIFT_REPORT",
                            .accepts = "0, 1 for a table, or the path of a JSON file"};
  static const char *const no[] = {"", "0", "no", "off", "false", NULL};
  static const char *const yes[] = {"1", "yes", "on", "true", NULL};
  word value = read_word(report.name);
  if (position_in(no, value.text) >= 0) return SL_REPORT_NONE;
  if (position_in(yes, value.text) >= 0) return SL_REPORT_TABLE;
  if (strspn(value.text, "-0123456789") == strlen(value.text)) return reject(&report);
  *path = getenv(report.name);
  return SL_REPORT_JSON;
}
