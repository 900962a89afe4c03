/* Dense views: how vectors, dense matrices and arrays of values are passed. */
#ifndef GPUSPARSE_DENSE_H
#define GPUSPARSE_DENSE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Element (i, j) is data[i + j * ld], or data[j + i * ld] if `transposed`. A vector is a view of one column. */
typedef struct gsp_dense {
    void *data;
    int64_t rows, cols;
    int64_t ld; /* 0 means no gaps: rows, or cols if transposed */
    gsp_type type;
    gsp_memory memory;
    bool transposed;
    bool read_only;            /* no call takes it, or a part of it, as an output */
    struct gsp_storage *owner; /* set by the calls that gsp_dense_destroy undoes */
    uint64_t reserved[1];
} gsp_dense;

/* A column-major view of the caller's memory. The macros below take `type` from the pointer: prefer them. They also
 * take constant data, for views that are only read. */
GSP_API gsp_dense gsp_dense_view(void *data, gsp_type type, gsp_memory memory, int64_t rows, int64_t cols, int64_t ld);

#define gsp_host_vector(data, length) gsp_dense_view((void *)(data), GSP_TYPE_OF(data), GSP_HOST, length, 1, 0)
#define gsp_device_vector(data, length) gsp_dense_view((void *)(data), GSP_TYPE_OF(data), GSP_DEVICE, length, 1, 0)
#define gsp_host_matrix(data, rows, cols, ld)                                                                          \
    gsp_dense_view((void *)(data), GSP_TYPE_OF(data), GSP_HOST, rows, cols, ld)
#define gsp_device_matrix(data, rows, cols, ld)                                                                        \
    gsp_dense_view((void *)(data), GSP_TYPE_OF(data), GSP_DEVICE, rows, cols, ld)

/* Views of a part, or of the transpose. They cost nothing, own nothing, and nest. */
GSP_API gsp_status gsp_dense_block(gsp_dense dense, int64_t row, int64_t col, int64_t rows, int64_t cols,
                                   gsp_dense *block);
GSP_API gsp_status gsp_dense_row(gsp_dense dense, int64_t row, gsp_dense *view);
GSP_API gsp_status gsp_dense_column(gsp_dense dense, int64_t col, gsp_dense *view);
GSP_API gsp_dense gsp_dense_transposed(gsp_dense dense);

/* Allocates a column-major matrix of zeros. GSP_HOST gives pinned memory, which a GPU copies fastest. */
GSP_API gsp_status gsp_dense_create(gsp_context *context, gsp_type type, gsp_memory memory, int64_t rows, int64_t cols,
                                    gsp_dense *dense);

/* Pins the caller's host memory in place, until gsp_dense_destroy. */
GSP_API gsp_status gsp_dense_pin(gsp_context *context, gsp_dense *dense);

/* Frees what the library allocated, or unpins what it pinned, and empties the view. Keep the view that
 * was made for this: its parts and its transpose own nothing. Waits. */
GSP_API void gsp_dense_destroy(gsp_dense *dense);

/* Copies between views of one shape and type, in any memory and layout. Waits if either is on the host. */
GSP_API gsp_status gsp_dense_copy(gsp_context *context, gsp_dense from, gsp_dense to);

#ifdef __cplusplus
}
extern "C++" {
inline gsp_type gsp_type_of(const double *) {
    return GSP_DOUBLE;
}
inline gsp_type gsp_type_of(const float *) {
    return GSP_FLOAT;
}
}
#define GSP_TYPE_OF(data) gsp_type_of(data)
#else
#define GSP_TYPE_OF(data) _Generic(*(data), double : GSP_DOUBLE, float : GSP_FLOAT)
#endif
#endif
