/* Any bytes are a matrix or a refusal that names the file. A matrix is written, and must read back the same. */
#include "fuzz.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int refill(char path[32], const uint8_t *data, size_t size) {
    int descriptor = memfd_create("matrix", 0);
    require(descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size, "a file in memory");
    snprintf(path, 32, "/dev/fd/%d", descriptor);
    return descriptor;
}

/* In COO, so that no shape takes memory. */
static gsp_matrix_arrays list(gsp_matrix *matrix, gsp_matrix **coo) {
    gsp_matrix_arrays arrays;
    MUST(gsp_matrix_convert(matrix, &(gsp_conversion){.format = GSP_FORMAT_COO, .drop_zeros = true}, coo));
    MUST(gsp_matrix_get_arrays(*coo, &arrays));
    return arrays;
}

static double element(gsp_dense values, int64_t k) {
    return values.type == GSP_FLOAT ? ((const float *)values.data)[k] : ((const double *)values.data)[k];
}

static void check_round_trip(gsp_matrix *matrix, const gsp_read_options *options) {
    char path[32];
    int descriptor = refill(path, (const uint8_t *)"", 0);
    gsp_matrix *again, *lists[2];
    MUST(gsp_matrix_write(matrix, path));
    MUST(gsp_matrix_read(fuzzing_context(), path, &(gsp_read_options){.type = options->type, .format = GSP_FORMAT_COO},
                         &again));
    gsp_matrix_arrays a = list(matrix, lists), b = list(again, lists + 1);
    require(a.values.rows == b.values.rows, "as many entries read back");
    for (int64_t k = 0; k < a.values.rows; k++) {
        double u = element(a.values, k), v = element(b.values, k);
        require(a.row_index[k] == b.row_index[k] && a.col_index[k] == b.col_index[k] &&
                    (u == v || (isnan(u) && isnan(v))),
                "the same entries read back");
    }
    gsp_matrix_destroy(again), gsp_matrix_destroy(lists[0]), gsp_matrix_destroy(lists[1]);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    int descriptor = refill(path, data, size);
    gsp_read_options options = {.type = (gsp_type)(size % 2), .max_bytes = 1 << 16};
    gsp_matrix *matrix;
    gsp_status status = gsp_matrix_read(fuzzing_context(), path, &options, &matrix);
    if (status == GSP_OK) check_round_trip(matrix, &options);
    require(status == GSP_OK || (!matrix && (strstr(gsp_last_error(), path) || status == GSP_ERROR_LIMIT)),
            "a refusal names the file");
    gsp_matrix_destroy(matrix);
    close(descriptor);
    return 0;
}
