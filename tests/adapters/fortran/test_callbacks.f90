module callbacks
    use harness
    implicit none

    ! What the callbacks saw, reached through `user`.
    type :: record
        type(gsp_matrix) :: matrix
        integer :: products = 0, sums = 0, iteration = -1, cancel_at = -1, status = GSP_OK
        real(dp) :: residual = 1
        character(200) :: message = ''
    end type

contains

    function record_at(user) result(seen)
        type(c_ptr), value :: user
        type(record), pointer :: seen
        call c_f_pointer(user, seen)
    end function

    integer(c_int) function multiply(x, y, stream, user) bind(c)
        type(gsp_dense), value :: x, y
        type(c_ptr), value :: stream, user
        type(record), pointer :: seen
        seen => record_at(user)
        seen%products = seen%products + 1
        multiply = gsp_spmv(seen%matrix, GSP_NORMAL, 1.0_dp, x, 0.0_dp, y)
    end function

    ! As if a second rank held the same system.
    integer(c_int) function add_twin(values, count, user) bind(c)
        real(c_double), intent(inout) :: values(*)
        integer(c_int32_t), value :: count
        type(c_ptr), value :: user
        type(record), pointer :: seen
        seen => record_at(user)
        seen%sums = seen%sums + 1
        values(:count) = 2 * values(:count)
        add_twin = 0
    end function

    integer(c_int) function watch(iteration, residual, user) bind(c)
        integer(c_int32_t), value :: iteration
        real(c_double), value :: residual
        type(c_ptr), value :: user
        type(record), pointer :: seen
        seen => record_at(user)
        seen%iteration = iteration
        seen%residual = residual
        watch = merge(1, 0, iteration == seen%cancel_at)
    end function

    subroutine keep_message(status, message, user) bind(c)
        integer(c_int), value :: status
        character(kind=c_char), intent(in) :: message(*)
        type(c_ptr), value :: user
        type(record), pointer :: seen
        seen => record_at(user)
        seen%status = status
        seen%message = gsp_string(message)
    end subroutine

end module

program test_callbacks
    use callbacks
    implicit none
    call open_device()
    call a_solve_calls_back()
    call errors_reach_the_log()
    call gsp_context_destroy(context)

contains

    subroutine a_solve_calls_back()
        real(dp), target :: a(3, 3), b(3), x(3)
        type(record), target :: seen
        type(gsp_solver_options) :: options
        type(gsp_solver) :: solver
        type(gsp_solve_result) :: result
        a = reshape([4, 1, 0, 2, 5, 1, 0, 3, 6], shape(a))
        b = matmul(a, [1, 2, 3])
        x = 0
        call ok(gsp_matrix_upload_dense(context, gsp_matrix_view(a), seen%matrix))
        options = gsp_solver_options(method=GSP_GMRES, tolerance=1e-12_dp, apply_operator=gsp_apply_funloc(multiply), &
                                     sum=gsp_sum_funloc(add_twin), monitor=gsp_monitor_funloc(watch), user=c_loc(seen))
        call ok(gsp_solver_create_matrix_free(context, GSP_DOUBLE, 3_i8, options, solver))
        call ok(gsp_solve(solver, gsp_vector_view(b), gsp_vector_view(x), result))
        call expect_values(x, [1, 2, 3], 'the solution')
        call expect(result%outcome == GSP_OUTCOME_CONVERGED .and. result%iterations == 3, 'the result')
        call expect(seen%iteration == 3 .and. seen%residual < 1e-12_dp, 'the monitor')
        call expect(seen%products >= 3 .and. seen%sums >= 3, 'the operator and the sum')

        x = 0
        seen%cancel_at = 0
        call expect(gsp_solve(solver, gsp_vector_view(b), gsp_vector_view(x)) == GSP_ERROR_NOT_CONVERGED, 'cancelling')
        call gsp_solver_destroy(solver)
        call gsp_matrix_destroy(seen%matrix)
    end subroutine

    subroutine errors_reach_the_log()
        type(record), target :: seen
        call ok(gsp_context_set_log(context, gsp_log_funloc(keep_message), c_loc(seen)))
        call refused(gsp_dense_zero(context, gsp_dense(rows=-1)), 'a has the negative shape -1')
        call expect(seen%status == GSP_ERROR_ARGUMENT .and. seen%message == gsp_last_error(), 'the log')
        call ok(gsp_context_set_log(context, c_null_funptr, c_null_ptr))
    end subroutine

end program
