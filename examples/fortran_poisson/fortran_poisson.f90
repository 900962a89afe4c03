! fortran_poisson [DEVICE]: solves -div(k grad u) = f on the unit square, with u = 0 on its edge, for several k.
! The matrix is 1-based CSR, and the fields are ordinary arrays of rank 2.
program fortran_poisson
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use gpusparse
    implicit none

    integer, parameter :: n = 32, entries = 5 * n * n - 4 * n
    real(real64), parameter :: h = 1.0_real64 / (n + 1), tolerance = 1e-8_real64
    ! Whatever the library views must be a target.
    integer, allocatable, target :: row_ptr(:), col_index(:)
    real(real64), allocatable, target :: values(:), f(:, :), u(:, :)
    real(real64) :: stencil(entries), exact(n, n), errors(3)
    character(64) :: device = 'auto'
    type(gsp_context) :: context
    type(gsp_device_info) :: info
    type(gsp_matrix) :: matrix
    type(gsp_solver) :: solver
    type(gsp_solve_result) :: result
    integer :: k

    if (command_argument_count() > 0) call get_command_argument(1, device)
    call check(gsp_context_create(device, context))
    call check(gsp_context_get_info(context, info))
    print '(*(a))', 'device: ', gsp_string(info%backend), ' (', gsp_string(info%name), ', ', gsp_string(info%chip), ')'

    call discretise()
    values = stencil
    call check(gsp_matrix_upload_csr(context, gsp_describe_csr(row_ptr, col_index, gsp_vector_view(values)), matrix))
    call check(gsp_solver_create(matrix, gsp_solver_options(method=GSP_CG, tolerance=tolerance), solver))

    do k = 1, size(errors)
        values(:) = k * stencil
        u(:, :) = 0
        call check(gsp_matrix_update(matrix, gsp_vector_view(values)))
        call check(gsp_solve(solver, gsp_vector_view(f), gsp_vector_view(u), result))
        errors(k) = norm2(k * u - exact) / norm2(exact)
        print '("k = ", i0, ": ", a, " in ", i0, " iterations, error ", es7.1)', &
            k, gsp_outcome_name(result%outcome), result%iterations, errors(k)
    end do

    call gsp_solver_destroy(solver)
    call gsp_matrix_destroy(matrix)
    call gsp_context_destroy(context)
    deallocate (row_ptr, col_index, values, f, u)
    if (.not. all(errors <= 100 * tolerance)) error stop 'WRONG'
    print '(a)', 'correct'

contains

    subroutine check(status)
        integer, intent(in) :: status
        if (status == GSP_OK) return
        write (error_unit, '(a)') gsp_last_error()
        stop 1
    end subroutine

    ! The five-point stencil for k = 1. It is exact for u = x (1 - x) y (1 - y), so all the error is the solver's.
    subroutine discretise()
        integer, parameter :: offsets(5) = [-n, -1, 0, 1, n], weights(5) = [-1, -1, 4, -1, -1]
        real(real64) :: bump(n)
        logical :: inside(5)
        integer :: i, j, row
        allocate (row_ptr(n * n + 1), col_index(entries), f(n, n), u(n, n))
        bump = [(i * h * (1 - i * h), i = 1, n)]
        row_ptr(1) = 1
        do j = 1, n
            do i = 1, n
                row = i + (j - 1) * n
                inside = [j > 1, i > 1, .true., i < n, j < n]
                row_ptr(row + 1) = row_ptr(row) + count(inside)
                col_index(row_ptr(row):row_ptr(row + 1) - 1) = pack(row + offsets, inside)
                stencil(row_ptr(row):row_ptr(row + 1) - 1) = pack(weights / h**2, inside)
                exact(i, j) = bump(i) * bump(j)
                f(i, j) = 2 * (bump(i) + bump(j))
            end do
        end do
    end subroutine

end program
