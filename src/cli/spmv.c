/* The command spmv. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

static bool make_vectors(const options *o, session *s, const gsp_matrix_info *info) {
    int64_t x_rows = o->transpose ? info->rows : info->cols, y_rows = o->transpose ? info->cols : info->rows;
    if (!load_columns(o, "x", o->x, x_rows, s, &s->x)) return false;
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
    if (!report_matrix(o, s)) return false;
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
