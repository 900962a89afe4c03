/* Sums, dot products and norms. The order of the additions depends on the shapes and the back end alone. */
#include "dense/operands.h"
#include "gpusparse/arithmetic.h"

static gsp_status reduce(gsp_context *context, gsp_reduction what, gsp_dense a, gsp_dense b, gsp_summation summation,
                         gsp_dense result) {
    gsp_operands o = {.context = context, .type = a.type};
    GSP_REQUIRE(context, (unsigned)summation <= GSP_SUM_COMPENSATED, "the summation %d is unknown", (int)summation);
    GSP_TRY(gsp_take_input(&o, "a", a.rows, a.cols, 0, &a));
    if (what == GSP_REDUCE_DOT) GSP_TRY(gsp_take_input(&o, "b", a.rows, a.cols, 0, &b));
    GSP_TRY(gsp_take_output(&o, "result", 1, 1, 0, &result));
    reduce_values_args args = {.what = what,
                               .exactly = summation == GSP_SUM_COMPENSATED,
                               .a = gsp_view_strided(a),
                               .b = gsp_view_strided(what == GSP_REDUCE_DOT ? b : a)};
    gsp_run_along_memory((gsp_strided *[]){&args.b, &args.a}, 2, &args.a);
    GSP_TRY(context->backend->reduce(context, args, result.type, result.data));
    return gsp_operands_finish(&o);
}

gsp_status gsp_dense_sum(gsp_context *context, gsp_dense a, gsp_summation summation, gsp_dense result) {
    return reduce(context, GSP_REDUCE_SUM, a, a, summation, result);
}

gsp_status gsp_dense_dot(gsp_context *context, gsp_dense a, gsp_dense b, gsp_summation summation, gsp_dense result) {
    return reduce(context, GSP_REDUCE_DOT, a, b, summation, result);
}

gsp_status gsp_dense_norm(gsp_context *context, gsp_dense a, gsp_norm norm, gsp_summation summation, gsp_dense result) {
    GSP_REQUIRE(context, (unsigned)norm <= GSP_NORM_MAX, "the norm %d is unknown", (int)norm);
    return reduce(context, (gsp_reduction)norm, a, a, summation, result);
}
