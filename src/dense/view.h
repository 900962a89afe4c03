/* Checking and copying dense views. */
#ifndef GSP_DENSE_VIEW_H
#define GSP_DENSE_VIEW_H

#include "core/context.h"
#include "gpusparse/dense.h"

/* Checks a view that the caller gave, fills in its `ld` and drops its owner. On the cpu back end it becomes GSP_DEVICE,
 * so that GSP_HOST always means memory that kernels cannot use. The functions below take checked views. */
gsp_status gsp_view_check(gsp_context *context, const char *name, gsp_dense *view);

/* Checks that a view can be allocated, and describes it without gaps and without data. */
gsp_status gsp_view_shape(const gsp_context *context, gsp_type type, int64_t rows, int64_t cols, gsp_dense *view);

gsp_strided gsp_view_strided(gsp_dense view);
gsp_dense gsp_view_transposed(gsp_dense view);
gsp_dense gsp_view_column(gsp_dense view, int64_t col);

/* A device view of the same shape and order without gaps, at `data`. */
gsp_dense gsp_view_tight(gsp_dense view, void *data);

/* From the first element to the end of the last. */
int64_t gsp_view_span_bytes(gsp_dense view);
bool gsp_view_is_contiguous(gsp_dense view);

/* Whether they share an element. Views that only interleave, such as two rows of one matrix, do not. */
bool gsp_views_overlap(gsp_dense a, gsp_dense b);

/* Whether they name the same elements in the same places. */
bool gsp_views_coincide(gsp_dense a, gsp_dense b);

/* Queues a copy between views of one shape and type that do not overlap. */
gsp_status gsp_view_copy(gsp_context *context, gsp_dense from, gsp_dense to);

#endif
