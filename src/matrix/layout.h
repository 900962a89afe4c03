/* Laying out the packed form (kernels/common/packed.h) of a pattern. */
#ifndef GSP_MATRIX_LAYOUT_H
#define GSP_MATRIX_LAYOUT_H

#include "matrix/matrix.h"

/* The lengths of a packed form's arrays that depend on the values. */
typedef struct gsp_packed_lengths {
    int64_t values, masks, starts, piece_sums;
} gsp_packed_lengths;

gsp_packed_lengths gsp_measure_packed(const gsp_slices *m);

/* Fills `layout`, whose pool is empty, for sorted rows. With `find_blocks` the rows are scalar, and blocks of `block`
 * are found in them; else their entries are such blocks. Sets *fits to false, and stops early, if the layout and its
 * values would take more than `budget` bytes. Waits. */
gsp_status gsp_build_layout(gsp_layout *layout, const gsp_rows *rows, gsp_type type, int32_t block, bool find_blocks,
                            int64_t budget, bool *fits);

#endif
