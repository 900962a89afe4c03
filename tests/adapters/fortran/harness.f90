! What the Fortran tests share. The first failed check ends the program.
module harness
    use, intrinsic :: iso_fortran_env, only: error_unit
    use gpusparse
    implicit none

    integer, parameter :: dp = c_double, sp = c_float, i8 = c_int64_t
    type(gsp_context) :: context
    character(32) :: device

contains

    ! Opens the device that the first argument names, and skips the test where there is none.
    subroutine open_device()
        integer :: status, unset
        call get_command_argument(1, device)
        call get_environment_variable('GSP_TEST_NO_SKIP', status=unset)
        status = gsp_context_create(device, context)
        if (unset /= 0 .and. any(status == [GSP_ERROR_NO_DRIVER, GSP_ERROR_NO_DEVICE])) stop 77
        call ok(status)
    end subroutine

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        write (error_unit, '(2a)') 'failed: ', what
        error stop
    end subroutine

    subroutine ok(status)
        integer, intent(in) :: status
        call expect(status == GSP_OK, gsp_last_error())
    end subroutine

    subroutine refused(status, message)
        integer, intent(in) :: status
        character(*), intent(in) :: message
        call expect(status == GSP_ERROR_ARGUMENT, 'accepted, though ' // message)
        call expect(index(gsp_last_error(), message) == 1, '"' // gsp_last_error() // '" is not "' // message // '"')
    end subroutine

    ! For the small integers that every type holds exactly.
    subroutine expect_values(found, wanted, what)
        real(dp), intent(in) :: found(:)
        integer, intent(in) :: wanted(:)
        character(*), intent(in) :: what
        call expect(size(found) == size(wanted), what // ': length')
        call expect(all(abs(found - wanted) < 1e-9_dp), what)
    end subroutine

end module
