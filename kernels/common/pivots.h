/* Two judgements that ILU(0) and DILU make alike on every back end. */
#ifndef GSP_KERNELS_PIVOTS_H
#define GSP_KERNELS_PIVOTS_H

#include "common/item.h"

/* A diagonal block counts as singular if changes as small as the rounding errors of its elements could make it so,
 * which scaling its rows or columns does not affect. `sensitivity` is the sum of |D^-1|_ij (|D| + |A|)_ji. */
GSP_INLINE bool gsp_is_usable_pivot(double sensitivity, double epsilon) {
    return sensitivity < 0.25 / epsilon;
}

/* DILU can fail on finite elements, also where they are a small part of a system. In their rows ILU(0) changes at least
 * this many blocks off the diagonal. */
enum {
    GSP_MANY_CHANGES = 6
};

GSP_INLINE bool gsp_needs_changes(int64_t rows_with_many, int64_t rows) {
    return rows_with_many * 1000 > rows;
}

#endif
