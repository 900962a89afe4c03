#include "dense/operands.h"

#include <inttypes.h>

gsp_status gsp_check_operand(gsp_operands *o, const char *name, int64_t rows, int64_t cols, gsp_dense *view) {
    gsp_context *context = o->context;
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_view_check(context, name, view));
    GSP_REQUIRE(context, view->type == o->type, "%s is %s, but must be %s", name, gsp_type_name(view->type),
                gsp_type_name(o->type));
    if (rows != cols && (rows == 1 || cols == 1) && view->rows == cols && view->cols == rows)
        *view = gsp_dense_transposed(*view);
    GSP_REQUIRE(context, view->rows == rows && view->cols == cols,
                "%s is %" PRId64 " x %" PRId64 ", but must be %" PRId64 " x %" PRId64, name, view->rows, view->cols,
                rows, cols);
    o->waits |= view->memory == GSP_HOST;
    return view->memory == GSP_HOST ? gsp_check_may_wait(context) : GSP_OK;
}

static gsp_status reach(gsp_context *context, gsp_stage stage, unsigned flags, gsp_dense *view) {
    bool tight = gsp_view_is_contiguous(*view) && (!view->transposed || view->rows == 1 || view->cols == 1);
    if (view->memory == GSP_DEVICE && (tight || !(flags & GSP_TIGHT))) return GSP_OK;
    gsp_dense given = *view;
    void *data;
    GSP_TRY(gsp_context_stage(context, stage, view->rows * view->cols * (int64_t)gsp_type_bytes(view->type), &data));
    view->transposed &= !(flags & GSP_TIGHT);
    *view = gsp_view_tight(*view, data);
    return flags & GSP_READ ? gsp_view_copy(context, given, *view) : GSP_OK;
}

gsp_status gsp_take_input(gsp_operands *o, const char *name, int64_t rows, int64_t cols, unsigned flags,
                          gsp_dense *view) {
    GSP_TRY(gsp_check_operand(o, name, rows, cols, view));
    o->inputs[o->input_count].name = name;
    o->inputs[o->input_count].view = *view;
    o->inputs[o->input_count].flags = flags;
    return reach(o->context, o->input_count++ ? GSP_STAGE_Z : GSP_STAGE_X, flags | GSP_READ, view);
}

gsp_status gsp_check_apart(const gsp_operands *o, const char *name, gsp_dense written) {
    for (int i = 0; i < o->input_count; i++) {
        bool in_place = (o->inputs[i].flags & GSP_IN_PLACE) && gsp_views_coincide(o->inputs[i].view, written);
        GSP_REQUIRE(o->context, in_place || !gsp_views_overlap(o->inputs[i].view, written), "%s and %s overlap",
                    o->inputs[i].name, name);
    }
    return GSP_OK;
}

gsp_status gsp_take_output(gsp_operands *o, const char *name, int64_t rows, int64_t cols, unsigned flags,
                           gsp_dense *view) {
    GSP_TRY(gsp_check_operand(o, name, rows, cols, view));
    GSP_TRY(gsp_check_apart(o, name, *view));
    GSP_TRY(gsp_view_check_writable(o->context, name, *view));
    o->output = *view;
    GSP_TRY(reach(o->context, GSP_STAGE_Y, flags, view));
    o->usable_output = *view;
    return GSP_OK;
}

gsp_status gsp_operands_finish(const gsp_operands *o) {
    if (o->usable_output.data != o->output.data) GSP_TRY(gsp_view_copy(o->context, o->usable_output, o->output));
    return o->waits ? o->context->backend->wait(o->context) : GSP_OK;
}
