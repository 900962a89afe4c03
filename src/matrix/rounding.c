#include "matrix/rounding.h"

#include "dense/vectors.h"
#include "matrix/places.h"

gsp_status gsp_allocate_rounded(gsp_matrix *matrix, gsp_op op) {
    gsp_packing *packing = &matrix->packing[op];
    int64_t rows = op == GSP_NORMAL ? matrix->pattern->rows : matrix->pattern->cols;
    GSP_TRY(gsp_allocate_vector(&packing->pool, GSP_FLOAT, matrix->values.rows, &packing->rounded));
    return GSP_ALLOCATE(&packing->pool, 1 + rows, &packing->unrounded_flags);
}

static gsp_status run_on_rows(gsp_matrix *matrix, gsp_op op, gsp_item item, gsp_product product) {
    add_unrounded_values_args args = {.product = product,
                                      .per_item = gsp_elements_per_item(matrix->context, GSP_RUN_ELEMENTS),
                                      .flags = matrix->packing[op].unrounded_flags};
    GSP_TRY(gsp_matrix_row_reader(matrix, op, &args.matrix));
    return gsp_run(matrix->context, item, GSP_DOUBLE, gsp_divide_up(args.matrix.slots.rows, args.per_item), &args);
}

gsp_status gsp_round_values(gsp_matrix *matrix, gsp_op op) {
    const gsp_packing *packing = &matrix->packing[op];
    GSP_TRY(gsp_round_vector(matrix->context, matrix->values, packing->rounded, packing->unrounded_flags, NULL));
    return run_on_rows(matrix, op, GSP_ITEM_mark_unrounded_rows, (gsp_product){0});
}

gsp_status gsp_add_unrounded_values(gsp_matrix *matrix, gsp_op op, const gsp_product *product) {
    return matrix->packing[op].rounded.data ? run_on_rows(matrix, op, GSP_ITEM_add_unrounded_values, *product) : GSP_OK;
}
