/* Sums, dot products and norms. The order of the additions depends on the shapes and the back end alone. */
#include "dense/operands.h"
#include "gpusparse/arithmetic.h"

enum {
    FEWEST_PER_ITEM = 16,
    MOST_GPU_ITEMS = 1 << 16,
    CPU_PER_ITEM = 4096
};

static gsp_status queue_reduction(gsp_context *context, reduce_values_args args, gsp_dense result) {
    int64_t elements = args.a.rows * args.a.cols;
    bool interleaved = context->backend->has_own_memory; /* a GPU's neighbouring threads read neighbouring elements */
    int64_t count = interleaved ? gsp_min(gsp_divide_up(elements, FEWEST_PER_ITEM), MOST_GPU_ITEMS)
                                : gsp_divide_up(elements, CPU_PER_ITEM);
    args.per_item = interleaved ? gsp_divide_up(elements, gsp_max(count, 1)) : CPU_PER_ITEM;
    args.start_step = interleaved ? 1 : args.per_item;
    args.step = interleaved ? count : 1;
    void *room; /* for every level of the tree */
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK, (2 * count + 1) * (int64_t)sizeof(gsp_partial), &room));
    args.partials = room;
    GSP_TRY(gsp_run(context, GSP_ITEM_reduce_values, result.type, count, &args));
    for (gsp_partial *level = args.partials;; level += count, count = gsp_divide_up(count, GSP_FAN_IN)) {
        GSP_TRY(GSP_RUN_TYPED(context, reduce_partials, result.type, gsp_max(gsp_divide_up(count, GSP_FAN_IN), 1),
                              .what = args.what, .partials = level, .count = count, .merged = level + count,
                              .result = result.data));
        if (count <= GSP_FAN_IN) return GSP_OK;
    }
}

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
    GSP_TRY(queue_reduction(context, args, result));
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
