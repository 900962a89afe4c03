/* Matrices: a fixed pattern on a device, with values that change from step to step. */
#ifndef GPUSPARSE_MATRIX_H
#define GPUSPARSE_MATRIX_H

#include "dense.h"
#include "formats.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsp_matrix gsp_matrix;

/* ---- Making and destroying. A failure sets *matrix to NULL. ---- */

/* Validates the pattern and copies the arrays, from host or device memory, keeping their order. Waits. */
GSP_API gsp_status gsp_matrix_upload_csr(gsp_context *context, const gsp_csr *csr, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_upload_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_upload_coo(gsp_context *context, const gsp_coo *coo, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_upload_dia(gsp_context *context, const gsp_dia *dia, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_upload_dense(gsp_context *context, gsp_dense dense, gsp_matrix **matrix);

/* Validates the pattern and borrows the caller's device arrays, which may start at any element of a larger buffer and
 * must outlive the matrix; the index arrays also whatever shares its pattern or is planned from it.
 * Indices that are 64-bit or 1-based are copied. The pattern must not change. The caller may
 * change the values at any time until the matrix is optimised, and from then on only inside an edit or by an update,
 * which writes to the caller's array. Waits. */
GSP_API gsp_status gsp_matrix_wrap_csr(gsp_context *context, const gsp_csr *csr, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_wrap_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_wrap_coo(gsp_context *context, const gsp_coo *coo, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_wrap_dia(gsp_context *context, const gsp_dia *dia, gsp_matrix **matrix);
GSP_API gsp_status gsp_matrix_wrap_dense(gsp_context *context, gsp_dense dense, gsp_matrix **matrix);

/* Makes a matrix with a copy of `values`, of either type, on the pattern of `source`. The two share the index arrays
 * and all that is derived from them, and may be destroyed in either order. Waits if `values` is on the host. */
GSP_API gsp_status gsp_matrix_share_pattern(gsp_matrix *source, gsp_dense values, gsp_matrix **matrix);

typedef struct gsp_conversion {
    gsp_format format;
    gsp_op op;
    int32_t block_size;    /* for BSR; 0 keeps a BSR source's. It need not divide the shape. */
    gsp_order block_order; /* for BSR; 0 keeps a BSR source's */
    int32_t row_factor;    /* for DIA; 0 keeps that of a DIA source that is not transposed, else means 1 */
    bool drop_zeros;       /* leave out stored zeros, as is always done for a dense source */
    /* Refuse a result whose values need more. 0 means the larger of 256 MiB and 32 times the source's values. */
    int64_t max_bytes;
    uint64_t reserved[4];
} gsp_conversion;

/* Makes op(source) in another format, on the device: sorted, with duplicates summed in their stored order. Waits. */
GSP_API gsp_status gsp_matrix_convert(gsp_matrix *source, const gsp_conversion *conversion, gsp_matrix **matrix);

/* Converts to the transpose, in the same format. Waits. */
GSP_API gsp_status gsp_matrix_transpose(gsp_matrix *source, gsp_matrix **matrix);

/* NULL is ignored. Waits. */
GSP_API void gsp_matrix_destroy(gsp_matrix *matrix);

/* ---- Changing the values ---- */

/* Replaces the values, given in the order in which the matrix was made: a vector, or for a dense matrix a view of its
 * shape. No indices are sent. Waits for the copy if `values` is on the host. */
GSP_API gsp_status gsp_matrix_update(gsp_matrix *matrix, gsp_dense values);

/* The same without the wait: leave `values` unchanged until the stream has passed this point. Host values must be
 * pinned for the copy to overlap with other work, or to be captured in a graph. */
GSP_API gsp_status gsp_matrix_update_async(gsp_matrix *matrix, gsp_dense values);

/* Gives a device view of the values, for kernels that the caller queues on the context's stream. Until the edit ends,
 * calls that would use the values fail. Neither call waits. */
GSP_API gsp_status gsp_matrix_edit_begin(gsp_matrix *matrix, gsp_dense *values);
GSP_API gsp_status gsp_matrix_edit_end(gsp_matrix *matrix);

/* ---- Multiplying ---- */

/* y = alpha op(matrix) x + beta y. beta == 0 never reads y, and alpha == 0 reads neither x nor the matrix.
 * x and y may have several columns, for each eight of which the matrix is read once, and must not overlap. The same
 * input gives the same bits. Whether a stored zero passes on a NaN or an infinity in x is unspecified; an entry that is
 * not stored never does.
 *
 * Waits if x or y is on the host. The first product of a kind may allocate and wait. Later ones on device views do
 * neither, and can be captured in a graph. */
GSP_API gsp_status gsp_spmv(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y);

enum {
    GSP_OPTIMIZE_NORMAL = 1,    /* for plain products; implied where GSP_OPTIMIZE_TRANSPOSE is not given */
    GSP_OPTIMIZE_TRANSPOSE = 2, /* for transposed products */
    GSP_OPTIMIZE_FORCE = 4,     /* pack even where that takes more than 2.3 times the matrix's memory */
    GSP_OPTIMIZE_VENDOR = 8,    /* drop the packed forms: use the vendor's library wherever it applies */
    /* Round the packed copy of a double matrix to float, which halves what a product reads. x, y and the sums stay
     * double, and so do values beyond float's range. Several columns are then taken one at a time. The matrix keeps
     * the exact values for everything but gsp_spmv, so solves multiply by it as it is stored. */
    GSP_OPTIMIZE_FLOAT_VALUES = 16,
};

/* Prepares for many products by adding a packed copy for the library's own kernels, where the pattern and the device
 * favour that. Updates and edits keep the copy current. Call it before capturing the matrix in a graph: a
 * packed copy that a graph uses cannot be dropped. Waits. */
GSP_API gsp_status gsp_matrix_optimize(gsp_matrix *matrix, unsigned flags);

/* ---- Looking inside ---- */

/* How a product is computed. */
typedef enum gsp_path {
    GSP_PATH_PLAIN = 0, /* our kernel, on the arrays as stored */
    GSP_PATH_VENDOR,    /* rocSPARSE, cuSPARSE or the CPU's BLAS, on the arrays as stored */
    GSP_PATH_MAPPED,    /* our kernel, through an index map that the first product builds */
    GSP_PATH_PACKED,    /* our kernel, on the packed copy */
} gsp_path;

/* "plain", "vendor", "mapped", "packed"; and "csr", "bsr", "coo", "dia", "dense". */
GSP_API const char *gsp_path_name(gsp_path path);
GSP_API const char *gsp_format_name(gsp_format format);

typedef struct gsp_matrix_info {
    gsp_format format;
    gsp_type type;
    int64_t rows, cols;
    int64_t block_rows, block_cols; /* rows and cols, except in BSR */
    int64_t count;                  /* stored entries, blocks or diagonals */
    int64_t value_count;
    int32_t block_size; /* 1, except in BSR */
    gsp_order block_order;
    int64_t stride; /* this and the next two: DIA only */
    int32_t row_factor;
    bool column_aligned;
    bool wrapped;
    bool rounded[2];              /* by gsp_op: the packed copy is float, and the matrix is not */
    bool sorted;                  /* CSR, BSR and COO: in row order, then column order, without duplicates */
    gsp_path path[2];             /* by gsp_op */
    int32_t packed_block_size[2]; /* by gsp_op: it may reveal blocks hidden in CSR. 0 where not packed. */
    int64_t descriptor_bytes;     /* the format's own arrays, with 32-bit indices, whoever owns them */
    int64_t map_bytes;            /* index maps for reordered and transposed products */
    int64_t packed_bytes;
    int64_t total_bytes; /* all device memory that the matrix holds, a shared pattern included */
    uint64_t reserved[4];
} gsp_matrix_info;

GSP_API gsp_status gsp_matrix_get_info(const gsp_matrix *matrix, gsp_matrix_info *info);

/* The device arrays, for reading only. Indices are 0-based; arrays that the format lacks are NULL. */
typedef struct gsp_matrix_arrays {
    const int32_t *row_ptr, *row_index, *col_index, *offsets;
    gsp_dense values;
    uint64_t reserved[4];
} gsp_matrix_arrays;

/* The addresses hold until the matrix is destroyed. Does not wait. */
GSP_API gsp_status gsp_matrix_get_arrays(const gsp_matrix *matrix, gsp_matrix_arrays *arrays);

/* Host arrays to fill, with the lengths that gsp_matrix_info implies. Those left NULL are skipped. */
typedef struct gsp_download {
    int32_t *row_ptr, *row_index, *col_index, *offsets;
    int64_t *row_ptr64, *row_index64, *col_index64, *offsets64;
    int32_t index_base;
    gsp_dense values; /* host or device, shaped as for an update */
    uint64_t reserved[4];
} gsp_download;

/* Gives the arrays back in the order in which the matrix was made. Waits. */
GSP_API gsp_status gsp_matrix_download(gsp_matrix *matrix, const gsp_download *download);

/* What the pattern looks like, duplicates merged. */
typedef struct gsp_survey {
    int64_t entries;
    int64_t shortest_row, longest_row, empty_rows;
    int64_t diagonals;
    int32_t natural_block_size; /* of 1 to 8, the one at which BSR takes the fewest bytes */
    int64_t natural_blocks;
    double bytes[8]; /* by gsp_format, BSR at the natural block size; may pass 2^63 */
    uint64_t reserved[4];
} gsp_survey;

/* Takes time and host memory in proportion to the entries. Waits. */
GSP_API gsp_status gsp_matrix_survey(gsp_matrix *matrix, gsp_survey *survey);

#ifdef __cplusplus
}
#endif
#endif
