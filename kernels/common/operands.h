/* Stored matrices and vectors as the kernels see them: device addresses and 0-based 32-bit indices. */
#ifndef GSP_KERNELS_OPERANDS_H
#define GSP_KERNELS_OPERANDS_H

#include "common/item.h"
#include "common/types.h"

/* The largest block size with kernels of its own, and so the largest that is looked for. */
enum {
    GSP_MAX_PACKED_BLOCK = 8,
    GSP_MAX_BLOCK_BY_ROW = 4 /* the largest for which a GPU multiplies the packed form by views stored by row */
};

/* What is taken to stay in a CPU's cache from one product to the next: of a matrix, or of a thread's part of a packed
 * one. */
enum {
    GSP_CACHED_BYTES = 16 << 20
};

/* The rows of op(A), compressed. Entry k is in column index[k]; its values are block source[k] of the stored values,
 * or block k where `source` is NULL. In BSR, rows, columns and entries are blocks. */
typedef struct gsp_rows {
    int32_t rows, cols, count;
    const int32_t *ptr, *index, *source;
} gsp_rows;

GSP_INLINE int32_t gsp_row_length(const gsp_rows *m, int64_t row) {
    return m->ptr[row + 1] - m->ptr[row];
}

/* Element (i, j) of block k of op(A) is values[k * size^2 + i * row_stride + j * col_stride]. */
typedef struct gsp_blocks {
    const void *values;
    int32_t size, row_stride, col_stride;
} gsp_blocks;

/* The pattern of a DIA matrix; see gsp_dia. */
typedef struct gsp_diagonals {
    int32_t rows, cols, count, row_factor;
    int64_t stride;
    bool column_aligned;
    const int32_t *offsets;
} gsp_diagonals;

/* Element (i, j) is data[i * row_stride + j * col_stride]. */
typedef struct gsp_strided {
    void *data;
    int64_t rows, cols, row_stride, col_stride;
} gsp_strided;

/* The most columns that one product takes. */
enum {
    GSP_MAX_COLUMNS = 8
};

/* y = alpha op(A) x + beta y. Element i of column c of x is x[i * x_row + c * x_col]. A single column is contiguous. */
typedef struct gsp_product {
    gsp_type type;
    double alpha, beta;
    const void *x;
    void *y;
    int32_t columns;
    int64_t x_row, x_col, y_row, y_col;
} gsp_product;

/* For several columns, where x and y are stored alike. */
GSP_INLINE bool gsp_product_is_by_row(const gsp_product *product) {
    return product->x_row != 1 || product->y_row != 1;
}

/* c = alpha op(a) op(b) + beta c, as BLAS takes it: by column, with c m x n and k > 0. */
typedef struct gsp_gemm {
    gsp_type type;
    double alpha, beta;
    int32_t m, n, k, lda, ldb, ldc;
    bool transpose_a, transpose_b;
    const void *a, *b;
    void *c;
} gsp_gemm;

/* The columns below this one are the only ones that the diagonals reach. */
GSP_INLINE int64_t gsp_diagonals_col_end(const gsp_diagonals *dia) {
    return dia->column_aligned ? gsp_min(dia->cols, dia->stride) : dia->cols;
}

#endif
