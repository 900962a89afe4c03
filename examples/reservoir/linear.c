#include "linear.h"

#include "../example.h"

/* An array of pairs or blocks, as the flat vector that the library takes. */
#define VECTOR(array, count) gsp_host_vector((double *)(array), (count) * (int64_t)sizeof *(array) / sizeof(double))

/* Once: the patterns go to the device, and are analysed. */
linear_solver linear_create(gsp_context *context, const linear_system *system) {
    int32_t blocks = system->row_ptr[system->cells];
    /* clang-format off */
    gsp_bsr bsr = {.block_rows = system->cells, .block_cols = system->cells, .blocks = blocks, .block_size = BLOCK,
                   .block_order = GSP_ROW_MAJOR, .row_ptr = system->row_ptr, .col_index = system->col_index,
                   .values = (double *)system->A};
    gsp_well_layout layout = {.wells = system->wells, .cells = system->cells, .block_size = BLOCK,
                              .block_order = GSP_ROW_MAJOR, .connection_ptr = system->connection_ptr,
                              .cell_index = system->cell_index};
    /* clang-format on */
    gsp_solver_options options = {.tolerance = 1e-2, .from_zero = true}; /* Newton's method mends a loose solve */
    linear_solver linear = {.values = VECTOR(system->A, blocks)};
    check(gsp_dense_pin(context, &linear.values));
    check(gsp_matrix_upload_bsr(context, &bsr, &linear.matrix));
    check(gsp_wells_create(context, &layout, &linear.wells));
    check(gsp_solver_create(linear.matrix, &options, &linear.solver));
    check(gsp_solver_set_wells(linear.solver, linear.wells));

    return linear;
}

/* A shorter time step may cure these two failures, and no others. */
static bool succeeded(gsp_status status) {
    if (status != GSP_ERROR_NOT_CONVERGED && status != GSP_ERROR_SINGULAR) check(status);
    return status == GSP_OK;
}

/* Each Newton step: update the values, eliminate the wells, solve for the cells, and recover the wells. */
bool linear_solve(linear_solver *linear, linear_system *system) {
    int32_t connections = system->connection_ptr[system->wells];
    gsp_dense B = VECTOR(system->B, connections), C = VECTOR(system->C, connections);
    gsp_dense b = VECTOR(system->b, system->cells), bw = VECTOR(system->bw, system->wells);
    gsp_dense x = VECTOR(system->x, system->cells), xw = VECTOR(system->xw, system->wells);
    gsp_solve_result result;

    double start = milliseconds();
    check(gsp_matrix_update(linear->matrix, linear->values));
    if (!succeeded(gsp_wells_update(linear->wells, B, C, VECTOR(system->D, system->wells)))) return false;
    linear->update_seconds += (milliseconds() - start) / 1e3;

    check(gsp_wells_reduce(linear->wells, bw, b));
    bool solved = succeeded(gsp_solve(linear->solver, b, x, &result));
    if (solved) check(gsp_wells_recover(linear->wells, x, bw, xw));

    linear->iterations += result.iterations;
    linear->factor_seconds += result.factor_seconds;
    linear->iteration_seconds += result.iteration_seconds;
    return solved;
}

void linear_destroy(linear_solver *linear) {
    gsp_solver_destroy(linear->solver);
    gsp_wells_destroy(linear->wells);
    gsp_matrix_destroy(linear->matrix);
    gsp_dense_destroy(&linear->values);
}
