/* Device vectors without gaps, as the library's objects keep them. */
#ifndef GSP_DENSE_VECTORS_H
#define GSP_DENSE_VECTORS_H

#include "dense/operands.h"

gsp_status gsp_allocate_vector(gsp_pool *pool, gsp_type type, int64_t length, gsp_dense *vector);

/* Replaces a checked vector that is on the host or has gaps by *room, which it allocates at first need, and which gets
 * its values if `read`. The context's staging would not do, since products and callbacks use that meanwhile. */
gsp_status gsp_hold_vector(gsp_pool *pool, gsp_dense *room, bool read, gsp_dense *vector);

/* Queues the item move_vector; see there. */
gsp_status gsp_move_vector(gsp_context *context, gsp_dense from, const int32_t *map, int32_t block, gsp_dense to);

/* The same with a factor that is on the device: see move_vector. */
gsp_status gsp_move_scaled_vector(gsp_context *context, gsp_dense from, const int32_t *map, int32_t block, gsp_dense to,
                                  const double *norm, bool divides);

/* Clears one flag, and queues the item round_values with it. */
gsp_status gsp_round_vector(gsp_context *context, gsp_dense from, gsp_dense to, int32_t *beyond, int32_t *overflows);

#endif
