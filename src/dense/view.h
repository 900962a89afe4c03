/* Checking and copying dense views. */
#ifndef GSP_DENSE_VIEW_H
#define GSP_DENSE_VIEW_H

#include "core/context.h"
#include "gpusparse/dense.h"

/* Checks a view that the caller gave, fills in its `ld` and drops its owner. On the cpu back end it becomes GSP_DEVICE,
 * so that GSP_HOST always means memory that kernels cannot use. The functions below take checked views. */
gsp_status gsp_view_check(gsp_context *context, const char *name, gsp_dense *view);

/* For an output. */
gsp_status gsp_view_check_writable(const gsp_context *context, const char *name, gsp_dense view);

/* Checks that a view can be allocated, and describes it without gaps and without data. */
gsp_status gsp_view_shape(const gsp_context *context, gsp_type type, int64_t rows, int64_t cols, gsp_dense *view);

/* A view lies in memory as runs of one length, `ld` apart. */
static inline int64_t gsp_view_run_length(gsp_dense view) {
    return view.transposed ? view.cols : view.rows;
}

static inline int64_t gsp_view_runs(gsp_dense view) {
    return view.transposed ? view.rows : view.cols;
}

static inline bool gsp_view_is_contiguous(gsp_dense view) {
    return gsp_view_runs(view) <= 1 || view.ld == gsp_view_run_length(view);
}

static inline gsp_strided gsp_view_strided(gsp_dense view) {
    return (gsp_strided){view.data, view.rows, view.cols, view.transposed ? view.ld : 1, view.transposed ? 1 : view.ld};
}

gsp_dense gsp_view_block(gsp_dense view, int64_t row, int64_t col, int64_t rows, int64_t cols);

/* Checks that rows x cols elements from (row, col) lie within height x width. */
gsp_status gsp_check_window(const gsp_context *context, int64_t row, int64_t col, int64_t rows, int64_t cols,
                            int64_t height, int64_t width);

/* A device view of the same shape and order without gaps, at `data`. */
gsp_dense gsp_view_tight(gsp_dense view, void *data);

/* From the first element to the end of the last. */
int64_t gsp_view_span_bytes(gsp_dense view);

/* Whether they share an element. Views that only interleave, such as two rows of one matrix, do not. */
bool gsp_views_overlap(gsp_dense a, gsp_dense b);

/* Whether they name the same elements in the same places. */
bool gsp_views_coincide(gsp_dense a, gsp_dense b);

/* Restates views of one shape so that the leader's columns run along memory, as one column if none has gaps. */
void gsp_run_along_memory(gsp_strided *const *views, int count, const gsp_strided *leader);

/* Queue element-wise work on device views; see gsp_combination. Scaling by 0 does not read the view. */
gsp_status gsp_view_combine(gsp_context *context, gsp_combination how, double alpha, gsp_strided a, double beta,
                            gsp_strided b, gsp_dense c);
gsp_status gsp_view_scale(gsp_context *context, double factor, gsp_dense view);

/* Queues a copy between views of one shape and type that do not overlap. */
gsp_status gsp_view_copy(gsp_context *context, gsp_dense from, gsp_dense to);

#endif
