! Layouts, and descriptions of arrays. A host array needs the target attribute.
module scalift_matrices
  use, intrinsic :: iso_c_binding
  use scalift_arguments
  use scalift_types
  implicit none
  private
  public :: scalift_matrix_of, scalift_local_matrix, scalift_numroc, scalift_index_owner, &
      scalift_index_to_local, scalift_index_to_global, scalift_descriptor, scalift_matrix_create, &
      scalift_submatrix, scalift_typed_matrix

  interface scalift_matrix_of
    module procedure scalift_typed_matrix
    module procedure scalift_matrix_of_s, scalift_matrix_of_d, scalift_matrix_of_c, &
        scalift_matrix_of_z
  end interface

  interface scalift_local_matrix
    module procedure scalift_local_matrix_address, scalift_local_matrix_s, scalift_local_matrix_d, &
        scalift_local_matrix_c, scalift_local_matrix_z
  end interface

contains

  integer function scalift_numroc(count, block, proc, source, procs) result(answer)
    integer, intent(in) :: count, block, proc, source, procs
    interface
      integer(c_int64_t) function in_c(count, block, proc, source, procs) &
          bind(c, name='scalift_numroc')
        import
        integer(c_int64_t), value, intent(in) :: count, block
        integer(c_int), value, intent(in) :: proc, source, procs
      end function
    end interface
    answer = int(in_c(int(count, c_int64_t), int(block, c_int64_t), proc, source, procs))
  end function

  integer function scalift_index_owner(global, block, source, procs) result(answer)
    integer, intent(in) :: global, block, source, procs
    interface
      integer(c_int) function in_c(global, block, source, procs) &
          bind(c, name='scalift_index_owner')
        import
        integer(c_int64_t), value, intent(in) :: global, block
        integer(c_int), value, intent(in) :: source, procs
      end function
    end interface
    answer = in_c(int(global, c_int64_t), int(block, c_int64_t), source, procs)
  end function

  integer function scalift_index_to_local(global, block, procs) result(answer)
    integer, intent(in) :: global, block, procs
    interface
      integer(c_int64_t) function in_c(global, block, procs) &
          bind(c, name='scalift_index_to_local')
        import
        integer(c_int64_t), value, intent(in) :: global, block
        integer(c_int), value, intent(in) :: procs
      end function
    end interface
    answer = int(in_c(int(global, c_int64_t), int(block, c_int64_t), procs))
  end function

  integer function scalift_index_to_global(local, block, proc, source, procs) result(answer)
    integer, intent(in) :: local, block, proc, source, procs
    interface
      integer(c_int64_t) function in_c(local, block, proc, source, procs) &
          bind(c, name='scalift_index_to_global')
        import
        integer(c_int64_t), value, intent(in) :: local, block
        integer(c_int), value, intent(in) :: proc, source, procs
      end function
    end interface
    answer = int(in_c(int(local, c_int64_t), int(block, c_int64_t), proc, source, procs))
  end function

  integer function scalift_descriptor(grid, rows, cols, descriptor, row_block, col_block, &
      row_source, col_source, ld) result(status)
    type(scalift_grid), intent(in) :: grid
    integer, intent(in) :: rows, cols
    integer, dimension(*), intent(inout) :: descriptor
    integer, intent(in), optional :: row_block, col_block, row_source, col_source, ld
    interface
      integer(c_int) function in_c(grid, rows, cols, row_block, col_block, row_source, col_source, &
          ld, descriptor) bind(c, name='scalift_descriptor')
        import
        type(scalift_grid), value, intent(in) :: grid
        integer(c_int), value, intent(in) :: rows, cols, row_block, col_block, row_source, &
            col_source, ld
        integer(c_int), dimension(*), intent(inout) :: descriptor
      end function
    end interface
    status = in_c(grid, rows, cols, number(row_block, 0), number(col_block, 0), &
        number(row_source, 0), number(col_source, 0), number(ld, 0), descriptor)
  end function

  integer function scalift_matrix_create(grid, type, rows, cols, a, block) result(status)
    type(scalift_grid), intent(in) :: grid
    integer, intent(in) :: type, rows, cols
    type(scalift_matrix), intent(inout) :: a
    integer, intent(in), optional :: block
    interface
      integer(c_int) function in_c(grid, type, rows, cols, block, a) &
          bind(c, name='scalift_matrix_create')
        import
        type(scalift_grid), value, intent(in) :: grid
        integer(c_int), value, intent(in) :: type, rows, cols, block
        type(scalift_matrix), intent(inout) :: a
      end function
    end interface
    status = in_c(grid, type, rows, cols, number(block, 0), a)
  end function

  type(scalift_matrix) function scalift_submatrix(a, row, col, rows, cols) result(matrix)
    type(scalift_matrix), intent(in) :: a
    integer, intent(in) :: row, col, rows, cols
    interface
      type(scalift_matrix) function in_c(a, row, col, rows, cols) &
          bind(c, name='scalift_submatrix')
        import
        type(scalift_matrix), value, intent(in) :: a
        integer(c_int64_t), value, intent(in) :: row, col, rows, cols
      end function
    end interface
    matrix = in_c(a, int(row, c_int64_t), int(col, c_int64_t), int(rows, c_int64_t), &
        int(cols, c_int64_t))
  end function

  type(scalift_matrix) function scalift_typed_matrix(grid, type, data, descriptor) result(matrix)
    type(scalift_grid), intent(in) :: grid
    integer, intent(in) :: type
    type(c_ptr), intent(in) :: data
    integer, dimension(*), intent(in) :: descriptor
    interface
      type(scalift_matrix) function in_c(grid, type, data, descriptor) &
          bind(c, name='scalift_typed_matrix')
        import
        type(scalift_grid), value, intent(in) :: grid
        integer(c_int), value, intent(in) :: type
        type(c_ptr), value, intent(in) :: data
        integer(c_int), dimension(*), intent(in) :: descriptor
      end function
    end interface
    matrix = in_c(grid, type, data, descriptor)
  end function

  type(scalift_matrix) function scalift_local_matrix_address(type, data, rows, cols, ld) &
      result(matrix)
    integer, intent(in) :: type, rows, cols, ld
    type(c_ptr), intent(in) :: data
    interface
      type(scalift_matrix) function in_c(type, data, rows, cols, ld) &
          bind(c, name='scalift_local_matrix')
        import
        integer(c_int), value, intent(in) :: type, rows, cols, ld
        type(c_ptr), value, intent(in) :: data
      end function
    end interface
    matrix = in_c(type, data, rows, cols, ld)
  end function

  type(scalift_matrix) function scalift_matrix_of_s(grid, array, descriptor) result(matrix)
    type(scalift_grid), intent(in) :: grid
    real(c_float), target, intent(in) :: array(..)
    integer, intent(in) :: descriptor(*)
    matrix = scalift_typed_matrix(grid, scalift_float, address_of(array), descriptor)
  end function

  type(scalift_matrix) function scalift_local_matrix_s(array) result(matrix)
    real(c_float), target, intent(in) :: array(:, :)
    matrix = whole_array(scalift_float, array)
  end function

  type(scalift_matrix) function scalift_matrix_of_d(grid, array, descriptor) result(matrix)
    type(scalift_grid), intent(in) :: grid
    real(c_double), target, intent(in) :: array(..)
    integer, intent(in) :: descriptor(*)
    matrix = scalift_typed_matrix(grid, scalift_double, address_of(array), descriptor)
  end function

  type(scalift_matrix) function scalift_local_matrix_d(array) result(matrix)
    real(c_double), target, intent(in) :: array(:, :)
    matrix = whole_array(scalift_double, array)
  end function

  type(scalift_matrix) function scalift_matrix_of_c(grid, array, descriptor) result(matrix)
    type(scalift_grid), intent(in) :: grid
    complex(c_float_complex), target, intent(in) :: array(..)
    integer, intent(in) :: descriptor(*)
    matrix = scalift_typed_matrix(grid, scalift_complex_float, address_of(array), descriptor)
  end function

  type(scalift_matrix) function scalift_local_matrix_c(array) result(matrix)
    complex(c_float_complex), target, intent(in) :: array(:, :)
    matrix = whole_array(scalift_complex_float, array)
  end function

  type(scalift_matrix) function scalift_matrix_of_z(grid, array, descriptor) result(matrix)
    type(scalift_grid), intent(in) :: grid
    complex(c_double_complex), target, intent(in) :: array(..)
    integer, intent(in) :: descriptor(*)
    matrix = scalift_typed_matrix(grid, scalift_complex_double, address_of(array), descriptor)
  end function

  type(scalift_matrix) function scalift_local_matrix_z(array) result(matrix)
    complex(c_double_complex), target, intent(in) :: array(:, :)
    matrix = whole_array(scalift_complex_double, array)
  end function

  ! A section with gaps has no address that describes it. Operations reject the null one.
  type(c_ptr) function address_of(array)
    type(*), target, intent(in) :: array(..)
    address_of = c_null_ptr
    if (is_contiguous(array) .and. size(array, kind=c_size_t) > 0) address_of = c_loc(array)
  end function

  type(scalift_matrix) function whole_array(type, array) result(matrix)
    integer, intent(in) :: type
    type(*), target, intent(in) :: array(:, :)
    matrix = scalift_local_matrix_address(type, address_of(array), size(array, 1), size(array, 2), &
        max(size(array, 1), 1))
  end function
end module scalift_matrices
