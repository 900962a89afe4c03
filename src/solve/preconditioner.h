/* A preconditioner's inside. To add a kind, give it a number in the public header, fill a
 * gsp_preconditioner_table, and list it in preconditioner.c. */
#ifndef GSP_SOLVE_PRECONDITIONER_H
#define GSP_SOLVE_PRECONDITIONER_H

#include "dense/vectors.h"
#include "gpusparse/preconditioner.h"
#include "matrix/matrix.h"
#include "solve/findings.h"

/* What a kind takes beyond CSR, BSR and COO, and beyond the options that all have. */
enum {
    GSP_TAKES_ANY_FORMAT = 1,
    GSP_TAKES_FLOAT_FACTORS = 2,
    GSP_TAKES_BLOCK_SIZES = 4,
    GSP_TAKES_GROWTH = 8,
};

typedef struct gsp_preconditioner_table {
    unsigned takes;
    size_t state_bytes;
    /* Analyses the pattern. */
    gsp_status (*create)(gsp_preconditioner *p);
    /* Queues the factorisation, which lowers p->findings to the units that fail. */
    gsp_status (*factor)(gsp_preconditioner *p);
    /* The first scalar row of such a unit. NULL where the units are the matrix's block rows. */
    int64_t (*row_of)(const gsp_preconditioner *p, uint32_t unit);
    /* On device vectors without gaps. */
    gsp_status (*apply)(gsp_preconditioner *p, gsp_dense r, gsp_dense z);
    /* Of what is not in p->pool, if anything: the bytes, and freeing it, also after a `create` that failed. */
    int64_t (*other_bytes)(const gsp_preconditioner *p);
    void (*destroy)(gsp_preconditioner *p);
    const char *failure; /* what it means that a unit is "singular" */
} gsp_preconditioner_table;

extern const gsp_preconditioner_table gsp_jacobi_table, gsp_incomplete_table, gsp_sync_free_table, gsp_spai_table,
    gsp_fsai_table;

struct gsp_preconditioner {
    gsp_pool pool;
    gsp_matrix *matrix;
    gsp_matrix *system; /* the matrix that a solver would like multiplied in this preconditioner's order, or NULL */
    gsp_preconditioner_options options;
    const gsp_preconditioner_table *table; /* NULL where there is nothing to do */
    void *state;
    gsp_preconditioner_info info;
    uint32_t *findings;
    gsp_dense held[2]; /* r and z: see gsp_hold_vector */
    uint64_t version;  /* of the values that were factored */
    bool factored;
    bool was_singular; /* else the block on which the latest refresh failed was not finite */
};

gsp_status gsp_preconditioner_make(gsp_matrix *matrix, const gsp_preconditioner_options *options, gsp_matrix *system,
                                   gsp_preconditioner **preconditioner);

gsp_status gsp_check_square(const gsp_matrix *matrix, const char *name);
bool gsp_preconditioner_is_stale(const gsp_preconditioner *p);

#endif
