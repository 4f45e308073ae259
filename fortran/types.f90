! The types and constants of scalift.h.
module scalift_types
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_null_ptr, c_ptr
  implicit none
  private

  integer(c_int), parameter, public :: scalift_ok = 0, scalift_invalid_argument = 1, &
    scalift_out_of_memory = 2, scalift_unavailable = 3, scalift_output_lost = 4
  integer(c_int), parameter, public :: scalift_float = 0, scalift_double = 1, &
    scalift_complex_float = 2, scalift_complex_double = 3

  type, bind(c), public :: scalift_grid
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c), public :: scalift_dimension
    integer(c_int64_t) :: extent = 0, first_block = 0, block = 0
    integer(c_int) :: source = 0
    integer(c_int64_t) :: start = 0, count = 0
  end type

  type, bind(c), public :: scalift_matrix
    type(scalift_grid) :: grid
    integer(c_int) :: type = scalift_float
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: ld = 0
    type(scalift_dimension) :: rows, cols
  end type

  ! As in scalift_range('I', first=1, last=10)
  type, bind(c), public :: scalift_range
    character(kind=c_char) :: kind = 'A'
    real(c_double) :: lower = 0, upper = 0
    integer(c_int64_t) :: first = 0, last = 0
  end type

  ! The addresses of a list of addresses, and of a list of leading dimensions
  type, bind(c), public :: scalift_batch
    type(c_ptr) :: data = c_null_ptr, ld = c_null_ptr
  end type
end module scalift_types
