/* A simulator's main loop: the pattern goes to the device once, and each step sends new values and multiplies.
 * The vectors stay on the device, and the values come from pinned memory. Usage: time_steps [DEVICE [SIDE]] */
#include "example.h"

enum {
    BLOCK = 3,
    STEPS = 3,
    PRODUCTS = 20,
    DEFAULT_SIDE = 32,
    LARGEST_SIDE = 400
};

/* Each cell of a cube meets its six neighbours. Returns the number of blocks. */
static int32_t connect_cells(int32_t side, int32_t *row_ptr, int32_t *col_index) {
    const int32_t strides[] = {-side * side, -side, -1, 0, 1, side, side * side};
    int32_t blocks = 0;
    for (int32_t cell = 0; cell < side * side * side; cell++) {
        for (int n = 0; n < 7; n++) {
            int32_t along = strides[n] ? cell / abs(strides[n]) % side + (n < 3 ? -1 : 1) : 0;
            if (along >= 0 && along < side) col_index[blocks++] = cell + strides[n];
        }
        row_ptr[cell + 1] = blocks;
    }
    return blocks;
}

/* With x all ones, y holds the sums of the rows. */
static double largest_error(const gsp_bsr *bsr, const double *y) {
    double error = 0;
    for (int64_t i = 0; i < bsr->block_rows * BLOCK; i++) {
        double sum = 0;
        for (int64_t k = bsr->row_ptr[i / BLOCK]; k < bsr->row_ptr[i / BLOCK + 1]; k++)
            for (int j = 0; j < BLOCK; j++)
                sum += bsr->values[(k * BLOCK + i % BLOCK) * BLOCK + j];
        error = worse(error, fabs(y[i] - sum));
    }
    return error;
}

int main(int argc, char **argv) {
    int64_t side = argc > 2 ? strtol(argv[2], NULL, 10) : DEFAULT_SIDE;
    if (side < 1 || side > LARGEST_SIDE) return fprintf(stderr, "SIDE goes from 1 to %d\n", LARGEST_SIDE), EXIT_FAILURE;
    gsp_context *context = open_device(argc, argv);
    int64_t cells = side * side * side, n = cells * BLOCK;
    int32_t *row_ptr = zeros(cells + 1, sizeof *row_ptr), *col_index = zeros(7 * cells, sizeof *col_index);
    int64_t blocks = connect_cells((int32_t)side, row_ptr, col_index);

    gsp_dense values, host, x, y;
    check(gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, blocks * BLOCK * BLOCK, 1, &values));
    check(gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, n, 1, &host));
    check(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, n, 1, &x));
    check(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, n, 1, &y));
    for (int64_t i = 0; i < n; i++)
        ((double *)host.data)[i] = 1;
    check(gsp_dense_copy(context, host, x));

    gsp_bsr bsr = {.block_rows = cells,
                   .block_cols = cells,
                   .blocks = blocks,
                   .block_size = BLOCK,
                   .block_order = GSP_ROW_MAJOR,
                   .row_ptr = row_ptr,
                   .col_index = col_index,
                   .values = values.data};
    gsp_matrix *A;
    gsp_matrix_info info;
    check(gsp_matrix_upload_bsr(context, &bsr, &A));
    check(gsp_matrix_optimize(A, 0));
    check(gsp_matrix_get_info(A, &info));
    printf("matrix: %lld rows, %lld blocks of 3 x 3, on the %s path\n", (long long)n, (long long)blocks,
           gsp_path_name(info.path[GSP_NORMAL]));

    double error = 0;
    for (int step = 1; step <= STEPS; step++) {
        for (int64_t k = 0; k < values.rows; k++) /* the simulator's assembly goes here */
            ((double *)values.data)[k] = sin((double)(k * step));
        double start = milliseconds();
        check(gsp_matrix_update(A, values));
        for (int product = 0; product < PRODUCTS; product++)
            check(gsp_spmv(A, GSP_NORMAL, 1.0, x, 0.0, y));
        check(gsp_dense_copy(context, y, host));
        printf("step %d: an update and %d products in %.2f ms\n", step, PRODUCTS, milliseconds() - start);
        error = worse(error, largest_error(&bsr, host.data));
    }

    gsp_matrix_destroy(A);
    gsp_dense_destroy(&values);
    gsp_dense_destroy(&host);
    gsp_dense_destroy(&x);
    gsp_dense_destroy(&y);
    gsp_context_destroy(context);
    free(row_ptr);
    free(col_index);
    return conclude(error, 1e-12);
}
