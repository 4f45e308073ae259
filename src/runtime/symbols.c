#include "runtime/symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
  int skip_count;
  const char *part, *path;
} object_search;

static int match_object(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  object_search *search = data;
  if (!strstr(object->dlpi_name, search->part) || search->skip_count-- > 0) return 0;
  search->path = object->dlpi_name;
  return 1;
}

/* One object per walk, because dlopen must not be called from inside dl_iterate_phdr. */
static const char *loaded_path(const char *part, int index) {
  object_search search = {.skip_count = index, .part = part};
  dl_iterate_phdr(match_object, &search);
  return search.path;
}

static bool in_same_object(const void *first, const void *second) {
  Dl_info a, b;
  return dladdr(first, &a) && dladdr(second, &b) && a.dli_fbase == b.dli_fbase;
}

sl_function sl_function_in(void *library, const char *name) {
  return (sl_function)dlsym(library, name);
}

sl_function sl_find_function(const char *name, const void *skip) {
  const char *path;
  for (int i = 0; (path = loaded_path("", i)); i++) {
    void *object = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) continue;
    void *found = dlsym(object, name);
    /* The handle stays open, so that the function outlives a dlclose by the program. */
    if (found && !in_same_object(found, skip)) return (sl_function)found;
    dlclose(object);
  }
  return NULL;
}

void *sl_loaded_library(const char *name) {
  const char *path = loaded_path(name, 0);
  return path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}
