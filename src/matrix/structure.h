/* Finding blocks and diagonals in a sorted scalar pattern, on the device. All of these wait. */
#ifndef GSP_MATRIX_STRUCTURE_H
#define GSP_MATRIX_STRUCTURE_H

#include "matrix/order.h"

/* Gives `blocks` its shape, count and row pointers. Then gsp_list_blocks gives it its columns.
 * `search` carries the state from one to the other. */
gsp_status gsp_count_blocks(gsp_pool *scratch, gsp_pool *pool, const gsp_rows *scalars, int32_t size,
                            count_blocks_args *search, gsp_rows *blocks);
gsp_status gsp_list_blocks(gsp_pool *pool, count_blocks_args *search, gsp_rows *blocks);

/* Of the block sizes from 1 to 8, the one that takes the fewest bytes an entry. Both arrays are by size; sizes without
 * entries are passed over. */
int32_t gsp_cheapest_block_size(const int64_t *entries, const int64_t *blocks, size_t value_bytes, size_t index_bytes);

/* From a sample of the rows: the size of the blocks that the packed form should use, or 1. */
gsp_status gsp_guess_block_size(gsp_pool *scratch, const gsp_rows *scalars, gsp_type type, size_t index_bytes,
                                int32_t *size);

/* The ascending offsets of the diagonals that hold entries. */
gsp_status gsp_find_diagonals(gsp_pool *scratch, const gsp_coordinates *list, int32_t row_factor, gsp_diagonals *dia);

#endif
