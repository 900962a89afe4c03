/* One pass over the vectors of a Krylov method: some updates, in order, and then some dot products of the results.
 *
 * Dot products land in `sums`, on the device, where a later pass can use them as coefficients without the host's
 * waiting. Each tile of the vectors gives a partial sum in double, and those are added in a fixed order. */
#ifndef GSP_KERNELS_PASS_H
#define GSP_KERNELS_PASS_H

#include "common/operands.h"

#include <math.h>

enum {
    GSP_PASS_TILE = 1024,
    GSP_PASS_TERMS = 3,
    GSP_PASS_UPDATES = 3,
    GSP_PASS_DOTS = 7,
    GSP_PASS_TEAMS = 8, /* of a GPU's group */
};

/* `factor` times a vector, divided by sums[divisor] unless that is slot 0. The lists below end at their first NULL. */
typedef struct gsp_term {
    const void *of;
    double factor;
    int32_t divisor;
} gsp_term;

typedef struct gsp_update {
    void *to;
    gsp_term terms[GSP_PASS_TERMS];
} gsp_update;

/* Of a and b, each times `weights` element by element and then times `factor`, where those are given. */
typedef struct gsp_dot {
    const void *a, *b, *weights;
    double factor;
} gsp_dot;

typedef struct gsp_pass {
    gsp_update updates[GSP_PASS_UPDATES];
    gsp_dot dots[GSP_PASS_DOTS];
    int32_t slot; /* of the first dot product; the others follow */

    /* `basis_size` vectors, `stride` apart. With `removed`, the first update also subtracts sums[removed + k] times
     * vector k. With `projected`, its dot products with them, weighted as dots[0], take the place of `dots`. */
    const void *basis, *projected;
    int32_t basis_size, removed;

    /* The rest is the same for every pass of a solve, or follows from the above. */
    gsp_type type;
    int32_t dot_count;
    int64_t length, owned, stride; /* dot products stop at `owned` */
    double *sums, *partials;       /* partials[dot * tiles + tile], which on a GPU hold all ones between passes */
    uint32_t *arrivals;            /* for each team; 0 between passes */
} gsp_pass;

/* `divisor` is sums[term->divisor]. A quotient that is not finite counts as 0: that spoils no vector, and the host sees
 * the divisor later. */
GSP_INLINE double gsp_coefficient(const gsp_term *term, double divisor) {
    if (!term->divisor) return term->factor;
    double quotient = term->factor / divisor;
    return fabs(quotient) < (double)INFINITY ? quotient : 0;
}

#endif
