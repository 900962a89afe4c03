#include <gpusparse/gpusparse.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int32_t row_ptr[] = {0, 2, 3}, col_index[] = {0, 1, 1}; /* 2 x 2 blocks: [A B; 0 C] */
    double values[] = {4, 1, 1, 4, -1, 0, 0, -1, 2, 0, 0, 2}, x[] = {1, 2, 3, 4}, y[4];
    gsp_bsr bsr = {.block_rows = 2, .block_cols = 2, .blocks = 3, .block_size = 2, .block_order = GSP_ROW_MAJOR};
    bsr.row_ptr = row_ptr, bsr.col_index = col_index, bsr.values = values;
    gsp_context *context = NULL;
    gsp_matrix *A = NULL;
    int failed = gsp_context_create(argc > 1 ? argv[1] : "auto", &context) || /* or "cpu", "hip", "cuda" */
                 gsp_matrix_upload_bsr(context, &bsr, &A) || gsp_matrix_optimize(A, 0);
    for (int step = 0; step < 3 && !failed; step++, values[0]++) { /* new values, the same pattern */
        failed = gsp_matrix_update(A, gsp_host_vector(values, 12)) ||
                 gsp_spmv(A, GSP_NORMAL, 1.0, gsp_host_vector(x, 4), 0.0, gsp_host_vector(y, 4));
        if (!failed) printf("y = %g %g %g %g\n", y[0], y[1], y[2], y[3]);
    }
    if (failed) fprintf(stderr, "%s\n", gsp_last_error());
    gsp_matrix_destroy(A);
    gsp_context_destroy(context);
    return failed;
}
