#include "core/types.h"

#include <float.h>

#define TRAITS(tag, scalar, LIMIT)                                                                                     \
    [tag] = {#scalar,         sizeof(scalar), LIMIT##_MANT_DIG,   LIMIT##_MIN_EXP,                                     \
             LIMIT##_MAX_EXP, LIMIT##_DIG,    LIMIT##_DECIMAL_DIG},
const gsp_type_traits gsp_traits[GSP_TYPE_COUNT] = {GSP_TYPES(TRAITS)};
