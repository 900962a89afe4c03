program test_matrices
    use harness
    implicit none
    ! [1 0 2; 0 3 4]
    integer, target :: row_ptr(3) = [1, 3, 5], row_index(4) = [1, 1, 2, 2], col_index(4) = [1, 3, 2, 3]
    integer(i8), target :: row_ptr64(3) = [1, 3, 5], row_index64(4) = [1, 1, 2, 2], col_index64(4) = [1, 3, 2, 3]
    real(dp), target :: values(4) = [1, 2, 3, 4]
    real(sp), target :: floats(4) = [1, 2, 3, 4]
    type(gsp_matrix) :: matrix
    call open_device()
    call every_format_index_kind_and_type()
    call blocks_are_by_column()
    call faulty_arrays_are_named()
    call a_download_fills_local_arrays()
    if (device == 'cpu') call a_wrapped_matrix_follows_its_array()
    call batches_take_plain_arrays_and_optional_masks()
    call gsp_context_destroy(context)

contains

    ! Multiplies by [1, 10, 100, ...], so that each digit of the result is an entry.
    subroutine expect_rows(wanted, what)
        integer, intent(in) :: wanted(:)
        character(*), intent(in) :: what
        real(dp), allocatable, target :: x(:), y(:)
        real(sp), allocatable, target :: x_float(:), y_float(:)
        type(gsp_matrix_info) :: info
        integer :: j
        call ok(gsp_matrix_get_info(matrix, info))
        allocate (x(info%cols), y(info%rows), x_float(info%cols), y_float(info%rows))
        x(:) = [(10**j, j = 0, size(x) - 1)]
        x_float(:) = real(x, sp)
        if (info%type == GSP_DOUBLE) then
            call ok(gsp_spmv(matrix, GSP_NORMAL, 1.0_dp, gsp_vector_view(x), 0.0_dp, gsp_vector_view(y)))
        else
            call ok(gsp_spmv(matrix, GSP_NORMAL, 1.0_dp, gsp_vector_view(x_float), 0.0_dp, gsp_vector_view(y_float)))
            y(:) = y_float
        end if
        call expect_values(y, wanted, what)
        call gsp_matrix_destroy(matrix)
    end subroutine

    subroutine every_format_index_kind_and_type()
        type(gsp_dense) :: views(2)
        integer :: v
        views = [gsp_vector_view(values), gsp_vector_view(floats)]
        do v = 1, size(views)
            call ok(gsp_matrix_upload_csr(context, gsp_describe_csr(row_ptr, col_index, views(v), cols=3), matrix))
            call expect_rows([201, 430], 'CSR')
            call ok(gsp_matrix_upload_csr(context, gsp_describe_csr(row_ptr64, col_index64, views(v), cols=3), matrix))
            call expect_rows([201, 430], 'CSR, 64-bit')
            call ok(gsp_matrix_upload_coo(context, gsp_describe_coo(2, 3, row_index, col_index, views(v)), matrix))
            call expect_rows([201, 430], 'COO')
            call ok(gsp_matrix_upload_coo(context, gsp_describe_coo(2, 3, row_index64, col_index64, views(v)), matrix))
            call expect_rows([201, 430], 'COO, 64-bit')
        end do
    end subroutine

    subroutine blocks_are_by_column()
        integer, target :: starts(2), columns(2)
        real(dp), target :: blocks(2, 2, 2)
        starts = [1, 3]
        columns = [2, 1]
        blocks(1, :, :) = reshape([3, 4, 1, 2], [2, 2])
        blocks(2, :, :) = reshape([7, 8, 5, 6], [2, 2])
        call ok(gsp_matrix_upload_bsr(context, gsp_describe_bsr(2, starts, columns, gsp_vector_view(blocks), 2), &
                                      matrix))
        call expect_rows([4321, 8765], 'BSR')
    end subroutine

    subroutine faulty_arrays_are_named()
        integer, pointer :: missing(:)
        real(dp), target :: table(2, 4)
        type(gsp_dense) :: view, row
        nullify (missing)
        view = gsp_vector_view(values)
        call ok(gsp_dense_row(gsp_matrix_view(table), 0_i8, row))
        call refuse_csr(gsp_describe_csr(row_ptr(::2), col_index, view), 'row_ptr is not contiguous')
        call refuse_csr(gsp_describe_csr(row_ptr64, col_index64(4:1:-1), view), 'col_index is not contiguous')
        call refuse_csr(gsp_describe_csr(row_ptr, col_index, gsp_vector_view(table(1, :))), 'values is not contiguous')
        call refuse_csr(gsp_describe_csr(row_ptr, col_index, gsp_dense_transposed(row)), 'values is not contiguous')
        call refuse_csr(gsp_describe_csr(missing, col_index, view), 'row_ptr is not allocated')
        call refuse_csr(gsp_describe_csr(row_ptr, col_index, gsp_vector_view(values(:3))), 'values does not have')
        call refused(gsp_matrix_upload_bsr(context, gsp_describe_bsr(2, row_ptr, col_index, view), matrix), &
                     'values does not have the length')
        call refused(gsp_matrix_upload_coo(context, gsp_describe_coo(2, 3, row_index(:3), col_index, view), matrix), &
                     'row_index does not have the length')
    end subroutine

    subroutine refuse_csr(csr, message)
        type(gsp_csr), intent(in) :: csr
        character(*), intent(in) :: message
        call refused(gsp_matrix_upload_csr(context, csr, matrix), message)
    end subroutine

    ! The optimiser must expect writes through the pointers in a descriptor that is itself only read.
    subroutine a_download_fills_local_arrays()
        integer, target :: starts(3)
        starts = 0
        call ok(gsp_matrix_upload_csr(context, gsp_describe_csr(row_ptr, col_index, gsp_vector_view(values), 3), &
                                      matrix))
        call ok(gsp_matrix_download(matrix, gsp_download(row_ptr=c_loc(starts), index_base=1)))
        call expect(all(starts == row_ptr), 'download')
        call gsp_matrix_destroy(matrix)
    end subroutine

    subroutine a_wrapped_matrix_follows_its_array()
        real(dp), target :: own(4)
        type(gsp_csr) :: csr
        own = values
        csr = gsp_describe_csr(row_ptr, col_index, gsp_vector_view(own, GSP_DEVICE), cols=3)
        call ok(gsp_matrix_wrap_csr(context, csr, matrix))
        own(1) = 9
        call expect_rows([209, 430], 'a wrapped matrix')
    end subroutine

    subroutine batches_take_plain_arrays_and_optional_masks()
        real(dp), target :: items(2)
        integer(c_int8_t), target :: flags(2)
        integer :: statuses(2)
        type(gsp_batch) :: batch
        type(gsp_batch_arrays) :: arrays
        items = [0.5_dp, 0.0_dp]
        flags = [1_c_int8_t, 0_c_int8_t]
        call ok(gsp_batch_create(context, GSP_DOUBLE, 2_i8, [1, 1, 1, 1], batch))
        call ok(gsp_batch_get_arrays(batch, arrays))
        call ok(gsp_dense_copy(context, gsp_vector_view(items), arrays%values))
        call ok(gsp_batch_invert(batch, gsp_mask(c_loc(flags), 2)))
        call ok(gsp_dense_copy(context, arrays%values, gsp_vector_view(items)))
        call expect_values(items, [2, 0], 'a masked inverse')
        call ok(gsp_batch_factor(batch, GSP_LU))
        call ok(gsp_batch_download_statuses(batch, statuses))
        call expect(all(statuses == [GSP_ITEM_OK, GSP_ITEM_SINGULAR]), 'statuses')
        call gsp_batch_destroy(batch)
    end subroutine

end program
