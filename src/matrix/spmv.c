/* y = alpha op(A) x + beta y: checks the operands, brings the vectors into reach, and picks the kernel. */
#include "matrix/order.h"

#include <inttypes.h>

gsp_path gsp_matrix_path(const gsp_matrix *matrix, gsp_op op) {
    const gsp_pattern *pattern = matrix->pattern;
    const gsp_backend *backend = matrix->context->backend;
    if (matrix->packing[op].layout) return GSP_PATH_PACKED;
    if (pattern->format == GSP_FORMAT_DENSE && !backend->has_own_memory) return GSP_PATH_VENDOR;
    if (pattern->stored.count == 0) return GSP_PATH_PLAIN;
    /* The vendors' transposed products add atomically, so their bits vary. */
    if (op == GSP_TRANSPOSE) return GSP_PATH_MAPPED;
    gsp_stored stored = gsp_matrix_stored(matrix);
    if (backend->vendor && pattern->sorted && pattern->unique && backend->vendor->accepts(&stored))
        return GSP_PATH_VENDOR;
    return pattern->stored.ptr || (pattern->sorted && backend->multiply_coo) ? GSP_PATH_PLAIN : GSP_PATH_MAPPED;
}

static gsp_status multiply_packed(gsp_context *context, const gsp_packed *packed, const gsp_product *product) {
    const gsp_slices *m = &packed->slices;
    GSP_TRY(context->backend->multiply_packed(context, packed, product));
    if (!m->has_split_rows) return GSP_OK;
    return GSP_RUN_TYPED(context, join_pieces, product->type, (int64_t)(m->count - m->row_slices) * m->block,
                         .packed = *packed, .product = *product);
}

static gsp_status multiply(gsp_matrix *matrix, gsp_op op, gsp_path path, const gsp_product *product) {
    gsp_context *context = matrix->context;
    const gsp_backend *backend = context->backend;
    gsp_pattern *pattern = matrix->pattern;
    if (path == GSP_PATH_PACKED) return multiply_packed(context, &matrix->packing[op].packed, product);
    if (pattern->format == GSP_FORMAT_DIA)
        return backend->multiply_dia(
            context, &(multiply_diagonals_args){pattern->dia, matrix->values.data, op == GSP_TRANSPOSE, *product});
    if (pattern->format == GSP_FORMAT_DENSE) {
        gsp_strided dense = gsp_view_strided(op == GSP_NORMAL ? matrix->values : gsp_view_transposed(matrix->values));
        return backend->multiply_dense(context, &dense, product);
    }
    gsp_stored stored = gsp_matrix_stored(matrix);
    if (path == GSP_PATH_VENDOR) return backend->vendor->multiply(context, &stored, &matrix->vendor_plan, product);
    if (path == GSP_PATH_MAPPED) GSP_TRY(gsp_pattern_rows(pattern, op, &stored.rows));
    if (!stored.rows.ptr) return backend->multiply_coo(context, &stored, product);
    gsp_blocks blocks = gsp_matrix_blocks(matrix, op);
    return backend->multiply_rows(context, &stored.rows, &blocks, product);
}

/* Kernels take contiguous device vectors of whole blocks. Returns the vector itself where it is one, else staging. */
static gsp_status reach(const gsp_matrix *matrix, gsp_op op, gsp_path path, gsp_stage stage, gsp_dense vector,
                        bool read, gsp_dense *usable) {
    gsp_context *context = matrix->context;
    const gsp_vendor *vendor = path == GSP_PATH_VENDOR ? context->backend->vendor : NULL;
    int32_t size = path == GSP_PATH_PACKED ? matrix->packing[op].packed.slices.block : matrix->pattern->block_size;
    int32_t padding = size == 1 ? 0 : (size - (int32_t)vector.rows % size) % size;
    *usable = vector;
    if (vector.memory == GSP_DEVICE && gsp_view_is_contiguous(vector) && padding == 0 &&
        (!vendor || (uintptr_t)vector.data % vendor->vector_alignment == 0))
        return GSP_OK;
    int64_t bytes = (int64_t)gsp_type_bytes(vector.type);
    void *data;
    GSP_TRY(gsp_context_stage(context, stage, (vector.rows + padding) * bytes, &data));
    *usable = gsp_dense_view(data, vector.type, GSP_DEVICE, vector.rows, 1, vector.rows);
    if (!read) return GSP_OK;
    GSP_TRY(gsp_fill_bytes(context, (char *)data + vector.rows * bytes, 0, padding * bytes));
    return gsp_view_copy(context, vector, *usable);
}

static gsp_status multiply_column(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y) {
    gsp_context *context = matrix->context;
    gsp_path path = gsp_matrix_path(matrix, op);
    gsp_dense usable_x, usable_y;
    GSP_TRY(reach(matrix, op, path, GSP_STAGE_Y, y, beta != 0, &usable_y));
    /* The vendors disagree on empty shapes and on alpha == 0, so those never reach them. */
    if (alpha == 0 || x.rows == 0 || !matrix->values.rows) {
        GSP_TRY(GSP_RUN_TYPED(context, scale_value, y.type, y.rows, .y = usable_y.data, .beta = beta));
    } else {
        GSP_TRY(reach(matrix, op, path, GSP_STAGE_X, x, true, &usable_x));
        GSP_TRY(multiply(matrix, op, path, &(gsp_product){y.type, alpha, beta, usable_x.data, usable_y.data}));
    }
    return usable_y.data == y.data ? GSP_OK : gsp_view_copy(context, usable_y, y);
}

static gsp_status check_operand(const gsp_matrix *matrix, gsp_op op, const char *name, int64_t length,
                                gsp_dense *view) {
    gsp_context *context = matrix->context;
    GSP_TRY(gsp_view_check(context, name, view));
    GSP_REQUIRE(context, view->type == matrix->values.type, "%s is %s but the matrix is %s", name,
                gsp_type_name(view->type), gsp_type_name(matrix->values.type));
    GSP_REQUIRE(context, view->rows == length,
                "%s has %" PRId64 " rows, but a %sproduct with a %d x %d matrix needs %" PRId64, name, view->rows,
                op == GSP_NORMAL ? "" : "transposed ", matrix->pattern->rows, matrix->pattern->cols, length);
    return GSP_OK;
}

gsp_status gsp_spmv(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    const gsp_pattern *pattern = matrix->pattern;
    GSP_TRY(gsp_check_op(context, op));
    GSP_TRY(gsp_matrix_check_values(matrix));
    GSP_TRY(check_operand(matrix, op, "x", op == GSP_NORMAL ? pattern->cols : pattern->rows, &x));
    GSP_TRY(check_operand(matrix, op, "y", op == GSP_NORMAL ? pattern->rows : pattern->cols, &y));
    GSP_REQUIRE(context, x.cols == y.cols, "x has %" PRId64 " columns but y has %" PRId64, x.cols, y.cols);
    GSP_REQUIRE(context, !gsp_views_overlap(x, y), "x and y overlap");
    GSP_REQUIRE(context, !gsp_views_overlap(y, matrix->values), "y overlaps the matrix's values");
    bool waits = x.memory == GSP_HOST || y.memory == GSP_HOST;
    if (waits) GSP_TRY(gsp_check_may_wait(context));
    if (y.type == GSP_FLOAT) { /* so that a factor that rounds to zero is zero on every path */
        alpha = (float)alpha;
        beta = (float)beta;
    }
    for (int64_t j = 0; j < y.cols && y.rows > 0; j++)
        GSP_TRY(multiply_column(matrix, op, alpha, gsp_view_column(x, j), beta, gsp_view_column(y, j)));
    return waits ? context->backend->wait(context) : GSP_OK;
}
