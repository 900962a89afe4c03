#include "gpusparse/products.h"
#include "solve/inverse.h"

gsp_status gsp_inverse_start_pattern(gsp_pool *host, const gsp_rows *graph, bool lower_only, gsp_rows *pattern) {
    int32_t *ptr, *index, count = 0;
    GSP_TRY(gsp_check_count(host->context, "the inverse's entries", (int64_t)graph->count + graph->rows));
    GSP_TRY(gsp_host_integers(host, (int64_t)graph->rows + 1, 0, &ptr));
    GSP_TRY(GSP_ALLOCATE(host, (int64_t)graph->count + graph->rows, &index));
    for (int32_t i = 0; i < graph->rows; ptr[++i] = count) {
        int32_t k = graph->ptr[i], end = graph->ptr[i + 1];
        for (; k < end && graph->index[k] < i; k++)
            index[count++] = graph->index[k];
        index[count++] = i;
        for (; k < end && !lower_only; k++)
            if (graph->index[k] > i) index[count++] = graph->index[k];
    }
    *pattern = (gsp_rows){graph->rows, graph->rows, count, ptr, index, NULL};
    return GSP_OK;
}

/* With B = op(A), as scalar CSR: the residual R = W B - I, and R B^T, whose entry (i, j) says how well row j of B
 * cancels row i of R. */
typedef struct {
    gsp_pool scratch;
    gsp_matrix *w, *b, *b_transposed, *residual, *gains;
} growth;

static gsp_status square_rows(growth *g, const gsp_matrix *m, bool minus_identity, const double **squares) {
    double *made;
    GSP_TRY(GSP_ALLOCATE(&g->scratch, m->pattern->rows, &made));
    *squares = made;
    return GSP_RUN_TYPED(g->scratch.context, square_row, m->values.type, m->pattern->rows, .rows = m->pattern->stored,
                         .values = m->values.data, .minus_identity = minus_identity, .squares = made);
}

static gsp_status pick(growth *g, gsp_matrix *a, gsp_op op, gsp_matrix *w, pick_growth_args args, int32_t *picks) {
    int64_t count = (int64_t)args.pattern.rows * args.count;
    GSP_TRY(gsp_matrix_convert(w, &(gsp_conversion){.format = GSP_FORMAT_CSR}, &g->w));
    GSP_TRY(gsp_matrix_convert(a, &(gsp_conversion){.format = GSP_FORMAT_CSR, .op = op}, &g->b));
    GSP_TRY(gsp_matrix_transpose(g->b, &g->b_transposed));
    GSP_TRY(gsp_spgemm_create(g->w, g->b, NULL, &g->residual));
    GSP_TRY(square_rows(g, g->residual, true, &args.residuals));
    GSP_TRY(square_rows(g, g->b, false, &args.lengths));
    GSP_TRY(gsp_spgemm_create(g->residual, g->b_transposed, NULL, &g->gains));
    GSP_TRY(GSP_ALLOCATE(&g->scratch, count, &args.picks));
    args.gains = g->gains->pattern->stored;
    args.values = g->gains->values.data;
    GSP_TRY(gsp_run(g->scratch.context, GSP_ITEM_pick_growth, a->values.type, args.pattern.rows, &args));
    return gsp_fetch(g->scratch.context, picks, args.picks, count * (int64_t)sizeof *picks);
}

static gsp_status add_picks(gsp_pool *host, const int32_t *picks, int32_t per_row, gsp_rows *pattern) {
    int64_t room = pattern->count + (int64_t)pattern->rows * per_row;
    int32_t *row, *col, count = 0;
    GSP_TRY(GSP_ALLOCATE(host, room, &row));
    GSP_TRY(GSP_ALLOCATE(host, room, &col));
    for (int32_t i = 0; i < pattern->rows; i++) {
        for (int32_t k = pattern->ptr[i]; k < pattern->ptr[i + 1]; k++)
            row[count] = i, col[count++] = pattern->index[k];
        for (int64_t k = (int64_t)i * per_row; k < (int64_t)(i + 1) * per_row && picks[k] >= 0; k++)
            row[count] = i, col[count++] = picks[k];
    }
    GSP_TRY(gsp_rows_from_list(
        host, (gsp_coordinates){.rows = pattern->rows, .cols = pattern->rows, .count = count, .row = row, .col = col},
        pattern));
    pattern->source = NULL;
    return GSP_OK;
}

/* One full column of B would make R B^T dense, so its terms are counted first. */
static gsp_status check_terms(gsp_pool *host, const gsp_preconditioner *p, const gsp_rows *b, const gsp_rows *pattern) {
    enum {
        MOST_TERMS_PER_ENTRY = 2048,
        TERMS_ALWAYS_ALLOWED = 1 << 25
    };
    int32_t *in_b, *in_pattern;
    GSP_TRY(gsp_host_integers(host, b->cols, 0, &in_b));
    GSP_TRY(gsp_host_integers(host, b->rows, 0, &in_pattern));
    for (int32_t k = 0; k < b->count; k++)
        in_b[b->index[k]]++;
    for (int32_t k = 0; k < pattern->count; k++)
        in_pattern[pattern->index[k]]++;
    double terms = 0, limit = fmax((double)MOST_TERMS_PER_ENTRY * pattern->count, TERMS_ALWAYS_ALLOWED);
    for (int32_t j = 0; j < b->rows; j++)
        for (int32_t k = b->ptr[j]; k < b->ptr[j + 1]; k++)
            terms += (double)in_pattern[j] * in_b[b->index[k]];
    if (terms <= limit) return GSP_OK;
    return GSP_FAIL(p->pool.context, GSP_ERROR_LIMIT,
                    "spai: growing would weigh %.0f candidates, beyond the limit of %.0f: the matrix has rows or "
                    "columns that are too full",
                    terms, limit);
}

gsp_status gsp_inverse_grow_pattern(gsp_pool *host, const gsp_preconditioner *p, gsp_op op, const gsp_rows *b,
                                    gsp_matrix *w, gsp_rows *pattern) {
    const gsp_preconditioner_options *o = &p->options;
    pick_growth_args args = {.pattern = w->pattern->stored,
                             .tolerance = o->growth_tolerance ? o->growth_tolerance : 0.2,
                             .block = w->pattern->block_size,
                             .count = o->growth_entries ? o->growth_entries : 3};
    int64_t most = (int64_t)args.pattern.rows * args.count;
    gsp_graph present;
    int32_t *picks;
    GSP_TRY(gsp_check_count(p->pool.context, "the inverse's entries", args.pattern.count + most));
    GSP_TRY(gsp_graph_fetch(host, w, GSP_NORMAL, &present));
    GSP_TRY(check_terms(host, p, b, &present.rows));
    GSP_TRY(GSP_ALLOCATE(host, most, &picks));
    growth g = {.scratch = {.context = p->pool.context}};
    gsp_status status = pick(&g, p->matrix, op, w, args, picks);
    gsp_pool_clear(&g.scratch);
    gsp_matrix_destroy(g.w);
    gsp_matrix_destroy(g.b);
    gsp_matrix_destroy(g.b_transposed);
    gsp_matrix_destroy(g.residual);
    gsp_matrix_destroy(g.gains);
    GSP_TRY(status);
    *pattern = present.rows;
    return add_picks(host, picks, args.count, pattern);
}
