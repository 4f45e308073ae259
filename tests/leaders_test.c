/* The choice of leaders, on nodes that this machine cannot be. */
#include "comm/leaders.h"

#include <stdio.h>
#include <string.h>

static int failures;

/* `sights` has a word per rank: its GPUs as letters, the one in use in upper case. `expected` has a
 * letter per rank: the GPU that it leads, or a dot, and then its spares in upper case. */
static void check(const char *sights, int copies, int rotation, const char *expected) {
  sl_sighting ranks[16];
  int count = 0;
  for (const char *c = sights; *c; c += *c == ' ', count++) {
    sl_sighting *rank = &ranks[count];
    *rank = (sl_sighting){.preferred = -1};
    for (; *c && *c != ' '; c++) {
      if (*c >= 'A' && *c <= 'Z') rank->preferred = rank->gpu_count;
      if (*c != '-') rank->gpus[rank->gpu_count++] = (uint64_t)(*c | 0x20);
    }
  }
  sl_choose_leaders(ranks, count, copies, rotation);
  char led[33] = "", *next = led;
  for (const sl_sighting *rank = ranks; rank < ranks + count; rank++) {
    *next++ = (char)(rank->ordinal < 0 ? '.' : rank->gpus[rank->ordinal]);
    for (int i = 0; i < rank->spare_count; i++)
      *next++ = (char)(rank->gpus[rank->spares[i]] ^ 0x20);
  }
  if (strcmp(led, expected) == 0) return;
  printf("\"%s\" gave %s, not %s\n", sights, led, expected);
  failures++;
}

int main(void) {
  check("a a a a", 1, 0, "a...");
  check("ab ab ab ab ab ab", 1, 0, "a..b..");
  check("a b c d", 1, 0, "abcd");
  check("a a b b", 1, 0, "a.b.");
  check("ab ba", 1, 0, "ab");
  check("ab a", 1, 0, "ba");
  check("- - -", 1, 0, "...");
  check("- a -", 1, 0, ".a.");
  check("abcd abcd", 1, 0, "aCbD");
  check("abcd abcd", 1, 2, "cAdB");
  check("abc a", 1, 0, "bCa");
  check("a a A a", 1, 0, "..a.");
  check("abC", 1, 0, "cAB");
  check("a a a a a a", 3, 0, "a.a.a.");
  check("ab ab ab", 2, 0, "aBba");
  return failures > 0;
}
