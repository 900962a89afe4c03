/* Matrices on the host, and a reference for them that shares no code with the library. */
#ifndef TESTS_SUPPORT_SAMPLE_H
#define TESTS_SUPPORT_SAMPLE_H

#include "support/harness.h"

/* A matrix in any format, 0-based, with its values as doubles whatever its `type`. */
typedef struct sample {
    gsp_format format;
    gsp_type type;
    int64_t rows, cols, count, value_count;
    int32_t block;   /* 1, except in BSR */
    gsp_order order; /* of BSR's blocks, or of a dense matrix */
    int32_t *ptr, *row, *col, *offsets;
    int64_t stride;
    int32_t row_factor;
    bool column_aligned;
    double *values;
} sample;

typedef enum row_shape {
    SHAPE_SCATTERED,
    SHAPE_STENCIL, /* rows along the same diagonals, with a few gaps */
    SHAPE_SKEWED,  /* a few rows that are very long, and some that are empty */
    SHAPE_COUNT,
} row_shape;

/* CSR, BSR or COO with `rows` x `cols` blocks. An untidy one is unsorted and has duplicates. */
sample random_indexed(gsp_format format, gsp_type type, int64_t rows, int64_t cols, int32_t block, row_shape shape,
                      bool tidy);

/* A small matrix in which everything but the format and type is left to chance. */
sample random_sample(gsp_format format, gsp_type type);

/* New values: some zero, some whole block elements zero, and NaN in DIA's unused slots and BSR's padding. */
void randomize_values(sample *s);

/* Puts NaN and infinities beyond the edge of ragged blocks. */
void spoil_padding(sample *s);

/* CSR with the nonzero elements of a small table, given by row. */
sample sample_from_table(gsp_type type, int64_t rows, int64_t cols, const double *table);

sample download_sample(gsp_matrix *matrix);

typedef struct variant {
    bool wide, one_based, on_device, wrap;
} variant;
variant random_variant(void);
gsp_matrix *make_matrix(const sample *s, variant v);
gsp_matrix *upload(const sample *s);

/* The values, shaped for an update. */
gsp_dense values_view(const sample *s, gsp_memory memory);

typedef struct entry {
    int64_t row, col;
    double value;
} entry;

/* The stored scalars that lie inside op(s), straight from each format's definition. */
entry *list_entries(const sample *s, gsp_op op, int64_t *count);

/* op(s) by column, with duplicates summed in extended precision. */
double *dense_of(const sample *s, gsp_op op);

/* Checks y against alpha op(s) x + beta old_y in extended precision, within the bound on rounding errors. */
void check_result(const sample *s, gsp_op op, double alpha, const double *x, double beta, const double *old_y,
                  const double *y);

/* Multiplies random device vectors and checks the result. With beta == 0, y starts as NaN. */
void check_product(gsp_matrix *matrix, const sample *s, gsp_op op, double alpha, double beta);

double *random_vector(int64_t length);

/* Small whole numbers, whose sums and products are exact. */
double *random_integers(int64_t length);
void round_values(sample *s);

/* alpha a b + beta c, all by column, in extended precision. */
double *reference_product(int64_t m, int64_t n, int64_t k, double alpha, const double *a, const double *b, double beta,
                          const double *c);
double *transposed(const double *a, int64_t rows, int64_t cols);

/* The matrix's values now, by column. */
double *dense_of_matrix(gsp_matrix *matrix);

#endif
