/* Element-wise arithmetic, and GEMM. */
#include "gpusparse/arithmetic.h"

#include "dense/operands.h"

static gsp_status combine(const gsp_operands *o, gsp_combination how, double alpha, gsp_strided a, double beta,
                          gsp_strided b) {
    GSP_TRY(gsp_view_combine(o->context, how, alpha, a, beta, b, o->usable_output));
    return gsp_operands_finish(o);
}

gsp_status gsp_dense_fill(gsp_context *context, double value, gsp_dense a) {
    gsp_operands o = {.context = context, .type = a.type};
    GSP_TRY(gsp_take_output(&o, "a", a.rows, a.cols, 0, &a));
    return combine(&o, GSP_COMBINE_FILL, value, gsp_view_strided(a), 0, gsp_view_strided(a));
}

gsp_status gsp_dense_zero(gsp_context *context, gsp_dense a) {
    return gsp_dense_fill(context, 0, a);
}

gsp_status gsp_dense_scale(gsp_context *context, double alpha, gsp_dense a) {
    gsp_operands o = {.context = context, .type = a.type};
    GSP_TRY(gsp_take_output(&o, "a", a.rows, a.cols, GSP_READ, &a));
    GSP_TRY(gsp_view_scale(context, gsp_round_to(a.type, alpha), a));
    return gsp_operands_finish(&o);
}

gsp_status gsp_dense_axpby(gsp_context *context, double alpha, gsp_dense x, double beta, gsp_dense y) {
    gsp_operands o = {.context = context, .type = x.type};
    alpha = gsp_round_to(x.type, alpha);
    beta = gsp_round_to(x.type, beta);
    GSP_TRY(gsp_take_input(&o, "x", x.rows, x.cols, GSP_IN_PLACE, &x));
    GSP_TRY(gsp_take_output(&o, "y", x.rows, x.cols, beta == 0 ? 0 : GSP_READ, &y));
    if (alpha != 0)
        return combine(&o, beta == 0 ? GSP_COMBINE_SCALE : GSP_COMBINE_AXPBY, alpha, gsp_view_strided(x), beta,
                       gsp_view_strided(y));
    GSP_TRY(gsp_view_scale(context, beta, y));
    return gsp_operands_finish(&o);
}

gsp_status gsp_dense_axpy(gsp_context *context, double alpha, gsp_dense x, gsp_dense y) {
    return gsp_dense_axpby(context, alpha, x, 1, y);
}

gsp_status gsp_dense_elementwise(gsp_context *context, gsp_dense a, gsp_elementwise_op op, gsp_dense b, gsp_dense c) {
    gsp_operands o = {.context = context, .type = a.type};
    GSP_REQUIRE(context, (unsigned)op <= GSP_DIVIDE, "the operator %d is unknown", (int)op);
    GSP_TRY(gsp_take_input(&o, "a", a.rows, a.cols, GSP_IN_PLACE, &a));
    GSP_TRY(gsp_take_input(&o, "b", a.rows, a.cols, GSP_IN_PLACE, &b));
    GSP_TRY(gsp_take_output(&o, "c", a.rows, a.cols, 0, &c));
    return combine(&o, (gsp_combination)op, 0, gsp_view_strided(a), 0, gsp_view_strided(b));
}

gsp_status gsp_dense_scale_by_diagonal(gsp_context *context, gsp_side side, gsp_dense d, gsp_dense a, gsp_dense c) {
    gsp_operands o = {.context = context, .type = a.type};
    GSP_REQUIRE(context, side == GSP_LEFT || side == GSP_RIGHT, "the side %d is unknown", (int)side);
    GSP_TRY(gsp_take_input(&o, "a", a.rows, a.cols, GSP_IN_PLACE, &a));
    GSP_TRY(gsp_take_input(&o, "d", side == GSP_LEFT ? a.rows : a.cols, 1, 0, &d));
    GSP_TRY(gsp_take_output(&o, "c", a.rows, a.cols, 0, &c));
    int64_t step = gsp_view_strided(d).row_stride;
    gsp_strided repeated = {d.data, a.rows, a.cols, side == GSP_LEFT ? step : 0, side == GSP_LEFT ? 0 : step};
    return combine(&o, GSP_COMBINE_MULTIPLY, 0, gsp_view_strided(a), 0, repeated);
}

/* BLAS wants c by column, and c^T = b^T a^T. */
static gsp_status multiply(gsp_context *context, double alpha, gsp_dense a, gsp_dense b, double beta, gsp_dense c) {
    gsp_dense left = c.transposed ? gsp_dense_transposed(b) : a, right = c.transposed ? gsp_dense_transposed(a) : b;
    GSP_TRY(gsp_check_count(context, "a dimension", gsp_max(gsp_max(a.rows, a.cols), b.cols)));
    GSP_TRY(gsp_check_count(context, "a leading dimension", gsp_max(gsp_max(a.ld, b.ld), c.ld)));
    return context->backend->gemm(context,
                                  &(gsp_gemm){c.type, alpha, beta, (int32_t)left.rows, (int32_t)right.cols,
                                              (int32_t)a.cols, (int32_t)left.ld, (int32_t)right.ld, (int32_t)c.ld,
                                              left.transposed, right.transposed, left.data, right.data, c.data});
}

gsp_status gsp_dense_gemm(gsp_context *context, double alpha, gsp_dense a, gsp_dense b, double beta, gsp_dense c) {
    gsp_operands o = {.context = context, .type = a.type};
    alpha = gsp_round_to(a.type, alpha);
    beta = gsp_round_to(a.type, beta);
    GSP_TRY(gsp_take_input(&o, "a", a.rows, a.cols, 0, &a));
    GSP_TRY(gsp_take_input(&o, "b", a.cols, b.cols, 0, &b));
    GSP_TRY(gsp_take_output(&o, "c", a.rows, b.cols, beta == 0 ? 0 : GSP_READ, &c));
    bool empty = alpha == 0 || a.cols == 0 || c.rows == 0 || c.cols == 0;
    GSP_TRY(empty ? gsp_view_scale(context, beta, c) : multiply(context, alpha, a, b, beta, c));
    return gsp_operands_finish(&o);
}
