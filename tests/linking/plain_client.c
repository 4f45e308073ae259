/* A C program that knows nothing of Scalift. It is also built as a plug-in. */
#include <stdio.h>

#include "client/grid.h"

__attribute__((visibility("default"))) int main(int argc, char **argv) {
  enum { LOCAL = 8 };
  MPI_Init(&argc, &argv);
  int context, n = 2 * LOCAL, one = 1, wrong = 0;
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "R", 2, 2);
  int desc[] = {1, context, n, n, 4, 4, 0, 0, LOCAL};
  double a[LOCAL * LOCAL], c[LOCAL * LOCAL], alpha = 1, beta = 0;
  for (int i = 0; i < LOCAL * LOCAL; i++) a[i] = 0.5;
  pdgemm_("N", "T", &n, &n, &n, &alpha, a, &one, &one, desc, a, &one, &one, desc, &beta, c, &one,
          &one, desc);
  for (int i = 0; i < LOCAL * LOCAL; i++) wrong += c[i] != n / 4.0;
  if (wrong) printf("%d elements are wrong\n", wrong);
  Cblacs_exit(0);
  return wrong > 0;
}
