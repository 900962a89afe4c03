/* Jacobi: M is the diagonal blocks, extracted into a batch and inverted. Scalars go into a vector, since a batch's
 * lists would be several times their size. */
#include "gpusparse/arithmetic.h"
#include "matrix/extraction.h"
#include "solve/preconditioner.h"

#include <inttypes.h>

typedef struct {
    gsp_extraction *extraction;
    gsp_batch *inverses; /* or NULL, and then: */
    gsp_dense reciprocals;
} jacobi;

static gsp_status create(gsp_preconditioner *p) {
    jacobi *j = p->state;
    const gsp_preconditioner_options *o = &p->options;
    const gsp_pattern *pattern = p->matrix->pattern;
    int32_t size = o->block_size ? o->block_size : pattern->block_size;
    bool ragged = o->block_count || o->block_sizes;
    GSP_REQUIRE(p->pool.context, !ragged || !o->block_size, "give jacobi block_size or block_sizes, not both");
    if (!ragged && size == 1) {
        p->info.values = pattern->rows;
        GSP_TRY(gsp_extraction_create_diagonal(p->matrix, &j->extraction));
        return gsp_allocate_vector(&p->pool, p->matrix->values.type, pattern->rows, &j->reciprocals);
    }
    GSP_TRY(ragged ? gsp_extraction_create_ragged_blocks(p->matrix, o->block_count, o->block_sizes, &j->extraction)
                   : gsp_extraction_create_blocks(p->matrix, size, &j->extraction));
    const gsp_shapes *blocks = &j->extraction->blocks;
    GSP_REQUIRE(p->pool.context, blocks->rows == pattern->rows,
                "block_sizes add up to %" PRId64 ", but the matrix has %d rows", blocks->rows, pattern->rows);
    p->info.values = blocks->values;
    return gsp_batch_create_for_extraction(j->extraction, p->matrix->values.type, &j->inverses);
}

static gsp_status factor(gsp_preconditioner *p) {
    const jacobi *j = p->state;
    if (!j->inverses) {
        GSP_TRY(gsp_extract_dense(j->extraction, p->matrix, j->reciprocals));
        return GSP_RUN_TYPED(p->pool.context, invert_element, j->reciprocals.type, j->reciprocals.rows,
                             j->reciprocals.data, p->findings + GSP_FIRST_SINGULAR, p->findings + GSP_FIRST_NOT_FINITE);
    }
    GSP_TRY(gsp_extract_batch(j->extraction, p->matrix, j->inverses));
    GSP_TRY(gsp_batch_invert(j->inverses, NULL));
    return gsp_find_failed_items(j->inverses, p->findings);
}

static int64_t row_of(const gsp_preconditioner *p, uint32_t block) {
    const jacobi *j = p->state;
    if (!j->inverses) return block;
    int64_t row = 0;
    for (int64_t i = 0; i < block; i++)
        row += j->inverses->shapes.host[2 * i];
    return row;
}

static gsp_status apply(gsp_preconditioner *p, gsp_dense r, gsp_dense z) {
    const jacobi *j = p->state;
    return j->inverses ? gsp_batch_gemv(j->inverses, GSP_NORMAL, 1, r, 0, z, NULL)
                       : gsp_dense_elementwise(p->pool.context, j->reciprocals, GSP_MULTIPLY, r, z);
}

static int64_t other_bytes(const gsp_preconditioner *p) {
    const jacobi *j = p->state;
    return j->extraction->pool.bytes + (j->inverses ? j->inverses->pool.bytes : 0);
}

static void destroy(gsp_preconditioner *p) {
    const jacobi *j = p->state;
    gsp_batch_destroy(j->inverses);
    gsp_extraction_destroy(j->extraction);
}

const gsp_preconditioner_table gsp_jacobi_table = {
    .takes = GSP_TAKES_ANY_FORMAT | GSP_TAKES_BLOCK_SIZES,
    .state_bytes = sizeof(jacobi),
    .create = create,
    .factor = factor,
    .row_of = row_of,
    .apply = apply,
    .other_bytes = other_bytes,
    .destroy = destroy,
    .failure = "is singular",
};
