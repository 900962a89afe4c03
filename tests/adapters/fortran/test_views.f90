program test_views
    use harness
    implicit none
    call open_device()
    call views_keep_type_shape_and_address()
    call matrices_are_by_column()
    call scattered_arrays_are_refused()
    call missing_arrays_are_refused_and_empty_ones_taken()
    call pointers_follow_plain_views_only()
    call gsp_context_destroy(context)

contains

    subroutine views_keep_type_shape_and_address()
        real(dp), target :: line(-2:4), cube(2, 3, 4)
        real(sp), target :: table(0:2, 5)
        type(gsp_dense) :: view
        view = gsp_vector_view(line(0:))
        call expect(describes(view, c_loc(line(0)), 5, 1, GSP_DOUBLE) .and. view%memory == GSP_HOST, 'rank 1')
        call expect(describes(gsp_vector_view(table), c_loc(table), 15, 1, GSP_FLOAT), 'rank 2 as a vector')
        call expect(describes(gsp_vector_view(cube(:, :, 2:3)), c_loc(cube(1, 1, 2)), 12, 1, GSP_DOUBLE), 'rank 3')
        view = gsp_matrix_view(table(:, 2:), GSP_DEVICE)
        call expect(describes(view, c_loc(table(0, 2)), 3, 4, GSP_FLOAT) .and. view%memory == GSP_DEVICE, 'a matrix')
    end subroutine

    logical function describes(view, address, rows, cols, type)
        type(gsp_dense), intent(in) :: view
        type(c_ptr), intent(in) :: address
        integer, intent(in) :: rows, cols, type
        describes = c_associated(view%data, address) .and. all([view%rows, view%cols] == [rows, cols]) .and. &
                    view%type == type
    end function

    subroutine matrices_are_by_column()
        real(sp), target :: a(2, 3), b(2, 2), c(3, 2), corner(2)
        type(gsp_dense) :: on_device, part
        a = reshape([1, 2, 3, 4, 5, 6], shape(a))
        b = reshape([1, 0, 2, -1], shape(b))
        call ok(gsp_dense_create(context, GSP_FLOAT, GSP_DEVICE, 3_i8, 2_i8, on_device))
        call ok(gsp_dense_gemm(context, 2.0_dp, gsp_dense_transposed(gsp_matrix_view(a)), gsp_matrix_view(b), 0.0_dp, &
                               on_device))
        call ok(gsp_dense_copy(context, on_device, gsp_matrix_view(c)))
        call expect_values([real(dp) :: c], [2, 6, 10, 0, 4, 8], 'gemm')
        call ok(gsp_dense_block(on_device, 1_i8, 1_i8, 2_i8, 1_i8, part))
        call ok(gsp_dense_copy(context, part, gsp_vector_view(corner)))
        call expect_values([real(dp) :: corner], [4, 8], 'a block')
        call gsp_dense_destroy(on_device)
        call expect(.not. c_associated(on_device%data), 'destroying empties the view')
    end subroutine

    subroutine scattered_arrays_are_refused()
        type :: cell
            real(dp) :: pressure = 1, saturation = 1
        end type
        type(cell), target :: cells(4)
        real(dp), target :: line(8), table(4, 4), cube(2, 2, 2)
        real(sp), target :: floats(8)
        line = 1
        table = 1
        call expect_scattered(gsp_vector_view(line(::2)))
        call expect_scattered(gsp_vector_view(floats(8:1:-1)))
        call expect_scattered(gsp_vector_view(table(2, :)))
        call expect_scattered(gsp_matrix_view(table(1:3, :)))
        call expect_scattered(gsp_vector_view(table(2:1:-1, 1:2))) ! its ends lie as in a contiguous array
        call expect_scattered(gsp_vector_view(cube(:, 1:1, :)))
        call expect_scattered(gsp_vector_view(cells%saturation))
        call expect_scattered(gsp_dense_transposed(gsp_matrix_view(table(:, ::2))))
        call expect_values([line, table, cells%saturation], spread(1, 1, 28), 'nothing was written')
        call refused(gsp_dense_axpy(context, 1.0_dp, gsp_vector_view(line(:4)), gsp_vector_view(table(1, :))), &
                     'y is not contiguous')
    end subroutine

    subroutine expect_scattered(view)
        type(gsp_dense), value :: view
        call refused(gsp_dense_zero(context, view), 'a is not contiguous: pass a contiguous array')
    end subroutine

    subroutine missing_arrays_are_refused_and_empty_ones_taken()
        real(dp), pointer :: missing(:, :)
        real(dp), target :: table(3, 3)
        nullify (missing)
        call refused(gsp_dense_zero(context, gsp_matrix_view(missing)), 'a is not allocated or not associated')
        call ok(gsp_dense_zero(context, gsp_vector_view(table(1, 3:2))))
        call expect(all(shape_of(gsp_matrix_view(table(:, 3:2))) == [3, 0]), 'an empty matrix keeps its rows')
    end subroutine

    function shape_of(view)
        type(gsp_dense), intent(in) :: view
        integer(i8) :: shape_of(2)
        shape_of = [view%rows, view%cols]
    end function

    subroutine pointers_follow_plain_views_only()
        real(dp), target :: table(2, 3)
        real(dp), pointer :: line(:), same(:, :)
        real(sp), pointer :: floats(:)
        type(gsp_dense) :: row
        call gsp_associate(same, gsp_matrix_view(table))
        call expect(associated(same, table), 'rank 2')
        call gsp_associate(line, gsp_dense_transposed(gsp_vector_view(table(:, 2))))
        call expect(associated(line, table(:, 2)), 'rank 1')
        call gsp_associate(floats, gsp_vector_view(table))
        call expect(.not. associated(floats), 'another type')
        call gsp_associate(same, gsp_dense_transposed(gsp_matrix_view(table)))
        call expect(.not. associated(same), 'a transpose')
        call ok(gsp_dense_row(gsp_matrix_view(table), 0_i8, row))
        call gsp_associate(line, row)
        call expect(.not. associated(line), 'a row')
        call gsp_associate(line, gsp_dense_transposed(row))
        call expect(.not. associated(line), 'a transposed row')
    end subroutine

end program
