/* Changing a matrix's values: updates and edits. */
#include "core/profile.h"
#include "matrix/matrix.h"

#include <inttypes.h>

gsp_status gsp_matrix_check_not_editing(const gsp_matrix *matrix) {
    if (matrix->editing)
        return GSP_FAIL(matrix->context, GSP_ERROR_STATE, "the matrix is being edited: call gsp_matrix_edit_end first");
    return GSP_OK;
}

gsp_status gsp_matrix_check_values(const gsp_matrix *matrix) {
    GSP_TRY(gsp_matrix_check_not_editing(matrix));
    if (matrix->abandoned)
        return GSP_FAIL(matrix->context, GSP_ERROR_STATE, "the matrix was wrapped and has been destroyed");
    if (matrix->damaged)
        return GSP_FAIL(matrix->context, GSP_ERROR_STATE, "the matrix's last update failed: update it again");
    return GSP_OK;
}

gsp_status gsp_matrix_check_like_values(const gsp_matrix *matrix, bool any_type, gsp_dense *view) {
    gsp_context *context = matrix->context;
    gsp_dense own = matrix->values;
    GSP_TRY(gsp_view_check(context, "values", view));
    GSP_REQUIRE(context, any_type || view->type == own.type, "values is %s but the matrix is %s",
                gsp_type_name(view->type), gsp_type_name(own.type));
    if (matrix->pattern->format != GSP_FORMAT_DENSE && view->rows == 1 && view->cols == own.rows)
        *view = gsp_dense_transposed(*view);
    GSP_REQUIRE(context, view->rows == own.rows && view->cols == own.cols,
                "values is %" PRId64 " x %" PRId64 " but the matrix stores %" PRId64 " x %" PRId64, view->rows,
                view->cols, own.rows, own.cols);
    return GSP_OK;
}

bool gsp_matrix_differs(const gsp_matrix *matrix, uint64_t version) {
    return matrix->version != version || matrix->wrapped || matrix->updated_by_graph;
}

static gsp_status end_change(gsp_matrix *matrix, int32_t packed_slices, gsp_status status) {
    matrix->version++;
    matrix->updated_by_graph |= matrix->context->backend->is_capturing(matrix->context);
    if (status == GSP_OK) status = gsp_matrix_repack(matrix, packed_slices);
    matrix->damaged = status != GSP_OK;
    return status;
}

gsp_status gsp_matrix_changed(gsp_matrix *matrix, gsp_status status) {
    return end_change(matrix, 0, status);
}

static bool takes_stages(const gsp_matrix *matrix, gsp_dense values) {
    const gsp_packing *packing = &matrix->packing[GSP_NORMAL];
    return packing->layout && packing->layout->early_stages > 0 && !packing->rounded.data &&
           values.memory == GSP_HOST && gsp_view_is_contiguous(values) &&
           !matrix->context->backend->is_capturing(matrix->context);
}

/* Packs all but the last stage. */
static gsp_status send_in_stages(gsp_matrix *matrix, gsp_dense values, gsp_update_stage *done) {
    const gsp_layout *layout = matrix->packing[GSP_NORMAL].layout;
    size_t element = gsp_type_bytes(values.type);
    for (int32_t n = 0; n <= layout->early_stages; n++) {
        gsp_update_stage next =
            n < layout->early_stages ? layout->stage[n] : (gsp_update_stage){done->slices, values.rows};
        size_t start = (size_t)done->values * element, bytes = (size_t)next.values * element - start;
        gsp_transfer part = {
            (char *)matrix->values.data + start, (const char *)values.data + start, bytes, 1, bytes, bytes};
        GSP_TRY(matrix->context->backend->copy_beside(matrix->context, &part, n == 0));
        GSP_TRY(gsp_matrix_repack_slices(matrix, GSP_NORMAL, done->slices, next.slices));
        *done = next;
    }
    return GSP_OK;
}

static gsp_status update(gsp_matrix *matrix, gsp_dense values, bool may_wait) {
    GSP_RANGE("gsp_matrix_update");
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    GSP_TRY(gsp_matrix_check_not_editing(matrix));
    GSP_TRY(gsp_matrix_check_like_values(matrix, false, &values));
    if (gsp_views_coincide(values, matrix->values)) return gsp_matrix_changed(matrix, GSP_OK);
    GSP_REQUIRE(context, !gsp_views_overlap(values, matrix->values), "values overlaps the matrix's own values");
    bool waits = may_wait && values.memory == GSP_HOST;
    if (waits) GSP_TRY(gsp_check_may_wait(context));
    gsp_update_stage done = {0};
    gsp_status status = takes_stages(matrix, values) ? send_in_stages(matrix, values, &done)
                                                     : gsp_view_copy(context, values, matrix->values);
    if ((status == GSP_ERROR_MEMORY || status == GSP_ERROR_STATE) && done.values == 0)
        return status; /* for want of staging, so before any write */
    /* Before the repacking, which the caller need not wait for. */
    if (waits && status == GSP_OK) status = context->backend->wait(context);
    return end_change(matrix, done.slices, status);
}

gsp_status gsp_matrix_update(gsp_matrix *matrix, gsp_dense values) {
    return update(matrix, values, true);
}

gsp_status gsp_matrix_update_async(gsp_matrix *matrix, gsp_dense values) {
    return update(matrix, values, false);
}

gsp_status gsp_matrix_edit_begin(gsp_matrix *matrix, gsp_dense *values) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_REQUIRE_POINTER(matrix->context, values);
    GSP_TRY(gsp_matrix_check_values(matrix));
    matrix->editing = true;
    *values = matrix->values;
    return GSP_OK;
}

gsp_status gsp_matrix_edit_end(gsp_matrix *matrix) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, matrix);
    if (!matrix->editing)
        return GSP_FAIL(matrix->context, GSP_ERROR_STATE, "no edit is open: call gsp_matrix_edit_begin first");
    matrix->editing = false;
    return gsp_matrix_changed(matrix, GSP_OK);
}
