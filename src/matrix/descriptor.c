#include "matrix/descriptor.h"

#include <inttypes.h>

gsp_status gsp_check_blocking(const gsp_context *context, int32_t block_size, gsp_order block_order) {
    GSP_REQUIRE(context, block_size >= 1, "block_size is %d, but must be at least 1", block_size);
    if (block_size > GSP_MAX_BLOCK_SIZE)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "block_size is %d, beyond the limit of %d", block_size,
                        GSP_MAX_BLOCK_SIZE);
    GSP_REQUIRE(context, block_order == GSP_ROW_MAJOR || block_order == GSP_COLUMN_MAJOR,
                "block_order has no default: set GSP_ROW_MAJOR (C, Dune) or GSP_COLUMN_MAJOR (Fortran, PETSc)");
    return GSP_OK;
}

static gsp_status check_index_array(gsp_context *context, const gsp_descriptor *d, const gsp_index_array *array) {
    if (!array->name) return GSP_OK;
    GSP_REQUIRE(context, !array->narrow || !array->wide, "both %s and %s64 are set", array->name, array->name);
    const void *data = array->wide ? (const void *)array->wide : array->narrow;
    if (array->length == 0 || (!data && d->shape.stored.count + d->shape.dia.count == 0)) return GSP_OK;
    GSP_REQUIRE(context, data, "%s is NULL", array->name);
    GSP_REQUIRE(context, (uintptr_t)data % (array->wide ? sizeof(int64_t) : sizeof(int32_t)) == 0,
                "%s is not aligned for its integers", array->name);
    return context->backend->check_pointer(context, data, d->values.memory, array->name);
}

/* The fields that every descriptor has. */
typedef struct {
    const double *values;
    const float *values_float;
    gsp_type type;
    gsp_memory memory;
} common_fields;
#define COMMON_FIELDS(from) ((common_fields){(from)->values, (from)->values_float, (from)->type, (from)->memory})

static gsp_status describe_arrays(gsp_context *context, common_fields given, int64_t value_count, gsp_descriptor *d) {
    GSP_TRY(gsp_check_index_base(context, d->index_base));
    GSP_TRY(gsp_check_type(context, "the descriptor", given.type));
    GSP_REQUIRE(context, !given.values || !given.values_float, "both values and values_float are set");
    GSP_REQUIRE(context, !given.values || given.type == GSP_DOUBLE, "type is float, so set values_float, not values");
    d->values = given.values_float
                    ? gsp_dense_view((void *)given.values_float, GSP_FLOAT, given.memory, value_count, 1, 0)
                    : gsp_dense_view((void *)given.values, given.type, given.memory, value_count, 1, 0);
    GSP_TRY(gsp_view_check(context, "values", &d->values));
    GSP_TRY(check_index_array(context, d, &d->row_ptr));
    GSP_TRY(check_index_array(context, d, &d->row_index));
    GSP_TRY(check_index_array(context, d, &d->col_index));
    return check_index_array(context, d, &d->offsets);
}

static gsp_status describe_shape(const gsp_context *context, gsp_format format, int64_t rows, int64_t cols,
                                 const char *count_name, int64_t count, gsp_descriptor *d) {
    GSP_TRY(gsp_check_count(context, format == GSP_FORMAT_BSR ? "block_rows" : "rows", rows));
    GSP_TRY(gsp_check_count(context, format == GSP_FORMAT_BSR ? "block_cols" : "cols", cols));
    GSP_TRY(gsp_check_count(context, count_name, count));
    *d = (gsp_descriptor){.shape = {.format = format,
                                    .rows = (int32_t)rows,
                                    .cols = (int32_t)cols,
                                    .block_size = 1,
                                    .block_order = GSP_ROW_MAJOR}};
    if (format != GSP_FORMAT_DIA)
        d->shape.stored = (gsp_rows){.rows = (int32_t)rows, .cols = (int32_t)cols, .count = (int32_t)count};
    return GSP_OK;
}

gsp_status gsp_describe_csr(gsp_context *context, const gsp_csr *csr, gsp_descriptor *d) {
    GSP_REQUIRE_POINTER(context, csr);
    GSP_TRY(GSP_CHECK_RESERVED(context, "csr", csr));
    GSP_TRY(describe_shape(context, GSP_FORMAT_CSR, csr->rows, csr->cols, "entries", csr->entries, d));
    d->row_ptr = (gsp_index_array){"row_ptr", csr->row_ptr, csr->row_ptr64, csr->rows + 1};
    d->col_index = (gsp_index_array){"col_index", csr->col_index, csr->col_index64, csr->entries};
    d->index_base = csr->index_base;
    return describe_arrays(context, COMMON_FIELDS(csr), csr->entries, d);
}

static gsp_status scalar_extent(const gsp_context *context, const char *name, int64_t given, int64_t blocks,
                                int32_t block_size, int32_t *extent) {
    int64_t whole = blocks * block_size;
    if (whole > INT32_MAX)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "block_%s * block_size is %" PRId64 ", beyond the limit of %d", name,
                        whole, INT32_MAX);
    GSP_REQUIRE(context, given == 0 || (given > 0 && given > whole - block_size && given <= whole),
                "%s is %" PRId64 ", which does not end in the last of %" PRId64 " blocks of %d", name, given, blocks,
                block_size);
    *extent = (int32_t)(given ? given : whole);
    return GSP_OK;
}

gsp_status gsp_describe_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_descriptor *d) {
    GSP_REQUIRE_POINTER(context, bsr);
    GSP_TRY(GSP_CHECK_RESERVED(context, "bsr", bsr));
    GSP_TRY(describe_shape(context, GSP_FORMAT_BSR, bsr->block_rows, bsr->block_cols, "blocks", bsr->blocks, d));
    GSP_TRY(gsp_check_blocking(context, bsr->block_size, bsr->block_order));
    GSP_TRY(scalar_extent(context, "rows", bsr->rows, bsr->block_rows, bsr->block_size, &d->shape.rows));
    GSP_TRY(scalar_extent(context, "cols", bsr->cols, bsr->block_cols, bsr->block_size, &d->shape.cols));
    d->shape.block_size = bsr->block_size;
    d->shape.block_order = bsr->block_order;
    d->row_ptr = (gsp_index_array){"row_ptr", bsr->row_ptr, bsr->row_ptr64, bsr->block_rows + 1};
    d->col_index = (gsp_index_array){"col_index", bsr->col_index, bsr->col_index64, bsr->blocks};
    d->index_base = bsr->index_base;
    return describe_arrays(context, COMMON_FIELDS(bsr), bsr->blocks * bsr->block_size * bsr->block_size, d);
}

gsp_status gsp_describe_coo(gsp_context *context, const gsp_coo *coo, gsp_descriptor *d) {
    GSP_REQUIRE_POINTER(context, coo);
    GSP_TRY(GSP_CHECK_RESERVED(context, "coo", coo));
    GSP_TRY(describe_shape(context, GSP_FORMAT_COO, coo->rows, coo->cols, "entries", coo->entries, d));
    d->row_index = (gsp_index_array){"row_index", coo->row_index, coo->row_index64, coo->entries};
    d->col_index = (gsp_index_array){"col_index", coo->col_index, coo->col_index64, coo->entries};
    d->index_base = coo->index_base;
    return describe_arrays(context, COMMON_FIELDS(coo), coo->entries, d);
}

gsp_status gsp_describe_dia(gsp_context *context, const gsp_dia *dia, gsp_descriptor *d) {
    GSP_REQUIRE_POINTER(context, dia);
    GSP_TRY(GSP_CHECK_RESERVED(context, "dia", dia));
    GSP_TRY(describe_shape(context, GSP_FORMAT_DIA, dia->rows, dia->cols, "diagonals", dia->diagonals, d));
    GSP_TRY(gsp_check_count(context, "row_factor", dia->row_factor));
    GSP_TRY(gsp_check_count(context, "stride", dia->stride));
    GSP_REQUIRE(context, !dia->column_aligned || dia->row_factor <= 1, "column_aligned needs a row_factor of 1, not %d",
                dia->row_factor);
    int64_t natural_stride = dia->column_aligned ? dia->cols : dia->rows;
    int64_t stride = dia->stride ? dia->stride : natural_stride;
    GSP_REQUIRE(context, dia->column_aligned || stride >= dia->rows,
                "stride is %" PRId64 ", less than the %" PRId64 " rows", stride, dia->rows);
    d->shape.dia = (gsp_diagonals){.rows = d->shape.rows,
                                   .cols = d->shape.cols,
                                   .count = (int32_t)dia->diagonals,
                                   .row_factor = dia->row_factor ? dia->row_factor : 1,
                                   .stride = stride,
                                   .column_aligned = dia->column_aligned};
    d->offsets = (gsp_index_array){"offsets", dia->offsets, dia->offsets64, dia->diagonals};
    return describe_arrays(context, COMMON_FIELDS(dia), dia->diagonals * stride, d);
}

gsp_status gsp_describe_contributions(gsp_context *context, const gsp_contributions *from, gsp_descriptor *d) {
    GSP_REQUIRE(context, from, "contributions is NULL");
    GSP_TRY(GSP_CHECK_RESERVED(context, "contributions", from));
    GSP_TRY(describe_shape(context, GSP_FORMAT_COO, from->block_rows, from->block_cols, "count", from->count, d));
    if (from->block_size) {
        GSP_TRY(gsp_check_blocking(context, from->block_size, from->block_order));
        GSP_TRY(gsp_check_count(context, "the shape in scalars",
                                gsp_max(from->block_rows, from->block_cols) * from->block_size));
    }
    d->row_index = (gsp_index_array){"row_index", from->row_index, from->row_index64, from->count};
    d->col_index = (gsp_index_array){"col_index", from->col_index, from->col_index64, from->count};
    d->index_base = from->index_base;
    return describe_arrays(context, (common_fields){.type = from->type, .memory = from->memory}, 0, d);
}
