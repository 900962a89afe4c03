/* Bringing a descriptor's index arrays to the device, and validating them there. */
#include "matrix/descriptor.h"
#include "matrix/order.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    gsp_pattern *pattern; /* NULL for a lone array */
    const gsp_descriptor *descriptor;
    gsp_pool *pool;
    bool borrow;
    gsp_pool scratch;
    uint32_t *first_bad;
} importer;

static gsp_status fetch_index(gsp_context *context, const gsp_index_array *array, int64_t k, int64_t *index) {
    if (array->wide) return gsp_fetch(context, index, array->wide + k, sizeof *index);
    int32_t narrow = 0;
    GSP_TRY(gsp_fetch(context, &narrow, array->narrow + k, sizeof narrow));
    *index = narrow;
    return GSP_OK;
}

/* Names the row of entry k as the caller counts it, where the row pointers are known. */
static gsp_status describe_row(const importer *im, int64_t k, char *text, size_t size) {
    if (!im->pattern || !im->pattern->stored.ptr) return GSP_OK;
    const gsp_rows *stored = &im->pattern->stored;
    int64_t row = 0;
    for (int64_t end = stored->rows; end - row > 1;) {
        int64_t middle = (row + end) / 2;
        int32_t start;
        GSP_TRY(gsp_fetch(im->scratch.context, &start, stored->ptr + middle, sizeof start));
        *(start <= k ? &row : &end) = middle;
    }
    snprintf(text, size, ", in %srow %" PRId64, im->pattern->format == GSP_FORMAT_BSR ? "block " : "",
             row + im->descriptor->index_base);
    return GSP_OK;
}

static gsp_status report_range(const importer *im, const gsp_index_array *array, int64_t k, int64_t least,
                               int64_t most) {
    gsp_context *context = im->scratch.context;
    int64_t index, base = im->descriptor->index_base;
    char row[48] = "";
    GSP_TRY(fetch_index(context, array, k, &index));
    GSP_TRY(describe_row(im, k, row, sizeof row));
    return GSP_FAIL(context, GSP_ERROR_PATTERN,
                    "%s[%" PRId64 "] is %" PRId64 "%s, outside the range %" PRId64 " to %" PRId64, array->name, k,
                    index, row, least + base, most + base);
}

static gsp_status import_array(importer *im, const gsp_index_array *array, int64_t least, int64_t most,
                               const int32_t **result) {
    gsp_context *context = im->scratch.context;
    if (array->length == 0) return GSP_OK;
    import_index_args args = {array->narrow, array->wide, NULL,          im->descriptor->index_base,
                              least,         most,        array->length, gsp_elements_per_item(context, GSP_CHUNK),
                              im->first_bad};
    if (!im->borrow || !array->narrow || args.base != 0) GSP_TRY(GSP_ALLOCATE(im->pool, array->length, &args.to));
    const int32_t *imported = args.to ? args.to : array->narrow;
    if (!array->narrow && !array->wide) { /* the row pointers of a matrix without entries */
        *result = imported;
        return gsp_fill_bytes(context, args.to, 0, array->length * (int64_t)sizeof(int32_t));
    }
    if (im->descriptor->values.memory == GSP_HOST && array->wide) {
        int64_t *wide;
        GSP_TRY(GSP_ALLOCATE(&im->scratch, array->length, &wide));
        GSP_TRY(gsp_copy_bytes(context, wide, array->wide, array->length * (int64_t)sizeof *wide));
        args.from64 = wide;
    } else if (im->descriptor->values.memory == GSP_HOST) {
        GSP_TRY(gsp_copy_bytes(context, args.to, array->narrow, array->length * (int64_t)sizeof *args.to));
        args.from32 = args.to;
    }
    uint32_t first_bad;
    GSP_TRY(gsp_run(context, GSP_ITEM_import_index, GSP_DOUBLE, gsp_divide_up(array->length, args.per_item), &args));
    GSP_TRY(gsp_fetch(context, &first_bad, im->first_bad, sizeof first_bad));
    if (first_bad != GSP_NONE) return report_range(im, array, first_bad, least, most);
    gsp_pool_free(&im->scratch, args.from64);
    *result = imported;
    return GSP_OK;
}

static gsp_status check_ascent(const importer *im) {
    gsp_context *context = im->scratch.context;
    const gsp_rows *stored = &im->pattern->stored;
    uint32_t at;
    GSP_TRY(GSP_RUN(context, check_row_ptr, (int64_t)stored->rows + 1, .ptr = stored->ptr, .rows = stored->rows,
                    .count = stored->count, .first_bad = im->first_bad));
    GSP_TRY(gsp_fetch(context, &at, im->first_bad, sizeof at));
    if (at == GSP_NONE) return GSP_OK;
    int64_t found, before = 0, base = im->descriptor->index_base;
    GSP_TRY(fetch_index(context, &im->descriptor->row_ptr, at, &found));
    if (at == 0 && found != base)
        return GSP_FAIL(context, GSP_ERROR_PATTERN, "row_ptr[0] is %" PRId64 ", but index_base is %" PRId64, found,
                        base);
    if (at > 0) GSP_TRY(fetch_index(context, &im->descriptor->row_ptr, at - 1, &before));
    if (found < before)
        return GSP_FAIL(context, GSP_ERROR_PATTERN, "row_ptr[%u] is %" PRId64 ", less than the %" PRId64 " before it",
                        at, found, before);
    return GSP_FAIL(context, GSP_ERROR_PATTERN, "row_ptr[%u] is %" PRId64 ", but %d entries make it end at %" PRId64,
                    at, found, stored->count, stored->count + base);
}

static gsp_status import_arrays(importer *im) {
    gsp_pattern *pattern = im->pattern;
    gsp_rows *stored = &pattern->stored;
    const gsp_descriptor *d = im->descriptor;
    GSP_TRY(gsp_make_findings(&im->scratch, 1, &im->first_bad));
    if (pattern->format == GSP_FORMAT_DIA)
        return import_array(im, &d->offsets, -INT32_MAX, INT32_MAX, &pattern->dia.offsets);
    if (pattern->format == GSP_FORMAT_COO) {
        GSP_TRY(import_array(im, &d->row_index, 0, stored->rows - 1, &pattern->row_index));
    } else {
        GSP_TRY(import_array(im, &d->row_ptr, 0, stored->count, &stored->ptr));
        GSP_TRY(check_ascent(im));
    }
    GSP_TRY(import_array(im, &d->col_index, 0, stored->cols - 1, &stored->index));
    return gsp_check_order(&im->scratch, stored, pattern->row_index, &pattern->sorted, &pattern->unique);
}

gsp_status gsp_import_pattern(gsp_pattern *pattern, const gsp_descriptor *descriptor, bool borrow) {
    const gsp_pattern *shape = &descriptor->shape;
    pattern->format = shape->format;
    pattern->rows = shape->rows;
    pattern->cols = shape->cols;
    pattern->block_size = shape->block_size;
    pattern->block_order = shape->block_order;
    pattern->stored = shape->stored;
    pattern->dia = shape->dia;
    importer im = {pattern, descriptor, &pattern->pool, borrow, {.context = pattern->pool.context}, NULL};
    gsp_status status = import_arrays(&im);
    gsp_pool_clear(&im.scratch);
    return status;
}

gsp_status gsp_import_indices(gsp_pool *pool, const char *name, const int32_t *indices, int64_t length,
                              gsp_memory memory, int32_t base, int64_t bound, const int32_t **result) {
    gsp_context *context = pool->context;
    *result = NULL;
    GSP_TRY(gsp_check_array(context, name, indices, length, &memory));
    GSP_TRY(gsp_check_index_base(context, base));
    gsp_descriptor lone = {.index_base = base, .values = {.memory = memory}};
    importer im = {NULL, &lone, pool, false, {.context = context}, NULL};
    gsp_status status = gsp_make_findings(&im.scratch, 1, &im.first_bad);
    if (status == GSP_OK)
        status = import_array(&im, &(gsp_index_array){name, indices, NULL, length}, 0, bound - 1, result);
    gsp_pool_clear(&im.scratch);
    return status;
}
