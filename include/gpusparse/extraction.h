/* Taking blocks out of a matrix of any format, and putting them back. An extraction is planned once from a pattern.
 * It then serves every matrix that shares the pattern, without waiting or allocating after its first use. */
#ifndef GPUSPARSE_EXTRACTION_H
#define GPUSPARSE_EXTRACTION_H

#include "batch.h"
#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsp_extraction gsp_extraction;

/* Planning waits. An extraction holds up to 2^31 - 1 values. */

/* The main diagonal, as one vector. */
GSP_API gsp_status gsp_extraction_create_diagonal(gsp_matrix *matrix, gsp_extraction **extraction);

/* Square blocks down the main diagonal: of `size`, the last one cut short at the edge; or `count` of the `sizes` in a
 * host array, which may stop short of the edge. */
GSP_API gsp_status gsp_extraction_create_blocks(gsp_matrix *matrix, int32_t size, gsp_extraction **extraction);
GSP_API gsp_status gsp_extraction_create_ragged_blocks(gsp_matrix *matrix, int64_t count, const int32_t *sizes,
                                                       gsp_extraction **extraction);

/* Set s has the rows row_index[row_ptr[s]] to row_index[row_ptr[s + 1] - 1], and its columns likewise. They count
 * scalars, also in BSR, may come in any order, and may repeat. */
typedef struct gsp_index_sets {
    int64_t count;
    const int32_t *row_ptr, *row_index;
    const int32_t *col_ptr, *col_index; /* both NULL: the columns are the rows */
    int32_t index_base;
    gsp_memory memory;
    gsp_op op; /* GSP_TRANSPOSE takes the blocks from the matrix's transpose */
    uint64_t reserved[4];
} gsp_index_sets;

/* A(I, J) for each set. */
GSP_API gsp_status gsp_extraction_create_sets(gsp_matrix *matrix, const gsp_index_sets *sets,
                                              gsp_extraction **extraction);

typedef struct gsp_window {
    int64_t row, col, rows, cols;
    uint64_t reserved[2];
} gsp_window;

/* A rectangle, as one dense block. */
GSP_API gsp_status gsp_extraction_create_window(gsp_matrix *matrix, const gsp_window *window,
                                                gsp_extraction **extraction);

/* The stored entries of a rectangle. Also makes *part, a CSR matrix that holds them. */
GSP_API gsp_status gsp_extraction_create_sparse_window(gsp_matrix *matrix, const gsp_window *window,
                                                       gsp_extraction **extraction, gsp_matrix **part);

/* NULL is ignored. Waits. */
GSP_API void gsp_extraction_destroy(gsp_extraction *extraction);

/* Makes a batch with one item for each of the extraction's blocks. Waits. */
GSP_API gsp_status gsp_batch_create_for_extraction(const gsp_extraction *extraction, gsp_type type, gsp_batch **batch);

/* Entries that are not stored give 0, and duplicates are summed. A view has the shape of the extraction's one block,
 * or is a vector of all the values; a host view makes the call wait. `part` is a sparse window's matrix. */
GSP_API gsp_status gsp_extract_dense(gsp_extraction *extraction, gsp_matrix *matrix, gsp_dense values);
GSP_API gsp_status gsp_extract_batch(gsp_extraction *extraction, gsp_matrix *matrix, gsp_batch *batch);
GSP_API gsp_status gsp_extract_matrix(gsp_extraction *extraction, gsp_matrix *matrix, gsp_matrix *part);

enum {
    GSP_INSERT_SET = 1,  /* replace the entries; where blocks overlap, the last one counts */
    GSP_INSERT_ADD = 2,  /* add to them, in the blocks' order */
    GSP_INSERT_DROP = 4, /* with either: ignore values whose entries are not stored */
};

/* The reverse. The pattern does not grow: without GSP_INSERT_DROP, a value other than 0 for an entry that is not stored
 * is an error that changes nothing. Looking for one waits, if the extraction has such entries at all. */
GSP_API gsp_status gsp_insert_dense(gsp_extraction *extraction, gsp_dense values, unsigned flags, gsp_matrix *matrix);
GSP_API gsp_status gsp_insert_batch(gsp_extraction *extraction, gsp_batch *batch, unsigned flags, gsp_matrix *matrix);

#ifdef __cplusplus
}
#endif
#endif
