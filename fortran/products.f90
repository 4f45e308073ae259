! Level 3, and batches of products.
module scalift_products
  use, intrinsic :: iso_c_binding
  use scalift_arguments
  use scalift_types
  implicit none
  private
  public :: scalift_gemm, scalift_symm, scalift_hemm, scalift_syrk, scalift_herk, scalift_syr2k, &
      scalift_her2k, scalift_trmm, scalift_trsm, scalift_gemm_batched, scalift_gemm2_batched

contains

  integer function scalift_gemm(a, b, c, trans_a, trans_b, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, b, c
    character(*), intent(in), optional :: trans_a, trans_b
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(trans_a, trans_b, alpha, a, b, beta, c) &
          bind(c, name='scalift_gemm')
        import
        integer(c_signed_char), value, intent(in) :: trans_a, trans_b
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, b, c
      end function
    end interface
    status = in_c(letter(trans_a, 'N'), letter(trans_b, 'N'), scalar(alpha, 1), a, b, &
        scalar(beta, 0), c)
  end function

  integer function scalift_symm(a, b, c, side, uplo, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, b, c
    character(*), intent(in), optional :: side, uplo
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(side, uplo, alpha, a, b, beta, c) bind(c, name='scalift_symm')
        import
        integer(c_signed_char), value, intent(in) :: side, uplo
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, b, c
      end function
    end interface
    status = in_c(letter(side, 'L'), letter(uplo, 'L'), scalar(alpha, 1), a, b, scalar(beta, 0), &
        c)
  end function

  integer function scalift_hemm(a, b, c, side, uplo, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, b, c
    character(*), intent(in), optional :: side, uplo
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(side, uplo, alpha, a, b, beta, c) bind(c, name='scalift_hemm')
        import
        integer(c_signed_char), value, intent(in) :: side, uplo
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, b, c
      end function
    end interface
    status = in_c(letter(side, 'L'), letter(uplo, 'L'), scalar(alpha, 1), a, b, scalar(beta, 0), &
        c)
  end function

  integer function scalift_syrk(a, c, uplo, trans, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, c
    character(*), intent(in), optional :: uplo, trans
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(uplo, trans, alpha, a, beta, c) bind(c, name='scalift_syrk')
        import
        integer(c_signed_char), value, intent(in) :: uplo, trans
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, c
      end function
    end interface
    status = in_c(letter(uplo, 'L'), letter(trans, 'N'), scalar(alpha, 1), a, scalar(beta, 0), c)
  end function

  integer function scalift_herk(a, c, uplo, trans, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, c
    character(*), intent(in), optional :: uplo, trans
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(uplo, trans, alpha, a, beta, c) bind(c, name='scalift_herk')
        import
        integer(c_signed_char), value, intent(in) :: uplo, trans
        real(c_double), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, c
      end function
    end interface
    status = in_c(letter(uplo, 'L'), letter(trans, 'N'), real(scalar(alpha, 1)), a, &
        real(scalar(beta, 0)), c)
  end function

  integer function scalift_syr2k(a, b, c, uplo, trans, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, b, c
    character(*), intent(in), optional :: uplo, trans
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(uplo, trans, alpha, a, b, beta, c) &
          bind(c, name='scalift_syr2k')
        import
        integer(c_signed_char), value, intent(in) :: uplo, trans
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_matrix), value, intent(in) :: a, b, c
      end function
    end interface
    status = in_c(letter(uplo, 'L'), letter(trans, 'N'), scalar(alpha, 1), a, b, scalar(beta, 0), &
        c)
  end function

  integer function scalift_her2k(a, b, c, uplo, trans, alpha, beta) result(status)
    type(scalift_matrix), intent(in) :: a, b, c
    character(*), intent(in), optional :: uplo, trans
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(uplo, trans, alpha, a, b, beta, c) &
          bind(c, name='scalift_her2k')
        import
        integer(c_signed_char), value, intent(in) :: uplo, trans
        complex(c_double_complex), value, intent(in) :: alpha
        type(scalift_matrix), value, intent(in) :: a, b, c
        real(c_double), value, intent(in) :: beta
      end function
    end interface
    status = in_c(letter(uplo, 'L'), letter(trans, 'N'), scalar(alpha, 1), a, b, &
        real(scalar(beta, 0)), c)
  end function

  integer function scalift_trmm(a, b, side, uplo, trans, diag, alpha) result(status)
    type(scalift_matrix), intent(in) :: a, b
    character(*), intent(in), optional :: side, uplo, trans, diag
    class(*), intent(in), optional :: alpha
    interface
      integer(c_int) function in_c(side, uplo, trans, diag, alpha, a, b) &
          bind(c, name='scalift_trmm')
        import
        integer(c_signed_char), value, intent(in) :: side, uplo, trans, diag
        complex(c_double_complex), value, intent(in) :: alpha
        type(scalift_matrix), value, intent(in) :: a, b
      end function
    end interface
    status = in_c(letter(side, 'L'), letter(uplo, 'L'), letter(trans, 'N'), letter(diag, 'N'), &
        scalar(alpha, 1), a, b)
  end function

  integer function scalift_trsm(a, b, side, uplo, trans, diag, alpha) result(status)
    type(scalift_matrix), intent(in) :: a, b
    character(*), intent(in), optional :: side, uplo, trans, diag
    class(*), intent(in), optional :: alpha
    interface
      integer(c_int) function in_c(side, uplo, trans, diag, alpha, a, b) &
          bind(c, name='scalift_trsm')
        import
        integer(c_signed_char), value, intent(in) :: side, uplo, trans, diag
        complex(c_double_complex), value, intent(in) :: alpha
        type(scalift_matrix), value, intent(in) :: a, b
      end function
    end interface
    status = in_c(letter(side, 'L'), letter(uplo, 'L'), letter(trans, 'N'), letter(diag, 'N'), &
        scalar(alpha, 1), a, b)
  end function

  integer function scalift_gemm_batched(type, count, m, n, k, a, b, c, trans_a, trans_b, alpha, &
      beta) result(status)
    integer, intent(in) :: type, count
    type(c_ptr), intent(in) :: m, n, k
    type(scalift_batch), intent(in) :: a, b, c
    character(*), intent(in), optional :: trans_a, trans_b
    class(*), intent(in), optional :: alpha, beta
    interface
      integer(c_int) function in_c(type, count, trans_a, trans_b, m, n, k, alpha, a, b, beta, c) &
          bind(c, name='scalift_gemm_batched')
        import
        integer(c_int), value, intent(in) :: type, count
        integer(c_signed_char), value, intent(in) :: trans_a, trans_b
        type(c_ptr), value, intent(in) :: m, n, k
        complex(c_double_complex), value, intent(in) :: alpha, beta
        type(scalift_batch), value, intent(in) :: a, b, c
      end function
    end interface
    status = in_c(type, count, letter(trans_a, 'N'), letter(trans_b, 'N'), m, n, k, &
        scalar(alpha, 1), a, b, scalar(beta, 0), c)
  end function

  integer function scalift_gemm2_batched(type, count, m, n, k, a, b, p, x, c, trans_a, trans_b, &
      alpha, side, trans_t, trans_x, gamma, beta, segment) result(status)
    integer, intent(in) :: type, count
    type(c_ptr), intent(in) :: m, n, k, p
    type(scalift_batch), intent(in) :: a, b, x, c
    character(*), intent(in), optional :: trans_a, trans_b, side, trans_t, trans_x
    class(*), intent(in), optional :: alpha, gamma, beta
    integer, intent(in), optional :: segment
    interface
      integer(c_int) function in_c(type, count, trans_a, trans_b, m, n, k, alpha, a, b, side, &
          trans_t, trans_x, p, gamma, x, beta, c, segment) bind(c, name='scalift_gemm2_batched')
        import
        integer(c_int), value, intent(in) :: type, count, segment
        integer(c_signed_char), value, intent(in) :: trans_a, trans_b, side, trans_t, trans_x
        type(c_ptr), value, intent(in) :: m, n, k, p
        complex(c_double_complex), value, intent(in) :: alpha, gamma, beta
        type(scalift_batch), value, intent(in) :: a, b, x, c
      end function
    end interface
    status = in_c(type, count, letter(trans_a, 'N'), letter(trans_b, 'N'), m, n, k, &
        scalar(alpha, 1), a, b, letter(side, 'L'), letter(trans_t, 'N'), letter(trans_x, 'N'), p, &
        scalar(gamma, 1), x, scalar(beta, 0), c, number(segment, 0))
  end function
end module scalift_products
