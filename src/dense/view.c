#include "dense/view.h"

#include <inttypes.h>

gsp_dense gsp_dense_view(void *data, gsp_type type, gsp_memory memory, int64_t rows, int64_t cols, int64_t ld) {
    return (gsp_dense){.data = data, .rows = rows, .cols = cols, .ld = ld, .type = type, .memory = memory};
}

static gsp_status check_layout(const gsp_context *context, const char *name, gsp_dense *view) {
    GSP_TRY(gsp_check_type(context, name, view->type));
    GSP_REQUIRE(context, view->rows >= 0 && view->cols >= 0, "%s has the negative shape %" PRId64 " x %" PRId64, name,
                view->rows, view->cols);
    if (view->ld == 0) view->ld = gsp_max(gsp_view_run_length(*view), 1);
    GSP_REQUIRE(context, view->ld >= gsp_view_run_length(*view), "%s.ld is %" PRId64 ", less than its %" PRId64 " %s",
                name, view->ld, gsp_view_run_length(*view), view->transposed ? "columns" : "rows");
    if ((double)view->ld * (double)gsp_view_runs(*view) * (double)gsp_type_bytes(view->type) > (double)GSP_MAX_BYTES)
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

gsp_status gsp_view_check_writable(const gsp_context *context, const char *name, gsp_dense view) {
    GSP_REQUIRE(context, !view.read_only, "%s is read-only: a matrix's values can be written only inside an edit",
                name);
    return GSP_OK;
}

gsp_status gsp_view_shape(const gsp_context *context, gsp_type type, int64_t rows, int64_t cols, gsp_dense *view) {
    *view = gsp_dense_view(NULL, type, GSP_DEVICE, rows, cols, 0);
    return check_layout(context, "the dense matrix", view);
}

gsp_dense gsp_dense_transposed(gsp_dense dense) {
    gsp_dense result = dense;
    result.owner = NULL;
    result.rows = dense.cols;
    result.cols = dense.rows;
    result.transposed = !dense.transposed;
    return result;
}

gsp_dense gsp_view_block(gsp_dense view, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    gsp_strided at = gsp_view_strided(view);
    if (rows > 0 && cols > 0)
        view.data =
            (char *)view.data + (row * at.row_stride + col * at.col_stride) * (int64_t)gsp_type_bytes(view.type);
    view.rows = rows;
    view.cols = cols;
    view.owner = NULL;
    return view;
}

gsp_status gsp_check_window(const gsp_context *context, int64_t row, int64_t col, int64_t rows, int64_t cols,
                            int64_t height, int64_t width) {
    GSP_REQUIRE(context, row >= 0 && col >= 0 && rows >= 0 && cols >= 0 && rows <= height - row && cols <= width - col,
                "%" PRId64 " x %" PRId64 " elements from (%" PRId64 ", %" PRId64 ") do not lie within %" PRId64
                " x %" PRId64,
                rows, cols, row, col, height, width);
    return GSP_OK;
}

gsp_status gsp_dense_block(gsp_dense dense, int64_t row, int64_t col, int64_t rows, int64_t cols, gsp_dense *block) {
    GSP_REQUIRE_POINTER(NULL, block);
    GSP_TRY(check_layout(NULL, "dense", &dense));
    GSP_TRY(gsp_check_window(NULL, row, col, rows, cols, dense.rows, dense.cols));
    GSP_REQUIRE(NULL, dense.data || rows == 0 || cols == 0, "dense is NULL");
    *block = gsp_view_block(dense, row, col, rows, cols);
    return GSP_OK;
}

gsp_status gsp_dense_row(gsp_dense dense, int64_t row, gsp_dense *view) {
    return gsp_dense_block(dense, row, 0, 1, dense.cols, view);
}

gsp_status gsp_dense_column(gsp_dense dense, int64_t col, gsp_dense *view) {
    return gsp_dense_block(dense, 0, col, dense.rows, 1, view);
}

gsp_dense gsp_view_tight(gsp_dense view, void *data) {
    view.data = data;
    view.memory = GSP_DEVICE;
    view.ld = gsp_max(gsp_view_run_length(view), 1);
    return view;
}

int64_t gsp_view_span_bytes(gsp_dense view) {
    if (view.rows == 0 || view.cols == 0) return 0;
    return ((gsp_view_runs(view) - 1) * view.ld + gsp_view_run_length(view)) * (int64_t)gsp_type_bytes(view.type);
}

bool gsp_views_overlap(gsp_dense a, gsp_dense b) {
    int64_t a_from_b = (int64_t)((uintptr_t)a.data - (uintptr_t)b.data);
    int64_t a_span = gsp_view_span_bytes(a), b_span = gsp_view_span_bytes(b);
    if (a_span == 0 || b_span == 0 || a_from_b >= b_span || a_from_b + a_span <= 0) return false;
    int64_t a_bytes = (int64_t)gsp_type_bytes(a.type), b_bytes = (int64_t)gsp_type_bytes(b.type);
    for (int64_t run = 0; run < gsp_view_runs(a); run++) {
        int64_t begin = a_from_b + run * a.ld * a_bytes, end = begin + gsp_view_run_length(a) * a_bytes;
        /* The first run of b that ends after this one begins. */
        int64_t past = begin - gsp_view_run_length(b) * b_bytes, other = past < 0 ? 0 : past / (b.ld * b_bytes) + 1;
        if (other < gsp_view_runs(b) && other * b.ld * b_bytes < end) return true;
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
                                                           .bytes = (size_t)gsp_view_run_length(to) * bytes,
                                                           .runs = (size_t)gsp_view_runs(to),
                                                           .to_pitch = (size_t)to.ld * bytes,
                                                           .from_pitch = (size_t)from.ld * bytes});
}

void gsp_run_along_memory(gsp_strided *const *views, int count, const gsp_strided *leader) {
    bool by_row = leader->cols > 1 && (leader->rows == 1 || leader->col_stride < leader->row_stride), gapless = true;
    for (int i = 0; i < count; i++) {
        gsp_strided *v = views[i];
        if (by_row) *v = (gsp_strided){v->data, v->cols, v->rows, v->col_stride, v->row_stride};
        gapless &= v->col_stride == v->rows * v->row_stride;
    }
    for (int i = 0; i < count && gapless; i++) {
        views[i]->rows *= views[i]->cols;
        views[i]->cols = 1;
    }
}

gsp_status gsp_view_combine(gsp_context *context, gsp_combination how, double alpha, gsp_strided a, double beta,
                            gsp_strided b, gsp_dense c) {
    combine_values_args args = {
        how, alpha, beta, a, b, gsp_view_strided(c), gsp_elements_per_item(context, GSP_RUN_ELEMENTS)};
    gsp_strided *all[] = {&args.a, &args.b, &args.c};
    gsp_run_along_memory(all, 3, &args.c);
    return gsp_run(context, GSP_ITEM_combine_values, c.type, gsp_divide_up(c.rows * c.cols, args.per_item), &args);
}

gsp_status gsp_view_scale(gsp_context *context, double factor, gsp_dense view) {
    gsp_strided self = gsp_view_strided(view);
    return gsp_view_combine(context, factor == 0 ? GSP_COMBINE_FILL : GSP_COMBINE_SCALE, factor == 0 ? 0 : factor, self,
                            0, self, view);
}

static gsp_status copy_elements(gsp_context *context, gsp_dense from, gsp_dense to) {
    return gsp_view_combine(context, GSP_COMBINE_COPY, 0, gsp_view_strided(from), 0, gsp_view_strided(from), to);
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
    GSP_TRY(gsp_view_check_writable(context, "to", to));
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
