#include "matrix/structure.h"

gsp_status gsp_count_blocks(gsp_pool *scratch, gsp_pool *pool, const gsp_rows *scalars, int32_t size,
                            count_blocks_args *search, gsp_rows *blocks) {
    int64_t bands = gsp_divide_up(scalars->rows, size), count;
    *search = (count_blocks_args){.scalars = *scalars, .size = size};
    GSP_TRY(GSP_ALLOCATE(scratch, scalars->rows, &search->cursor));
    GSP_TRY(GSP_ALLOCATE(pool, bands + 1, &search->block_ptr));
    GSP_TRY(gsp_run(pool->context, GSP_ITEM_count_blocks, GSP_DOUBLE, bands, search));
    GSP_TRY(gsp_scan(pool->context, search->block_ptr, bands, &count));
    *blocks = (gsp_rows){.rows = (int32_t)bands,
                         .cols = (int32_t)gsp_divide_up(scalars->cols, size),
                         .count = (int32_t)count,
                         .ptr = search->block_ptr};
    return GSP_OK;
}

gsp_status gsp_list_blocks(gsp_pool *pool, count_blocks_args *search, gsp_rows *blocks) {
    GSP_TRY(GSP_ALLOCATE(pool, blocks->count, &search->block_col));
    blocks->index = search->block_col;
    return gsp_run(pool->context, GSP_ITEM_list_blocks, GSP_DOUBLE, blocks->rows, search);
}

int32_t gsp_cheapest_block_size(const int64_t *entries, const int64_t *blocks, size_t value_bytes, size_t index_bytes) {
    int32_t cheapest = 1;
    double least = (double)(value_bytes + index_bytes);
    for (int32_t size = 2; size <= GSP_MAX_PACKED_BLOCK; size++) {
        if (entries[size] == 0) continue;
        double bytes =
            (double)blocks[size] * (size * size * (double)value_bytes + (double)index_bytes) / (double)entries[size];
        if (bytes < least) {
            least = bytes;
            cheapest = size;
        }
    }
    return cheapest;
}

gsp_status gsp_guess_block_size(gsp_pool *scratch, const gsp_rows *scalars, gsp_type type, size_t index_bytes,
                                int32_t *size) {
    enum {
        SIZES = GSP_MAX_PACKED_BLOCK - 1,
        MOST_SAMPLES = 64,
        ROWS_PER_SAMPLE = 256,
        ROW_THAT_REPAYS_COPIES = 16
    };
    int32_t samples = (int32_t)gsp_min(MOST_SAMPLES, 3 + scalars->rows / ROWS_PER_SAMPLE), count = SIZES * samples;
    /* Blocks that do not divide the shape make every product copy its vectors. */
    int64_t extent = gsp_max(scalars->rows, scalars->cols);
    bool allow_ragged = scalars->count >= ROW_THAT_REPAYS_COPIES * extent;
    gsp_band_sample *on_device, sample[SIZES * MOST_SAMPLES];
    GSP_TRY(GSP_ALLOCATE(scratch, count, &on_device));
    GSP_TRY(GSP_RUN(scratch->context, sample_blocks, count, .scalars = *scalars, .samples = samples,
                    .allow_ragged = allow_ragged, .sample = on_device));
    GSP_TRY(gsp_fetch(scratch->context, sample, on_device, count * (int64_t)sizeof *sample));
    int64_t entries[GSP_MAX_PACKED_BLOCK + 1] = {0}, blocks[GSP_MAX_PACKED_BLOCK + 1] = {0};
    for (int32_t i = 0; i < count; i++) {
        entries[2 + i / samples] += sample[i].entries;
        blocks[2 + i / samples] += sample[i].blocks;
    }
    *size = gsp_cheapest_block_size(entries, blocks, gsp_type_bytes(type), index_bytes);
    return GSP_OK;
}

gsp_status gsp_find_diagonals(gsp_pool *scratch, const gsp_coordinates *list, int32_t row_factor, gsp_diagonals *dia) {
    gsp_context *context = scratch->context;
    int32_t shift = list->rows / row_factor, *sorted = NULL, *order, *position, *offsets;
    int64_t possible = (int64_t)list->cols + shift, count = list->count;
    find_diagonal_args args = {.row = list->row, .col = list->col, .row_factor = row_factor, .shift = shift};
    *dia = (gsp_diagonals){.rows = list->rows, .cols = list->cols, .row_factor = row_factor, .stride = list->rows};
    if (possible <= gsp_min(4 * count, INT32_MAX)) { /* a flag for each is then cheaper than a sort */
        GSP_TRY(GSP_ALLOCATE(scratch, possible + 1, &position));
        GSP_TRY(gsp_fill_bytes(context, args.is_present = position, 0, possible * (int64_t)sizeof *position));
        GSP_TRY(gsp_run(context, GSP_ITEM_find_diagonal, GSP_DOUBLE, count, &args));
        GSP_TRY(gsp_scan_within_limit(scratch, position, (int32_t)(count = possible), "the matrix", &dia->count));
    } else {
        GSP_TRY(GSP_ALLOCATE(scratch, count, &args.key));
        GSP_TRY(gsp_run(context, GSP_ITEM_find_diagonal, GSP_DOUBLE, count, &args));
        GSP_TRY(gsp_sort_keys(scratch, args.key, list->count, (uint32_t)possible, &sorted, &order));
        gsp_pool_free(scratch, args.key);
        gsp_pool_free(scratch, order);
        GSP_TRY(gsp_number_runs(scratch, sorted, sorted, list->count, &position, &dia->count));
    }
    GSP_TRY(GSP_ALLOCATE(scratch, dia->count, &offsets));
    dia->offsets = offsets;
    return GSP_RUN(context, keep_marked, count, .from = sorted, .position = position, .shift = -shift, .to = offsets);
}
