#include "support/zoo.h"

const int32_t zoo_ptr[] = {0, 2, 4, 5, 6}, zoo_row[] = {0, 0, 1, 1, 2, 3}, zoo_col[] = {0, 1, 0, 1, 2, 3};
const double zoo_values[] = {4, 1, 1, 3, 2, 5, 1, 7, 1, 2, 3, 4, 5, 6, 7, 8};

gsp_dense zoo_view(const zoo *z, int room, int64_t rows, int64_t cols) {
    return gsp_dense_view(z->rooms[room].data, GSP_DOUBLE, GSP_DEVICE, rows, cols, 0);
}

zoo make_zoo(const char *device) {
    zoo z;
    OK(gsp_context_create(device, &z.context));
    for (int room = 0; room < 3; room++) {
        OK(gsp_dense_create(z.context, GSP_DOUBLE, GSP_DEVICE, COUNT(zoo_values), 1, &z.rooms[room]));
        OK(gsp_dense_copy(z.context, gsp_host_vector(zoo_values, COUNT(zoo_values)), z.rooms[room]));
    }
    OK(gsp_matrix_upload_csr(
        z.context, &(gsp_csr){ZOO_ROWS, ZOO_ROWS, ZOO_ENTRIES, zoo_ptr, zoo_col, .values = zoo_values}, &z.matrix));
    OK(gsp_matrix_convert(z.matrix, &(gsp_conversion){.format = GSP_FORMAT_DIA}, &z.dia));
    OK(gsp_dia_tiles_create(z.dia, &z.tiles));
    OK(gsp_spgemm_create(z.matrix, z.matrix, &z.spgemm, &z.square));
    OK(gsp_assembly_create(z.context,
                           &(gsp_contributions){ZOO_ROWS, ZOO_ROWS, ZOO_ENTRIES, zoo_row, .col_index = zoo_col},
                           &z.assembly, &z.assembled));
    OK(gsp_extraction_create_blocks(z.matrix, 2, &z.blocks));
    OK(gsp_extraction_create_sparse_window(z.matrix, &(gsp_window){.rows = 2, .cols = 2}, &z.window, &z.part));
    OK(gsp_batch_create_for_extraction(z.blocks, GSP_DOUBLE, &z.a));
    OK(gsp_batch_create_for_extraction(z.blocks, GSP_DOUBLE, &z.b));
    OK(gsp_batch_create_for_extraction(z.blocks, GSP_DOUBLE, &z.c));
    OK(gsp_extract_batch(z.blocks, z.matrix, z.a));
    OK(gsp_batch_factor(z.a, GSP_LU, NULL));
    OK(gsp_preconditioner_create(z.matrix, NULL, &z.preconditioner));
    OK(gsp_solver_create(z.matrix, NULL, &z.solver));
    OK(gsp_wells_create(
        z.context, &(gsp_well_layout){1, ZOO_ROWS, 1, GSP_ROW_MAJOR, NULL, (int32_t[]){0, 1}, .cell_index = zoo_col},
        &z.wells));
    gsp_dense small = gsp_host_vector(zoo_values + 1, 1);
    OK(gsp_wells_update(z.wells, small, small, small));
    OK(gsp_solver_set_wells(z.solver, z.wells));
    return z;
}

void destroy_animal(zoo *z, int number) {
    int n = 0;
#define ANIMAL(kind, field)                                                                                            \
    if (number == n++) gsp_##kind##_destroy(z->field), z->field = NULL
    ANIMAL(context, context);
    ANIMAL(matrix, matrix);
    ANIMAL(matrix, dia);
    ANIMAL(matrix, square);
    ANIMAL(matrix, assembled);
    ANIMAL(matrix, part);
    ANIMAL(batch, a);
    ANIMAL(batch, b);
    ANIMAL(batch, c);
    ANIMAL(extraction, blocks);
    ANIMAL(extraction, window);
    ANIMAL(assembly, assembly);
    ANIMAL(spgemm, spgemm);
    ANIMAL(dia_tiles, tiles);
    ANIMAL(preconditioner, preconditioner);
    ANIMAL(solver, solver);
    ANIMAL(wells, wells);
    if (number >= n) gsp_dense_destroy(&z->rooms[number - n]);
}

void destroy_zoo(zoo *z) {
    for (int number = 0; number < ZOO_ANIMALS; number++)
        destroy_animal(z, number);
}
