// The header as C++, with std::complex.
#include <scalift.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  std::complex<float> a[] = {{1, 2}};
  const int descriptor[] = {1, -1, 1, 1, 1, 1, 0, 0, 1};
  scalift_matrix A = scalift_matrix_of(scalift_local_grid(), a, descriptor);
  bool right = scalift_add_to_diagonal(scalift_scalar_of({3, 4}), A) == SCALIFT_OK &&
               scalift_add_to_diagonal(1, A) == SCALIFT_OK;
  MPI_Finalize();
  return !right || a[0] != std::complex<float>(5, 6);
}
