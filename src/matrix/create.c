/* The constructors that take the caller's arrays. */
#include "matrix/descriptor.h"

static gsp_status begin(gsp_context *context, gsp_matrix **matrix) {
    GSP_REQUIRE_POINTER(context, matrix);
    *matrix = NULL;
    GSP_REQUIRE_POINTER(NULL, context);
    return gsp_check_may_wait(context);
}

static gsp_status check_borrowable(const gsp_context *context, gsp_dense values) {
    GSP_REQUIRE(context, values.memory == GSP_DEVICE,
                "only device arrays can be wrapped: set memory to GSP_DEVICE, or upload host arrays");
    return GSP_OK;
}

static gsp_status take_values(gsp_matrix *matrix, gsp_dense values, bool borrow) {
    matrix->wrapped = borrow;
    if (borrow) {
        matrix->values = values;
        return GSP_OK;
    }
    GSP_TRY(gsp_matrix_allocate_values(matrix, values));
    return gsp_view_copy(matrix->context, values, matrix->values);
}

static gsp_status make_sparse(gsp_context *context, const gsp_descriptor *descriptor, bool borrow,
                              gsp_matrix **matrix) {
    if (borrow) GSP_TRY(check_borrowable(context, descriptor->values));
    GSP_TRY(gsp_matrix_new(context, NULL, matrix));
    gsp_status status = gsp_import_pattern((*matrix)->pattern, descriptor, borrow);
    if (status == GSP_OK) status = take_values(*matrix, descriptor->values, borrow);
    if (status == GSP_OK) status = context->backend->wait(context);
    return gsp_matrix_finish(matrix, status);
}

static gsp_status make_csr(gsp_context *context, const gsp_csr *csr, bool borrow, gsp_matrix **matrix) {
    gsp_descriptor descriptor;
    GSP_TRY(begin(context, matrix));
    GSP_TRY(gsp_describe_csr(context, csr, &descriptor));
    return make_sparse(context, &descriptor, borrow, matrix);
}

static gsp_status make_bsr(gsp_context *context, const gsp_bsr *bsr, bool borrow, gsp_matrix **matrix) {
    gsp_descriptor descriptor;
    GSP_TRY(begin(context, matrix));
    GSP_TRY(gsp_describe_bsr(context, bsr, &descriptor));
    return make_sparse(context, &descriptor, borrow, matrix);
}

static gsp_status make_coo(gsp_context *context, const gsp_coo *coo, bool borrow, gsp_matrix **matrix) {
    gsp_descriptor descriptor;
    GSP_TRY(begin(context, matrix));
    GSP_TRY(gsp_describe_coo(context, coo, &descriptor));
    return make_sparse(context, &descriptor, borrow, matrix);
}

static gsp_status make_dia(gsp_context *context, const gsp_dia *dia, bool borrow, gsp_matrix **matrix) {
    gsp_descriptor descriptor;
    GSP_TRY(begin(context, matrix));
    GSP_TRY(gsp_describe_dia(context, dia, &descriptor));
    return make_sparse(context, &descriptor, borrow, matrix);
}

static gsp_status make_dense(gsp_context *context, gsp_dense dense, bool borrow, gsp_matrix **matrix) {
    GSP_TRY(begin(context, matrix));
    GSP_TRY(gsp_check_count(context, "rows", dense.rows));
    GSP_TRY(gsp_check_count(context, "cols", dense.cols));
    GSP_TRY(gsp_view_check(context, "dense", &dense));
    if (borrow) GSP_TRY(gsp_check_count(context, "ld", dense.ld));
    if (borrow) GSP_TRY(check_borrowable(context, dense));
    GSP_TRY(gsp_matrix_new(context, NULL, matrix));
    gsp_pattern *pattern = (*matrix)->pattern;
    pattern->format = GSP_FORMAT_DENSE;
    pattern->rows = (int32_t)dense.rows;
    pattern->cols = (int32_t)dense.cols;
    gsp_status status = take_values(*matrix, dense, borrow);
    if (status == GSP_OK) status = context->backend->wait(context);
    return gsp_matrix_finish(matrix, status);
}

gsp_status gsp_matrix_share_pattern(gsp_matrix *source, gsp_dense values, gsp_matrix **matrix) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    *matrix = NULL;
    GSP_REQUIRE_POINTER(NULL, source);
    gsp_context *context = source->context;
    GSP_TRY(gsp_matrix_check_like_values(source, true, &values));
    GSP_TRY(gsp_matrix_new(context, source->pattern, matrix));
    gsp_dense like = source->values;
    like.type = values.type;
    gsp_status status = gsp_matrix_allocate_values(*matrix, like);
    if (status == GSP_OK) status = gsp_matrix_update(*matrix, values);
    return gsp_matrix_finish(matrix, status);
}

gsp_status gsp_matrix_upload_csr(gsp_context *context, const gsp_csr *csr, gsp_matrix **matrix) {
    return make_csr(context, csr, false, matrix);
}

gsp_status gsp_matrix_upload_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_matrix **matrix) {
    return make_bsr(context, bsr, false, matrix);
}

gsp_status gsp_matrix_upload_coo(gsp_context *context, const gsp_coo *coo, gsp_matrix **matrix) {
    return make_coo(context, coo, false, matrix);
}

gsp_status gsp_matrix_upload_dia(gsp_context *context, const gsp_dia *dia, gsp_matrix **matrix) {
    return make_dia(context, dia, false, matrix);
}

gsp_status gsp_matrix_upload_dense(gsp_context *context, gsp_dense dense, gsp_matrix **matrix) {
    return make_dense(context, dense, false, matrix);
}

gsp_status gsp_matrix_wrap_csr(gsp_context *context, const gsp_csr *csr, gsp_matrix **matrix) {
    return make_csr(context, csr, true, matrix);
}

gsp_status gsp_matrix_wrap_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_matrix **matrix) {
    return make_bsr(context, bsr, true, matrix);
}

gsp_status gsp_matrix_wrap_coo(gsp_context *context, const gsp_coo *coo, gsp_matrix **matrix) {
    return make_coo(context, coo, true, matrix);
}

gsp_status gsp_matrix_wrap_dia(gsp_context *context, const gsp_dia *dia, gsp_matrix **matrix) {
    return make_dia(context, dia, true, matrix);
}

gsp_status gsp_matrix_wrap_dense(gsp_context *context, gsp_dense dense, gsp_matrix **matrix) {
    return make_dense(context, dense, true, matrix);
}
