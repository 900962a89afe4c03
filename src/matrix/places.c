#include "matrix/places.h"

gsp_slots gsp_matrix_slots(const gsp_matrix *matrix) {
    const gsp_pattern *pattern = matrix->pattern;
    return (gsp_slots){.format = pattern->format,
                       .rows = pattern->rows,
                       .cols = pattern->cols,
                       .blocks = gsp_matrix_blocks(matrix, GSP_NORMAL),
                       .dia = pattern->dia,
                       .dense = gsp_view_strided(matrix->values)};
}

gsp_status gsp_matrix_finder(const gsp_matrix *matrix, gsp_finder *finder) {
    *finder = (gsp_finder){.slots = gsp_matrix_slots(matrix)};
    if (matrix->pattern->format == GSP_FORMAT_DIA) return gsp_pattern_diagonals(matrix->pattern, &finder->sorted);
    return gsp_is_indexed(matrix->pattern) ? gsp_pattern_rows(matrix->pattern, GSP_NORMAL, &finder->sorted) : GSP_OK;
}

gsp_status gsp_matrix_row_reader(const gsp_matrix *matrix, gsp_op op, gsp_finder *finder) {
    gsp_pattern *pattern = matrix->pattern;
    if (!gsp_is_indexed(pattern)) return gsp_matrix_finder(matrix, finder);
    *finder = (gsp_finder){.slots = gsp_matrix_slots(matrix), .sorted = pattern->stored};
    finder->slots.blocks = gsp_matrix_blocks(matrix, op);
    if (op == GSP_TRANSPOSE) finder->slots.rows = pattern->cols, finder->slots.cols = pattern->rows;
    return op == GSP_NORMAL && pattern->stored.ptr ? GSP_OK : gsp_pattern_rows(pattern, op, &finder->sorted);
}

gsp_status gsp_gather(gsp_context *context, gsp_type type, const gsp_map *map, int32_t elements, const void *from,
                      void *to) {
    gather_values_args args = {*map, from, to, elements, gsp_elements_per_item(context, GSP_RUN_ELEMENTS)};
    return gsp_run(context, GSP_ITEM_gather_values, type, gsp_divide_up((int64_t)map->count * elements, args.per_item),
                   &args);
}
