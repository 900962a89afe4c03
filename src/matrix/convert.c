/* Conversion and transposition: the source becomes a sorted list of entries, and the list becomes the target. */
#include "core/profile.h"
#include "matrix/descriptor.h"
#include "matrix/entries.h"
#include "matrix/structure.h"

#include <string.h>

typedef struct {
    const gsp_matrix *source;
    gsp_matrix *target;
    gsp_conversion how; /* with its defaults filled in */
    gsp_pool scratch;
    gsp_entries entries;
} converter;

static gsp_status settle_blocks(const gsp_matrix *source, gsp_conversion *how) {
    const gsp_pattern *from = source->pattern;
    if (from->format == GSP_FORMAT_BSR && !how->block_size) how->block_size = from->block_size;
    if (from->format == GSP_FORMAT_BSR && !how->block_order) how->block_order = from->block_order;
    GSP_TRY(gsp_check_blocking(source->context, how->block_size, how->block_order));
    return gsp_check_count(source->context, "the shape in whole blocks",
                           gsp_divide_up(gsp_max(from->rows, from->cols), how->block_size) * how->block_size);
}

static gsp_status settle(const gsp_matrix *source, gsp_conversion *how) {
    enum {
        ALWAYS_ALLOWED_BYTES = 256 << 20,
        ALLOWED_GROWTH = 32
    };
    gsp_context *context = source->context;
    const gsp_pattern *from = source->pattern;
    GSP_TRY(GSP_CHECK_RESERVED(context, "conversion", how));
    GSP_TRY(gsp_check_op(context, how->op));
    GSP_REQUIRE(context, (unsigned)how->format < GSP_FORMAT_COUNT, "format %d is unknown", (int)how->format);
    GSP_REQUIRE(context, how->max_bytes >= 0, "max_bytes is negative");
    GSP_TRY(gsp_check_count(context, "row_factor", how->row_factor));
    if (!how->format) how->format = from->format;
    if (!how->row_factor)
        how->row_factor = from->format == GSP_FORMAT_DIA && how->op == GSP_NORMAL ? from->dia.row_factor : 1;
    if (!how->max_bytes)
        how->max_bytes = gsp_max(ALWAYS_ALLOWED_BYTES, ALLOWED_GROWTH * gsp_view_span_bytes(source->values));
    return how->format == GSP_FORMAT_BSR ? settle_blocks(source, how) : GSP_OK;
}

static gsp_status check_size(const converter *c, int64_t rows, int64_t cols) {
    double bytes = (double)rows * (double)cols * (double)gsp_type_bytes(c->source->values.type);
    if (bytes <= (double)gsp_min(c->how.max_bytes, GSP_MAX_BYTES)) return GSP_OK;
    return GSP_FAIL(c->source->context, GSP_ERROR_LIMIT,
                    "as %s this matrix would take %.0f bytes (%.0f MiB) of values, more than the %lld bytes allowed",
                    gsp_format_name(c->how.format), bytes, bytes / (1 << 20), (long long)c->how.max_bytes);
}

static gsp_status allocate_values(converter *c, int64_t rows, int64_t cols) {
    GSP_TRY(check_size(c, rows, cols));
    return gsp_matrix_allocate_values(c->target,
                                      gsp_dense_view(NULL, c->source->values.type, GSP_DEVICE, rows, cols, 0));
}

/* Gives an array of the list to the target: the array itself if it is scratch, else a copy of the source's. */
static gsp_status adopt(converter *c, gsp_pool *pool, const void *array, int64_t bytes, void *pointer) {
    void *adopted = (void *)array;
    if (!gsp_pool_move(&c->scratch, array, pool)) {
        GSP_TRY(gsp_pool_allocate(pool, bytes, 1, &adopted));
        GSP_TRY(gsp_copy_bytes(pool->context, adopted, array, bytes));
    }
    memcpy(pointer, &adopted, sizeof adopted);
    return GSP_OK;
}

/* CSR, COO, or BSR from a list of its own blocks. */
static gsp_status adopt_entries(converter *c) {
    gsp_pattern *to = c->target->pattern;
    const gsp_coordinates *at = &c->entries.at;
    int64_t index_bytes = at->count * (int64_t)sizeof(int32_t), size = c->entries.values.size;
    gsp_dense *values = &c->target->values;
    GSP_TRY(check_size(c, at->count, size * size));
    to->stored = (gsp_rows){.rows = at->rows, .cols = at->cols, .count = at->count};
    GSP_TRY(to->format == GSP_FORMAT_COO ? adopt(c, &to->pool, at->row, index_bytes, &to->row_index)
                                         : gsp_compress_coordinates(&to->pool, at, &to->stored));
    GSP_TRY(adopt(c, &to->pool, at->col, index_bytes, &to->stored.index));
    GSP_TRY(gsp_view_shape(c->target->context, c->source->values.type, at->count * size * size, 1, values));
    return adopt(c, &c->target->pool, c->entries.values.values, gsp_view_span_bytes(*values), &values->data);
}

static gsp_status scatter_entries(converter *c) {
    gsp_dense values = c->target->values;
    const gsp_coordinates *at = &c->entries.at;
    GSP_TRY(gsp_fill_bytes(c->target->context, values.data, 0, gsp_view_span_bytes(values)));
    return GSP_RUN_TYPED(c->target->context, scatter_entry, values.type, at->count, .row = at->row, .col = at->col,
                         .values = c->entries.values.values, .to = gsp_matrix_slots(c->target));
}

static gsp_status gather_blocks(converter *c) {
    gsp_pattern *to = c->target->pattern;
    int64_t size = to->block_size;
    fill_block_row_args args;
    count_blocks_args search;
    GSP_TRY(gsp_list_rows(&c->scratch, c->source, c->how.op, c->how.drop_zeros, &args.scalars, &args.values));
    GSP_TRY(gsp_count_blocks(&c->scratch, &to->pool, &args.scalars, to->block_size, &search, &to->stored));
    GSP_TRY(allocate_values(c, to->stored.count * size * size, 1));
    GSP_TRY(gsp_list_blocks(&to->pool, &search, &to->stored));
    gsp_pool_free(&c->scratch, search.cursor);
    args.blocks = to->stored;
    args.to = gsp_matrix_blocks(c->target, GSP_NORMAL);
    if (args.scalars.count < c->target->values.rows) GSP_TRY(gsp_view_scale(c->target->context, 0, c->target->values));
    GSP_TRY(gsp_run(c->target->context, GSP_ITEM_fill_block_row, c->target->values.type, args.scalars.rows, &args));
    int64_t padding = to->rows == to->cols ? to->stored.rows * size - to->rows : 0;
    return GSP_RUN_TYPED(c->target->context, pad_diagonal, c->target->values.type, padding, .rows = to->stored,
                         .blocks = gsp_matrix_blocks(c->target, GSP_NORMAL));
}

static gsp_status gather_diagonals(converter *c) {
    gsp_pattern *to = c->target->pattern;
    GSP_TRY(gsp_list_entries(&c->scratch, c->source, c->how.op, c->how.drop_zeros, &c->entries));
    GSP_TRY(gsp_find_diagonals(&c->scratch, &c->entries.at, c->how.row_factor, &to->dia));
    gsp_pool_move(&c->scratch, to->dia.offsets, &to->pool);
    GSP_TRY(allocate_values(c, to->dia.count * to->dia.stride, 1));
    return scatter_entries(c);
}

static gsp_status gather_dense(converter *c) {
    const gsp_matrix *source = c->source;
    GSP_TRY(allocate_values(c, c->target->pattern->rows, c->target->pattern->cols));
    if (source->pattern->format == GSP_FORMAT_DENSE)
        return gsp_view_copy(source->context,
                             c->how.op == GSP_NORMAL ? source->values : gsp_dense_transposed(source->values),
                             c->target->values);
    GSP_TRY(gsp_list_entries(&c->scratch, source, c->how.op, false, &c->entries));
    return scatter_entries(c);
}

static gsp_status gather_indexed(converter *c) {
    const gsp_pattern *from = c->source->pattern, *to = c->target->pattern;
    const gsp_conversion *how = &c->how;
    bool keeps_blocks = gsp_is_indexed(from) && from->block_size == to->block_size && !how->drop_zeros;
    if (!keeps_blocks && to->block_size > 1) return gather_blocks(c);
    GSP_TRY(keeps_blocks ? gsp_list_block_entries(&c->scratch, c->source, how->op, to->block_order, &c->entries)
                         : gsp_list_entries(&c->scratch, c->source, how->op, how->drop_zeros, &c->entries));
    return adopt_entries(c);
}

static gsp_status convert(converter *c) {
    const gsp_pattern *from = c->source->pattern;
    const gsp_conversion *how = &c->how;
    gsp_pattern *to = c->target->pattern;
    to->format = how->format;
    to->rows = how->op == GSP_NORMAL ? from->rows : from->cols;
    to->cols = how->op == GSP_NORMAL ? from->cols : from->rows;
    to->sorted = to->unique = gsp_is_indexed(to);
    switch (to->format) {
    case GSP_FORMAT_DENSE:
        return gather_dense(c);
    case GSP_FORMAT_DIA:
        return gather_diagonals(c);
    case GSP_FORMAT_BSR:
        to->block_size = how->block_size;
        to->block_order = how->block_order;
        break;
    case GSP_FORMAT_AUTO:
    case GSP_FORMAT_CSR:
    case GSP_FORMAT_COO:
        break;
    }
    return gather_indexed(c);
}

gsp_status gsp_convert_spending(gsp_pool *spent, gsp_matrix *source, const gsp_conversion *conversion,
                                gsp_matrix **matrix) {
    GSP_RANGE("gsp_matrix_convert");
    GSP_REQUIRE_POINTER(NULL, matrix);
    *matrix = NULL;
    GSP_REQUIRE_POINTER(NULL, source);
    gsp_context *context = source->context;
    GSP_REQUIRE_POINTER(context, conversion);
    converter c = {.source = source, .how = *conversion, .scratch = {.context = context}};
    GSP_TRY(settle(source, &c.how));
    GSP_TRY(gsp_matrix_check_values(source));
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_matrix_new(context, NULL, matrix));
    c.target = *matrix;
    if (spent) c.scratch = *spent, *spent = (gsp_pool){.context = spent->context};
    gsp_status status = convert(&c);
    if (status == GSP_OK) status = context->backend->wait(context);
    gsp_pool_clear(&c.scratch);
    return gsp_matrix_finish(matrix, status);
}

gsp_status gsp_matrix_convert(gsp_matrix *source, const gsp_conversion *conversion, gsp_matrix **matrix) {
    return gsp_convert_spending(NULL, source, conversion, matrix);
}

gsp_status gsp_matrix_transpose(gsp_matrix *source, gsp_matrix **matrix) {
    return gsp_matrix_convert(source, &(gsp_conversion){.op = GSP_TRANSPOSE}, matrix);
}
