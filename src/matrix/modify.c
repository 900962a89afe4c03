/* Scaling rows and columns, and boundary conditions. */
#include "dense/operands.h"
#include "matrix/descriptor.h"
#include "matrix/entries.h"

static gsp_status scale(gsp_matrix *matrix, gsp_dense d, bool by_row) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    const gsp_pattern *pattern = matrix->pattern;
    gsp_operands o = {.context = matrix->context, .type = matrix->values.type};
    GSP_TRY(gsp_matrix_check_values(matrix));
    GSP_TRY(gsp_take_input(&o, "d", by_row ? pattern->rows : pattern->cols, 1, GSP_TIGHT, &d));
    GSP_TRY(gsp_check_apart(&o, "the matrix's own values", matrix->values));
    scale_entries_args args = {.slots = gsp_matrix_slots(matrix),
                               .ptr = pattern->stored.ptr,
                               .count = gsp_is_indexed(pattern) ? pattern->stored.count : gsp_count_slots(matrix),
                               .block_rows = pattern->stored.rows,
                               .per_item = gsp_elements_per_item(o.context, GSP_CHUNK),
                               .by_row = by_row,
                               .factors = d.data};
    args.slots.row = pattern->row_index;
    args.slots.col = pattern->stored.index;
    GSP_TRY(gsp_matrix_changed(
        matrix, gsp_run(o.context, GSP_ITEM_scale_entries, o.type, gsp_divide_up(args.count, args.per_item), &args)));
    return gsp_operands_finish(&o);
}

gsp_status gsp_matrix_scale_rows(gsp_matrix *matrix, gsp_dense d) {
    return scale(matrix, d, true);
}

gsp_status gsp_matrix_scale_cols(gsp_matrix *matrix, gsp_dense d) {
    return scale(matrix, d, false);
}

static gsp_status set_identity_rows(gsp_pool *scratch, gsp_matrix *matrix, const gsp_row_list *rows) {
    gsp_context *context = matrix->context;
    set_identity_row_args args;
    uint32_t missing;
    GSP_TRY(gsp_import_indices(scratch, "row_index", rows->row_index, rows->count, rows->memory, rows->index_base,
                               matrix->pattern->rows, &args.rows));
    GSP_TRY(gsp_matrix_finder(matrix, &args.finder));
    GSP_TRY(gsp_make_findings(scratch, 1, &args.first_missing));
    GSP_TRY(gsp_run(context, GSP_ITEM_find_missing_diagonal, GSP_DOUBLE, rows->count, &args));
    GSP_TRY(gsp_fetch(context, &missing, args.first_missing, sizeof missing));
    if (missing != GSP_NONE)
        return GSP_FAIL(context, GSP_ERROR_PATTERN, "row %u has no stored diagonal entry",
                        missing + (uint32_t)rows->index_base);
    return gsp_matrix_changed(matrix,
                              gsp_run(context, GSP_ITEM_set_identity_row, matrix->values.type, rows->count, &args));
}

gsp_status gsp_matrix_set_identity_rows(gsp_matrix *matrix, const gsp_row_list *rows) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_REQUIRE_POINTER(matrix->context, rows);
    GSP_TRY(GSP_CHECK_RESERVED(matrix->context, "rows", rows));
    GSP_TRY(gsp_check_count(matrix->context, "count", rows->count));
    GSP_TRY(gsp_matrix_check_values(matrix));
    GSP_TRY(gsp_check_may_wait(matrix->context));
    gsp_pool scratch = {.context = matrix->context};
    gsp_status status = set_identity_rows(&scratch, matrix, rows);
    gsp_pool_clear(&scratch);
    return status;
}
