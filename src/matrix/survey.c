/* Statistics of a pattern. They are taken over the rows that have entries, so empty ones cost nothing. */
#include "matrix/entries.h"
#include "matrix/structure.h"

#include <stdlib.h>

/* On the host: occupied row r is row number[r] of the matrix. */
typedef struct {
    gsp_rows occupied;
    const int32_t *number;
} compact_rows;

/* Turns `row`, the row of each entry, into the numbers of the occupied rows. */
static compact_rows compact(const gsp_coordinates *at, int32_t *row, const int32_t *col, int32_t *ptr) {
    int32_t occupied = 0;
    for (int32_t k = 0; k < at->count; k++)
        if (occupied == 0 || row[k] != row[occupied - 1]) {
            ptr[occupied] = k;
            row[occupied++] = row[k];
        }
    ptr[occupied] = at->count;
    return (compact_rows){{occupied, at->cols, at->count, ptr, col, NULL}, row};
}

static int64_t count_blocks_of_size(const compact_rows *m, int32_t size) {
    int64_t blocks = 0;
    int32_t cursor[GSP_MAX_PACKED_BLOCK];
    for (int32_t top = 0, end = 0; top < m->occupied.rows; top = end) {
        while (end < m->occupied.rows && m->number[end] / size == m->number[top] / size)
            end++;
        blocks += gsp_merge_band(&m->occupied, top, end - top, size, cursor, NULL);
    }
    return blocks;
}

static void measure(const gsp_matrix *matrix, const compact_rows *m, gsp_survey *survey) {
    const gsp_pattern *pattern = matrix->pattern;
    survey->entries = m->occupied.count;
    survey->empty_rows = pattern->rows - m->occupied.rows;
    survey->shortest_row = survey->empty_rows ? 0 : survey->entries;
    for (int32_t r = 0; r < m->occupied.rows; r++) {
        survey->shortest_row = gsp_min(survey->shortest_row, gsp_row_length(&m->occupied, r));
        survey->longest_row = gsp_max(survey->longest_row, gsp_row_length(&m->occupied, r));
    }
    int64_t entries[GSP_MAX_PACKED_BLOCK + 1], blocks[GSP_MAX_PACKED_BLOCK + 1];
    for (int32_t size = 1; size <= GSP_MAX_PACKED_BLOCK; size++) {
        entries[size] = survey->entries;
        blocks[size] = size == 1 ? survey->entries : count_blocks_of_size(m, size);
    }
    int32_t size = gsp_cheapest_block_size(entries, blocks, gsp_type_bytes(matrix->values.type), sizeof(int32_t));
    survey->natural_block_size = size;
    survey->natural_blocks = blocks[size];

    double value = (double)gsp_type_bytes(matrix->values.type), index = sizeof(int32_t), rows = pattern->rows;
    survey->bytes[GSP_FORMAT_CSR] = (double)survey->entries * (value + index) + (rows + 1) * index;
    survey->bytes[GSP_FORMAT_BSR] =
        (double)blocks[size] * (size * size * value + index) + (double)(gsp_divide_up(pattern->rows, size) + 1) * index;
    survey->bytes[GSP_FORMAT_COO] = (double)survey->entries * (value + 2 * index);
    survey->bytes[GSP_FORMAT_DIA] = (double)survey->diagonals * (rows * value + index);
    survey->bytes[GSP_FORMAT_DENSE] = rows * pattern->cols * value;
}

static gsp_status take_survey(gsp_pool *scratch, const gsp_matrix *matrix, int32_t **host, gsp_survey *survey) {
    gsp_context *context = matrix->context;
    gsp_entries entries;
    gsp_diagonals dia;
    GSP_TRY(gsp_list_entries(scratch, matrix, GSP_NORMAL, false, &entries));
    GSP_TRY(gsp_find_diagonals(scratch, &entries.at, 1, &dia));
    int64_t count = entries.at.count;
    GSP_TRY(gsp_host_allocate(context, (size_t)(3 * count + 1), sizeof **host, host));
    int32_t *row = *host, *col = row + count, *ptr = col + count;
    GSP_TRY(gsp_fetch(context, row, entries.at.row, count * (int64_t)sizeof *row));
    GSP_TRY(gsp_fetch(context, col, entries.at.col, count * (int64_t)sizeof *col));
    compact_rows rows = compact(&entries.at, row, col, ptr);
    *survey = (gsp_survey){.diagonals = dia.count};
    measure(matrix, &rows, survey);
    return GSP_OK;
}

gsp_status gsp_matrix_survey(gsp_matrix *matrix, gsp_survey *survey) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_REQUIRE_POINTER(matrix->context, survey);
    GSP_TRY(gsp_matrix_check_values(matrix));
    GSP_TRY(gsp_check_may_wait(matrix->context));
    gsp_pool scratch = {.context = matrix->context};
    int32_t *host = NULL;
    gsp_status status = take_survey(&scratch, matrix, &host, survey);
    gsp_pool_clear(&scratch);
    free(host);
    return status;
}
