/* The list of scalar types. each_type.h is its twin for code that is included once per type. */
#ifndef GSP_KERNELS_TYPES_H
#define GSP_KERNELS_TYPES_H

#include "common/item.h"
#include "gpusparse/core.h"

#include <float.h>

/* The tag, the C type, and its prefix in <float.h>. */
#define GSP_TYPES(X)                                                                                                   \
    X(GSP_DOUBLE, double, DBL)                                                                                         \
    X(GSP_FLOAT, float, FLT)

#define GSP_TYPE_PLACE(tag, scalar, LIMIT) GSP_PLACE_OF_##tag,
enum {
    GSP_TYPES(GSP_TYPE_PLACE) GSP_TYPE_COUNT
};
#undef GSP_TYPE_PLACE

/* Element k of an array whose type is known only at run time. */
GSP_INLINE double gsp_get_value(const void *values, gsp_type type, int64_t k) {
#define GSP_GET(tag, scalar, LIMIT)                                                                                    \
    if (type == (tag)) return ((const scalar *)values)[k];
    GSP_TYPES(GSP_GET)
#undef GSP_GET
    return 0;
}

#define GSP_PASTE_NOW(a, b) a##_##b
#define GSP_PASTE(a, b) GSP_PASTE_NOW(a, b)
/* Inside a file that each_type.h includes: `name` for the current type, and a limit from <float.h>, such as EPSILON. */
#define GSP_TYPED(name) GSP_PASTE(name, scalar)
#define SCALAR_LIMIT(name) GSP_PASTE(SCALAR_PREFIX, name)

#endif
