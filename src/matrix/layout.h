/* Laying out the packed form (kernels/common/packed.h) of a pattern. */
#ifndef GSP_MATRIX_LAYOUT_H
#define GSP_MATRIX_LAYOUT_H

#include "matrix/matrix.h"

int32_t gsp_packed_lanes(const gsp_context *context, gsp_type type);

typedef enum gsp_layout_kind {
    GSP_LAYOUT_GIVEN_BLOCKS,
    GSP_LAYOUT_FOUND_BLOCKS, /* the rows are scalar, and the blocks are found in them */
    GSP_LAYOUT_IN_ORDER,     /* given blocks, for triangular sweeps: see kernels/common/slicing.h */
} gsp_layout_kind;

/* Fills `layout`, whose pool is empty, for sorted rows. Sets *fits to false, and stops early, if the layout and its
 * values would take more than `budget` bytes. Waits. */
gsp_status gsp_build_layout(gsp_layout *layout, const gsp_rows *rows, gsp_type type, int32_t block,
                            gsp_layout_kind kind, int64_t budget, bool *fits);

/* Cuts a large update from the host into stages, so that a GPU can pack one while the next arrives. Waits. */
gsp_status gsp_find_stages(gsp_layout *layout, gsp_type type);

/* Allocates the arrays that depend on the values, for the back end's `repack` to fill. */
gsp_status gsp_allocate_packed(gsp_pool *pool, const gsp_slices *slices, gsp_type type, gsp_packed *packed);

#endif
