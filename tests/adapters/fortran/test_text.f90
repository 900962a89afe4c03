program test_text
    use harness
    implicit none
    call open_device()
    call names_have_their_own_length()
    call devices_are_named_by_padded_strings()
    call files_are_written_and_read()
    call gsp_context_destroy(context)

contains

    ! Fortran's == alone would overlook trailing blanks.
    subroutine expect_text(found, wanted)
        character(*), intent(in) :: found, wanted
        call expect(found == wanted .and. len(found) == len(wanted), '"' // found // '" is not "' // wanted // '"')
    end subroutine

    subroutine names_have_their_own_length()
        character(32) :: version
        write (version, '(i0, 2(".", i0))') GSP_VERSION_MAJOR, GSP_VERSION_MINOR, GSP_VERSION_PATCH
        call expect_text(gsp_last_error(), '')
        call expect_text(gsp_version(), trim(version))
        call expect_text(gsp_status_name(GSP_ERROR_MEMORY), 'out of memory')
        call expect_text(gsp_path_name(GSP_PATH_PACKED), 'packed')
        call expect_text(gsp_format_name(GSP_FORMAT_BSR), 'bsr')
        call expect_text(gsp_preconditioner_name(GSP_PRECONDITIONER_DILU), 'dilu')
        call expect_text(gsp_method_name(GSP_GMRES), 'gmres')
        call expect_text(gsp_outcome_name(GSP_OUTCOME_CONVERGED), 'converged')
        call expect(index(gsp_build_options(), 'hip=') > 0, 'build options')
    end subroutine

    subroutine devices_are_named_by_padded_strings()
        type(gsp_device_info) :: info
        type(gsp_context) :: other
        integer :: count
        call ok(gsp_device_count(device, count))
        call ok(gsp_device_get_info(device, count - 1, info))
        call expect_text(gsp_string(info%backend), trim(device))
        call expect(info%index == count - 1, 'the index')
        call expect(gsp_context_create('abacus', other) /= GSP_OK, 'an unknown device')
        call expect(index(gsp_last_error(), 'abacus') > 0, 'the message names it')
    end subroutine

    subroutine files_are_written_and_read()
        real(dp), target :: table(2, 2)
        real(dp), pointer :: read_back(:)
        character(80) :: path
        type(gsp_matrix) :: matrix
        type(gsp_matrix_info) :: info
        type(gsp_dense) :: dense
        integer :: unit
        table = reshape([1, 0, 3, 4], shape(table))
        path = trim(device) // ' from fortran.mtx'
        call ok(gsp_dense_write(context, gsp_matrix_view(table), path))
        call ok(gsp_matrix_read(context, path, gsp_read_options(format=GSP_FORMAT_CSR), matrix))
        call ok(gsp_matrix_get_info(matrix, info))
        call expect(info%format == GSP_FORMAT_CSR .and. logical(info%sorted), 'the options arrive')
        open (newunit=unit, file=path, status='old')
        close (unit, status='delete')
        call ok(gsp_matrix_write(matrix, path))
        call ok(gsp_dense_read(context, path, memory=GSP_HOST, dense=dense))
        call gsp_associate(read_back, dense)
        call expect_values(read_back, [1, 0, 3, 4], 'the values come back')
        open (newunit=unit, file=path, status='old')
        close (unit, status='delete')
        call gsp_dense_destroy(dense)
        call gsp_matrix_destroy(matrix)
    end subroutine

end program
