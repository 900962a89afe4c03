/* Autocorrelation as a banded product: only nine diagonals of X X^T are computed, and each one's mean is the
 * correlation at that lag. Usage: banded_product [DEVICE] */
#include "example.h"

enum {
    SAMPLES = 1000,
    LAGS = 9
};

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    static double x[2 * SAMPLES], band[LAGS * SAMPLES];
    int32_t offsets[LAGS];
    for (int i = 0; i < SAMPLES; i++) { /* a point that circles, so the correlation is a cosine */
        x[i] = cos(0.3 * i);
        x[SAMPLES + i] = sin(0.3 * i);
    }
    for (int lag = 0; lag < LAGS; lag++)
        offsets[lag] = lag;

    gsp_matrix *C;
    gsp_dia_tiles *tiles;
    gsp_dia_tile_arrays arrays;
    gsp_dia dia = {.rows = SAMPLES, .cols = SAMPLES, .diagonals = LAGS, .offsets = offsets, .values = band};
    check(gsp_matrix_upload_dia(context, &dia, &C));
    check(gsp_dia_tiles_create(C, &tiles));
    check(gsp_dia_tiles_get_arrays(tiles, &arrays));
    printf("%d diagonals cross %lld tiles\n", LAGS, (long long)arrays.count);

    double means[LAGS], error = 0;
    gsp_dense X = gsp_host_matrix(x, SAMPLES, 2, SAMPLES);
    check(gsp_dia_multiply(tiles, 1.0, X, X, 0.0, C));
    check(gsp_dia_compute_means(C, gsp_host_vector(means, LAGS)));
    for (int lag = 0; lag < LAGS; lag++)
        error = worse(error, fabs(means[lag] - cos(0.3 * lag)));
    gsp_dia_tiles_destroy(tiles);
    gsp_matrix_destroy(C);
    gsp_context_destroy(context);
    return conclude(error, 1e-12);
}
