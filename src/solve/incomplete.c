/* ILU(0) and DILU on the CPU (kernels/common/incomplete.h): what they keep, and what they run. */
#include "solve/incomplete.h"

#include "gpusparse/arithmetic.h"
#include "matrix/layout.h"
#include "solve/triangles.h"

/* Rows whose values are another array's blocks, and perhaps a packed copy of those. */
typedef struct {
    gsp_layout layout;
    gsp_packed packed;
    bool is_packed;
} part;

typedef struct {
    gsp_reordering order;
    bool keeps_order;

    gsp_factoring factoring;
    gsp_sweep sweep;
    part lower, upper;
    int32_t own_count;

    /* What is factored, where that is not the matrix's values: those with duplicates summed and the padding of
     * ragged blocks cleared, and then in float. */
    gsp_map duplicates;
    gsp_edge_block *edge;
    int32_t edge_count;
    gsp_dense merged, narrowed;
    int32_t *overflows;
    double *r_norm;

    /* For the product with p->system: only A - L - U if `shares_factors`, else all of it. */
    part system;
    bool multiplies, shares_factors, system_is_current;
    uint64_t system_version;

    gsp_dense r, z; /* in the factors' order and type, for vectors that are not */
} incomplete;

static gsp_status make_part(gsp_preconditioner *p, const gsp_rows *device, gsp_type type, gsp_layout_kind kind,
                            int64_t budget, part *made) {
    int32_t block = p->matrix->pattern->block_size;
    made->layout = (gsp_layout){.pool = {.context = p->pool.context}, .rows = *device};
    if (block > GSP_MAX_PACKED_BLOCK) return GSP_OK;
    GSP_TRY(gsp_build_layout(&made->layout, device, type, block, kind, budget, &made->is_packed));
    if (made->is_packed) return gsp_allocate_packed(&p->pool, &made->layout.slices, type, &made->packed);
    if (kind != GSP_LAYOUT_IN_ORDER) return GSP_OK;
    return GSP_FAIL(p->pool.context, GSP_ERROR_LIMIT, "the matrix is too large to factor");
}

static gsp_status repack(const gsp_preconditioner *p, const part *to, gsp_type type, gsp_blocks blocks) {
    gsp_pack_source source = {.type = type,
                              .rows = to->layout.rows,
                              .blocks = blocks,
                              .other_values = ((const incomplete *)p->state)->factoring.factors.own,
                              .end_slice = to->packed.slices.count};
    return to->is_packed ? p->pool.context->backend->repack(p->pool.context, &to->packed, &source) : GSP_OK;
}

static gsp_status list_edge_blocks(gsp_pool *host, gsp_preconditioner *p, const gsp_rows *m) {
    incomplete *s = p->state;
    int32_t size = s->order.block, last = m->rows - 1, extent = p->matrix->pattern->rows - last * size;
    gsp_edge_block *edge;
    if (extent == size) return GSP_OK;
    GSP_TRY(GSP_ALLOCATE(host, (int64_t)m->rows + gsp_row_length(m, last), &edge));
    for (int32_t i = 0; i < m->rows; i++)
        for (int32_t k = m->ptr[i + 1] - 1; k >= m->ptr[i] && (i == last || m->index[k] == last); k--)
            edge[s->edge_count++] =
                (gsp_edge_block){m->source[k], i == last ? extent : size, m->index[k] == last ? extent : size};
    return GSP_UPLOAD(&p->pool, edge, s->edge_count, &s->edge);
}

static gsp_status plan_values(gsp_pool *host, gsp_preconditioner *p, const gsp_graph *graph, gsp_type type) {
    incomplete *s = p->state;
    gsp_dense values = p->matrix->values;
    GSP_TRY(list_edge_blocks(host, p, &graph->rows));
    if (graph->duplicates.ptr) {
        const gsp_map *map = &graph->duplicates;
        s->duplicates.count = map->count;
        GSP_TRY(GSP_UPLOAD(&p->pool, map->ptr, (int64_t)map->count + 1, &s->duplicates.ptr));
        GSP_TRY(GSP_UPLOAD(&p->pool, map->at32, map->ptr[map->count], &s->duplicates.at32));
    }
    if (s->duplicates.ptr || s->edge) {
        GSP_TRY(gsp_allocate_vector(&p->pool, values.type, (int64_t)graph->rows.count * s->order.block * s->order.block,
                                    &s->merged));
        values = s->merged;
    }
    if (type != values.type) {
        GSP_TRY(gsp_allocate_vector(&p->pool, type, values.rows, &s->narrowed));
        GSP_TRY(GSP_ALLOCATE(&p->pool, 1, &s->overflows));
        GSP_TRY(GSP_ALLOCATE(&p->pool, 1, &s->r_norm));
        values = s->narrowed;
    }
    s->factoring.matrix = gsp_make_blocks(values.data, s->order.block, p->matrix->pattern->block_order);
    return GSP_OK;
}

static gsp_status plan_system(gsp_pool *host, gsp_preconditioner *p, const gsp_triangles *t) {
    incomplete *s = p->state;
    gsp_rows rows = t->whole;
    s->multiplies = p->system && p->system->pattern == p->matrix->pattern && !s->merged.data && rows.count > 0 &&
                    p->matrix->pattern->rows % s->order.block == 0;
    if (!s->multiplies) return GSP_OK;
    /* Sharing saves reading U again, and costs reading the changes. */
    s->shares_factors = p->system == p->matrix && !p->options.keep && !s->narrowed.data && s->lower.is_packed &&
                        t->own_count < t->upper.count;
    if (s->shares_factors) GSP_TRY(gsp_list_rest(host, t, &rows));
    GSP_TRY(s->keeps_order ? gsp_pattern_rows(p->matrix->pattern, GSP_NORMAL, &rows)
                           : gsp_upload_rows(&p->pool, &rows, &rows));
    return make_part(p, &rows, p->system->values.type,
                     s->shares_factors ? GSP_LAYOUT_IN_ORDER : GSP_LAYOUT_GIVEN_BLOCKS,
                     s->shares_factors ? INT64_MAX : gsp_matrix_descriptor_bytes(p->system) * 3 / 2, &s->system);
}

static gsp_status upload_pattern(gsp_preconditioner *p, const gsp_ordering *o, const gsp_triangles *t, int32_t rows) {
    incomplete *s = p->state;
    gsp_factors *f = &s->factoring.factors;
    GSP_TRY(gsp_upload_schedule(&p->pool, &o->schedule, &s->order.schedule));
    GSP_TRY(GSP_UPLOAD(&p->pool, o->row, o->positions, &s->order.row));
    GSP_TRY(GSP_UPLOAD(&p->pool, o->position, rows, &s->order.position));
    GSP_TRY(gsp_upload_rows(&p->pool, &t->lower, &f->lower));
    GSP_TRY(gsp_upload_rows(&p->pool, &t->upper, &f->upper));
    GSP_TRY(GSP_UPLOAD(&p->pool, t->diagonal, o->positions, &f->diagonal));
    GSP_TRY(GSP_UPLOAD(&p->pool, t->mirror, t->lower.count, &f->mirror));
    GSP_TRY(GSP_UPLOAD(&p->pool, t->origin, t->own_count, &s->factoring.origin));
    s->keeps_order = o->is_kept;
    s->order.length = (int64_t)o->positions * f->block;
    s->factoring.row = s->order.row;
    s->factoring.last_row = rows - 1;
    s->factoring.edge = p->matrix->pattern->rows - (rows - 1) * f->block;
    if (f->lanes == 1) return GSP_OK;
    GSP_TRY(make_part(p, &f->lower, f->type, GSP_LAYOUT_IN_ORDER, INT64_MAX, &s->lower));
    return make_part(p, &f->upper, f->type, GSP_LAYOUT_IN_ORDER, INT64_MAX, &s->upper);
}

static gsp_status allocate_values(gsp_preconditioner *p, int32_t own_count) {
    incomplete *s = p->state;
    gsp_context *context = p->pool.context;
    gsp_factors *f = &s->factoring.factors;
    size_t bytes = gsp_type_bytes(f->type), block_bytes = bytes * (size_t)f->block * (size_t)f->block;
    int64_t rows = f->lower.rows, length = s->order.length;
    s->own_count = own_count;
    GSP_TRY(gsp_pool_allocate(&p->pool, own_count, block_bytes, &f->own));
    GSP_TRY(gsp_pool_allocate(&p->pool, rows, block_bytes, &f->inverses));
    GSP_TRY(gsp_fill_bytes(context, f->inverses, 0, rows * (int64_t)block_bytes)); /* for the fillers */
    if (f->block > GSP_LARGEST_STACK_BLOCK)
        GSP_TRY(gsp_pool_allocate(&p->pool, rows, (size_t)gsp_row_work(f->block) * bytes, &f->work));
    if (s->multiplies && !s->narrowed.data) return GSP_OK;
    GSP_TRY(gsp_allocate_vector(&p->pool, f->type, length, &s->r));
    return gsp_allocate_vector(&p->pool, f->type, length, &s->z);
}

static void forget_columns(gsp_preconditioner *p, gsp_rows *rows) {
    gsp_pool_free(&p->pool, rows->index);
    rows->index = NULL;
}

static gsp_status analyse(gsp_pool *host, gsp_preconditioner *p) {
    incomplete *s = p->state;
    gsp_context *context = p->pool.context;
    int32_t block = s->order.block = p->matrix->pattern->block_size;
    gsp_type type = p->options.float_factors ? GSP_FLOAT : p->matrix->values.type;

    gsp_graph graph;
    gsp_ordering ordering;
    gsp_triangles triangles;
    GSP_TRY(gsp_graph_fetch(host, p->matrix, GSP_NORMAL, &graph));
    GSP_TRY(gsp_find_ordering(host, context, &graph.rows, block,
                              block > GSP_MAX_PACKED_BLOCK ? 1 : gsp_packed_lanes(context, type), &ordering));
    GSP_TRY(gsp_split_triangles(host, &graph.rows, &ordering, p->options.kind, &triangles));
    if (!p->options.kind && !triangles.changes_blocks) p->info.kind = GSP_PRECONDITIONER_DILU;
    s->factoring =
        (gsp_factoring){.factors = {.type = type,
                                    .block = block,
                                    .lanes = ordering.lanes,
                                    .owns_all = triangles.own_count == triangles.lower.count + triangles.upper.count},
                        .changes_blocks = triangles.changes_blocks,
                        .first_singular = p->findings + GSP_FIRST_SINGULAR,
                        .first_not_finite = p->findings + GSP_FIRST_NOT_FINITE};
    GSP_TRY(plan_values(host, p, &graph, type));
    GSP_TRY(upload_pattern(p, &ordering, &triangles, graph.rows.rows));
    GSP_TRY(plan_system(host, p, &triangles));
    if (s->system.is_packed && !s->system.packed.slices.has_gaps) forget_columns(p, &s->system.layout.rows);
    if (s->upper.is_packed && triangles.own_count == 0) {
        forget_columns(p, &s->upper.layout.rows);
        s->factoring.factors.upper.index = NULL;
    }
    GSP_TRY(allocate_values(p, triangles.own_count));
    p->info.levels = ordering.levels;
    p->info.values = ((int64_t)triangles.lower.count + triangles.upper.count + graph.rows.rows) * block * block;
    int64_t bytes = p->info.values * (int64_t)gsp_type_bytes(type) * (s->multiplies && !s->shares_factors ? 2 : 1);
    s->lower.packed.streams = s->system.packed.streams = bytes > (int64_t)GSP_CACHED_BYTES * gsp_host_threads(context);
    s->sweep = (gsp_sweep){.factors = s->factoring.factors,
                           .row_stride = s->factoring.matrix.row_stride,
                           .col_stride = s->factoring.matrix.col_stride,
                           .lower = s->lower.packed,
                           .upper = s->upper.packed,
                           .rest = s->system.packed};
    return GSP_OK;
}

static gsp_status create(gsp_preconditioner *p) {
    gsp_pool scratch = {.context = p->pool.context};
    gsp_status status = analyse(&scratch, p);
    gsp_pool_clear(&scratch);
    return status;
}

static gsp_status merge_values(const gsp_preconditioner *p) {
    const incomplete *s = p->state;
    gsp_context *context = p->pool.context;
    gsp_dense values = p->matrix->values;
    GSP_TRY(s->duplicates.ptr ? gsp_gather(context, values.type, &s->duplicates, s->order.block * s->order.block,
                                           values.data, s->merged.data)
                              : gsp_view_copy(context, values, s->merged));
    return GSP_RUN_TYPED(context, clear_padding, values.type, s->edge_count, .edge = s->edge,
                         .blocks = gsp_make_blocks(s->merged.data, s->order.block, p->matrix->pattern->block_order));
}

static gsp_status narrow_values(gsp_preconditioner *p, gsp_dense values) {
    const incomplete *s = p->state;
    int32_t overflows;
    GSP_TRY(gsp_round_vector(p->pool.context, values, s->narrowed, NULL, s->overflows));
    GSP_TRY(gsp_fetch(p->pool.context, &overflows, s->overflows, sizeof overflows));
    if (!overflows) return GSP_OK;
    p->was_singular = false;
    return GSP_FAIL(p->pool.context, GSP_ERROR_SINGULAR,
                    "%s: the matrix has a value that is not finite as a float: scale it, or leave out float_factors",
                    gsp_preconditioner_name(p->info.kind));
}

static gsp_status factor(gsp_preconditioner *p) {
    incomplete *s = p->state;
    gsp_context *context = p->pool.context;
    gsp_type type = s->factoring.factors.type;
    gsp_dense values = s->merged.data ? s->merged : p->matrix->values;
    if (s->merged.data) GSP_TRY(merge_values(p));
    if (s->narrowed.data) GSP_TRY(narrow_values(p, values));
    GSP_TRY(context->backend->factor(context, &s->order.schedule, &s->factoring));
    GSP_TRY(repack(p, &s->lower, type, s->factoring.matrix));
    GSP_TRY(repack(p, &s->upper, type, s->factoring.matrix));
    if (!s->shares_factors) return GSP_OK;
    GSP_TRY(GSP_RUN_TYPED(context, keep_change, type, s->own_count, .origin = s->factoring.origin, .given = values.data,
                          .own = s->factoring.factors.own, .elements = s->order.block * s->order.block));
    return repack(p, &s->system, type, s->factoring.matrix);
}

static gsp_status sweep(const gsp_preconditioner *p, const void *r, void *z, void *product) {
    const incomplete *s = p->state;
    gsp_sweep work = s->sweep;
    work.r = r;
    work.z = z;
    work.product = product;
    for (work.phase = GSP_SWEEP_FORWARD; work.phase <= (product ? GSP_SWEEP_PRODUCT : GSP_SWEEP_BACKWARD); work.phase++)
        GSP_TRY(p->pool.context->backend->sweep(p->pool.context, &s->order.schedule, &work));
    return GSP_OK;
}

/* Through the vectors of the factors' own order and type. A solver has scaled its vectors for float, but a caller's
 * may be of any size. */
static gsp_status solve_moved(const gsp_preconditioner *p, bool is_callers, gsp_dense r, gsp_dense z) {
    const incomplete *s = p->state;
    gsp_context *context = p->pool.context;
    double *norm = is_callers ? s->r_norm : NULL;
    if (norm) GSP_TRY(gsp_dense_norm(context, r, GSP_NORM_MAX, GSP_SUM_FAST, gsp_device_vector(norm, 1)));
    GSP_TRY(gsp_move_scaled_vector(context, r, is_callers ? s->order.row : NULL, s->order.block, s->r, norm, true));
    GSP_TRY(sweep(p, s->r.data, s->z.data, NULL));
    return gsp_move_scaled_vector(context, s->z, is_callers ? s->order.position : NULL, s->order.block, z, norm, false);
}

static gsp_status apply(gsp_preconditioner *p, gsp_dense r, gsp_dense z) {
    const incomplete *s = p->state;
    if (s->keeps_order && r.rows == s->order.length && !s->narrowed.data) return sweep(p, r.data, z.data, NULL);
    return solve_moved(p, true, r, z);
}

static const incomplete *state_if_any(const gsp_preconditioner *p) {
    return p && p->table == &gsp_incomplete_table ? p->state : NULL;
}

const gsp_reordering *gsp_incomplete_reordering(const gsp_preconditioner *p) {
    const incomplete *s = state_if_any(p);
    return s && s->multiplies ? &s->order : NULL;
}

int64_t gsp_incomplete_scratch_bytes(const gsp_preconditioner *p) {
    const incomplete *s = state_if_any(p);
    if (!s || !s->lower.is_packed) return 0;
    return (int64_t)s->own_count * s->order.block * s->order.block * (int64_t)gsp_type_bytes(s->factoring.factors.type);
}

void gsp_incomplete_borrow_scratch(gsp_preconditioner *p, void *scratch) {
    incomplete *s = p->state;
    gsp_pool_free(&p->pool, s->factoring.factors.own);
    s->factoring.factors.own = s->sweep.factors.own = scratch;
}

gsp_status gsp_incomplete_refresh_system(gsp_preconditioner *p) {
    incomplete *s = p->state;
    if (s->shares_factors || (s->system_is_current && !gsp_matrix_differs(p->system, s->system_version))) return GSP_OK;
    gsp_status status = repack(p, &s->system, p->system->values.type, gsp_matrix_blocks(p->system, GSP_NORMAL));
    s->system_is_current = status == GSP_OK;
    s->system_version = p->system->version;
    return status;
}

static gsp_status multiply(const gsp_preconditioner *p, const part *m, const void *x, double beta, void *y) {
    gsp_context *context = p->pool.context;
    gsp_product product = {
        .type = p->system->values.type, .alpha = 1, .beta = beta, .x = x, .y = y, .columns = 1, .x_row = 1, .y_row = 1};
    gsp_blocks blocks = gsp_matrix_blocks(p->system, GSP_NORMAL);
    return m->is_packed ? context->backend->multiply_packed(context, &m->packed, &product)
                        : context->backend->multiply_rows(context, &m->layout.rows, NULL, &blocks, &product);
}

gsp_status gsp_incomplete_multiply(gsp_preconditioner *p, const void *x, void *y) {
    const incomplete *s = p->state;
    GSP_TRY(multiply(p, &s->system, x, 0, y));
    if (!s->shares_factors) return GSP_OK;
    GSP_TRY(multiply(p, &s->lower, x, 1, y));
    return multiply(p, &s->upper, x, 1, y);
}

gsp_status gsp_incomplete_solve(gsp_preconditioner *p, const void *r, void *z, void *product) {
    const incomplete *s = p->state;
    gsp_type type = p->system->values.type;
    if (s->shares_factors) return sweep(p, r, z, product);
    if (s->narrowed.data)
        GSP_TRY(solve_moved(p, false, gsp_dense_view((void *)r, type, GSP_DEVICE, s->order.length, 1, 0),
                            gsp_dense_view(z, type, GSP_DEVICE, s->order.length, 1, 0)));
    else
        GSP_TRY(sweep(p, r, z, NULL));
    return product ? gsp_incomplete_multiply(p, z, product) : GSP_OK;
}

static int64_t other_bytes(const gsp_preconditioner *p) {
    const incomplete *s = p->state;
    return s->lower.layout.pool.bytes + s->upper.layout.pool.bytes + s->system.layout.pool.bytes;
}

static void destroy(gsp_preconditioner *p) {
    incomplete *s = p->state;
    gsp_pool_clear(&s->lower.layout.pool);
    gsp_pool_clear(&s->upper.layout.pool);
    gsp_pool_clear(&s->system.layout.pool);
}

const gsp_preconditioner_table gsp_incomplete_table = {
    .takes = GSP_TAKES_FLOAT_FACTORS,
    .state_bytes = sizeof(incomplete),
    .create = create,
    .factor = factor,
    .apply = apply,
    .other_bytes = other_bytes,
    .destroy = destroy,
    .failure = "is singular",
};
