/* Loads a plug-in, and with it ScaLAPACK, late and privately, as Python does. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  int (*run)(int, char **) = plugin ? dlsym(plugin, "main") : NULL;
  if (run && !dlsym(RTLD_DEFAULT, "blacs_gridinfo_")) return run(argc, argv);
  fprintf(stderr, "no plug-in, or its ScaLAPACK is not private\n");
  return 1;
}
