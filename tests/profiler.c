/* A profiler for NVTX_INJECTION64_PATH, which prints each range as it opens and closes. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static nvtxRangeId_t open_range(const char *name) {
  static nvtxRangeId_t last;
  printf("range opens: %s\n", name);
  return ++last;
}

static void close_range(nvtxRangeId_t range) { printf("range closes: %d\n", (int)range); }

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t find_table) {
  const NvtxExportTableCallbacks *callbacks = find_table(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable functions;
  unsigned count;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count)) return 0;
  *functions[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)open_range;
  *functions[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)close_range;
  return 1;
}
