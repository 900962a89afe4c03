/* A matrix's life, and what it says of itself. */
#include "matrix/matrix.h"

#include <stdlib.h>

gsp_status gsp_matrix_new(gsp_context *context, gsp_pattern *shared, gsp_matrix **matrix) {
    GSP_TRY(gsp_host_allocate(context, 1, sizeof **matrix, matrix));
    gsp_pool empty = {.context = gsp_context_retain(context)};
    **matrix = (gsp_matrix){.context = context,
                            .pattern = shared,
                            .pool = empty,
                            .references = 1,
                            .packing = {{.pool = empty}, {.pool = empty}}};
    if (shared) {
        gsp_pattern_retain(shared);
        return GSP_OK;
    }
    gsp_pattern *pattern;
    gsp_status status = gsp_host_allocate(context, 1, sizeof *pattern, &pattern);
    if (status != GSP_OK) return gsp_matrix_finish(matrix, status);
    *pattern = (gsp_pattern){
        .pool = empty, .references = 1, .block_size = 1, .block_order = GSP_ROW_MAJOR, .maps = {empty, empty}};
    (*matrix)->pattern = pattern;
    gsp_context_retain(context); /* for the pattern, which plans may keep longer than any matrix */
    return GSP_OK;
}

gsp_status gsp_matrix_finish(gsp_matrix **matrix, gsp_status status) {
    if (status != GSP_OK) {
        gsp_matrix_destroy(*matrix);
        *matrix = NULL;
    }
    return status;
}

gsp_matrix *gsp_matrix_retain(gsp_matrix *matrix) {
    if (matrix) matrix->references++;
    return matrix;
}

void gsp_matrix_destroy(gsp_matrix *matrix) {
    /* Freeing waits, but a wrapped matrix may free nothing while work on the caller's arrays is still queued. */
    if (matrix && matrix->wrapped) {
        matrix->context->backend->drain(matrix->context);
        matrix->abandoned = true;
    }
    gsp_matrix_release(matrix);
}

void gsp_matrix_release(gsp_matrix *matrix) {
    if (!matrix || --matrix->references > 0) return;
    gsp_matrix_unpack(matrix, GSP_NORMAL);
    gsp_matrix_unpack(matrix, GSP_TRANSPOSE);
    if (matrix->vendor_plan) matrix->context->backend->vendor->forget(matrix->vendor_plan);
    gsp_pool_destroy(&matrix->pool);
    gsp_pattern_release(matrix->pattern);
    gsp_context_destroy(matrix->context);
    free(matrix);
}

gsp_pattern *gsp_pattern_retain(gsp_pattern *pattern) {
    pattern->references++;
    return pattern;
}

void gsp_pattern_release(gsp_pattern *pattern) {
    if (!pattern || --pattern->references > 0) return;
    gsp_pool_clear(&pattern->maps[GSP_NORMAL]);
    gsp_pool_clear(&pattern->maps[GSP_TRANSPOSE]);
    gsp_pool_clear(&pattern->pool);
    gsp_context_destroy(pattern->pool.context);
    free(pattern->host_offsets);
    free(pattern);
}

gsp_status gsp_matrix_check_pattern(const gsp_matrix *matrix, const char *name, const gsp_pattern *planned) {
    gsp_context *context = planned->pool.context;
    GSP_REQUIRE(context, matrix, "%s is NULL", name);
    GSP_REQUIRE(context, matrix->pattern == planned,
                "%s is not the matrix that this was planned for, and does not share its pattern", name);
    return GSP_OK;
}

gsp_status gsp_matrix_new_compressed(gsp_pool *scratch, const gsp_rows *rows, gsp_format format, int32_t block_size,
                                     gsp_order block_order, gsp_type type, gsp_matrix **matrix) {
    GSP_TRY(gsp_matrix_new(scratch->context, NULL, matrix));
    gsp_pattern *pattern = (*matrix)->pattern;
    pattern->format = format;
    pattern->rows = rows->rows * block_size;
    pattern->cols = rows->cols * block_size;
    pattern->block_size = block_size;
    pattern->block_order = block_order;
    pattern->stored = *rows;
    pattern->sorted = pattern->unique = true;
    gsp_pool_move(scratch, rows->ptr, &pattern->pool);
    gsp_pool_move(scratch, rows->index, &pattern->pool);
    gsp_dense like = gsp_dense_view(NULL, type, GSP_DEVICE, (int64_t)rows->count * block_size * block_size, 1, 0);
    return gsp_matrix_finish(matrix, gsp_matrix_allocate_values(*matrix, like));
}

gsp_status gsp_matrix_allocate_values(gsp_matrix *matrix, gsp_dense like) {
    matrix->values = gsp_view_tight(like, NULL);
    return gsp_pool_allocate(&matrix->pool, like.rows * like.cols, gsp_type_bytes(like.type), &matrix->values.data);
}

gsp_blocks gsp_make_blocks(const void *values, int32_t size, gsp_order order) {
    return (gsp_blocks){values, size, order == GSP_ROW_MAJOR ? size : 1, order == GSP_ROW_MAJOR ? 1 : size};
}

gsp_blocks gsp_matrix_blocks(const gsp_matrix *matrix, gsp_op op) {
    bool by_row = (matrix->pattern->block_order == GSP_ROW_MAJOR) == (op == GSP_NORMAL);
    return gsp_make_blocks(matrix->values.data, matrix->pattern->block_size, by_row ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR);
}

gsp_stored gsp_matrix_stored(const gsp_matrix *matrix) {
    const gsp_pattern *pattern = matrix->pattern;
    return (gsp_stored){matrix->values.type, pattern->stored, pattern->row_index, gsp_matrix_blocks(matrix, GSP_NORMAL),
                        &pattern->long_rows[GSP_NORMAL]};
}

int64_t gsp_matrix_descriptor_bytes(const gsp_matrix *matrix) {
    const gsp_pattern *pattern = matrix->pattern;
    int64_t indices = (int64_t)pattern->dia.count + pattern->stored.count;
    if (gsp_is_indexed(pattern))
        indices += pattern->format == GSP_FORMAT_COO ? pattern->stored.count : (int64_t)pattern->stored.rows + 1;
    return indices * (int64_t)sizeof(int32_t) +
           matrix->values.rows * matrix->values.cols * (int64_t)gsp_type_bytes(matrix->values.type);
}

gsp_status gsp_matrix_get_info(const gsp_matrix *matrix, gsp_matrix_info *info) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_REQUIRE_POINTER(matrix->context, info);
    const gsp_pattern *pattern = matrix->pattern;
    int64_t value_count = matrix->values.rows * matrix->values.cols;
    *info = (gsp_matrix_info){
        .format = pattern->format,
        .type = matrix->values.type,
        .rows = pattern->rows,
        .cols = pattern->cols,
        .block_rows = gsp_divide_up(pattern->rows, pattern->block_size),
        .block_cols = gsp_divide_up(pattern->cols, pattern->block_size),
        .count = pattern->format == GSP_FORMAT_DENSE ? value_count : pattern->stored.count + pattern->dia.count,
        .value_count = value_count,
        .block_size = pattern->block_size,
        .block_order = pattern->block_order,
        .stride = pattern->dia.stride,
        .row_factor = pattern->dia.row_factor,
        .column_aligned = pattern->dia.column_aligned,
        .wrapped = matrix->wrapped,
        .sorted = pattern->sorted && pattern->unique,
        .descriptor_bytes = gsp_matrix_descriptor_bytes(matrix),
    };
    for (gsp_op op = GSP_NORMAL; op <= GSP_TRANSPOSE; op++) {
        const gsp_packing *packing = &matrix->packing[op];
        info->path[op] = gsp_matrix_path(matrix, op);
        info->map_bytes += pattern->maps[op].bytes;
        if (!packing->layout) continue;
        info->rounded[op] = packing->rounded.data != NULL;
        info->packed_block_size[op] = packing->layout->slices.block;
        info->packed_bytes += packing->pool.bytes + packing->layout->pool.bytes;
    }
    info->total_bytes = matrix->pool.bytes + pattern->pool.bytes + info->map_bytes + info->packed_bytes;
    if (matrix->vendor_plan) info->total_bytes += matrix->context->backend->vendor->plan_bytes(matrix->vendor_plan);
    return GSP_OK;
}

gsp_status gsp_matrix_get_arrays(const gsp_matrix *matrix, gsp_matrix_arrays *arrays) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_REQUIRE_POINTER(matrix->context, arrays);
    const gsp_pattern *pattern = matrix->pattern;
    *arrays = (gsp_matrix_arrays){.row_ptr = pattern->stored.ptr,
                                  .row_index = pattern->row_index,
                                  .col_index = pattern->stored.index,
                                  .offsets = pattern->dia.offsets,
                                  .values = matrix->values};
    arrays->values.read_only = gsp_matrix_guards_values(matrix);
    return GSP_OK;
}

const char *gsp_path_name(gsp_path path) {
    static const char *const names[] = {[GSP_PATH_PLAIN] = "plain",
                                        [GSP_PATH_VENDOR] = "vendor",
                                        [GSP_PATH_MAPPED] = "mapped",
                                        [GSP_PATH_PACKED] = "packed"};
    return (size_t)path < sizeof names / sizeof *names ? names[path] : "unknown";
}

const char *gsp_format_name(gsp_format format) {
    static const char *const names[GSP_FORMAT_COUNT] = {
        [GSP_FORMAT_AUTO] = "auto", [GSP_FORMAT_CSR] = "csr", [GSP_FORMAT_BSR] = "bsr",
        [GSP_FORMAT_COO] = "coo",   [GSP_FORMAT_DIA] = "dia", [GSP_FORMAT_DENSE] = "dense"};
    return (size_t)format < sizeof names / sizeof *names ? names[format] : "unknown";
}
