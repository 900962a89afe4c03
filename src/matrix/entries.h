/* Any matrix as a sorted list of entries without duplicates: the form that every conversion passes through. */
#ifndef GSP_MATRIX_ENTRIES_H
#define GSP_MATRIX_ENTRIES_H

#include "matrix/places.h"

/* The arrays are either in the scratch pool or the matrix's own. */
typedef struct gsp_entries {
    gsp_coordinates at; /* without a `source` */
    gsp_blocks values;
} gsp_entries;

/* The scalar entries of op(matrix). A dense matrix always drops its zeros. Waits. */
gsp_status gsp_list_entries(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, bool drop_zeros,
                            gsp_entries *entries);

/* The blocks of op(matrix), for CSR, BSR and COO, with their values in the given order. Waits. */
gsp_status gsp_list_block_entries(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, gsp_order order,
                                  gsp_entries *entries);

/* The scalar entries as compressed rows, which may leave the values where they are and have a `source`. Waits. */
gsp_status gsp_list_rows(gsp_pool *scratch, const gsp_matrix *matrix, gsp_op op, bool drop_zeros, gsp_rows *rows,
                         const void **values);

/* How many slots gsp_locate_slot numbers. */
int64_t gsp_count_slots(const gsp_matrix *matrix);

#endif
