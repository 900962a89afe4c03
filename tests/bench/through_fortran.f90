! The Fortran half of through_fortran.c. It holds the system as a Fortran program would: from 1, with blocks by column.
module through_fortran
    use gpusparse
    implicit none

    type, bind(c) :: bench_matrix
        integer(c_int32_t) :: block, rows, cols, count
        type(c_ptr) :: ptr, col, values
    end type

    real(c_double), allocatable, target :: blocks(:, :, :), b(:), x(:), y(:)
    type(gsp_matrix) :: matrix
    type(gsp_solver) :: solver
    integer :: iteration_limit

contains

    subroutine must(status)
        integer, intent(in) :: status
        if (status /= GSP_OK) error stop gsp_last_error()
    end subroutine

    type(c_ptr) function set_up_in_fortran(m, given_b, given_x, most_iterations) bind(c)
        type(bench_matrix), intent(in) :: m
        real(c_double), intent(in) :: given_b(m%rows * m%block), given_x(m%cols * m%block)
        integer(c_int), value :: most_iterations
        integer(c_int32_t), pointer :: ptr(:), col(:)
        real(c_double), pointer :: values(:)
        integer, allocatable, target :: row_ptr(:), col_index(:)
        type(gsp_context) :: context
        type(gsp_dense) :: view
        call c_f_pointer(m%ptr, ptr, [m%rows + 1])
        call c_f_pointer(m%col, col, [m%count])
        call c_f_pointer(m%values, values, [m%count * m%block**2])
        allocate (row_ptr(m%rows + 1), source=ptr + 1)
        allocate (col_index(m%count), source=col + 1)
        blocks = reshape(values, [m%block, m%block, m%count], order=[2, 1, 3])
        b = given_b
        x = given_x
        y = given_b
        iteration_limit = most_iterations
        view = gsp_vector_view(blocks)
        call must(gsp_context_create('cpu', context))
        if (m%block == 1) call must(gsp_matrix_upload_csr(context, gsp_describe_csr(row_ptr, col_index, view), matrix))
        if (m%block > 1) &
            call must(gsp_matrix_upload_bsr(context, gsp_describe_bsr(m%block, row_ptr, col_index, view), matrix))
        call must(gsp_solver_create(matrix, solver=solver))
        set_up_in_fortran = c_loc(y)
    end function

    integer(c_int) function step_in_fortran(tolerance, user) bind(c)
        real(c_double), value :: tolerance
        type(c_ptr), value :: user
        type(gsp_solve_result) :: result
        y(:) = 0
        call must(gsp_matrix_update(matrix, gsp_vector_view(blocks)))
        call must(gsp_solver_set_limits(solver, tolerance, iteration_limit))
        call must(gsp_solve(solver, gsp_vector_view(b), gsp_vector_view(y), result))
        step_in_fortran = result%iterations
    end function

    subroutine optimize_in_fortran(user) bind(c)
        type(c_ptr), value :: user
        call must(gsp_matrix_optimize(matrix, 0))
    end subroutine

    subroutine multiply_in_fortran(user) bind(c)
        type(c_ptr), value :: user
        call must(gsp_spmv(matrix, GSP_NORMAL, 1.0_c_double, gsp_vector_view(x), 0.0_c_double, gsp_vector_view(y)))
    end subroutine

end module
