/* Reductions, in parts whose size does not depend on the number of threads. */
#include "backends/cpu/cpu.h"

gsp_status gsp_cpu_reduce(gsp_context *context, reduce_values_args args, gsp_type type, void *result) {
    int64_t count = gsp_divide_up(args.a.rows * args.a.cols, GSP_REDUCED_ELEMENTS);
    void *room; /* for every level of the tree */
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK, (2 * count + 1) * (int64_t)sizeof(gsp_partial), &room));
    args.partials = room;
    GSP_TRY(gsp_run(context, GSP_ITEM_reduce_values, type, count, &args));
    for (gsp_partial *level = args.partials;; level += count, count = gsp_divide_up(count, GSP_FAN_IN)) {
        GSP_TRY(GSP_RUN_TYPED(context, reduce_partials, type, gsp_max(gsp_divide_up(count, GSP_FAN_IN), 1),
                              .what = args.what, .partials = level, .count = count, .merged = level + count,
                              .result = result));
        if (count <= GSP_FAN_IN) return GSP_OK;
    }
}

gsp_status gsp_cpu_average_diagonals(gsp_context *context, average_diagonal_args args, gsp_type type) {
    enum {
        ROWS_PER_PART = 256,
        MOST_PARTS = 4096
    };
    void *sums;
    args.parts = (int32_t)gsp_min(args.dia.rows / ROWS_PER_PART + 1, MOST_PARTS);
    int64_t count = (int64_t)args.dia.count * args.parts;
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK, count * (int64_t)sizeof(double), &sums));
    args.sums = sums;
    GSP_TRY(gsp_run(context, GSP_ITEM_sum_diagonal_part, type, count, &args));
    return gsp_run(context, GSP_ITEM_average_diagonal, type, args.dia.count, &args);
}
