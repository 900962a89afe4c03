/* The item that reorders a vector, or changes its type. */
#ifndef GSP_KERNELS_MOVE_H
#define GSP_KERNELS_MOVE_H

#include "common/types.h"

#include <math.h>

/* Block i of `to` becomes block map[i] of `from`, which may have the other type. Without a map that is block i. A
 * negative one, and what lies beyond `from_length`, is zero. An item takes `per_item` blocks. */
typedef struct {
    const void *from;
    void *to;
    const int32_t *map;
    gsp_type from_type;
    int32_t block, per_item;
    int64_t from_length, to_length;
    bool is_plain; /* both have one type, and whole blocks */
    /* With a map: elements are divided or multiplied by a power of two near *norm, so that float can hold them. */
    const double *norm;
    bool divides;
} move_vector_args;

GSP_INLINE double gsp_move_factor(const move_vector_args *a) {
    if (!a->norm || !(*a->norm >= DBL_MIN && *a->norm <= DBL_MAX)) return 1;
    return ldexp(1.0, a->divides ? -ilogb(*a->norm) : ilogb(*a->norm));
}

#define GSP_TEMPLATE "common/move.inc"
#include "common/each_type.h"

#endif
