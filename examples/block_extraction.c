/* Block Jacobi by hand: extract diagonal blocks of different sizes, invert them as a batch, and apply the inverses.
 * Usage: block_extraction [DEVICE] */
#include "example.h"

enum {
    N = 12,
    BLOCKS = 4
};

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    double values[3][N], r[N], z[N];
    for (int i = 0; i < N; i++) {
        values[0][i] = values[2][i] = -1;
        values[1][i] = 4;
        r[i] = i + 1;
    }
    gsp_dia tridiagonal = {
        .rows = N, .cols = N, .diagonals = 3, .offsets = (int32_t[]){-1, 0, 1}, .values = (double *)values};
    const int32_t sizes[BLOCKS] = {2, 5, 1, 4};
    gsp_matrix *A;
    gsp_extraction *extraction;
    gsp_batch *blocks;
    check(gsp_matrix_upload_dia(context, &tridiagonal, &A));
    check(gsp_extraction_create_ragged_blocks(A, BLOCKS, sizes, &extraction)); /* once per pattern */
    check(gsp_batch_create_for_extraction(extraction, GSP_DOUBLE, &blocks));

    int32_t statuses[BLOCKS];
    check(gsp_extract_batch(extraction, A, blocks)); /* again after each update */
    check(gsp_batch_invert(blocks, NULL));
    check(gsp_batch_download_statuses(blocks, statuses));
    check(gsp_batch_gemv(blocks, GSP_NORMAL, 1.0, gsp_host_vector(r, N), 0.0, gsp_host_vector(z, N), NULL));

    double error = 0;
    for (int block = 0, top = 0; block < BLOCKS; top += sizes[block++])
        for (int i = top, last = top + sizes[block] - 1; i <= last; i++) {
            double product = 4 * z[i] - (i > top ? z[i - 1] : 0) - (i < last ? z[i + 1] : 0);
            error = worse(error, statuses[block] == GSP_ITEM_OK ? fabs(product - r[i]) : INFINITY);
        }
    gsp_batch_destroy(blocks);
    gsp_extraction_destroy(extraction);
    gsp_matrix_destroy(A);
    gsp_context_destroy(context);
    return conclude(error, 1e-12);
}
