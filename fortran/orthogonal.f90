! QR, LQ, least squares and the SVD.
module scalift_orthogonal
  use, intrinsic :: iso_c_binding
  use scalift_arguments
  use scalift_types
  implicit none
  private
  public :: scalift_geqrf, scalift_gelqf, scalift_ungqr, scalift_unglq, scalift_unmqr, &
      scalift_unmlq, scalift_gels, scalift_gesvd

  abstract interface
    integer(c_int) function factoring(a, tau) bind(c)
      import
      type(scalift_matrix), value, intent(in) :: a
      type(*), dimension(*), intent(inout) :: tau
    end function
    integer(c_int) function forming(k, a, tau) bind(c)
      import
      integer(c_int64_t), value, intent(in) :: k
      type(scalift_matrix), value, intent(in) :: a
      type(*), dimension(*), intent(in) :: tau
    end function
    integer(c_int) function applying(side, trans, a, tau, c) bind(c)
      import
      integer(c_signed_char), value, intent(in) :: side, trans
      type(scalift_matrix), value, intent(in) :: a, c
      type(*), dimension(*), intent(in) :: tau
    end function
  end interface

contains

  integer function scalift_geqrf(a, tau) result(status)
    type(scalift_matrix), intent(in) :: a
    type(*), dimension(*), intent(inout) :: tau
    procedure(factoring), bind(c, name='scalift_geqrf') :: in_c
    status = in_c(a, tau)
  end function

  integer function scalift_gelqf(a, tau) result(status)
    type(scalift_matrix), intent(in) :: a
    type(*), dimension(*), intent(inout) :: tau
    procedure(factoring), bind(c, name='scalift_gelqf') :: in_c
    status = in_c(a, tau)
  end function

  integer function scalift_ungqr(a, tau, k) result(status)
    type(scalift_matrix), intent(in) :: a
    type(*), dimension(*), intent(in) :: tau
    integer, intent(in), optional :: k
    procedure(forming), bind(c, name='scalift_ungqr') :: in_c
    status = in_c(int(number(k, int(a%cols%count)), c_int64_t), a, tau)
  end function

  integer function scalift_unglq(a, tau, k) result(status)
    type(scalift_matrix), intent(in) :: a
    type(*), dimension(*), intent(in) :: tau
    integer, intent(in), optional :: k
    procedure(forming), bind(c, name='scalift_unglq') :: in_c
    status = in_c(int(number(k, int(a%rows%count)), c_int64_t), a, tau)
  end function

  integer function scalift_unmqr(a, tau, c, side, trans) result(status)
    type(scalift_matrix), intent(in) :: a, c
    type(*), dimension(*), intent(in) :: tau
    character(*), intent(in), optional :: side, trans
    procedure(applying), bind(c, name='scalift_unmqr') :: in_c
    status = in_c(letter(side, 'L'), letter(trans, 'N'), a, tau, c)
  end function

  integer function scalift_unmlq(a, tau, c, side, trans) result(status)
    type(scalift_matrix), intent(in) :: a, c
    type(*), dimension(*), intent(in) :: tau
    character(*), intent(in), optional :: side, trans
    procedure(applying), bind(c, name='scalift_unmlq') :: in_c
    status = in_c(letter(side, 'L'), letter(trans, 'N'), a, tau, c)
  end function

  integer function scalift_gels(a, b, info, trans) result(status)
    type(scalift_matrix), intent(in) :: a, b
    integer, intent(inout) :: info
    character(*), intent(in), optional :: trans
    interface
      integer(c_int) function in_c(trans, a, b, info) bind(c, name='scalift_gels')
        import
        integer(c_signed_char), value, intent(in) :: trans
        type(scalift_matrix), value, intent(in) :: a, b
        integer(c_int), intent(inout) :: info
      end function
    end interface
    status = in_c(letter(trans, 'N'), a, b, info)
  end function

  integer function scalift_gesvd(a, values, info, u, vt) result(status)
    type(scalift_matrix), intent(in) :: a
    type(*), dimension(*), intent(inout) :: values
    integer, intent(inout) :: info
    type(scalift_matrix), intent(in), optional :: u, vt
    interface
      integer(c_int) function in_c(jobu, jobvt, a, values, u, vt, info) bind(c, name='scalift_gesvd')
        import
        integer(c_signed_char), value, intent(in) :: jobu, jobvt
        type(scalift_matrix), value, intent(in) :: a, u, vt
        type(*), dimension(*), intent(inout) :: values
        integer(c_int), intent(inout) :: info
      end function
    end interface
    status = in_c(job_for(u), job_for(vt), a, values, or_none(u), or_none(vt), info)
  end function
end module scalift_orthogonal
