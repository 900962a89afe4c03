/* A matrix's inside: a pattern, which several matrices may share, and values. */
#ifndef GSP_MATRIX_MATRIX_H
#define GSP_MATRIX_MATRIX_H

#include "dense/view.h"
#include "gpusparse/matrix.h"

enum {
    GSP_FORMAT_COUNT = GSP_FORMAT_DENSE + 1,
    GSP_MOST_EARLY_STAGES = 7
};

/* The first `slices` need only the first `values`. */
typedef struct gsp_update_stage {
    int32_t slices;
    int64_t values;
} gsp_update_stage;

/* The part of a packed form that depends on the pattern alone. */
typedef struct gsp_layout {
    gsp_pool pool;
    int64_t users;
    gsp_slices slices;
    gsp_rows rows, scalars; /* see gsp_pack_source */
    int32_t early_stages;   /* those before the last */
    gsp_update_stage stage[GSP_MOST_EARLY_STAGES];
} gsp_layout;

typedef struct gsp_pattern {
    gsp_pool pool;
    int64_t references;
    gsp_format format;
    int32_t rows, cols;
    int32_t block_size;
    gsp_order block_order;

    /* CSR, BSR and COO, in the caller's order. COO has `row_index` in place of stored.ptr. */
    gsp_rows stored;
    const int32_t *row_index;
    bool sorted, unique;

    gsp_diagonals dia;
    int32_t *host_offsets; /* see gsp_pattern_diagonals */

    /* By gsp_op, built at first use: see gsp_pattern_rows. */
    gsp_rows ordered[2];
    gsp_pool maps[2];
    gsp_long_rows long_rows[2];
    gsp_layout *layouts[2][GSP_TYPE_COUNT];
} gsp_pattern;

typedef struct gsp_packing {
    gsp_pool pool;
    gsp_layout *layout; /* NULL where not packed */
    gsp_packed packed;
    bool is_in_graph;         /* a captured product reads it */
    gsp_dense rounded;        /* the values in float, on their way to a packed form of that type in a double matrix */
    int32_t *unrounded_flags; /* see mark_unrounded_rows */
} gsp_packing;

struct gsp_matrix {
    gsp_context *context;
    gsp_pattern *pattern;
    gsp_pool pool;
    gsp_dense values;   /* a vector, except in a dense matrix */
    int64_t references; /* the caller's, and those of solvers and preconditioners */
    uint64_t version;   /* counts the changes to the values */
    bool wrapped;
    bool abandoned; /* wrapped and destroyed, so the arrays may be gone */
    bool editing;
    bool damaged;          /* an update failed half-way */
    bool updated_by_graph; /* so the values can change without our knowing */
    void *vendor_plan;
    gsp_packing packing[2]; /* by gsp_op */
};

/* A new format makes the compiler point at this switch and at the one in convert.c. */
static inline bool gsp_is_indexed(const gsp_pattern *pattern) {
    switch (pattern->format) {
    case GSP_FORMAT_CSR:
    case GSP_FORMAT_BSR:
    case GSP_FORMAT_COO:
        return true;
    case GSP_FORMAT_AUTO:
    case GSP_FORMAT_DIA:
    case GSP_FORMAT_DENSE:
        break;
    }
    return false;
}

/* matrix.c */

/* A matrix without arrays: on `shared`, or else on a new pattern with block size 1. */
gsp_status gsp_matrix_new(gsp_context *context, gsp_pattern *shared, gsp_matrix **matrix);

/* Keep a matrix alive for an object that uses it. Both ignore NULL. */
gsp_matrix *gsp_matrix_retain(gsp_matrix *matrix);
void gsp_matrix_release(gsp_matrix *matrix);

/* Ends a constructor: on failure it destroys *matrix and sets it to NULL. Returns `status`. */
gsp_status gsp_matrix_finish(gsp_matrix **matrix, gsp_status status);

/* Allocates values with the type, shape and order of `like`. */
gsp_status gsp_matrix_allocate_values(gsp_matrix *matrix, gsp_dense like);

gsp_blocks gsp_make_blocks(const void *values, int32_t size, gsp_order order);
gsp_blocks gsp_matrix_blocks(const gsp_matrix *matrix, gsp_op op);
gsp_stored gsp_matrix_stored(const gsp_matrix *matrix);
int64_t gsp_matrix_descriptor_bytes(const gsp_matrix *matrix);

/* A sorted CSR or BSR matrix that takes the arrays of `rows` from the pool. Its values are not set. */
gsp_status gsp_matrix_new_compressed(gsp_pool *scratch, const gsp_rows *rows, gsp_format format, int32_t block_size,
                                     gsp_order block_order, gsp_type type, gsp_matrix **matrix);

/* A pattern keeps its context alive. Releasing ignores NULL. */
gsp_pattern *gsp_pattern_retain(gsp_pattern *pattern);
void gsp_pattern_release(gsp_pattern *pattern);

/* Checks an argument of a call that was planned for a pattern. */
gsp_status gsp_matrix_check_pattern(const gsp_matrix *matrix, const char *name, const gsp_pattern *planned);

/* values.c */

static inline bool gsp_matrix_has_values(const gsp_matrix *matrix) {
    return !matrix->editing && !matrix->abandoned && !matrix->damaged;
}

/* Fails unless it has. */
gsp_status gsp_matrix_check_values(const gsp_matrix *matrix);

/* Fails inside an open edit. For calls that replace all the values. */
gsp_status gsp_matrix_check_not_editing(const gsp_matrix *matrix);

/* Whether a write to the values would go unnoticed by a packed copy or by factors. */
static inline bool gsp_matrix_guards_values(const gsp_matrix *matrix) {
    return !matrix->editing &&
           (!matrix->wrapped || matrix->packing[GSP_NORMAL].layout || matrix->packing[GSP_TRANSPOSE].layout);
}

/* Whether the values may differ from those of an earlier `version`. */
bool gsp_matrix_differs(const gsp_matrix *matrix, uint64_t version);

/* Ends a change to the values, whose `status` it returns: repacks, or marks the matrix as damaged. */
gsp_status gsp_matrix_changed(gsp_matrix *matrix, gsp_status status);

/* Checks a view of the caller's that stands for the matrix's values, and gives it their shape. */
gsp_status gsp_matrix_check_like_values(const gsp_matrix *matrix, bool any_type, gsp_dense *view);

/* convert.c */

/* gsp_matrix_convert for a source that wraps the arrays in `spent`. It takes or frees them as it goes, which leaves the
 * source fit only to be destroyed. */
gsp_status gsp_convert_spending(gsp_pool *spent, gsp_matrix *source, const gsp_conversion *conversion,
                                gsp_matrix **matrix);

/* optimize.c */

/* Slices of the plain form before `first_slice` are done. */
gsp_status gsp_matrix_repack(gsp_matrix *matrix, int32_t first_slice);
gsp_status gsp_matrix_repack_slices(gsp_matrix *matrix, gsp_op op, int32_t first, int32_t end);
void gsp_matrix_unpack(gsp_matrix *matrix, gsp_op op);

/* spmv.c */

gsp_path gsp_matrix_path(const gsp_matrix *matrix, gsp_op op);

/* gsp_spmv, but never with values that were rounded to float. */
gsp_status gsp_spmv_unrounded(gsp_matrix *matrix, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y);

#endif
