#include "matrix/order.h"

#include <stdlib.h>

gsp_status gsp_check_order(gsp_pool *scratch, const gsp_rows *rows, const int32_t *row_index, bool *sorted,
                           bool *unique) {
    uint32_t *findings, found[2];
    GSP_TRY(gsp_make_findings(scratch, 2, &findings));
    GSP_TRY(GSP_RUN_CHUNKS(scratch->context, check_order, rows->count, .ptr = rows->ptr, .row = row_index,
                           .col = rows->index, .rows = rows->rows, .count = rows->count, .first_unsorted = findings,
                           .first_repeated = findings + 1));
    GSP_TRY(gsp_fetch(scratch->context, found, findings, sizeof found));
    *sorted = found[0] == GSP_NONE;
    *unique = found[1] == GSP_NONE;
    return GSP_OK;
}

void gsp_transpose_coordinates(gsp_coordinates *list) {
    *list = (gsp_coordinates){list->cols, list->rows, list->count, list->col, list->row, list->source, false, false};
}

gsp_status gsp_pattern_coordinates(gsp_pool *scratch, const gsp_pattern *pattern, gsp_op op, gsp_coordinates *list) {
    const gsp_rows *m = &pattern->stored;
    *list = (gsp_coordinates){m->rows,  m->cols, m->count,        pattern->row_index,
                              m->index, NULL,    pattern->sorted, pattern->unique};
    if (m->ptr) {
        int32_t *row;
        GSP_TRY(GSP_ALLOCATE(scratch, m->count, &row));
        GSP_TRY(GSP_RUN_CHUNKS(scratch->context, expand_rows, m->count, .ptr = m->ptr, .rows = m->rows,
                               .count = m->count, .row = row));
        list->row = row;
    }
    if (op == GSP_TRANSPOSE) gsp_transpose_coordinates(list);
    return GSP_OK;
}

gsp_status gsp_sort_keys(gsp_pool *scratch, const int32_t *keys, int32_t count, uint32_t largest, int32_t **sorted,
                         int32_t **order) {
    gsp_context *context = scratch->context;
    int32_t *identity = NULL;
    GSP_TRY(GSP_ALLOCATE(scratch, count, sorted));
    GSP_TRY(GSP_ALLOCATE(scratch, count, order));
    if (count == 0) return GSP_OK;
    if (context->backend->has_own_memory) {
        GSP_TRY(GSP_ALLOCATE(scratch, count, &identity));
        GSP_TRY(GSP_RUN(context, count_up, count, .to = identity));
    }
    GSP_TRY(context->backend->sort(context, keys, identity, count, largest, *sorted, *order));
    gsp_pool_free(scratch, identity);
    return GSP_OK;
}

/* Replaces *array, which is freed if it is scratch. */
static gsp_status reorder(gsp_pool *scratch, const int32_t **array, const int32_t *order, int32_t count) {
    int32_t *reordered;
    GSP_TRY(GSP_ALLOCATE(scratch, count, &reordered));
    GSP_TRY(GSP_RUN(scratch->context, gather_index, count, .from = *array, .order = order, .to = reordered));
    gsp_pool_free(scratch, *array);
    *array = reordered;
    return GSP_OK;
}

/* Stably, by the list's rows. Each old array goes as soon as it can, which bounds the memory for reading a file. */
static gsp_status sort_by_row(gsp_pool *scratch, gsp_coordinates *list) {
    int32_t *row, *order;
    GSP_TRY(gsp_sort_keys(scratch, list->row, list->count, (uint32_t)list->rows - 1, &row, &order));
    gsp_pool_free(scratch, list->row);
    list->row = row;
    GSP_TRY(reorder(scratch, &list->col, order, list->count));
    if (!list->source) return list->source = order, GSP_OK;
    GSP_TRY(reorder(scratch, &list->source, order, list->count));
    gsp_pool_free(scratch, order);
    return GSP_OK;
}

static gsp_status check_list(gsp_pool *scratch, gsp_coordinates *list) {
    return gsp_check_order(scratch, &(gsp_rows){.count = list->count, .index = list->col}, list->row, &list->sorted,
                           &list->unique);
}

gsp_status gsp_sort_coordinates(gsp_pool *scratch, gsp_coordinates *list) {
    if (list->count == 0) list->sorted = list->unique = true;
    if (list->sorted) return GSP_OK;
    /* Lists by column or by block, which most are, need only this first sort. */
    GSP_TRY(sort_by_row(scratch, list));
    return gsp_sort_within_rows(scratch, list);
}

gsp_status gsp_sort_within_rows(gsp_pool *scratch, gsp_coordinates *list) {
    const gsp_backend *backend = scratch->context->backend;
    GSP_TRY(check_list(scratch, list));
    if (!list->sorted && backend->sort_short_runs) {
        backend->sort_short_runs(scratch->context, list->row, (int32_t *)list->col, (int32_t *)list->source,
                                 list->count);
        GSP_TRY(check_list(scratch, list));
    }
    if (list->sorted) return GSP_OK;
    for (int side = 0; side < 2; side++) {
        gsp_transpose_coordinates(list);
        GSP_TRY(sort_by_row(scratch, list));
    }
    return check_list(scratch, list);
}

gsp_status gsp_compress_coordinates(gsp_pool *pool, const gsp_coordinates *list, gsp_rows *rows) {
    int64_t pointers = (int64_t)list->rows + 1;
    int32_t *ptr;
    GSP_TRY(GSP_ALLOCATE(pool, pointers, &ptr));
    GSP_TRY(GSP_RUN_CHUNKS(pool->context, compress_rows, pointers, .row = list->row, .rows = list->rows,
                           .count = list->count, .ptr = ptr));
    *rows = (gsp_rows){list->rows, list->cols, list->count, ptr, list->col, list->source};
    return GSP_OK;
}

gsp_status gsp_number_runs(gsp_pool *scratch, const int32_t *major, const int32_t *minor, int32_t count,
                           int32_t **position, int32_t *runs) {
    int64_t total;
    GSP_TRY(GSP_ALLOCATE(scratch, (int64_t)count + 1, position));
    GSP_TRY(GSP_RUN(scratch->context, mark_runs, count, .major = major, .minor = minor, .starts_run = *position));
    GSP_TRY(gsp_scan(scratch->context, *position, count, &total));
    *runs = (int32_t)total;
    return GSP_OK;
}

static gsp_status build_rows(gsp_pool *scratch, gsp_pattern *pattern, gsp_op op) {
    gsp_coordinates list;
    gsp_rows *rows = &pattern->ordered[op];
    GSP_TRY(gsp_pattern_coordinates(scratch, pattern, op, &list));
    GSP_TRY(gsp_sort_coordinates(scratch, &list));
    GSP_TRY(gsp_compress_coordinates(scratch, &list, rows));
    gsp_pool_move(scratch, rows->ptr, &pattern->maps[op]);
    gsp_pool_move(scratch, rows->index, &pattern->maps[op]);
    gsp_pool_move(scratch, rows->source, &pattern->maps[op]);
    return GSP_OK;
}

gsp_status gsp_pattern_rows(gsp_pattern *pattern, gsp_op op, gsp_rows *rows) {
    if (op == GSP_NORMAL && pattern->sorted && pattern->stored.ptr) pattern->ordered[op] = pattern->stored;
    if (!pattern->ordered[op].ptr) {
        gsp_pool scratch = {.context = pattern->pool.context};
        gsp_status status = build_rows(&scratch, pattern, op);
        gsp_pool_clear(&scratch);
        GSP_TRY(status);
    }
    *rows = pattern->ordered[op];
    return GSP_OK;
}

void gsp_pattern_forget_rows(gsp_pattern *pattern, gsp_op op) {
    gsp_pool_clear(&pattern->maps[op]);
    pattern->ordered[op] = (gsp_rows){0};
}

gsp_status gsp_keep_first_of_runs(gsp_pool *scratch, const int32_t **indices, const int32_t *position, int32_t count,
                                  int32_t runs) {
    int32_t *kept;
    GSP_TRY(GSP_ALLOCATE(scratch, runs, &kept));
    GSP_TRY(GSP_RUN(scratch->context, keep_marked, count, .from = *indices, .position = position, .to = kept));
    gsp_pool_free(scratch, *indices);
    *indices = kept;
    return GSP_OK;
}

gsp_status gsp_find_run_starts(gsp_pool *scratch, const int32_t *position, int32_t count, int32_t runs,
                               int32_t **starts) {
    /* position[k + 1] is the run of entry k, counted from 1. */
    GSP_TRY(GSP_ALLOCATE(scratch, (int64_t)runs + 1, starts));
    return GSP_RUN_CHUNKS(scratch->context, compress_rows, (int64_t)runs + 1, .row = position + 1, .rows = runs,
                          .count = count, .ptr = *starts, .first = 1);
}

static gsp_status sort_diagonals(gsp_pool *scratch, gsp_pattern *pattern, int32_t *host_offsets) {
    gsp_context *context = scratch->context;
    const gsp_diagonals *dia = &pattern->dia;
    int32_t *keys, *sorted, *order;
    GSP_TRY(gsp_fetch(context, host_offsets, dia->offsets, dia->count * (int64_t)sizeof *host_offsets));
    GSP_TRY(GSP_ALLOCATE(scratch, dia->count, &keys));
    GSP_TRY(GSP_RUN(context, find_diagonal, dia->count, .col = dia->offsets, .shift = INT32_MAX, .key = keys));
    GSP_TRY(gsp_sort_keys(scratch, keys, dia->count, UINT32_MAX, &sorted, &order));
    GSP_TRY(GSP_RUN(context, gather_index, dia->count, .from = dia->offsets, .order = order, .to = sorted));
    gsp_pool_move(scratch, sorted, &pattern->maps[GSP_NORMAL]);
    gsp_pool_move(scratch, order, &pattern->maps[GSP_NORMAL]);
    pattern->ordered[GSP_NORMAL] = (gsp_rows){.count = dia->count, .index = sorted, .source = order};
    return GSP_OK;
}

gsp_status gsp_pattern_diagonals(gsp_pattern *pattern, gsp_rows *sorted) {
    if (!pattern->host_offsets) {
        gsp_pool scratch = {.context = pattern->pool.context};
        int32_t *host_offsets;
        GSP_TRY(gsp_host_allocate(scratch.context, (size_t)pattern->dia.count, sizeof *host_offsets, &host_offsets));
        gsp_status status = sort_diagonals(&scratch, pattern, host_offsets);
        gsp_pool_clear(&scratch);
        if (status != GSP_OK) return free(host_offsets), status;
        pattern->host_offsets = host_offsets;
    }
    *sorted = pattern->ordered[GSP_NORMAL];
    return GSP_OK;
}
