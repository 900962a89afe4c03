/* Items for element-wise work and for sums. Their code, once per type, is in arithmetic.inc. */
#ifndef GSP_KERNELS_ARITHMETIC_H
#define GSP_KERNELS_ARITHMETIC_H

#include "common/operands.h"

#include <math.h>

enum {
    GSP_RUN_ELEMENTS = 1024, /* that an item takes on a CPU */
    GSP_REDUCED_ELEMENTS = 4096,
    GSP_FAN_IN = 64, /* partial results that an item merges */
};

typedef enum gsp_combination {
    GSP_COMBINE_ADD, /* c = a + b; these four are in the order of gsp_elementwise_op */
    GSP_COMBINE_SUBTRACT,
    GSP_COMBINE_MULTIPLY,
    GSP_COMBINE_DIVIDE,
    GSP_COMBINE_FILL,  /* c = alpha */
    GSP_COMBINE_COPY,  /* c = a */
    GSP_COMBINE_SCALE, /* c = alpha a */
    GSP_COMBINE_AXPBY, /* c = alpha a + beta b */
} gsp_combination;

/* An item takes `per_item` elements, by column. A stride of 0 repeats a vector across a matrix. */
typedef struct {
    gsp_combination how;
    double alpha, beta;
    gsp_strided a, b, c;
    int32_t per_item;
} combine_values_args;

/* A sum in double, with the rounding errors that it has made. */
typedef struct {
    double sum, error;
} gsp_total;

GSP_INLINE void gsp_add_exactly(gsp_total *total, double value) {
    double sum = total->sum + value, part = sum - total->sum;
    total->error += (total->sum - (sum - part)) + (value - part);
    total->sum = sum;
}

GSP_INLINE void gsp_add_product_exactly(gsp_total *total, double a, double b) {
    double product = fma(a, b, 0.0); /* a plain product could be fused into the sum, which would not be exact */
    gsp_add_exactly(total, product);
    total->error += fma(a, b, -product);
}

/* An infinite sum has a NaN for its error. */
GSP_INLINE double gsp_total_value(gsp_total total) {
    return total.error == total.error ? total.sum + total.error : total.sum; // NOLINT(misc-redundant-expression)
}

typedef enum gsp_reduction {
    GSP_REDUCE_NORM_2, /* these three are in the order of gsp_norm */
    GSP_REDUCE_NORM_1,
    GSP_REDUCE_NORM_MAX,
    GSP_REDUCE_SUM,
    GSP_REDUCE_DOT,
} gsp_reduction;

/* The 2-norm keeps the squares of very small and very large elements apart, scaled so that they stay in range. */
typedef struct {
    gsp_total total;
    double small, large;
} gsp_partial;
#define GSP_SMALL_BELOW 0x1p-450
#define GSP_LARGE_ABOVE 0x1p+450
#define GSP_RESCALE 0x1p+600

GSP_INLINE void gsp_accumulate(gsp_reduction what, bool exactly, double a, double b, gsp_partial *p) {
    double size = fabs(a);
    if (what == GSP_REDUCE_NORM_MAX) {
        if (size > p->total.sum || size != size) p->total.sum = size; // NOLINT(misc-redundant-expression)
    } else if (what == GSP_REDUCE_NORM_2 && size > GSP_LARGE_ABOVE) {
        p->large += (a * (1 / GSP_RESCALE)) * (a * (1 / GSP_RESCALE));
    } else if (what == GSP_REDUCE_NORM_2 && size < GSP_SMALL_BELOW) {
        p->small += (a * GSP_RESCALE) * (a * GSP_RESCALE);
    } else if (what == GSP_REDUCE_NORM_2 || what == GSP_REDUCE_DOT) {
        if (exactly)
            gsp_add_product_exactly(&p->total, a, b);
        else
            p->total.sum += a * b;
    } else if (exactly) {
        gsp_add_exactly(&p->total, what == GSP_REDUCE_SUM ? a : size);
    } else {
        p->total.sum += what == GSP_REDUCE_SUM ? a : size;
    }
}

GSP_INLINE void gsp_merge_partial(gsp_reduction what, gsp_partial from, gsp_partial *p) {
    gsp_accumulate(what == GSP_REDUCE_NORM_MAX ? what : GSP_REDUCE_SUM, true, from.total.sum, 0, p);
    p->total.error += from.total.error;
    p->small += from.small;
    p->large += from.large;
}

GSP_INLINE double gsp_finish_partial(gsp_reduction what, gsp_partial p) {
    double total = gsp_total_value(p.total);
    if (what != GSP_REDUCE_NORM_2) return total;
    if (p.large > 0) return sqrt(p.large + total / GSP_RESCALE / GSP_RESCALE) * GSP_RESCALE;
    return total == 0 ? sqrt(p.small) / GSP_RESCALE : sqrt(total + p.small / GSP_RESCALE / GSP_RESCALE);
}

/* Item i reduces GSP_REDUCED_ELEMENTS, by column, into partials[i]. b is a for all but the dot product. */
typedef struct {
    gsp_reduction what;
    bool exactly;
    gsp_strided a, b;
    gsp_partial *partials;
} reduce_values_args;

/* Item i merges GSP_FAN_IN of the `count` partials into merged[i], or all that are left into the result. */
typedef struct {
    gsp_reduction what;
    const gsp_partial *partials;
    int64_t count;
    gsp_partial *merged;
    void *result;
} reduce_partials_args;

#define GSP_TEMPLATE "common/arithmetic.inc"
#include "common/each_type.h"

#endif
