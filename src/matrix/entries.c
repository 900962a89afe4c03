#include "matrix/entries.h"

#include <inttypes.h>

/* Sorts, sums duplicates, and puts the values of blocks in the given order. */
static gsp_status tidy(gsp_pool *scratch, gsp_type type, gsp_order order, gsp_entries *entries) {
    gsp_coordinates *at = &entries->at;
    gsp_blocks from = entries->values, to = gsp_make_blocks(NULL, from.size, order);
    GSP_TRY(gsp_sort_coordinates(scratch, at));
    if (at->unique && !at->source && from.row_stride == to.row_stride) return GSP_OK;
    int32_t *position = NULL, runs = at->count;
    if (!at->unique) {
        GSP_TRY(gsp_number_runs(scratch, at->row, at->col, at->count, &position, &runs));
        GSP_TRY(gsp_keep_first_of_runs(scratch, &at->row, position, at->count, runs));
        GSP_TRY(gsp_keep_first_of_runs(scratch, &at->col, position, at->count, runs));
    }
    GSP_TRY(gsp_pool_allocate(scratch, (int64_t)runs * to.size * to.size, gsp_type_bytes(type), &to.values));
    GSP_TRY(GSP_RUN_TYPED(scratch->context, sum_run, type, at->count, .from = from, .to = to, .source = at->source,
                          .position = position, .count = at->count));
    gsp_pool_free(scratch, from.values);
    gsp_pool_free(scratch, at->source);
    gsp_pool_free(scratch, position);
    *entries = (gsp_entries){{at->rows, at->cols, runs, at->row, at->col, NULL, true, true}, to};
    return GSP_OK;
}

gsp_status gsp_list_block_entries(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, gsp_order order,
                                  gsp_entries *entries) {
    entries->values = gsp_matrix_blocks(matrix, op);
    GSP_TRY(gsp_pattern_coordinates(scratch, matrix->pattern, op, &entries->at));
    return tidy(scratch, matrix->values.type, order, entries);
}

int64_t gsp_count_slots(const gsp_matrix *matrix) {
    const gsp_diagonals *dia = &matrix->pattern->dia;
    if (matrix->pattern->format != GSP_FORMAT_DIA) return matrix->values.rows * matrix->values.cols;
    return dia->count * (dia->column_aligned ? gsp_diagonals_col_end(dia) : dia->rows);
}

static gsp_status list_slots(gsp_pool *scratch, const gsp_matrix *matrix, bool drop_zeros, gsp_entries *entries) {
    gsp_context *context = scratch->context;
    gsp_type type = matrix->values.type;
    int64_t slots = gsp_count_slots(matrix), count;
    if (slots > INT32_MAX)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "the matrix has %" PRId64 " scalar entries, beyond the limit of %d",
                        slots, INT32_MAX);
    list_slot_args args = {.slots = gsp_matrix_slots(matrix), .drop_zeros = drop_zeros};
    if (gsp_is_indexed(matrix->pattern)) {
        gsp_coordinates blocks;
        GSP_TRY(gsp_pattern_coordinates(scratch, matrix->pattern, GSP_NORMAL, &blocks));
        args.slots.row = blocks.row;
        args.slots.col = blocks.col;
    }
    GSP_TRY(GSP_ALLOCATE(scratch, slots + 1, &args.position));
    GSP_TRY(gsp_run(context, GSP_ITEM_mark_slot, type, slots, &args));
    GSP_TRY(gsp_scan(context, args.position, slots, &count));
    GSP_TRY(GSP_ALLOCATE(scratch, count, &args.row));
    GSP_TRY(GSP_ALLOCATE(scratch, count, &args.col));
    GSP_TRY(gsp_pool_allocate(scratch, count, gsp_type_bytes(type), &args.values));
    GSP_TRY(gsp_run(context, GSP_ITEM_list_slot, type, slots, &args));
    gsp_pool_free(scratch, args.position);
    gsp_coordinates *at = &entries->at;
    *at = (gsp_coordinates){
        .rows = args.slots.rows, .cols = args.slots.cols, .count = (int32_t)count, .row = args.row, .col = args.col};
    entries->values = gsp_make_blocks(args.values, 1, GSP_ROW_MAJOR);
    return gsp_check_order(scratch, &(gsp_rows){.count = at->count, .index = at->col}, at->row, &at->sorted,
                           &at->unique);
}

/* For whole blocks, whose scalars then need no sort. */
static gsp_status spread_blocks(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, gsp_entries *entries) {
    gsp_entries blocks;
    GSP_TRY(gsp_list_block_entries(scratch, matrix, op, matrix->pattern->block_order, &blocks));
    int32_t size = blocks.values.size, count = blocks.at.count * size * size;
    spread_block_args args = {.block_row = blocks.at.row, .from = blocks.values};
    GSP_TRY(gsp_compress_coordinates(scratch, &blocks.at, &args.blocks));
    GSP_TRY(GSP_ALLOCATE(scratch, count, &args.row));
    GSP_TRY(GSP_ALLOCATE(scratch, count, &args.col));
    GSP_TRY(gsp_pool_allocate(scratch, count, gsp_type_bytes(matrix->values.type), &args.values));
    *entries =
        (gsp_entries){{blocks.at.rows * size, blocks.at.cols * size, count, args.row, args.col, NULL, true, true},
                      gsp_make_blocks(args.values, 1, GSP_ROW_MAJOR)};
    return gsp_run(scratch->context, GSP_ITEM_spread_block, matrix->values.type, blocks.at.count, &args);
}

gsp_status gsp_list_entries(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, bool drop_zeros,
                            gsp_entries *entries) {
    const gsp_pattern *pattern = matrix->pattern;
    if (gsp_is_indexed(pattern) && pattern->block_size == 1 && !drop_zeros)
        return gsp_list_block_entries(scratch, matrix, op, GSP_ROW_MAJOR, entries);
    if (pattern->format == GSP_FORMAT_BSR && pattern->rows % pattern->block_size == 0 &&
        pattern->cols % pattern->block_size == 0 && !drop_zeros && gsp_count_slots(matrix) <= INT32_MAX &&
        (op == GSP_NORMAL || pattern->stored.cols <= pattern->stored.count))
        return spread_blocks(scratch, matrix, op, entries);
    GSP_TRY(list_slots(scratch, matrix, drop_zeros || pattern->format == GSP_FORMAT_DENSE, entries));
    if (op == GSP_TRANSPOSE) gsp_transpose_coordinates(&entries->at);
    return tidy(scratch, matrix->values.type, GSP_ROW_MAJOR, entries);
}

gsp_status gsp_list_rows(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, bool drop_zeros, gsp_rows *rows,
                         const void **values) {
    const gsp_pattern *pattern = matrix->pattern;
    gsp_entries entries = {.values = gsp_matrix_blocks(matrix, op)};
    bool is_listed = gsp_is_indexed(pattern) && pattern->block_size == 1 && !drop_zeros;
    *rows = pattern->stored;
    *values = entries.values.values;
    if (is_listed && op == GSP_NORMAL && rows->ptr && pattern->sorted && pattern->unique) return GSP_OK;
    if (is_listed) {
        GSP_TRY(gsp_pattern_coordinates(scratch, pattern, op, &entries.at));
        GSP_TRY(gsp_sort_coordinates(scratch, &entries.at));
        if (!entries.at.unique) GSP_TRY(tidy(scratch, matrix->values.type, GSP_ROW_MAJOR, &entries));
    } else {
        GSP_TRY(gsp_list_entries(scratch, matrix, op, drop_zeros, &entries));
    }
    GSP_TRY(gsp_compress_coordinates(scratch, &entries.at, rows));
    gsp_pool_free(scratch, entries.at.row);
    *values = entries.values.values;
    return GSP_OK;
}
