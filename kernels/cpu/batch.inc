/* Ragged batches. Small items of one shape are factored WIDTH at a time, one in each lane of a vector: that needs no
 * shuffles and wastes no lane on a short column. The rest is done an item at a time. */

#define CELL_FUNCTION GSP_INLINE
#define CELL_IS_ALONE true
#define CELL(name) GSP_TYPED(one_##name)
#include "common/cell_scalar.inc"
#undef CELL

#define CELL(name) GSP_TYPED(many_##name)
#define cell vector

GSP_INLINE cell CELL(constant)(scalar value) {
    return value - (cell){0};
}

GSP_INLINE cell CELL(tiny)(void) {
    return CELL(constant)(GSP_TYPED(one_tiny)());
}

GSP_INLINE cell CELL(if_greater)(cell a, cell b, cell then, cell otherwise) {
    __typeof__(a > b) greater = a > b;
    return (cell)((greater & (__typeof__(greater))then) | (~greater & (__typeof__(greater))otherwise));
}

GSP_INLINE cell CELL(max)(cell a, cell b) {
    return CELL(if_greater)(a, b, a, b);
}

GSP_INLINE cell CELL(abs)(cell a) {
    return (cell)((GSP_TYPED(truths))a & ~(GSP_TYPED(truths))CELL(constant)(-0.0F));
}

GSP_INLINE cell CELL(sqrt)(cell a) {
    for (int lane = 0; lane < WIDTH; lane++)
        a[lane] = GSP_TYPED(one_sqrt)(a[lane]);
    return a;
}

/* Each lane has its own line to swap with, at or after k. Among a few lines, trying each with whole vectors is faster
 * than branching by lane and storing scalars that the next vector load must wait for. */
GSP_INLINE void CELL(swap_lines)(gsp_team team, cell *a, int across, int along, int n, int k, cell other) {
    enum {
        FEW_LINES = 8
    };
    if (n - k <= FEW_LINES) {
        for (int line = k + 1; line < n; line++) {
            GSP_TYPED(truths) chosen = (GSP_TYPED(truths))(other == (scalar)line);
            for (int i = 0; i < n; i++) {
                cell *p = a + k * across + i * along, *q = a + line * across + i * along;
                GSP_TYPED(truths) change = ((GSP_TYPED(truths)) * p ^ (GSP_TYPED(truths)) * q) & chosen;
                *p = (cell)((GSP_TYPED(truths)) * p ^ change);
                *q = (cell)((GSP_TYPED(truths)) * q ^ change);
            }
        }
        return;
    }
    for (int lane = 0; lane < WIDTH; lane++)
        if ((int)other[lane] != k)
            GSP_TYPED(one_swap_lines)(team, (scalar *)a + lane, across * WIDTH, along * WIDTH, n, k, other[lane]);
}

#include "common/factor.inc"
#undef cell

/* Factors `count` items of one shape. The lanes beyond them repeat the first. */
GSP_INLINE void GSP_TYPED(factor_shape)(int rows, int cols, const gsp_batch_job *job, const int32_t *items, int count) {
    vector a[GSP_SMALL_ITEM * (GSP_SMALL_ITEM + 1)], factors[GSP_SMALL_ITEM], work[GSP_SMALL_ITEM];
    int ld = rows | 1; /* an odd one keeps a row from crowding into a few cache sets */
    bool lower = job->factorization == GSP_CHOLESKY;
    scalar *values = job->a.values;
    size_t at[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++)
        at[lane] = (size_t)job->a.offsets[items[lane < count ? lane : 0]];
    for (int j = 0; j < cols; j++) {
        factors[j] = (vector){0};
        for (int i = lower ? j : 0; i < rows; i++)
            a[i + j * ld] = GSP_TYPED(gather)(values + i + j * rows, at);
    }
    vector status = CELL(factor)((gsp_team){0, 1}, job, a, ld, rows, cols, factors, work);
    for (int j = 0; j < cols; j++)
        for (int i = lower ? j : 0; i < rows; i++) {
            GSP_UNROLL
            for (int lane = 0; lane < WIDTH; lane++)
                values[at[lane] + (size_t)(i + j * rows)] = a[i + j * ld][lane];
        }
    for (int lane = 0; lane < count; lane++) {
        for (int j = 0; j < cols; j++)
            ((scalar *)job->factors)[job->col_offsets[items[lane]] + j] = factors[j][lane];
        gsp_record_outcome(job, items[lane], (int32_t)status[lane]);
    }
}
#undef CELL

/* The smallest squares, where loops would cost more than the arithmetic, get code of their own. */
NOINLINE void GSP_TYPED(factor_together)(const gsp_batch_job *job, const int32_t *items, int count) {
    int rows = job->a.shapes[2 * (int64_t)items[0]], cols = job->a.shapes[2 * (int64_t)items[0] + 1];
    switch (rows == cols ? rows : 0) {
        BLOCK_CASE(2, GSP_TYPED(factor_shape), 2, job, items, count)
        BLOCK_CASE(3, GSP_TYPED(factor_shape), 3, job, items, count)
        BLOCK_CASE(4, GSP_TYPED(factor_shape), 4, job, items, count)
    default:
        GSP_TYPED(factor_shape)(rows, cols, job, items, count);
    }
}

static void GSP_TYPED(factor_small_items)(const gsp_batch_job *job, int64_t begin, int64_t end) {
    int32_t items[WIDTH];
    int count = 0;
    for (int64_t n = begin; n < end; n++) {
        int64_t item = job->order[n];
        if (job->mask && !job->mask[item]) continue;
        if (count == WIDTH || (count > 0 && memcmp(job->a.shapes + 2 * item, job->a.shapes + 2 * (int64_t)items[0],
                                                   2 * sizeof(int32_t)) != 0)) {
            GSP_TYPED(factor_together)(job, items, count);
            count = 0;
        }
        items[count++] = (int32_t)item;
    }
    if (count > 0) GSP_TYPED(factor_together)(job, items, count);
}

/* Columns j to j + columns - 1 of c, `quads` * 4 rows from `top`. Rows above `first_new` belong to an earlier tile. */
GSP_INLINE void GSP_TYPED(multiply_item_tile)(int quads, int columns, const gsp_batch_job *job,
                                              const gsp_item_product *p, const scalar *a, const scalar *b, scalar *c,
                                              int top, int first_new) {
    GSP_TYPED(quad) sum[4][2];
    GSP_UNROLL
    for (int v = 0; v < columns * quads; v++)
        sum[v / quads][v % quads] = (GSP_TYPED(quad)){0};
    const int64_t at[2][4] = {{top}, {top + 4}};
    for (int64_t n = 0; n < p->k; n++) {
        GSP_UNROLL
        for (int v = 0; v < columns * quads; v++)
            sum[v / quads][v % quads] +=
                GSP_TYPED(load_quad)(true, a + n * p->a_col, at[v % quads]) * b[n * p->b_row + v / quads * p->b_col];
    }
    scalar alpha = (scalar)job->alpha, beta = (scalar)job->beta;
    GSP_UNROLL
    for (int v = 0; v < columns * quads; v++) {
        scalar *to = c + v / quads * p->m;
        GSP_TYPED(quad) result = alpha * sum[v / quads][v % quads];
        if (beta != 0) result += beta * GSP_TYPED(load_quad)(true, to, at[v % quads]);
        if (top == first_new || beta == 0)
            memcpy(to + at[v % quads][0], &result, sizeof result);
        else
            for (int i = first_new; i < top + 4; i++)
                to[i] = result[i - top];
    }
}

GSP_INLINE void GSP_TYPED(multiply_item_columns)(int columns, const gsp_batch_job *job, const gsp_item_product *p,
                                                 const scalar *a, const scalar *b, scalar *c) {
    int top = 0;
    for (; top + 8 <= p->m; top += 8)
        GSP_TYPED(multiply_item_tile)(2, columns, job, p, a, b, c, top, top);
    for (; top < p->m; top += 4)
        GSP_TYPED(multiply_item_tile)(1, columns, job, p, a, b, c, (int)gsp_min(top, p->m - 4), top);
}

GSP_INLINE void GSP_TYPED(multiply_item)(const gsp_batch_job *job, int64_t item) {
    gsp_item_product p = gsp_product_of_item(job, item);
    if (p.a_row != 1 || p.m < 4) {
        GSP_TYPED(one_multiply_item)((gsp_team){0, 1}, job, item);
        return;
    }
    const scalar *a = (const scalar *)job->a.values + job->a.offsets[item],
                 *b = (const scalar *)job->b.values + job->b.offsets[item];
    scalar *c = (scalar *)job->c.values + job->c.offsets[item];
    int j = 0;
    for (; j + 4 <= p.n; j += 4)
        GSP_TYPED(multiply_item_columns)(4, job, &p, a, b + j * p.b_col, c + j * p.m);
    for (; j < p.n; j++)
        GSP_TYPED(multiply_item_columns)(1, job, &p, a, b + j * p.b_col, c + j * p.m);
}

/* Threads take chunks in turn, since the items grow along the list. */
static void GSP_TYPED(run_batch)(const void *args, gsp_share share) {
    const gsp_batch_job job = *(const gsp_batch_job *)args;
    bool small = job.size <= GSP_SMALL_ITEM;
    int64_t chunk = small ? gsp_divide_up(job.count, 16 * share.count * WIDTH) * WIDTH : 1;
    for (int64_t begin = share.index * chunk; begin < job.count; begin += share.count * chunk) {
        int64_t end = gsp_min(begin + chunk, job.count);
        if (small && job.task <= GSP_TASK_INVERT) {
            GSP_TYPED(factor_small_items)(&job, begin, end);
            continue;
        }
        for (int64_t n = begin; n < end; n++) {
            int64_t item = job.order[n];
            if (job.mask && !job.mask[item]) continue;
            if (job.task == GSP_TASK_MULTIPLY)
                GSP_TYPED(multiply_item)(&job, item);
            else if (job.task == GSP_TASK_SOLVE)
                GSP_TYPED(one_solve_item)((gsp_team){0, 1}, &job, item);
            else
                GSP_TYPED(one_factor_in_place)((gsp_team){0, 1}, &job, item);
        }
    }
}
