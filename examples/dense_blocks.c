/* Views of one device matrix: a Schur-style update D -= C B of its corner blocks, in place. Usage: dense_blocks
 * [DEVICE] */
#include "example.h"

enum {
    N = 96,
    SPLIT = 32
};

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    static double host[N * N];
    for (int k = 0; k < N * N; k++)
        host[k] = sin(k);

    gsp_dense whole, b, c, d;
    check(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, N, N, &whole));
    check(gsp_dense_copy(context, gsp_host_matrix(host, N, N, N), whole));
    check(gsp_dense_block(whole, 0, SPLIT, SPLIT, N - SPLIT, &b));
    check(gsp_dense_block(whole, SPLIT, 0, N - SPLIT, SPLIT, &c));
    check(gsp_dense_block(whole, SPLIT, SPLIT, N - SPLIT, N - SPLIT, &d));
    check(gsp_dense_gemm(context, -1.0, c, b, 1.0, d));

    double norm, expected = 0;
    check(gsp_dense_norm(context, d, GSP_NORM_2, GSP_SUM_FAST, gsp_host_vector(&norm, 1)));
    for (int j = SPLIT; j < N; j++)
        for (int i = SPLIT; i < N; i++) {
            double element = host[i + j * N];
            for (int k = 0; k < SPLIT; k++)
                element -= host[i + k * N] * host[k + j * N];
            expected += element * element;
        }
    printf("|D - C B| = %.6f\n", norm);
    gsp_dense_destroy(&whole);
    gsp_context_destroy(context);
    return conclude(fabs(norm / sqrt(expected) - 1), 1e-12);
}
