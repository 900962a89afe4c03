#include "dense/view.h"

#include <inttypes.h>

/* A view lies in memory as `runs` runs of `run_length` elements, `ld` apart. */
static int64_t run_length(gsp_dense view) {
    return view.transposed ? view.cols : view.rows;
}

static int64_t runs(gsp_dense view) {
    return view.transposed ? view.rows : view.cols;
}

gsp_dense gsp_dense_view(const void *data, gsp_type type, gsp_memory memory, int64_t rows, int64_t cols, int64_t ld) {
    return (gsp_dense){.data = (void *)data, .rows = rows, .cols = cols, .ld = ld, .type = type, .memory = memory};
}

static gsp_status check_layout(const gsp_context *context, const char *name, gsp_dense *view) {
    GSP_TRY(gsp_check_type(context, name, view->type));
    GSP_REQUIRE(context, view->rows >= 0 && view->cols >= 0, "%s has the negative shape %" PRId64 " x %" PRId64, name,
                view->rows, view->cols);
    if (view->ld == 0) view->ld = gsp_max(run_length(*view), 1);
    GSP_REQUIRE(context, view->ld >= run_length(*view), "%s.ld is %" PRId64 ", less than its %" PRId64 " %s", name,
                view->ld, run_length(*view), view->transposed ? "columns" : "rows");
    if ((double)view->ld * (double)runs(*view) * (double)gsp_type_bytes(view->type) > (double)GSP_MAX_BYTES)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "%s is too large: %" PRId64 " x %" PRId64, name, view->rows,
                        view->cols);
    return GSP_OK;
}

gsp_status gsp_view_check(gsp_context *context, const char *name, gsp_dense *view) {
    GSP_TRY(GSP_CHECK_RESERVED(context, name, view));
    GSP_TRY(gsp_check_memory(context, name, view->memory));
    GSP_TRY(check_layout(context, name, view));
    view->owner = NULL;
    if (!context->backend->has_own_memory) view->memory = GSP_DEVICE;
    if (view->rows == 0 || view->cols == 0) return GSP_OK;
    GSP_REQUIRE(context, view->data, "%s is NULL", name);
    GSP_REQUIRE(context, ((uintptr_t)view->data & (gsp_type_bytes(view->type) - 1)) == 0, "%s is not aligned for a %s",
                name, gsp_type_name(view->type));
    return context->backend->check_pointer(context, view->data, view->memory, name);
}

gsp_status gsp_view_shape(const gsp_context *context, gsp_type type, int64_t rows, int64_t cols, gsp_dense *view) {
    *view = gsp_dense_view(NULL, type, GSP_DEVICE, rows, cols, 0);
    return check_layout(context, "the dense matrix", view);
}

gsp_strided gsp_view_strided(gsp_dense view) {
    return (gsp_strided){view.data, view.rows, view.cols, view.transposed ? view.ld : 1, view.transposed ? 1 : view.ld};
}

gsp_dense gsp_view_transposed(gsp_dense view) {
    gsp_dense result = view;
    result.rows = view.cols;
    result.cols = view.rows;
    result.transposed = !view.transposed;
    return result;
}

gsp_dense gsp_view_column(gsp_dense view, int64_t col) {
    if (view.rows > 0)
        view.data = (char *)view.data + col * gsp_view_strided(view).col_stride * (int64_t)gsp_type_bytes(view.type);
    view.cols = 1;
    return view;
}

gsp_dense gsp_view_tight(gsp_dense view, void *data) {
    view.data = data;
    view.memory = GSP_DEVICE;
    view.ld = gsp_max(run_length(view), 1);
    return view;
}

int64_t gsp_view_span_bytes(gsp_dense view) {
    if (view.rows == 0 || view.cols == 0) return 0;
    return ((runs(view) - 1) * view.ld + run_length(view)) * (int64_t)gsp_type_bytes(view.type);
}

bool gsp_view_is_contiguous(gsp_dense view) {
    return runs(view) <= 1 || view.ld == run_length(view);
}

bool gsp_views_overlap(gsp_dense a, gsp_dense b) {
    int64_t a_from_b = (int64_t)((uintptr_t)a.data - (uintptr_t)b.data);
    int64_t a_span = gsp_view_span_bytes(a), b_span = gsp_view_span_bytes(b);
    if (a_span == 0 || b_span == 0 || a_from_b >= b_span || a_from_b + a_span <= 0) return false;
    int64_t a_bytes = (int64_t)gsp_type_bytes(a.type), b_bytes = (int64_t)gsp_type_bytes(b.type);
    for (int64_t run = 0; run < runs(a); run++) {
        int64_t begin = a_from_b + run * a.ld * a_bytes, end = begin + run_length(a) * a_bytes;
        /* The first run of b that ends after this one begins. */
        int64_t past = begin - run_length(b) * b_bytes, other = past < 0 ? 0 : past / (b.ld * b_bytes) + 1;
        if (other < runs(b) && other * b.ld * b_bytes < end) return true;
    }
    return false;
}

bool gsp_views_coincide(gsp_dense a, gsp_dense b) {
    gsp_strided p = gsp_view_strided(a), q = gsp_view_strided(b);
    return a.data == b.data && a.type == b.type && a.rows == b.rows && a.cols == b.cols &&
           (a.rows <= 1 || p.row_stride == q.row_stride) && (a.cols <= 1 || p.col_stride == q.col_stride);
}

/* Restates a vector as one run, or as runs of one element. */
static gsp_dense vector_as_runs(gsp_dense view, bool one_run) {
    gsp_strided strided = gsp_view_strided(view);
    int64_t length = view.rows * view.cols, stride = view.cols == 1 ? strided.row_stride : strided.col_stride;
    return one_run ? gsp_dense_view(view.data, view.type, view.memory, length, 1, length)
                   : gsp_dense_view(view.data, view.type, view.memory, 1, length, stride);
}

/* The views must have the same order. */
static gsp_status copy_runs(gsp_context *context, gsp_dense from, gsp_dense to) {
    if (gsp_view_is_contiguous(from) && gsp_view_is_contiguous(to))
        return gsp_copy_bytes(context, to.data, from.data, gsp_view_span_bytes(to));
    size_t bytes = gsp_type_bytes(to.type);
    return context->backend->copy(context, &(gsp_transfer){.to = to.data,
                                                           .from = from.data,
                                                           .bytes = (size_t)run_length(to) * bytes,
                                                           .runs = (size_t)runs(to),
                                                           .to_pitch = (size_t)to.ld * bytes,
                                                           .from_pitch = (size_t)from.ld * bytes});
}

static gsp_status copy_elements(gsp_context *context, gsp_dense from, gsp_dense to) {
    bool by_row = to.transposed && to.cols > 1;
    return GSP_RUN_TYPED(context, copy_value, to.type, to.rows * to.cols,
                         .from = gsp_view_strided(by_row ? gsp_view_transposed(from) : from),
                         .to = gsp_view_strided(by_row ? gsp_view_transposed(to) : to));
}

/* Only a kernel can change the order, so host views pass through device memory. */
static gsp_status copy_reordering(gsp_context *context, gsp_dense from, gsp_dense to) {
    int64_t bytes = to.rows * to.cols * (int64_t)gsp_type_bytes(to.type);
    void *stage = NULL;
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_COPY, bytes * ((from.memory == GSP_HOST) + (to.memory == GSP_HOST)),
                              &stage));
    if (from.memory == GSP_HOST) {
        GSP_TRY(copy_runs(context, from, gsp_view_tight(from, stage)));
        from = gsp_view_tight(from, stage);
        stage = (char *)stage + bytes;
    }
    if (to.memory == GSP_DEVICE) return copy_elements(context, from, to);
    GSP_TRY(copy_elements(context, from, gsp_view_tight(to, stage)));
    return copy_runs(context, gsp_view_tight(to, stage), to);
}

gsp_status gsp_view_copy(gsp_context *context, gsp_dense from, gsp_dense to) {
    if (to.rows == 0 || to.cols == 0) return GSP_OK;
    if (to.rows == 1 || to.cols == 1) {
        bool contiguous = gsp_view_is_contiguous(from) && gsp_view_is_contiguous(to);
        if (!contiguous && from.memory == GSP_DEVICE && to.memory == GSP_DEVICE)
            return copy_elements(context, from, to);
        return copy_runs(context, vector_as_runs(from, contiguous), vector_as_runs(to, contiguous));
    }
    return from.transposed == to.transposed ? copy_runs(context, from, to) : copy_reordering(context, from, to);
}

gsp_status gsp_dense_copy(gsp_context *context, gsp_dense from, gsp_dense to) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_view_check(context, "from", &from));
    GSP_TRY(gsp_view_check(context, "to", &to));
    GSP_REQUIRE(context, from.type == to.type, "from is %s but to is %s", gsp_type_name(from.type),
                gsp_type_name(to.type));
    GSP_REQUIRE(context, from.rows == to.rows && from.cols == to.cols,
                "from is %" PRId64 " x %" PRId64 " but to is %" PRId64 " x %" PRId64, from.rows, from.cols, to.rows,
                to.cols);
    if (gsp_views_coincide(from, to)) return GSP_OK;
    GSP_REQUIRE(context, !gsp_views_overlap(from, to), "from and to overlap");
    bool waits = from.memory == GSP_HOST || to.memory == GSP_HOST;
    if (waits) GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_view_copy(context, from, to));
    return waits ? context->backend->wait(context) : GSP_OK;
}
