/* Putting entries in order, on the device. Results live in the pool that is passed. All of these may wait. */
#ifndef GSP_MATRIX_ORDER_H
#define GSP_MATRIX_ORDER_H

#include "matrix/matrix.h"

/* A list of coordinates. Entry k has the values of block source[k], or of block k where `source` is NULL. */
typedef struct gsp_coordinates {
    int32_t rows, cols, count;
    const int32_t *row, *col, *source;
    bool sorted, unique; /* `unique` is known only where sorted */
} gsp_coordinates;

/* Rows are given by rows->ptr, or else by `row_index`. */
gsp_status gsp_check_order(gsp_pool *scratch, const gsp_rows *rows, const int32_t *row_index, bool *sorted,
                           bool *unique);

/* The entries (or blocks) of op(pattern) in their stored order, for CSR, BSR and COO. */
gsp_status gsp_pattern_coordinates(gsp_pool *scratch, const gsp_pattern *pattern, gsp_op op, gsp_coordinates *list);
void gsp_transpose_coordinates(gsp_coordinates *list);

/* Sorts a list without a `source` by row, then column, keeping the order of duplicates. */
gsp_status gsp_sort_coordinates(gsp_pool *scratch, gsp_coordinates *list);

/* The same for a list that is in row order, has a `source`, and lies in the pool. */
gsp_status gsp_sort_within_rows(gsp_pool *scratch, gsp_coordinates *list);

/* Row pointers for a sorted list. */
gsp_status gsp_compress_coordinates(gsp_pool *pool, const gsp_coordinates *list, gsp_rows *rows);

/* Numbers the runs of equal pairs in sorted arrays: entry k starts run position[k] if position[k + 1] differs. */
gsp_status gsp_number_runs(gsp_pool *scratch, const int32_t *major, const int32_t *minor, int32_t count,
                           int32_t **position, int32_t *runs);

/* Sorts `keys`, read as unsigned and at most `largest`; order[k] is where the k-th came from. */
gsp_status gsp_sort_keys(gsp_pool *scratch, const int32_t *keys, int32_t count, uint32_t largest, int32_t **sorted,
                         int32_t **order);

/* The sorted rows of op(pattern), for CSR, BSR and COO. What has to be built is kept in the pattern. */
gsp_status gsp_pattern_rows(gsp_pattern *pattern, gsp_op op, gsp_rows *rows);
void gsp_pattern_forget_rows(gsp_pattern *pattern, gsp_op op);

/* The diagonals of a DIA pattern by ascending offset: `index` has the offsets, `source` their places in the pattern.
 * Also fills the pattern's `host_offsets`. Only the first call waits. */
gsp_status gsp_pattern_diagonals(gsp_pattern *pattern, gsp_rows *sorted);

/* The first entry of each run of equal pairs, and `count` after the last. */
gsp_status gsp_find_run_starts(gsp_pool *scratch, const int32_t *position, int32_t count, int32_t runs,
                               int32_t **starts);

/* Of an array that gsp_number_runs numbered, the element at the start of each run. */
gsp_status gsp_keep_first_of_runs(gsp_pool *scratch, const int32_t **indices, const int32_t *position, int32_t count,
                                  int32_t runs);

#endif
