/* Products beyond gsp_spmv. */
#ifndef GPUSPARSE_PRODUCTS_H
#define GPUSPARSE_PRODUCTS_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* gsp_spmv with compensated sums, about as accurate as in twice the precision. Transposed, it needs CSR, BSR or
 * COO. */
GSP_API gsp_status gsp_spmv_compensated(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta,
                                        gsp_dense y);

/* ---- Sparse times sparse ---- */

/* The symbolic step of a product: what follows from the factors' patterns. */
typedef struct gsp_spgemm gsp_spgemm;

/* Makes *c = a b, for any formats. It is BSR if both are, in whole blocks of one size, and else CSR. Entries that
 * cancel stay stored. `spgemm` may be NULL if the product will not be repeated. Waits. */
GSP_API gsp_status gsp_spgemm_create(gsp_matrix *a, gsp_matrix *b, gsp_spgemm **spgemm, gsp_matrix **c);

/* c = a b again, for those matrices or others that share their patterns and type. Neither waits nor allocates. */
GSP_API gsp_status gsp_spgemm_run(gsp_spgemm *spgemm, gsp_matrix *a, gsp_matrix *b, gsp_matrix *c);

/* NULL is ignored. Waits. */
GSP_API void gsp_spgemm_destroy(gsp_spgemm *spgemm);

/* ---- DIA matrices. The first of these calls on a pattern waits. ---- */

enum {
    GSP_DIA_TILE_SIZE = 16
};

/* A tile of the regular grid that some stored diagonal crosses. */
typedef struct gsp_dia_tile {
    int32_t row, col;     /* its top left corner */
    int32_t first, count; /* it holds the diagonals diagonals[first] to diagonals[first + count - 1] */
} gsp_dia_tile;

/* All such tiles, by row and then by column. They serve any DIA matrix of the same shape, offsets and row_factor. */
typedef struct gsp_dia_tiles gsp_dia_tiles;

/* Both wait. Destroying ignores NULL. */
GSP_API gsp_status gsp_dia_tiles_create(gsp_matrix *matrix, gsp_dia_tiles **tiles);
GSP_API void gsp_dia_tiles_destroy(gsp_dia_tiles *tiles);

typedef struct gsp_dia_tile_arrays {
    int64_t count, diagonal_count;
    const gsp_dia_tile *tiles; /* on the device */
    const int32_t *diagonals;  /* on the device: positions in the matrix's `offsets`, by ascending offset */
    uint64_t reserved[4];
} gsp_dia_tile_arrays;

GSP_API gsp_status gsp_dia_tiles_get_arrays(const gsp_dia_tiles *tiles, gsp_dia_tile_arrays *arrays);

/* Copies those two arrays to the host; either destination may be NULL. Waits. */
GSP_API gsp_status gsp_dia_tiles_download(const gsp_dia_tiles *tiles, gsp_dia_tile *list, int32_t *diagonals);

/* c = beta c + alpha a b^T on c's stored entries only, for views a (rows x k) and b (cols x k). beta == 0 never reads
 * c. Waits if a or b is on the host. */
GSP_API gsp_status gsp_dia_multiply(const gsp_dia_tiles *tiles, double alpha, gsp_dense a, gsp_dense b, double beta,
                                    gsp_matrix *c);

/* A device view of the part of stored diagonal `index` that lies inside the matrix, and the row in which it starts.
 * Outside an edit it is read-only. `first_row` may be NULL. */
GSP_API gsp_status gsp_dia_get_diagonal(gsp_matrix *matrix, int64_t index, gsp_dense *diagonal, int64_t *first_row);

/* The mean of each such part, or 0 where it is empty, into a vector. Waits if that is on the host. */
GSP_API gsp_status gsp_dia_compute_means(gsp_matrix *matrix, gsp_dense means);

#ifdef __cplusplus
}
#endif
#endif
