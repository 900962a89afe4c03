/* Arithmetic on dense views of any layout. The operands of a call have one type. An output may be the very same view
 * as an input where the comment says "in place", and must not overlap one otherwise. A call waits if a view is on the
 * host; on device views, after its first use, it neither waits nor allocates. */
#ifndef GPUSPARSE_ARITHMETIC_H
#define GPUSPARSE_ARITHMETIC_H

#include "dense.h"

#ifdef __cplusplus
extern "C" {
#endif

GSP_API gsp_status gsp_dense_zero(gsp_context *context, gsp_dense a);
GSP_API gsp_status gsp_dense_fill(gsp_context *context, double value, gsp_dense a);

/* a = alpha a; y += alpha x; y = alpha x + beta y. A factor of 0 does not read its view. In place. */
GSP_API gsp_status gsp_dense_scale(gsp_context *context, double alpha, gsp_dense a);
GSP_API gsp_status gsp_dense_axpy(gsp_context *context, double alpha, gsp_dense x, gsp_dense y);
GSP_API gsp_status gsp_dense_axpby(gsp_context *context, double alpha, gsp_dense x, double beta, gsp_dense y);

typedef enum gsp_elementwise_op {
    GSP_ADD = 0,
    GSP_SUBTRACT,
    GSP_MULTIPLY,
    GSP_DIVIDE,
} gsp_elementwise_op;

/* c = a op b, element by element. In place. */
GSP_API gsp_status gsp_dense_elementwise(gsp_context *context, gsp_dense a, gsp_elementwise_op op, gsp_dense b,
                                         gsp_dense c);

typedef enum gsp_side {
    GSP_LEFT = 0,
    GSP_RIGHT,
} gsp_side;

/* c = diag(d) a from the left, or c = a diag(d) from the right, for a vector d. In place on a. */
GSP_API gsp_status gsp_dense_scale_by_diagonal(gsp_context *context, gsp_side side, gsp_dense d, gsp_dense a,
                                               gsp_dense c);

/* c = alpha a b + beta c. Transpose the views to transpose the factors. beta == 0 never reads c. */
GSP_API gsp_status gsp_dense_gemm(gsp_context *context, double alpha, gsp_dense a, gsp_dense b, double beta,
                                  gsp_dense c);

typedef enum gsp_summation {
    GSP_SUM_FAST = 0,
    GSP_SUM_COMPENSATED, /* about as accurate as summing in twice the precision */
} gsp_summation;

/* Over all the elements, as of one long vector. */
typedef enum gsp_norm {
    GSP_NORM_2 = 0, /* neither overflows nor underflows unless the result does */
    GSP_NORM_1,
    GSP_NORM_MAX,
} gsp_norm;

/* `result` is a 1 x 1 view, on the host or the device. A NaN among the elements gives NaN. */
GSP_API gsp_status gsp_dense_sum(gsp_context *context, gsp_dense a, gsp_summation summation, gsp_dense result);
GSP_API gsp_status gsp_dense_dot(gsp_context *context, gsp_dense a, gsp_dense b, gsp_summation summation,
                                 gsp_dense result);
GSP_API gsp_status gsp_dense_norm(gsp_context *context, gsp_dense a, gsp_norm norm, gsp_summation summation,
                                  gsp_dense result);

#ifdef __cplusplus
}
#endif
#endif
