/* What code that takes the scalar type at run time knows of it. All of it follows from kernels/common/types.h. */
#ifndef GSP_CORE_TYPES_H
#define GSP_CORE_TYPES_H

#include "common/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As in <float.h>. */
typedef struct gsp_type_traits {
    const char *name;
    size_t bytes;
    int mantissa_bits, least_exponent, greatest_exponent;
    int sure_digits, round_trip_digits;
} gsp_type_traits;

extern const gsp_type_traits gsp_traits[GSP_TYPE_COUNT];

static inline size_t gsp_type_bytes(gsp_type type) {
    return gsp_traits[type].bytes;
}

static inline const char *gsp_type_name(gsp_type type) {
    return gsp_traits[type].name;
}

static inline double gsp_type_epsilon(gsp_type type) {
    return 1.0 / (double)(1LL << (gsp_traits[type].mantissa_bits - 1));
}

static inline bool gsp_is_below_double(gsp_type type) {
    return gsp_traits[type].mantissa_bits < gsp_traits[GSP_DOUBLE].mantissa_bits;
}

static inline void gsp_set_value(void *values, gsp_type type, int64_t k, double value) {
#define GSP_SET(tag, scalar, LIMIT)                                                                                    \
    if (type == (tag)) ((scalar *)values)[k] = (scalar)value;
    GSP_TYPES(GSP_SET)
#undef GSP_SET
}

/* For alpha and beta, so that one that rounds to zero is zero on every path. */
static inline double gsp_round_to(gsp_type type, double factor) {
#define GSP_ROUND(tag, scalar, LIMIT)                                                                                  \
    if (type == (tag)) factor = (scalar)factor;
    GSP_TYPES(GSP_ROUND)
#undef GSP_ROUND
    return factor;
}

#ifdef __cplusplus
}
#endif
#endif
