/* The list of scalar types. each_type.h is its twin for code that is included once per type. */
#ifndef GSP_KERNELS_TYPES_H
#define GSP_KERNELS_TYPES_H

#include "gpusparse/core.h"

#define GSP_TYPES(X)                                                                                                   \
    X(GSP_DOUBLE, double)                                                                                              \
    X(GSP_FLOAT, float)

enum {
    GSP_TYPE_COUNT = GSP_FLOAT + 1
};

#define GSP_PASTE_NOW(a, b) a##_##b
#define GSP_PASTE(a, b) GSP_PASTE_NOW(a, b)
/* Inside a file that each_type.h includes: `name` for the current type. */
#define GSP_TYPED(name) GSP_PASTE(name, scalar)

#endif
