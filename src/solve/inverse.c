/* SPAI and FSAI: block row i of W (see inverse.h), on the columns J of its pattern, solves a small dense problem.
 *
 *   SPAI   minimise |B(J, I)^T w - e_i|, where B is A, or A^T from the right, and I is the columns that rows J reach
 *   FSAI   L^T w = e_i, where L L^T = A(J, J) and J ends at i. That is A(J, J) w = L e_i, a plain Cholesky solve.
 *
 * An extraction takes all the problems into a batch, and a map gathers their solutions into W. */
#include "solve/inverse.h"

#include "matrix/extraction.h"

#include <inttypes.h>

enum {
    MOST_UNKNOWNS = 2048, /* of one problem, whose time grows with their cube */
    MOST_VALUES_PER_VALUE = 256,
    VALUES_ALWAYS_ALLOWED = 1 << 25,
    MOST_GROWTH = 64,
};

/* What follows from W's pattern. */
typedef struct {
    gsp_pool pool;
    gsp_extraction *extraction;
    gsp_batch *problems, *sides;
    int32_t *top; /* per problem: where e_i starts */
    gsp_map map;
    gsp_matrix *w;
} plan;

typedef struct {
    plan plan;
    int32_t steps_grown;
    gsp_dense middle; /* G r */
} inverse;

static bool is_factored(const gsp_preconditioner *p) {
    return p->info.kind == GSP_PRECONDITIONER_FSAI;
}

/* B is op(A), and M is op(W). */
static gsp_op side_op(const gsp_preconditioner *p) {
    return is_factored(p) || p->options.from_left ? GSP_NORMAL : GSP_TRANSPOSE;
}

static void free_plan(plan *q) {
    gsp_extraction_destroy(q->extraction);
    gsp_batch_destroy(q->problems);
    gsp_batch_destroy(q->sides);
    gsp_matrix_destroy(q->w);
    gsp_pool_clear(&q->pool);
}

/* Lists the blocks that are a problem's equations, those of `i` first. Marks them with `stamp`. */
static int32_t list_equations(const gsp_rows *b, const gsp_rows *pattern, int32_t i, int32_t *marks, int32_t stamp,
                              int32_t *list) {
    int32_t count = 0;
    marks[list[count++] = i] = stamp;
    for (int32_t k = pattern->ptr[i]; k < pattern->ptr[i + 1]; k++)
        for (int32_t n = b->ptr[pattern->index[k]]; n < b->ptr[pattern->index[k] + 1]; n++)
            if (marks[b->index[n]] != stamp) marks[list[count++] = b->index[n]] = stamp;
    return count;
}

/* Appends the scalar rows of some blocks to a list, or without one only counts them. */
static int64_t expand(const gsp_pattern *a, const int32_t *blocks, int32_t count, int32_t *list, int64_t length) {
    for (int32_t n = 0; n < count; n++)
        for (int64_t row = (int64_t)blocks[n] * a->block_size;
             row < gsp_min((blocks[n] + 1LL) * a->block_size, a->rows); row++, length++)
            if (list) list[length] = (int32_t)row;
    return length;
}

typedef struct {
    int32_t *ptr[2], *index[2]; /* each problem's equations and unknowns */
    int32_t *marks, *list;
} index_sets;

/* Without `index` this only counts, and refuses sets that are too large before they take time or memory. */
static gsp_status list_sets(const gsp_preconditioner *p, const gsp_rows *b, const gsp_rows *pattern, index_sets *s) {
    const gsp_pattern *a = p->matrix->pattern;
    int64_t values = 0,
            limit = gsp_min(gsp_max(MOST_VALUES_PER_VALUE * p->matrix->values.rows, VALUES_ALWAYS_ALLOWED), INT32_MAX);
    for (int32_t i = 0; i < pattern->rows; i++) {
        const int32_t *own = pattern->index + pattern->ptr[i];
        int32_t count = pattern->ptr[i + 1] - pattern->ptr[i];
        int64_t unknowns = expand(a, own, count, s->index[1], s->ptr[1][i]) - s->ptr[1][i];
        if (unknowns > MOST_UNKNOWNS)
            return GSP_FAIL(p->pool.context, GSP_ERROR_LIMIT,
                            "%s: row or column %" PRId64 " of the inverse has %" PRId64
                            " entries, beyond the limit of %d",
                            gsp_preconditioner_name(p->info.kind), (int64_t)i * a->block_size, unknowns, MOST_UNKNOWNS);
        if (!is_factored(p)) count = list_equations(b, pattern, i, s->marks, s->index[0] ? ~i : i + 1, s->list);
        int64_t equations = expand(a, is_factored(p) ? own : s->list, count, s->index[0], s->ptr[0][i]) - s->ptr[0][i];
        values += equations * unknowns;
        if (values > limit)
            return GSP_FAIL(p->pool.context, GSP_ERROR_LIMIT,
                            "%s: the small problems would hold more than the limit of %" PRId64 " values",
                            gsp_preconditioner_name(p->info.kind), limit);
        s->ptr[0][i + 1] = s->ptr[0][i] + (int32_t)equations;
        s->ptr[1][i + 1] = s->ptr[1][i] + (int32_t)unknowns;
    }
    return GSP_OK;
}

static gsp_status plan_problems(gsp_pool *host, const gsp_preconditioner *p, const gsp_rows *b, const gsp_rows *pattern,
                                plan *q) {
    index_sets s = {0};
    GSP_TRY(gsp_host_integers(host, pattern->rows, 0, &s.marks));
    GSP_TRY(GSP_ALLOCATE(host, pattern->rows, &s.list));
    for (int side = 0; side < 2; side++)
        GSP_TRY(gsp_host_integers(host, (int64_t)pattern->rows + 1, 0, &s.ptr[side]));
    GSP_TRY(list_sets(p, b, pattern, &s));
    for (int side = 0; side < 2; side++)
        GSP_TRY(GSP_ALLOCATE(host, s.ptr[side][pattern->rows], &s.index[side]));
    GSP_TRY(list_sets(p, b, pattern, &s));
    gsp_index_sets sets = {.count = pattern->rows,
                           .row_ptr = s.ptr[0],
                           .row_index = s.index[0],
                           .col_ptr = s.ptr[1],
                           .col_index = s.index[1],
                           .op = is_factored(p) || side_op(p) == GSP_TRANSPOSE ? GSP_NORMAL : GSP_TRANSPOSE};
    GSP_TRY(gsp_extraction_create_sets(p->matrix, &sets, &q->extraction));
    return gsp_batch_create_for_extraction(q->extraction, p->matrix->values.type, &q->problems);
}

/* A problem has a right-hand side for each scalar row of its block row, and its solution is that row of W. */
static gsp_status plan_solutions(gsp_pool *host, const gsp_preconditioner *p, const gsp_rows *pattern, plan *q) {
    const gsp_pattern *a = p->matrix->pattern;
    int64_t size = a->block_size, offset = 0;
    int32_t *shapes, *top, *at;
    GSP_TRY(gsp_check_count(p->pool.context, "the inverse's values", pattern->count * size * size));
    q->map.count = (int32_t)(pattern->count * size * size);
    GSP_TRY(GSP_ALLOCATE(host, 2 * (int64_t)pattern->rows, &shapes));
    GSP_TRY(GSP_ALLOCATE(host, pattern->rows, &top));
    GSP_TRY(gsp_host_integers(host, q->map.count, -1, &at));
    for (int64_t i = 0; i < pattern->rows; i++) {
        const int32_t *problem = q->problems->shapes.host + 2 * i;
        int64_t rows = shapes[2 * i] = problem[0],
                sides = shapes[2 * i + 1] = (int32_t)gsp_min(size, a->rows - i * size);
        top[i] = is_factored(p) ? (int32_t)(rows - sides) : 0;
        for (int64_t r = 0; r < sides; r++)
            for (int64_t n = 0; n < gsp_min(problem[1], rows); n++)
                at[((pattern->ptr[i] + n / size) * size + r) * size + n % size] = (int32_t)(offset + n + r * rows);
        offset += rows * sides;
    }
    GSP_TRY(gsp_batch_create(p->pool.context, p->matrix->values.type, pattern->rows, shapes, &q->sides));
    GSP_TRY(GSP_UPLOAD(&q->pool, top, pattern->rows, &q->top));
    GSP_TRY(GSP_UPLOAD(&q->pool, at, q->map.count, &q->map.at32));
    gsp_rows rows;
    GSP_TRY(gsp_upload_rows(&q->pool, pattern, &rows));
    GSP_TRY(gsp_matrix_new_compressed(&q->pool, &rows, size == 1 ? GSP_FORMAT_CSR : GSP_FORMAT_BSR, a->block_size,
                                      GSP_ROW_MAJOR, p->matrix->values.type, &q->w));
    q->w->pattern->rows = q->w->pattern->cols = a->rows;
    GSP_TRY(gsp_view_scale(p->pool.context, 0, q->w->values));
    bool transposed = side_op(p) == GSP_TRANSPOSE;
    return gsp_matrix_optimize(q->w, (transposed ? 0 : GSP_OPTIMIZE_NORMAL) |
                                         (transposed || is_factored(p) ? GSP_OPTIMIZE_TRANSPOSE : 0));
}

static gsp_status make_plan(gsp_pool *host, const gsp_preconditioner *p, gsp_matrix *to_grow, plan *q) {
    gsp_graph b;
    gsp_rows pattern;
    GSP_TRY(gsp_graph_fetch(host, p->matrix, side_op(p), &b));
    GSP_TRY(to_grow ? gsp_inverse_grow_pattern(host, p, side_op(p), &b.rows, to_grow, &pattern)
                    : gsp_inverse_start_pattern(host, &b.rows, is_factored(p), &pattern));
    GSP_TRY(plan_problems(host, p, &b.rows, &pattern, q));
    return plan_solutions(host, p, &pattern, q);
}

/* Makes the first plan, or replaces the present one by a grown one. A failure keeps what there was. */
static gsp_status replan(gsp_preconditioner *p) {
    inverse *s = p->state;
    plan made = {.pool = {.context = p->pool.context}};
    gsp_pool host;
    gsp_status status = gsp_host_pool_begin(p->pool.context, &host);
    if (status == GSP_OK) status = make_plan(&host, p, s->plan.w, &made);
    gsp_host_pool_end(&host);
    free_plan(status == GSP_OK ? &s->plan : &made);
    GSP_TRY(status);
    s->plan = made;
    p->info.values = made.map.count;
    return GSP_OK;
}

static gsp_status create(gsp_preconditioner *p) {
    inverse *s = p->state;
    const gsp_preconditioner_options *o = &p->options;
    gsp_context *context = p->pool.context;
    GSP_REQUIRE(context, (uint32_t)o->growth_steps <= MOST_GROWTH && (uint32_t)o->growth_entries <= MOST_GROWTH,
                "growth_steps is %d and growth_entries %d, but each must be from 0 to %d", o->growth_steps,
                o->growth_entries, MOST_GROWTH);
    GSP_REQUIRE(context, isgreaterequal(o->growth_tolerance, 0), "growth_tolerance is %g, but must not be negative",
                o->growth_tolerance);
    GSP_TRY(replan(p));
    return gsp_allocate_vector(&p->pool, p->matrix->values.type, is_factored(p) ? p->matrix->pattern->rows : 0,
                               &s->middle);
}

static gsp_status solve_problems(gsp_preconditioner *p) {
    const plan *q = &((const inverse *)p->state)->plan;
    gsp_context *context = p->pool.context;
    const gsp_item_shapes *sides = &q->sides->shapes.device, *problems = &q->problems->shapes.device;
    gsp_type type = p->matrix->values.type;
    GSP_TRY(gsp_extract_batch(q->extraction, p->matrix, q->problems));
    GSP_TRY(gsp_batch_factor(q->problems, is_factored(p) ? GSP_CHOLESKY : GSP_QR, NULL));
    GSP_TRY(GSP_RUN_TYPED(
        context, set_unit_side, type, sides->count, .sides = {q->sides->values.data, sides->shapes, sides->offsets},
        .factors = {is_factored(p) ? q->problems->values.data : NULL, NULL, problems->offsets}, .top = q->top));
    GSP_TRY(gsp_batch_solve(q->problems, q->sides, NULL));
    GSP_TRY(gsp_matrix_changed(q->w, gsp_gather(context, type, &q->map, 1, q->sides->values.data, q->w->values.data)));
    return gsp_find_failed_items(q->problems, p->findings);
}

static gsp_status factor(gsp_preconditioner *p) {
    inverse *s = p->state;
    for (;; s->steps_grown++) {
        uint32_t failed;
        bool singular;
        GSP_TRY(solve_problems(p));
        if (s->steps_grown == p->options.growth_steps) return GSP_OK;
        GSP_TRY(gsp_fetch_failure(p->pool.context, p->findings, &failed, &singular));
        if (failed != GSP_NONE) return GSP_OK;
        GSP_TRY(replan(p));
    }
}

static gsp_status apply(gsp_preconditioner *p, gsp_dense r, gsp_dense z) {
    const inverse *s = p->state;
    if (!is_factored(p)) return gsp_spmv(s->plan.w, side_op(p), 1, r, 0, z);
    GSP_TRY(gsp_spmv(s->plan.w, GSP_NORMAL, 1, r, 0, s->middle));
    return gsp_spmv(s->plan.w, GSP_TRANSPOSE, 1, s->middle, 0, z);
}

static int64_t other_bytes(const gsp_preconditioner *p) {
    const plan *q = &((const inverse *)p->state)->plan;
    gsp_matrix_info w;
    gsp_matrix_get_info(q->w, &w);
    return q->pool.bytes + q->extraction->pool.bytes + q->problems->pool.bytes + q->sides->pool.bytes + w.total_bytes;
}

static void destroy(gsp_preconditioner *p) {
    free_plan(&((inverse *)p->state)->plan);
}

const gsp_preconditioner_table gsp_spai_table = {
    .takes = GSP_TAKES_GROWTH,
    .state_bytes = sizeof(inverse),
    .create = create,
    .factor = factor,
    .apply = apply,
    .other_bytes = other_bytes,
    .destroy = destroy,
    .failure = "is singular: the rows or columns that it draws on are dependent",
};
const gsp_preconditioner_table gsp_fsai_table = {
    .state_bytes = sizeof(inverse),
    .create = create,
    .factor = factor,
    .apply = apply,
    .other_bytes = other_bytes,
    .destroy = destroy,
    .failure = "is not positive definite",
};
