/* Items that sum one scalar row of A x with care, in double and in any format: for compensated products, for what the
 * fast products leave out, and for a solve's true residual. Their code, once per type, is in row_sums.inc.
 *
 * `matrix` is op(A). Its rows need not be sorted, and what lies beyond the edge of a ragged block is never read. */
#ifndef GSP_KERNELS_ROW_SUMS_H
#define GSP_KERNELS_ROW_SUMS_H

#include "common/arithmetic.h"
#include "common/finder.h"

typedef enum gsp_row_summation {
    GSP_ROW_COMPENSATED,
    GSP_ROW_MEASURED,     /* a plain sum, with the sizes of its terms */
    GSP_ROW_BEYOND_FLOAT, /* only the values that gsp_is_beyond_float */
} gsp_row_summation;

typedef struct {
    gsp_total total;
    double magnitude, scale, diagonal; /* the sums of |a x| and of |a|, and |a| on the diagonal */
    int64_t terms;
} gsp_row_sums;

/* Whether a finite value would overflow as a float, or lose digits by underflowing. */
GSP_INLINE bool gsp_is_beyond_float(double value) {
    double size = fabs(value);
    return (size > FLT_MAX && size <= DBL_MAX) || (size < FLT_MIN && size > 0);
}

/* multiply_compensated gives one element of y.
 *
 * finish_ragged_row gives it from the fast product `sums`, unless that is NaN: it may be so only by the padding. */
typedef struct {
    gsp_finder matrix;
    gsp_product product;
    const void *sums;
} multiply_compensated_args, finish_ragged_row_args;

/* Makes a float copy of `per_item` double values, with zeros for those beyond float, and raises flags for those. */
typedef struct {
    const double *values;
    float *rounded;
    int64_t count;
    int32_t per_item;
    int32_t *beyond, *overflows; /* either may be NULL */
} round_values_args;

GSP_OWN_REGISTERS void round_values(const round_values_args *a, int64_t item) {
    int64_t begin = item * a->per_item, end = gsp_min(begin + a->per_item, a->count);
    const double *values = a->values;
    float *rounded = a->rounded;
    int beyond = 0;
    for (int64_t k = begin; k < end; k++) { /* a cheaper test that vectorises, and errs on the safe side */
        rounded[k] = (float)values[k];
        int is_huge = fabsf(rounded[k]) >= FLT_MAX, is_tiny = fabsf(rounded[k]) <= FLT_MIN;
        beyond |= is_huge | (is_tiny & ((float)(values[k] * DBL_MAX) != 0));
    }
    for (int64_t k = begin; k < end && beyond; k++) {
        if (!gsp_is_beyond_float(values[k])) continue;
        rounded[k] = 0;
        if (a->beyond) gsp_raise_flag(a->beyond);
        if (a->overflows && fabs(values[k]) > 1) gsp_raise_flag(a->overflows);
    }
}

/* Unless flags[0] says that there are none: mark_unrounded_rows sets flags[1 + i] if row i has values beyond float, and
 * add_unrounded_values adds their terms to y. An item takes `per_item` rows. */
typedef struct {
    gsp_finder matrix;
    gsp_product product;
    int32_t per_item;
    int32_t *flags;
} mark_unrounded_rows_args, add_unrounded_values_args;

/* Each element of a residual is right to within this fraction of itself. */
#define GSP_RESIDUAL_ERROR 0x1p-10

/* In a boundary row, as of a Dirichlet condition, all but the diagonal is less than this fraction of the row. */
#define GSP_BOUNDARY_COUPLING 0.1

/* What a solve learns of each row at an iterate x. */
typedef struct gsp_row_measures {
    const void *b;
    void *magnitudes; /* |A| |x|, to which the rounding errors of A x are proportional */
    void *weights;    /* the reciprocal of the row's 1-norm */
    void *interior_b; /* b, with zeros in the boundary rows */
} gsp_row_measures;

/* Gives a row its measures, and its element of the defect A x - b unless that is NULL. A row in which the terms cancel
 * is summed again, with compensation. */
typedef struct {
    gsp_finder matrix;
    const void *x;
    void *defect;
    gsp_row_measures measures;
} measure_row_args;

/* An operator without a matrix is measured by its products with probes. Two of each kind rarely both cancel. */
enum {
    GSP_PROBES = 2
};

/* Of either sign, from 1/2 to 1, and exact as a float. */
GSP_INLINE double gsp_probe_element(int probe, int64_t i) {
    uint64_t bits = (uint64_t)(i * GSP_PROBES + probe + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits >> 63 ? -0x1p-24 : 0x1p-24) * (double)(int32_t)(bits >> 40 | 1 << 23);
}

/* A probe, times x element by element if there is one. */
typedef struct {
    int32_t probe;
    const void *x;
    void *to;
} make_probe_args;

/* high + low = factor x, without rounding. */
typedef struct {
    double factor;
    const void *x;
    void *high, *low;
} scale_exactly_args;

/* The measures may take the products' places. */
typedef struct {
    const void *plain[GSP_PROBES], *times_x[GSP_PROBES];
    gsp_row_measures measures;
} measure_probed_row_args;

#define GSP_TEMPLATE "common/row_sums.inc"
#include "common/each_type.h"

#endif
