/* The command spmv. */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool make_ones(session *s, gsp_type type, int64_t length) {
    CHECK(gsp_dense_create(s->context, type, GSP_HOST, length, 1, &s->host));
    for (int64_t i = 0; i < length; i++)
        if (type == GSP_FLOAT)
            ((float *)s->host.data)[i] = 1;
        else
            ((double *)s->host.data)[i] = 1;
    CHECK(gsp_dense_create(s->context, type, GSP_DEVICE, length, 1, &s->x));
    CHECK(gsp_dense_copy(s->context, s->host, s->x));
    gsp_dense_destroy(&s->host);
    return true;
}

static bool make_vectors(const options *o, session *s, const gsp_matrix_info *info) {
    int64_t x_rows = o->transpose ? info->rows : info->cols, y_rows = o->transpose ? info->cols : info->rows;
    if (!(o->x ? load_dense(o, o->x, s, &s->x) : make_ones(s, info->type, x_rows))) return false;
    if (s->x.rows == 1 && s->x.cols == x_rows) { /* a vector saved as a row */
        s->x.rows = s->x.ld = x_rows;
        s->x.cols = 1;
    }
    if (s->x.rows != x_rows)
        return complain("%s: x has %" PRId64 " rows, but the product needs %" PRId64, o->x, s->x.rows, x_rows);
    return succeeded(gsp_dense_create(s->context, info->type, GSP_DEVICE, y_rows, s->x.cols, &s->y));
}

static void print_path(FILE *out, const gsp_device_info *device, const gsp_matrix_info *info, gsp_op op) {
    fprintf(out, "path:      %s", gsp_path_name(info->path[op]));
    if (info->path[op] == GSP_PATH_PACKED) fprintf(out, " (blocks of %d)", info->packed_block_size[op]);
    if (info->path[op] == GSP_PATH_VENDOR)
        fprintf(out, " (%s)",
                strcmp(device->backend, "hip") == 0    ? "rocSPARSE"
                : strcmp(device->backend, "cuda") == 0 ? "cuSPARSE"
                                                       : "BLAS");
    fputc('\n', out);
}

static bool report(const options *o, const session *s, double optimize_seconds, double product_seconds) {
    FILE *out = report_stream(o);
    gsp_device_info device;
    gsp_matrix_info info;
    CHECK(gsp_context_get_info(s->context, &device));
    CHECK(gsp_matrix_get_info(s->matrix, &info));
    fprintf(out, "back end:  %s (%s, %s)\n", device.backend, device.name, device.chip);
    fprintf(out, "matrix:    %" PRId64 " x %" PRId64 ", %s", info.rows, info.cols, gsp_format_name(info.format));
    if (info.format == GSP_FORMAT_BSR) fprintf(out, " with blocks of %d", info.block_size);
    fprintf(out, ", %" PRId64 " %s values, %s on the device\n", info.value_count, o->use_float ? "float" : "double",
            format_bytes((double)info.total_bytes).text);
    print_path(out, &device, &info, o->transpose ? GSP_TRANSPOSE : GSP_NORMAL);
    if (!o->no_optimize) fprintf(out, "optimise:  %s\n", format_seconds(optimize_seconds).text);
    fprintf(out, "time:      %s a product, over %d\n", format_seconds(product_seconds).text, o->repeat);
    double vector_bytes =
        (double)((info.rows + info.cols) * s->x.cols) * (double)(o->use_float ? sizeof(float) : sizeof(double));
    fprintf(out, "bandwidth: %.1f GB/s, counting x, y and the matrix as uploaded\n",
            ((double)info.descriptor_bytes + vector_bytes) / product_seconds * 1e-9);
    return true;
}

bool run_spmv(const options *o, session *s) {
    gsp_op op = o->transpose ? GSP_TRANSPOSE : GSP_NORMAL;
    gsp_matrix_info info;
    if (!load_matrix(o, o->backend, s)) return false;
    CHECK(gsp_matrix_get_info(s->matrix, &info));
    if (!make_vectors(o, s, &info)) return false;

    double start = seconds_now();
    if (!o->no_optimize)
        CHECK(gsp_matrix_optimize(s->matrix, o->transpose ? GSP_OPTIMIZE_TRANSPOSE : GSP_OPTIMIZE_NORMAL));
    double optimize_seconds = seconds_now() - start;

    CHECK(gsp_spmv(s->matrix, op, 1, s->x, 0, s->y)); /* not timed: the first product loads kernels and builds maps */
    CHECK(gsp_context_wait(s->context));
    start = seconds_now();
    for (int i = 0; i < o->repeat; i++)
        CHECK(gsp_spmv(s->matrix, op, 1, s->x, 0, s->y));
    CHECK(gsp_context_wait(s->context));
    double product_seconds = (seconds_now() - start) / o->repeat;

    if (o->output) CHECK(gsp_dense_write(s->context, s->y, o->output));
    return report(o, s, optimize_seconds, product_seconds);
}
