/* Descriptors of the sparse formats. The fifth format, dense, is described by a gsp_dense view.
 *
 * Every array has one field per element type, so that the compiler checks it. Set `values` or `values_float`, and for
 * each index array its 32-bit or its 64-bit field. `type` is needed only for a float matrix that has no values.
 * Entries may come in any order within a row (in COO, in any order at all), and duplicates are summed.
 * Dimensions and counts go up to 2^31 - 1. */
#ifndef GPUSPARSE_FORMATS_H
#define GPUSPARSE_FORMATS_H

#include "core.h"

typedef enum gsp_format {
    GSP_FORMAT_AUTO = 0, /* in options: keep the source's format */
    GSP_FORMAT_CSR,
    GSP_FORMAT_BSR,
    GSP_FORMAT_COO,
    GSP_FORMAT_DIA,
    GSP_FORMAT_DENSE,
} gsp_format;

/* The order of the values inside a block. It has no default, because a wrong guess would be silent. */
typedef enum gsp_order {
    GSP_ROW_MAJOR = 1, /* C, Dune */
    GSP_COLUMN_MAJOR,  /* Fortran, PETSc */
} gsp_order;

/* Row i holds the entries row_ptr[i] to row_ptr[i + 1] - 1. */
typedef struct gsp_csr {
    int64_t rows, cols, entries;
    const int32_t *row_ptr, *col_index;
    const double *values;
    const float *values_float;
    const int64_t *row_ptr64, *col_index64;
    int32_t index_base; /* 0 or 1 */
    gsp_type type;
    gsp_memory memory; /* of all the arrays */
    uint64_t reserved[4];
} gsp_csr;

enum {
    GSP_MAX_BLOCK_SIZE = 32768
};

/* CSR whose entries are square blocks of block_size^2 values each. */
typedef struct gsp_bsr {
    int64_t block_rows, block_cols, blocks;
    int32_t block_size; /* 1 to GSP_MAX_BLOCK_SIZE */
    gsp_order block_order;
    const int32_t *row_ptr, *col_index;
    const double *values;
    const float *values_float;
    const int64_t *row_ptr64, *col_index64;
    /* The scalar shape, where the last block row or column is cut short; 0 means whole blocks. Values beyond it have
     * no effect, whatever they are. */
    int64_t rows, cols;
    int32_t index_base;
    gsp_type type;
    gsp_memory memory;
    uint64_t reserved[4];
} gsp_bsr;

/* Entry k is at (row_index[k], col_index[k]). */
typedef struct gsp_coo {
    int64_t rows, cols, entries;
    const int32_t *row_index, *col_index;
    const double *values;
    const float *values_float;
    const int64_t *row_index64, *col_index64;
    int32_t index_base;
    gsp_type type;
    gsp_memory memory;
    uint64_t reserved[4];
} gsp_coo;

/* Entry (i, j) is values[d * stride + i] where j - i / row_factor == offsets[d]. There are diagonals * stride values;
 * those that fall outside the matrix are never used. */
typedef struct gsp_dia {
    int64_t rows, cols, diagonals;
    const int32_t *offsets;
    const double *values;
    const float *values_float;
    const int64_t *offsets64;
    int64_t stride;     /* 0 means rows, or cols if column_aligned */
    int32_t row_factor; /* 0 means 1 */
    /* SciPy's form: the entry is values[d * stride + j], and absent if j >= stride. Needs a row_factor of 1. */
    bool column_aligned;
    gsp_type type;
    gsp_memory memory;
    uint64_t reserved[4];
} gsp_dia;

#endif
