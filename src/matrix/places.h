/* Reaching a matrix's values by their places, in any format. */
#ifndef GSP_MATRIX_PLACES_H
#define GSP_MATRIX_PLACES_H

#include "matrix/order.h"

/* A matrix's values as slots, without the coordinates of CSR, BSR and COO. */
gsp_slots gsp_matrix_slots(const gsp_matrix *matrix);

/* What kernels need in order to look entries up, in any format. */
gsp_status gsp_matrix_finder(const gsp_matrix *matrix, gsp_finder *finder);

/* What the items of row_sums.h need: the same for op(matrix), but with its rows as they are stored where they can be.
 * Transposed, it needs CSR, BSR or COO. */
gsp_status gsp_matrix_row_reader(const gsp_matrix *matrix, gsp_op op, gsp_finder *finder);

/* Queues the item gather_values, for blocks of `elements`. */
gsp_status gsp_gather(gsp_context *context, gsp_type type, const gsp_map *map, int32_t elements, const void *from,
                      void *to);

#endif
