/* y = alpha op(A) x + beta y: checks the operands, brings the vectors into reach, and picks the kernel. */
#include "core/profile.h"
#include "dense/operands.h"
#include "gpusparse/arithmetic.h"
#include "gpusparse/products.h"
#include "matrix/layout.h"
#include "matrix/long_rows.h"
#include "matrix/places.h"
#include "matrix/rounding.h"

static gsp_path unpacked_path(const gsp_matrix *matrix, gsp_op op) {
    const gsp_pattern *pattern = matrix->pattern;
    const gsp_backend *backend = matrix->context->backend;

    if (pattern->format == GSP_FORMAT_DENSE && !backend->has_own_memory) return GSP_PATH_VENDOR;
    if (!gsp_is_indexed(pattern) || pattern->stored.count == 0) return GSP_PATH_PLAIN;
    /* The vendors' transposed products add atomically, so their bits vary. */
    if (op == GSP_TRANSPOSE) return GSP_PATH_MAPPED;
    gsp_stored stored = gsp_matrix_stored(matrix);
    if (backend->vendor && pattern->sorted && pattern->unique && backend->vendor->accepts(&stored))
        return GSP_PATH_VENDOR;
    return pattern->stored.ptr || (pattern->sorted && backend->multiply_coo) ? GSP_PATH_PLAIN : GSP_PATH_MAPPED;
}

gsp_path gsp_matrix_path(const gsp_matrix *matrix, gsp_op op) {
    return matrix->packing[op].layout ? GSP_PATH_PACKED : unpacked_path(matrix, op);
}

typedef struct {
    gsp_matrix *matrix;
    gsp_op op;
    bool compensated, may_round;
    double alpha, beta;
} request;

static gsp_status multiply(const request *r, gsp_path path, const gsp_product *product) {
    gsp_matrix *matrix = r->matrix;
    gsp_context *context = matrix->context;
    const gsp_backend *backend = context->backend;
    gsp_pattern *pattern = matrix->pattern;
    if (path == GSP_PATH_PACKED) {
        gsp_packed *packed = &matrix->packing[r->op].packed;
        packed->runs_backward = !packed->runs_backward;
        matrix->packing[r->op].is_in_graph |= backend->is_capturing(context);
        GSP_TRY(backend->multiply_packed(context, packed, product));
        return gsp_add_unrounded_values(matrix, r->op, product);
    }
    if (r->compensated) {
        multiply_compensated_args args = {.product = *product};
        GSP_TRY(gsp_matrix_row_reader(matrix, r->op, &args.matrix));
        return gsp_run(context, GSP_ITEM_multiply_compensated, product->type, args.matrix.slots.rows, &args);
    }
    if (pattern->format == GSP_FORMAT_DIA)
        return backend->multiply_dia(
            context, &(multiply_diagonals_args){pattern->dia, matrix->values.data, r->op == GSP_TRANSPOSE, *product});
    if (pattern->format == GSP_FORMAT_DENSE) {
        gsp_strided dense =
            gsp_view_strided(r->op == GSP_NORMAL ? matrix->values : gsp_dense_transposed(matrix->values));
        return backend->multiply_dense(context, &dense, product);
    }
    gsp_stored stored = gsp_matrix_stored(matrix);
    if (path == GSP_PATH_VENDOR) return backend->vendor->multiply(context, &stored, &matrix->vendor_plan, product);
    if (path == GSP_PATH_MAPPED) GSP_TRY(gsp_pattern_rows(pattern, r->op, &stored.rows));
    if (!stored.rows.ptr) return backend->multiply_coo(context, &stored, product);
    gsp_blocks blocks = gsp_matrix_blocks(matrix, r->op);
    GSP_TRY(gsp_find_long_rows(pattern, r->op, &stored.rows));
    return backend->multiply_rows(context, &stored.rows, &pattern->long_rows[r->op], &blocks, product);
}

/* The packed kernels for views stored by row take no pieces. On the CPU, blocks are faster as they are stored. */
static bool packed_takes_rows(const request *r, gsp_dense x, gsp_dense y) {
    const gsp_slices *m = &r->matrix->packing[r->op].packed.slices;
    if (!x.transposed || !y.transposed || m->row_slices < m->count) return false;
    if (r->matrix->context->backend->has_own_memory) return m->block <= GSP_MAX_BLOCK_BY_ROW;
    return m->block == 1 && x.cols % 4 == 0;
}

/* Several columns, and compensated sums, need kernels that only some paths have. */
static gsp_path choose_path(const request *r, gsp_dense x, gsp_dense y) {
    const gsp_pattern *pattern = r->matrix->pattern;
    bool avoids_packed = !r->may_round && r->matrix->packing[r->op].rounded.data;
    gsp_path path = (avoids_packed ? unpacked_path : gsp_matrix_path)(r->matrix, r->op);
    if (!gsp_is_indexed(pattern) || (x.cols == 1 && !r->compensated)) return path;
    if (path == GSP_PATH_PACKED && !r->compensated && ((!x.transposed && !y.transposed) || packed_takes_rows(r, x, y)))
        return path;
    return r->op == GSP_NORMAL && pattern->stored.ptr ? GSP_PATH_PLAIN : GSP_PATH_MAPPED;
}

static gsp_status stage_view(gsp_context *context, gsp_stage stage, gsp_dense like, int64_t rows, bool by_row,
                             gsp_dense *staged) {
    gsp_dense shape = gsp_dense_view(NULL, like.type, GSP_DEVICE, rows, like.cols, 0);
    shape.transposed = by_row && like.cols > 1;
    GSP_TRY(gsp_context_stage(context, stage, rows * like.cols * (int64_t)gsp_type_bytes(like.type), &shape.data));
    *staged = gsp_view_tight(shape, shape.data);
    return GSP_OK;
}

/* What a kernel asks of a vector, besides being on the device and, if it is a single one, without gaps. */
typedef struct {
    int32_t block; /* it has whole blocks of this size */
    size_t alignment;
    bool by_column;
} vector_needs;

/* Gives the view itself where it is such, else staging. */
static gsp_status reach(gsp_context *context, vector_needs needs, gsp_stage stage, gsp_dense view, bool read,
                        gsp_dense *usable) {
    int32_t padding = needs.block == 1 ? 0 : (needs.block - (int32_t)view.rows % needs.block) % needs.block;
    gsp_dense padded;
    *usable = view;
    if (view.memory == GSP_DEVICE && (view.cols > 1 || gsp_view_is_contiguous(view)) && padding == 0 &&
        ((uintptr_t)view.data & (needs.alignment - 1)) == 0)
        return GSP_OK;
    GSP_TRY(stage_view(context, stage, view, view.rows + padding, view.transposed && !needs.by_column, &padded));
    *usable = gsp_view_block(padded, 0, 0, view.rows, view.cols);
    if (!read) return GSP_OK;
    GSP_TRY(gsp_view_scale(context, 0, gsp_view_block(padded, view.rows, 0, padding, view.cols)));
    return gsp_view_copy(context, view, *usable);
}

static gsp_product make_product(double alpha, gsp_dense x, double beta, gsp_dense y) {
    gsp_strided from = gsp_view_strided(x), to = gsp_view_strided(y);
    return (gsp_product){y.type,          alpha,           beta,          from.data,    to.data, (int32_t)y.cols,
                         from.row_stride, from.col_stride, to.row_stride, to.col_stride};
}

/* The kernels multiply the padding of the last block column by zeros, which gives NaN if it is not finite. */
static gsp_status multiply_ragged(const request *r, gsp_path path, const gsp_product *product, gsp_dense x,
                                  gsp_dense y) {
    gsp_context *context = r->matrix->context;
    finish_ragged_row_args args = {.product = *product};
    gsp_dense sums;
    GSP_TRY(gsp_matrix_row_reader(r->matrix, r->op, &args.matrix));
    GSP_TRY(stage_view(context, GSP_STAGE_WORK, y, (int64_t)args.matrix.sorted.rows * r->matrix->pattern->block_size,
                       false, &sums));
    gsp_product plain = make_product(1, x, 0, sums);
    GSP_TRY(multiply(r, path, &plain));
    args.sums = sums.data;
    return gsp_run(context, GSP_ITEM_finish_ragged_row, y.type, y.rows, &args);
}

static gsp_status multiply_columns(const request *r, gsp_dense x, gsp_dense y) {
    gsp_matrix *matrix = r->matrix;
    gsp_context *context = matrix->context;
    int32_t block = matrix->pattern->block_size;
    bool is_ragged = block > 1 && (int32_t)x.rows % block != 0 && !r->compensated;
    gsp_dense by_column = {.cols = x.cols}, usable_x, usable_y;
    if (matrix->pattern->stored.ptr && context->backend->vendor && gsp_matrix_path(matrix, r->op) == GSP_PATH_VENDOR)
        GSP_TRY(
            gsp_find_long_rows(matrix->pattern, r->op, &matrix->pattern->stored)); /* they may rule the vendor out */
    gsp_path path = is_ragged ? choose_path(r, by_column, by_column) : choose_path(r, x, y);
    const gsp_vendor *vendor = path == GSP_PATH_VENDOR ? context->backend->vendor : NULL;
    vector_needs needs = {.block = path == GSP_PATH_PACKED ? matrix->packing[r->op].packed.slices.block : block,
                          .alignment = vendor ? vendor->vector_alignment : 1,
                          .by_column = is_ragged};
    GSP_TRY(reach(context, is_ragged ? (vector_needs){.block = 1, .alignment = 1} : needs, GSP_STAGE_Y, y, r->beta != 0,
                  &usable_y));
    /* The vendors disagree on empty shapes and on alpha == 0, so those never reach them. */
    if (r->alpha == 0 || x.rows == 0 || !matrix->values.rows) {
        GSP_TRY(gsp_view_scale(context, r->beta, usable_y));
    } else {
        GSP_TRY(reach(context, needs, GSP_STAGE_X, x, true, &usable_x));
        gsp_product product = make_product(r->alpha, usable_x, r->beta, usable_y);
        GSP_TRY(is_ragged ? multiply_ragged(r, path, &product, usable_x, usable_y) : multiply(r, path, &product));
    }
    return usable_y.data == y.data ? GSP_OK : gsp_view_copy(context, usable_y, y);
}

static gsp_status spmv(request r, gsp_dense x, gsp_dense y) {
    GSP_RANGE("gsp_spmv");
    gsp_matrix *matrix = r.matrix;
    gsp_op op = r.op;
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    const gsp_pattern *pattern = matrix->pattern;
    GSP_TRY(gsp_check_op(context, op));
    GSP_TRY(gsp_matrix_check_values(matrix));
    gsp_operands o = {.context = context, .type = matrix->values.type};
    int64_t x_rows = op == GSP_NORMAL ? pattern->cols : pattern->rows;
    GSP_TRY(gsp_check_operand(&o, "x", x_rows, x.rows == 1 && x.cols == x_rows ? 1 : x.cols, &x));
    GSP_TRY(gsp_check_operand(&o, "y", op == GSP_NORMAL ? pattern->rows : pattern->cols, x.cols, &y));
    GSP_REQUIRE(context, !gsp_views_overlap(x, y), "x and y overlap");
    GSP_REQUIRE(context, !gsp_views_overlap(y, matrix->values), "y overlaps the matrix's values");
    GSP_TRY(gsp_view_check_writable(context, "y", y));
    GSP_REQUIRE(context, !r.compensated || op == GSP_NORMAL || gsp_is_indexed(pattern),
                "transposed compensated products need CSR, BSR or COO");
    if (pattern->format == GSP_FORMAT_DENSE && y.cols > 1 && !r.compensated)
        return gsp_dense_gemm(context, r.alpha,
                              op == GSP_NORMAL ? matrix->values : gsp_dense_transposed(matrix->values), x, r.beta, y);

    r.alpha = gsp_round_to(y.type, r.alpha);
    r.beta = gsp_round_to(y.type, r.beta);
    int64_t most = r.compensated || matrix->packing[op].rounded.data ? 1 : GSP_MAX_COLUMNS;
    if (y.cols == 1 && y.rows > 0) GSP_TRY(multiply_columns(&r, x, y));
    for (int64_t j = 0; j < y.cols && y.cols > 1 && y.rows > 0; j += most) {
        int64_t columns = gsp_min(most, y.cols - j);
        GSP_TRY(
            multiply_columns(&r, gsp_view_block(x, 0, j, x.rows, columns), gsp_view_block(y, 0, j, y.rows, columns)));
    }
    return o.waits ? context->backend->wait(context) : GSP_OK;
}

gsp_status gsp_spmv(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y) {
    return spmv((request){matrix, op, false, true, alpha, beta}, x, y);
}

gsp_status gsp_spmv_unrounded(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y) {
    return spmv((request){matrix, op, false, false, alpha, beta}, x, y);
}

gsp_status gsp_spmv_compensated(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y) {
    return spmv((request){matrix, op, true, false, alpha, beta}, x, y);
}
