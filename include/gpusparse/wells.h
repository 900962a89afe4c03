/* Wells, and other borders of a system:
 *
 *     [A  C^T] [x ]   [b ]
 *     [B  D  ] [xw] = [bw]      gives      (A - C^T D^-1 B) x = b - C^T D^-1 bw,   xw = D^-1 (bw - B x).
 *
 * D has one dense block a well. B and C have one block a connection, of the well's equations by a cell's unknowns.
 * A call waits if a view is on the host. */
#ifndef GPUSPARSE_WELLS_H
#define GPUSPARSE_WELLS_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The arrays are on the host. A cell may be in several wells, and in one well several times. */
typedef struct gsp_well_layout {
    int64_t wells, cells;
    int32_t block_size;            /* unknowns a cell */
    gsp_order block_order;         /* of the blocks of B, C and D */
    const int32_t *equations;      /* per well; NULL means block_size for each */
    const int32_t *connection_ptr; /* well w has the connections connection_ptr[w] to connection_ptr[w + 1] - 1 */
    const int32_t *cell_index;     /* per connection */
    int32_t index_base;
    gsp_type type;
    uint64_t reserved[4];
} gsp_well_layout;

typedef struct gsp_wells gsp_wells;

/* Both wait. Destroying ignores NULL. When wells open or shut, make a new set. */
GSP_API gsp_status gsp_wells_create(gsp_context *context, const gsp_well_layout *layout, gsp_wells **wells);
GSP_API void gsp_wells_destroy(gsp_wells *wells);

/* Sets the values, which the calls below need. Each is a vector of blocks: B and C by connection, D by well.
 * GSP_ERROR_SINGULAR names a well whose D is singular or not finite. Waits. */
GSP_API gsp_status gsp_wells_update(gsp_wells *wells, gsp_dense B, gsp_dense C, gsp_dense D);

/* y -= C^T D^-1 B x. */
GSP_API gsp_status gsp_wells_apply(gsp_wells *wells, gsp_dense x, gsp_dense y);

/* b -= C^T D^-1 bw, where bw has each well's equations in turn. */
GSP_API gsp_status gsp_wells_reduce(gsp_wells *wells, gsp_dense bw, gsp_dense b);

/* xw = D^-1 (bw - B x). xw may be the very same view as bw. */
GSP_API gsp_status gsp_wells_recover(gsp_wells *wells, gsp_dense x, gsp_dense bw, gsp_dense xw);

#ifdef __cplusplus
}
#endif
#endif
