#include "matrix/long_rows.h"

static gsp_status list_chunks(gsp_pool *scratch, gsp_pool *kept, const gsp_rows *rows, int32_t block,
                              gsp_long_rows *list) {
    enum {
        MOST_BATCHES = 2,
        LEAST_LONG_SCALARS = 16
    };
    gsp_context *context = scratch->context;
    int64_t scalars =
                gsp_max((int64_t)MOST_BATCHES * GSP_ROW_BATCH << gsp_row_team_bits(rows, block), LEAST_LONG_SCALARS),
            count;
    count_chunks_args args = {.rows = *rows,
                              .list = {.threshold = (int32_t)gsp_divide_up(scalars, block),
                                       .chunk_length = (int32_t)gsp_max(GSP_CHUNK_SCALARS / block, 1)}};
    uint32_t not_longest = GSP_NONE;
    GSP_TRY(GSP_ALLOCATE(scratch, (int64_t)rows->rows + 1, &args.starts));
    GSP_TRY(gsp_make_findings(scratch, 1, &args.not_longest));
    GSP_TRY(gsp_run(context, GSP_ITEM_count_chunks, GSP_DOUBLE, rows->rows, &args));
    GSP_TRY(gsp_fetch(context, &not_longest, args.not_longest, sizeof not_longest));
    if (not_longest == GSP_NONE) return *list = args.list, GSP_OK;

    GSP_TRY(gsp_scan(context, args.starts, rows->rows, &count));
    args.list.longest = (int32_t)~not_longest;
    args.list.chunk_count = (int32_t)count;
    int64_t counters = args.list.longest > args.list.chunk_length ? count * block : 0;
    GSP_TRY(GSP_ALLOCATE(scratch, count, &args.list.chunks));
    GSP_TRY(GSP_ALLOCATE(scratch, counters * GSP_MAX_COLUMNS, &args.list.sums));
    GSP_TRY(GSP_ALLOCATE(scratch, counters, &args.list.arrivals));
    GSP_TRY(gsp_fill_bytes(context, args.list.sums, 0xff, counters * GSP_MAX_COLUMNS * (int64_t)sizeof(double)));
    GSP_TRY(gsp_fill_bytes(context, args.list.arrivals, 0, counters * (int64_t)sizeof(uint32_t)));
    GSP_TRY(gsp_run(context, GSP_ITEM_list_chunk, GSP_DOUBLE, count, &args));
    gsp_pool_move(scratch, args.list.chunks, kept);
    gsp_pool_move(scratch, args.list.sums, kept);
    gsp_pool_move(scratch, args.list.arrivals, kept);
    *list = args.list;
    return GSP_OK;
}

gsp_status gsp_find_long_rows(gsp_pattern *pattern, gsp_op op, const gsp_rows *rows) {
    gsp_pool scratch = {.context = pattern->pool.context};
    if (pattern->long_rows[op].threshold || !scratch.context->backend->has_own_memory) return GSP_OK;
    gsp_status status = list_chunks(&scratch, &pattern->pool, rows, pattern->block_size, &pattern->long_rows[op]);
    gsp_pool_clear(&scratch);
    return status;
}
