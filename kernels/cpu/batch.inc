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

/* `mask` is the result of a comparison. */
GSP_INLINE cell CELL(select)(cell mask, cell then, cell otherwise) {
#if defined(__AVX2__) && GSP_VECTOR_BYTES == 32
    return (cell)_mm256_blendv_ps((__m256)otherwise, (__m256)then, (__m256)mask);
#else
    GSP_TYPED(truths) bits = (GSP_TYPED(truths))mask;
    return (cell)((bits & (GSP_TYPED(truths))then) | (~bits & (GSP_TYPED(truths))otherwise));
#endif
}

GSP_INLINE cell CELL(if_greater)(cell a, cell b, cell then, cell otherwise) {
    return CELL(select)((cell)(a > b), then, otherwise);
}

GSP_INLINE cell CELL(max)(cell a, cell b) {
#if defined(GSP_X86) && SCALAR_BYTES == 8
    return GSP_X86(max_pd)(a, b);
#else
    return CELL(if_greater)(a, b, a, b);
#endif
}

GSP_INLINE cell CELL(abs)(cell a) {
    return (cell)((GSP_TYPED(truths))a & ~(GSP_TYPED(truths))CELL(constant)(-0.0F));
}

GSP_INLINE cell CELL(sqrt)(cell a) {
    for (int lane = 0; lane < WIDTH; lane++)
        a[lane] = GSP_TYPED(one_sqrt)(a[lane]);
    return a;
}

/* Swaps line k with each of `count` lines, in the lanes that its mask selects. */
GSP_INLINE void CELL(swap_masked)(int count, cell *line, const ptrdiff_t *distances, const cell *masks, int along,
                                  int n) {
    for (int i = 0; i < n; i++, line += along) {
        cell kept = *line, taken = kept;
        for (int m = 0; m < count; m++) {
            cell found = line[distances[m]];
            taken = CELL(select)(masks[m], found, taken);
            line[distances[m]] = CELL(select)(masks[m], kept, found);
        }
        *line = taken;
    }
}

/* Each lane has its own line to swap with, at or after k. Whole vectors move, since a vector load would have to wait
 * for scalar stores: those of every later line if they are few, else those of each lane's line. */
GSP_INLINE void CELL(swap_lines)(gsp_team team, cell *a, int across, int along, int n, int k, cell other) {
    (void)team;
    ptrdiff_t distances[WIDTH];
    cell masks[WIDTH], lanes = {0};
    if (n - k <= WIDTH) {
        for (int line = k + 1; line < n; line++) {
            distances[0] = (line - k) * across;
            masks[0] = (cell)(other == (scalar)line);
            CELL(swap_masked)(1, a + k * across, distances, masks, along, n);
        }
        return;
    }
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = (scalar)lane;
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        distances[lane] = ((int)other[lane] - k) * across;
        masks[lane] = (cell)(lanes == (scalar)lane);
    }
    CELL(swap_masked)(WIDTH, a + k * across, distances, masks, along, n);
}

#include "common/factor.inc"
#undef cell

/* Moves elements `begin` to `end` - 1 of a column between the items and the cells, two at a time. */
GSP_INLINE void GSP_TYPED(move_cells)(bool back, vector *cells, scalar *x, const size_t *at, int begin, int end) {
    if ((end - begin) % 2) {
        if (!back) cells[begin] = GSP_TYPED(gather)(x + begin, at);
        GSP_UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            if (back) x[at[lane] + (size_t)begin] = cells[begin][lane];
        begin++;
    }
    for (ptrdiff_t i = begin; i < end; i += 2)
        if (back)
            GSP_TYPED(scatter_pair)(x + i, at, cells[i], cells[i + 1]);
        else
            GSP_TYPED(gather_pair)(x + i, at, &cells[i], &cells[i + 1]);
}

/* Factors `count` items of one shape. The lanes beyond them repeat the first. */
GSP_INLINE void GSP_TYPED(factor_shape)(int rows, int cols, const gsp_batch_job *job, const int32_t *items, int count) {
    vector a[GSP_SMALL_ITEM * (GSP_SMALL_ITEM + 1)], factors[GSP_SMALL_ITEM], work[GSP_SMALL_ITEM];
    int ld = rows | 1; /* an odd one keeps a row from crowding into a few cache sets */
    bool lower = job->factorization == GSP_CHOLESKY;
    scalar *values = job->a.values;
    size_t at[WIDTH], factors_at[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++) {
        at[lane] = (size_t)job->a.offsets[items[lane < count ? lane : 0]];
        factors_at[lane] = (size_t)job->col_offsets[items[lane < count ? lane : 0]];
    }
    for (int j = 0; j < cols; j++) {
        factors[j] = (vector){0};
        GSP_TYPED(move_cells)(false, a + j * ld, values + j * rows, at, lower ? j : 0, rows);
    }
    vector status = CELL(factor)((gsp_team){0, 1}, job, a, ld, rows, cols, factors, work);
    for (int j = 0; j < cols; j++)
        GSP_TYPED(move_cells)(true, a + j * ld, values + j * rows, at, lower ? j : 0, rows);
    GSP_TYPED(move_cells)(true, factors, job->factors, factors_at, 0, cols);
    for (int lane = 0; lane < count; lane++)
        gsp_record_outcome(job, items[lane], (int32_t)status[lane]);
}
#undef CELL

/* The smallest squares, where loops would cost more than the arithmetic, get code of their own. */
NOINLINE void GSP_TYPED(factor_together)(const gsp_batch_job *job, const int32_t *items, int count) {
    int rows = job->a.shapes[2 * (int64_t)items[0]], cols = job->a.shapes[2 * (int64_t)items[0] + 1];
    switch (rows == cols ? rows : 0) {
        BLOCK_CASE(1, GSP_TYPED(factor_shape), 1, job, items, count)
        BLOCK_CASE(2, GSP_TYPED(factor_shape), 2, job, items, count)
        BLOCK_CASE(3, GSP_TYPED(factor_shape), 3, job, items, count)
        BLOCK_CASE(4, GSP_TYPED(factor_shape), 4, job, items, count)
    default:
        GSP_TYPED(factor_shape)(rows, cols, job, items, count);
    }
}

GSP_INLINE bool GSP_TYPED(same_shape)(const gsp_batch_job *job, int64_t item, int64_t other) {
    return memcmp(job->a.shapes + 2 * item, job->a.shapes + 2 * other, 2 * sizeof(int32_t)) == 0;
}

/* The lanes' items are several short streams, which the hardware does not foresee. */
GSP_INLINE void GSP_TYPED(prefetch_item)(const gsp_batch_job *job, int64_t item) {
    int64_t begin = job->a.offsets[item], end = gsp_min(job->a.offsets[item + 1], begin + 32 * LANES);
    for (int64_t at = begin; at < end; at += LANES)
        __builtin_prefetch((const scalar *)job->a.values + at, 0, 2);
}

static void GSP_TYPED(factor_small_items)(const gsp_batch_job *job, int64_t begin, int64_t end) {
    int32_t items[WIDTH];
    int count = 0;
    for (int64_t n = begin; n < end; n++) {
        int64_t item = job->order[n];
        if (job->mask && !job->mask[item]) continue;
        if (count == WIDTH || (count > 0 && !GSP_TYPED(same_shape)(job, item, items[0]))) {
            GSP_TYPED(factor_together)(job, items, count);
            count = 0;
        }
        if (job->size > 4 && n + WIDTH < end) GSP_TYPED(prefetch_item)(job, job->order[n + WIDTH]);
        items[count++] = (int32_t)item;
    }
    if (count > 0) GSP_TYPED(factor_together)(job, items, count);
}

#include "cpu/batch_products.inc"

/* The first item before which there is `work`, at a unit for each value and each item. */
GSP_INLINE int64_t GSP_TYPED(first_item_with_work)(const gsp_batch_job *job, int64_t work) {
    int64_t begin = 0;
    for (int64_t end = job->count; begin < end;) {
        int64_t middle = (begin + end) / 2;
        if (job->a.offsets[middle] + middle < work)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

/* Products and solves gain nothing from equal shapes, so each thread streams through one range of the items. */
static void GSP_TYPED(run_in_stored_order)(const gsp_batch_job *job, gsp_share share) {
    gsp_range work = gsp_share_of(share, job->a.offsets[job->count] + job->count);
    int64_t item = GSP_TYPED(first_item_with_work)(job, work.begin),
            end = GSP_TYPED(first_item_with_work)(job, work.end);
    if (job->task == GSP_TASK_MULTIPLY) {
        GSP_TYPED(multiply_items)(job, item, end);
        return;
    }
    for (; item < end; item++)
        if (!job->mask || job->mask[item]) GSP_TYPED(one_solve_item)((gsp_team){0, 1}, job, item);
}

/* Where the items grow along the list, threads take chunks in turn. Where all are alike, each takes one range, and so
 * shares no cache lines with the others. */
static void GSP_TYPED(run_batch)(const void *args, gsp_share share) {
    const gsp_batch_job job = *(const gsp_batch_job *)args;
    if (!job.order) {
        GSP_TYPED(run_in_stored_order)(&job, share);
        return;
    }
    bool small = job.size <= GSP_SMALL_ITEM;
    int turns = GSP_TYPED(same_shape)(&job, job.order[0], job.order[job.count - 1]) ? 1 : 16;
    int64_t chunk = small ? gsp_divide_up(job.count, turns * share.count * WIDTH) * WIDTH : 1;
    for (int64_t begin = share.index * chunk; begin < job.count; begin += share.count * chunk)
        if (small)
            GSP_TYPED(factor_small_items)(&job, begin, gsp_min(begin + chunk, job.count));
        else if (!job.mask || job.mask[job.order[begin]])
            GSP_TYPED(one_factor_in_place)((gsp_team){0, 1}, &job, job.order[begin]);
}
