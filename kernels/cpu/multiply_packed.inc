/* y = alpha A x + beta y on the packed form (common/packed.h). A thread takes a range of slices, and forms each one's
 * sums as slice_sums.inc says. */

/* sums[i * LANES + lane] is row i of that lane, times alpha. */
GSP_INLINE void GSP_TYPED(store_lanes)(int block, bool diagonal, bool is_full, const gsp_half_word *distance,
                                       const scalar *sums, scalar beta, scalar *y) {
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        size_t row = diagonal ? (size_t)lane : distance[lane];
        if (!is_full && row == GSP_NO_ROW) return;
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            y[row * block + i] =
                beta != 0 ? sums[i * LANES + lane] + beta * y[row * block + i] : sums[i * LANES + lane];
    }
}

GSP_INLINE void GSP_TYPED(store_slice)(int block, bool diagonal, const gsp_packed *p, int64_t s, int64_t half,
                                       GSP_TYPED(slice_sums) sum, const gsp_product *product) {
    gsp_slice slice = p->slices.slice[s];
    scalar *y = (scalar *)product->y + (slice.row + diagonal * half * LANES) * block, alpha = (scalar)product->alpha,
           beta = (scalar)product->beta;
    if (block == 1 && diagonal) {
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            GSP_TYPED(store_product)(y + part * WIDTH, sum[0][part], alpha, beta);
    } else if (diagonal || s < p->slices.row_slices) {
        const gsp_half_word *distance = (const gsp_half_word *)(p->slices.words + slice.word) + half * LANES;
        scalar sums[GSP_MAX_PACKED_BLOCK * LANES];
        GSP_UNROLL
        for (int v = 0; v < block * PARTS; v++)
            GSP_TYPED(store)(sums + v * WIDTH, alpha * sum[v / PARTS][v % PARTS]);
        if (beta == 0 && (diagonal || distance[LANES - 1] != GSP_NO_ROW))
            GSP_TYPED(store_lanes)(block, diagonal, true, distance, sums, 0, y);
        else
            GSP_TYPED(store_lanes)(block, diagonal, diagonal, distance, sums, beta, y);
    } else {
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            GSP_TYPED(gsp_store_piece)(p, product, 0, (int32_t)s, block, i, GSP_TYPED(sum_of_line)(sum[i]));
    }
}

/* For a slice in which some sum came out as NaN: the lanes from `first`, which are still to be stored. */
NOINLINE void GSP_TYPED(redo_slice)(const gsp_packed *p, int32_t s, int first, const gsp_product *product) {
    int block = p->slices.block;
    bool is_piece = s >= p->slices.row_slices;
    for (int i = 0; i < block; i++) {
        scalar total = 0;
        for (int lane = is_piece ? 0 : first; lane < p->slices.lanes; lane++) {
            int64_t row = is_piece ? -1 : gsp_lane_row(&p->slices, p->slices.slice[s], lane);
            scalar sum = GSP_TYPED(gsp_sum_without_zeros)(p, s, lane, i, product->x);
            total += sum;
            if (row >= 0) GSP_TYPED(gsp_store)
            ((scalar *)product->y + row * block + i, sum, (scalar)product->alpha, (scalar)product->beta);
        }
        if (is_piece) GSP_TYPED(gsp_store_piece)(p, product, 0, s, block, i, total);
    }
}

/* Returns the first lane that it left undone, if any. The halves of a piece share their sums. */
GSP_INLINE int GSP_TYPED(multiply_slice)(int block, bool rounded, int ahead, int32_t kind, const gsp_packed *p,
                                         int64_t s, const gsp_product *product) {
    GSP_TYPED(slice_sums) sum;
    for (int half = 0; half <= rounded; half++) {
        GSP_UNROLL
        for (int v = 0; v < block * PARTS; v++)
            sum[v / PARTS][v % PARTS] = (vector){0};
        do
            GSP_TYPED(sum_half)(block, rounded, ahead, half, kind, p, s, product->x, sum);
        while (rounded && kind != GSP_SLICE_DIAGONAL && s >= p->slices.row_slices && half++ == 0);
        vector all = sum[0][0];
        GSP_UNROLL
        for (int v = 1; v < block * PARTS; v++)
            all += sum[v / PARTS][v % PARTS];
        if (__builtin_expect(GSP_TYPED(has_nan)(all), 0)) return half * LANES;
        GSP_TYPED(store_slice)(block, kind == GSP_SLICE_DIAGONAL, p, s, half, sum, product);
    }
    return -1;
}

GSP_INLINE void GSP_TYPED(multiply_slices)(int block, bool rounded, int ahead, const gsp_packed_task *task,
                                           gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_product product = *task->product;
    for (int64_t s = slices.begin; s < slices.end; s++) {
        int32_t kind = p.slices.slice[s].column;
        int undone = block > GSP_SMALL_BLOCK || (block > 1 && (rounded || ahead))
                         ? GSP_TYPED(multiply_slice)(block, rounded, ahead, (int32_t)gsp_min(kind, 0), &p, s, &product)
                     : kind == GSP_SLICE_DIAGONAL
                         ? GSP_TYPED(multiply_slice)(block, rounded, ahead, GSP_SLICE_DIAGONAL, &p, s, &product)
                     : kind == GSP_SLICE_FAR
                         ? GSP_TYPED(multiply_slice)(block, rounded, ahead, GSP_SLICE_FAR, &p, s, &product)
                         : GSP_TYPED(multiply_slice)(block, rounded, ahead, 0, &p, s, &product);
        if (undone >= 0) GSP_TYPED(redo_slice)(task->packed, (int32_t)s, undone, task->product);
    }
}

GSP_INLINE void GSP_TYPED(multiply_sized_slices)(bool rounded, int ahead, const gsp_packed_task *task,
                                                 gsp_range slices) {
    switch (task->packed->slices.block) {
        BLOCK_CASE(1, GSP_TYPED(multiply_slices), rounded, ahead, task, slices)
        CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(multiply_slices), rounded, ahead, task, slices)
    }
}

NOINLINE void GSP_TYPED(multiply_column)(const gsp_packed_task *task, gsp_range slices) {
    GSP_TYPED(multiply_sized_slices)(false, 0, task, slices);
}

NOINLINE void GSP_TYPED(multiply_streamed)(const gsp_packed_task *task, gsp_range slices) {
    GSP_TYPED(multiply_sized_slices)(false, AHEAD_OF_ONE_STREAM, task, slices);
}

/* Rounding pays only beyond the cache, so there is no second version. */
NOINLINE void GSP_TYPED(multiply_rounded)(const gsp_packed_task *task, gsp_range slices) {
    if (SCALAR_BYTES > sizeof(float)) GSP_TYPED(multiply_sized_slices)(true, AHEAD_OF_ONE_STREAM, task, slices);
}

#include "cpu/multiply_packed_columns.inc"

/* A matrix that nearly fits the cache starts with what the last product left there. Backward goes by long turns, each
 * of them forward, as the hardware prefetches best. */
GSP_INLINE void GSP_TYPED(multiply_one_column)(const gsp_packed_task *task, gsp_range slices) {
    enum {
        TURN_LINES = 4096
    };
    const gsp_slices *m = &task->packed->slices;
    int64_t lines = (int64_t)m->steps * m->block * m->block, turn = m->count;
    if (task->packed->runs_backward && lines > TURN_LINES) turn = gsp_divide_up((int64_t)TURN_LINES * m->count, lines);
    if (task->packed->type != task->product->type)
        GSP_TYPED(multiply_rounded)(task, slices);
    else if (task->packed->streams || exceeds_cache(task->packed, slices))
        GSP_TYPED(multiply_streamed)(task, slices);
    else
        for (int64_t end = slices.end; end > slices.begin; end -= turn)
            GSP_TYPED(multiply_column)(task, (gsp_range){gsp_max(end - turn, slices.begin), end});
}

/* By column, the columns take turns on some slices while those are in the cache: in fours where they can, and then on
 * longer turns, since the hardware needs a while to foresee that many streams. */
static void GSP_TYPED(multiply_packed)(const void *args, gsp_share share) {
    const gsp_packed_task *task = args;
    gsp_range slices = share_of_slices(share, &task->packed->slices);
    int columns = task->product->columns;
    if (columns == 1) {
        GSP_TYPED(multiply_one_column)(task, slices);
        return;
    }
    if (gsp_product_is_by_row(task->product)) {
        GSP_TYPED(multiply_packed_by_row)(task, slices);
        return;
    }
    gsp_packed packed = *task->packed;
    int in_fours = packed.slices.block == 1 ? columns / 4 * 4 : 0;
    int64_t turn = in_fours ? 32 * GSP_RUN_SLICES : GSP_RUN_SLICES;
    for (int64_t s = slices.begin; s < slices.end; s += turn) {
        int64_t end = gsp_min(s + turn, slices.end), pieces = gsp_max(s, gsp_min(end, packed.slices.row_slices));
        for (int c = 0; c < in_fours; c += 4)
            GSP_TYPED(multiply_four_columns)(task, c, (gsp_range){s, pieces});
        for (int c = 0; c < columns; c++) {
            gsp_product column = GSP_TYPED(gsp_product_column)(task->product, c);
            if (packed.piece_sums) packed.piece_sums = GSP_TYPED(gsp_piece_sums)(task->packed, c);
            GSP_TYPED(multiply_column)
            (&(gsp_packed_task){&packed, &column, NULL}, (gsp_range){c < in_fours ? pieces : s, end});
        }
    }
}
