#include "solve/triangles.h"

/* Each row is written in its new place, so only its columns are left to sort. */
static gsp_status renumber(gsp_pool *host, const gsp_rows *graph, const gsp_ordering *o, gsp_rows *whole) {
    int32_t *start, *row, *col, *source;
    GSP_TRY(GSP_ALLOCATE(host, (int64_t)o->positions + 1, &start));
    GSP_TRY(GSP_ALLOCATE(host, graph->count, &row));
    GSP_TRY(GSP_ALLOCATE(host, graph->count, &col));
    GSP_TRY(GSP_ALLOCATE(host, graph->count, &source));
    start[0] = 0;
    for (int32_t at = 0; at < o->positions; at++)
        start[at + 1] = start[at] + (o->row[at] < 0 ? 0 : gsp_row_length(graph, o->row[at]));
    GSP_TRY(GSP_RUN(host->context, renumber_row, o->positions, .from = *graph, .old_row = o->row,
                    .position = o->position, .start = start, .row = row, .col = col, .source = source));
    gsp_coordinates list = {o->positions, o->positions, graph->count, row, col, source, false, false};
    GSP_TRY(gsp_sort_within_rows(host, &list));
    gsp_pool_free(host, list.row);
    *whole = (gsp_rows){list.rows, list.cols, list.count, start, list.col, list.source};
    return GSP_OK;
}

/* Rows to be filled in order. */
typedef struct {
    int32_t count, *ptr, *index, *source;
} growing_rows;

static gsp_status begin_rows(gsp_pool *host, int32_t rows, int64_t room, growing_rows *g) {
    g->count = 0;
    GSP_TRY(gsp_host_integers(host, (int64_t)rows + 1, 0, &g->ptr));
    GSP_TRY(GSP_ALLOCATE(host, room + 1, &g->index));
    return GSP_ALLOCATE(host, room + 1, &g->source);
}

static void append(growing_rows *g, int32_t col, int32_t source) {
    g->index[g->count] = col;
    g->source[g->count++] = source;
}

static gsp_rows end_rows(const growing_rows *g, int32_t rows) {
    return (gsp_rows){rows, rows, g->count, g->ptr, g->index, g->source};
}

/* Marks the entries `begin` to end - 1 of a side that row j of U reaches. */
static void mark_reached(const gsp_rows *upper, int32_t j, const gsp_rows *side, int64_t begin, int64_t end,
                         int32_t *marks) {
    for (int64_t k = upper->ptr[j]; gsp_next_match(upper->index, &k, upper->ptr[j + 1], side->index, &begin, end); k++)
        marks[begin++] = true;
}

/* Marks in `origin` the entries, of L and then of U, that ILU(0) changes. A short row of U notes in `reached` which
 * columns it reaches, and a long one is searched. */
static void mark_changes(const gsp_triangles *t, int32_t *reached) {
    const gsp_rows *lower = &t->lower, *upper = &t->upper;
    int32_t *upper_marks = t->origin + lower->count;
    for (int32_t i = 0; i < lower->rows; i++) {
        for (int32_t k = lower->ptr[i], end = lower->ptr[i + 1]; k < end; k++) {
            int32_t j = lower->index[k], first = upper->ptr[j], last = upper->ptr[j + 1];
            t->origin[k] |= reached[j] == i;
            if (last - first > GSP_LONGEST_TABLE_ROW) {
                mark_reached(upper, j, lower, k + 1, end, t->origin);
                mark_reached(upper, j, upper, upper->ptr[i], upper->ptr[i + 1], upper_marks);
                continue;
            }
            for (int32_t n = first; n < last; n++)
                reached[upper->index[n]] = i;
        }
        for (int32_t k = upper->ptr[i], end = upper->ptr[i + 1]; k < end; k++)
            upper_marks[k] |= reached[upper->index[k]] == i;
    }
}

static bool needs_changes(const gsp_triangles *t) {
    int64_t rows_with_many = 0;
    for (int32_t i = 0; i < t->lower.rows; i++) {
        int32_t changes = 0;
        for (int32_t k = t->lower.ptr[i]; k < t->lower.ptr[i + 1]; k++)
            changes += t->origin[k];
        for (int32_t k = t->upper.ptr[i]; k < t->upper.ptr[i + 1]; k++)
            changes += t->origin[t->lower.count + k];
        rows_with_many += changes >= GSP_MANY_CHANGES;
    }
    return gsp_needs_changes(rows_with_many, t->lower.rows);
}

/* Then the other blocks are copied too, which spares the factorisation a branch that cannot be foreseen. */
static bool changes_most(const gsp_triangles *t) {
    int64_t changes = 0, count = (int64_t)t->lower.count + t->upper.count;
    for (int64_t k = 0; k < count && t->changes_blocks; k++)
        changes += t->origin[k];
    return 2 * changes > count;
}

/* The list of the own blocks' origins takes the marks' place. */
static void number_own_blocks(const growing_rows sides[2], bool all, gsp_triangles *t) {
    int64_t mark = 0;
    for (int side = 0; side < 2; side++)
        for (int32_t k = 0; k < sides[side].count; k++) {
            if (!(t->origin[mark++] && t->changes_blocks) && !all) continue;
            t->origin[t->own_count] = sides[side].source[k];
            sides[side].source[k] = ~t->own_count++;
        }
}

static gsp_status find_mirrors(gsp_pool *host, gsp_triangles *t) {
    GSP_TRY(GSP_ALLOCATE(host, t->lower.count, &t->mirror));
    return GSP_RUN(host->context, find_mirrors_of_row, t->lower.rows, .lower = t->lower, .upper = t->upper,
                   .absent = GSP_NO_BLOCK, .mirror = t->mirror);
}

gsp_status gsp_split_triangles(gsp_pool *host, const gsp_rows *graph, const gsp_ordering *ordering,
                               gsp_preconditioner_kind kind, gsp_triangles *triangles) {
    gsp_triangles *t = triangles;
    const gsp_rows *m = &t->whole;
    growing_rows sides[2];
    *t = (gsp_triangles){.whole = *graph};
    if (!ordering->is_kept) GSP_TRY(renumber(host, graph, ordering, &t->whole));
    GSP_TRY(begin_rows(host, m->rows, m->count, &sides[0]));
    GSP_TRY(begin_rows(host, m->rows, m->count, &sides[1]));
    GSP_TRY(GSP_ALLOCATE(host, m->rows, &t->diagonal));
    for (int32_t i = 0; i < m->rows; i++) {
        t->diagonal[i] = ordering->row[i] < 0 ? GSP_FILLER_ROW : GSP_NO_BLOCK;
        for (int32_t k = m->ptr[i]; k < m->ptr[i + 1]; k++)
            if (m->index[k] == i)
                t->diagonal[i] = m->source[k];
            else
                append(&sides[m->index[k] > i], m->index[k], m->source[k]);
        sides[0].ptr[i + 1] = sides[0].count;
        sides[1].ptr[i + 1] = sides[1].count;
    }
    t->lower = end_rows(&sides[0], m->rows);
    t->upper = end_rows(&sides[1], m->rows);

    GSP_TRY(gsp_host_integers(host, m->count, false, &t->origin));
    if (kind == GSP_PRECONDITIONER_DEFAULT || (kind == GSP_PRECONDITIONER_ILU0 && ordering->lanes > 1)) {
        int32_t *reached;
        GSP_TRY(gsp_host_integers(host, m->rows, -1, &reached));
        mark_changes(t, reached);
    }
    t->changes_blocks = kind == GSP_PRECONDITIONER_DEFAULT ? needs_changes(t) : kind == GSP_PRECONDITIONER_ILU0;
    number_own_blocks(sides, ordering->lanes == 1 || changes_most(t), t);
    return find_mirrors(host, t);
}

static void append_changes(growing_rows *rest, const gsp_rows *side, int32_t i) {
    for (int32_t k = side->ptr[i]; k < side->ptr[i + 1]; k++)
        if (side->source[k] < 0) append(rest, side->index[k], side->source[k]);
}

gsp_status gsp_list_rest(gsp_pool *host, const gsp_triangles *triangles, gsp_rows *rest) {
    const gsp_triangles *t = triangles;
    int32_t rows = t->whole.rows;
    growing_rows g;
    GSP_TRY(begin_rows(host, rows, (int64_t)rows + t->own_count, &g));
    for (int32_t i = 0; i < rows; g.ptr[++i] = g.count) {
        append_changes(&g, &t->lower, i);
        if (t->diagonal[i] >= 0) append(&g, i, t->diagonal[i]);
        append_changes(&g, &t->upper, i);
    }
    *rest = end_rows(&g, rows);
    return GSP_OK;
}
