/* y = alpha A x + beta y on the packed form (common/packed.h). A thread takes a range of slices, and a slice's lanes
 * are the lanes of PARTS vectors: sum[i] holds row i of every lane's block row. */

#ifndef PREFETCH_BYTES
#define PREFETCH_BYTES 2048
#endif

typedef vector GSP_TYPED(slice_sums)[GSP_MAX_PACKED_BLOCK][PARTS];

/* Where in x the lanes from `first` find their blocks. x already starts at a near slice's column. */
GSP_INLINE void GSP_TYPED(find_columns)(int block, int32_t kind, const uint32_t *words, int first, size_t *at) {
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        if (kind == GSP_SLICE_DIAGONAL)
            at[lane] = ((size_t)words[0] + first + lane) * block;
        else
            at[lane] =
                (size_t)(kind == GSP_SLICE_FAR ? words[first + lane] : ((const gsp_half_word *)words)[first + lane]) *
                block;
    }
}

GSP_INLINE void GSP_TYPED(sum_scalar_steps)(int32_t kind, const uint32_t *words, const scalar *values, int64_t steps,
                                            const scalar *x, vector *sum) {
    for (const scalar *end = values + steps * LANES; values < end;
         values += LANES, words += gsp_step_words(kind, LANES)) {
        __builtin_prefetch((const char *)values + PREFETCH_BYTES);
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++) {
            size_t at[WIDTH];
            GSP_TYPED(find_columns)(1, kind, words, part * WIDTH, at);
            vector xs = kind == GSP_SLICE_DIAGONAL ? GSP_TYPED(load)(x + at[0]) : GSP_TYPED(gather)(x, at);
            sum[part] += GSP_TYPED(load)(values + part * WIDTH) * xs;
        }
    }
}

/* Adds column j of a step's blocks, times xs, and returns the next stored line. Which lines are stored cannot be
 * predicted, so an absent one is read from `zeros` rather than branched around. */
GSP_INLINE const scalar *GSP_TYPED(add_block_column)(int block, int j, bool full, uint64_t mask, const scalar *values,
                                                     const vector *xs, GSP_TYPED(slice_sums) sum) {
    static const scalar zeros[LANES] __attribute__((aligned(GSP_LINE_BYTES)));
    GSP_UNROLL
    for (int i = 0; i < block; i++) {
        bool stored = full || (mask >> (j * block + i) & 1);
        const scalar *line = __builtin_expect_with_probability(stored, 1, 0.5) ? values : zeros;
        __builtin_prefetch((const char *)values + PREFETCH_BYTES);
        values += stored * LANES;
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            sum[i][part] += GSP_TYPED(load)(line + part * WIDTH) * xs[part];
    }
    return values;
}

GSP_INLINE const scalar *GSP_TYPED(add_block_step)(int block, bool full, uint64_t mask, const scalar *values,
                                                   const scalar *x, size_t at[PARTS][WIDTH],
                                                   GSP_TYPED(slice_sums) sum) {
    vector xs[2][PARTS];
    GSP_UNROLL
    for (int j = 0; j + 1 < block; j += 2) {
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            GSP_TYPED(gather_pair)(x + j, at[part], &xs[0][part], &xs[1][part]);
        values = GSP_TYPED(add_block_column)(block, j, full, mask, values, xs[0], sum);
        values = GSP_TYPED(add_block_column)(block, j + 1, full, mask, values, xs[1], sum);
    }
    if (block % 2 == 0) return values;
    GSP_UNROLL
    for (int part = 0; part < PARTS; part++)
        xs[0][part] = GSP_TYPED(gather)(x + block - 1, at[part]);
    return GSP_TYPED(add_block_column)(block, block - 1, full, mask, values, xs[0], sum);
}

GSP_INLINE void GSP_TYPED(sum_block_steps)(int block, int32_t kind, const uint32_t *words, const scalar *values,
                                           const uint64_t *masks, int64_t steps, const scalar *x,
                                           GSP_TYPED(slice_sums) sum) {
    for (int64_t step = 0; step < steps; step++, words += gsp_step_words(kind, LANES)) {
        size_t at[PARTS][WIDTH];
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            GSP_TYPED(find_columns)(block, kind, words, part * WIDTH, at[part]);
        if (masks[step] == gsp_full_mask(block))
            values = GSP_TYPED(add_block_step)(block, true, 0, values, x, at, sum);
        else
            values = GSP_TYPED(add_block_step)(block, false, masks[step], values, x, at, sum);
    }
}

GSP_INLINE void GSP_TYPED(sum_slice)(int block, const gsp_packed *p, int64_t s, const scalar *x,
                                     GSP_TYPED(slice_sums) sum) {
    gsp_slice slice = p->slices.slice[s];
    int64_t steps = p->slices.slice[s + 1].step - slice.step;
    const uint32_t *words = p->slices.words + slice.word + gsp_lead_words(slice.column, LANES);
    const scalar *values = (const scalar *)p->values + (block == 1 ? slice.step : p->starts[s]) * LANES;
    GSP_UNROLL
    for (int i = 0; i < block; i++)
        GSP_UNROLL
    for (int part = 0; part < PARTS; part++)
        sum[i][part] = (vector){0};
    if (block > 1)
        GSP_TYPED(sum_block_steps)
        (block, slice.column, words, values, p->masks + slice.step, steps, x + gsp_max(slice.column, 0) * block, sum);
    else if (slice.column == GSP_SLICE_DIAGONAL)
        GSP_TYPED(sum_scalar_steps)(GSP_SLICE_DIAGONAL, words, values, steps, x, sum[0]);
    else if (slice.column == GSP_SLICE_FAR)
        GSP_TYPED(sum_scalar_steps)(GSP_SLICE_FAR, words, values, steps, x, sum[0]);
    else
        GSP_TYPED(sum_scalar_steps)(0, words, values, steps, x + slice.column, sum[0]);
}

/* sums[i * LANES + lane] is row i of that lane. */
GSP_INLINE void GSP_TYPED(store_rows)(int block, const gsp_slices *m, gsp_slice slice, const scalar *sums,
                                      const gsp_product *product) {
    scalar *y = product->y, alpha = (scalar)product->alpha, beta = (scalar)product->beta;
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        int64_t row = gsp_lane_row(m, slice, lane);
        if (row < 0) break;
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            GSP_TYPED(gsp_store)(y + row * block + i, sums[i * LANES + lane], alpha, beta);
    }
}

GSP_INLINE void GSP_TYPED(store_piece)(int block, const gsp_packed *p, int64_t s, const scalar *sums,
                                       const gsp_product *product) {
    for (int i = 0; i < block; i++) {
        scalar total = 0;
        GSP_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            total += sums[i * LANES + lane];
        GSP_TYPED(gsp_store_piece)(p, product, (int32_t)s, block, i, total);
    }
}

/* For a slice in which some sum came out as NaN. */
NOINLINE void GSP_TYPED(redo_slice)(const gsp_packed *p, int64_t s, const gsp_product *product) {
    int block = p->slices.block;
    scalar sums[GSP_MAX_PACKED_BLOCK * LANES];
    for (int i = 0; i < block; i++)
        for (int lane = 0; lane < LANES; lane++)
            sums[i * LANES + lane] = GSP_TYPED(gsp_sum_without_zeros)(p, (int32_t)s, lane, i, product->x);
    if (s < p->slices.row_slices)
        GSP_TYPED(store_rows)(block, &p->slices, p->slices.slice[s], sums, product);
    else
        GSP_TYPED(store_piece)(block, p, s, sums, product);
}

GSP_INLINE void GSP_TYPED(multiply_slices)(int block, const gsp_packed_task *task, gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_product product = *task->product;
    for (int64_t s = slices.begin; s < slices.end; s++) {
        GSP_TYPED(slice_sums) sum;
        GSP_TYPED(sum_slice)(block, &p, s, product.x, sum);
        vector all = {0};
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            all += sum[i][part];
        if (__builtin_expect(GSP_TYPED(any)((GSP_TYPED(truths))(all != all)),
                             0)) { // NOLINT(misc-redundant-expression): true of NaN
            GSP_TYPED(redo_slice)(task->packed, s, task->product);
            continue;
        }
        gsp_slice slice = p.slices.slice[s];
        if (block == 1 && slice.column == GSP_SLICE_DIAGONAL) {
            GSP_UNROLL
            for (int part = 0; part < PARTS; part++)
                GSP_TYPED(store_product)
                ((scalar *)product.y + slice.row + part * WIDTH, sum[0][part], (scalar)product.alpha,
                 (scalar)product.beta);
            continue;
        }
        scalar sums[GSP_MAX_PACKED_BLOCK * LANES];
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            GSP_TYPED(store)(sums + i * LANES + part * WIDTH, sum[i][part]);
        if (s < p.slices.row_slices)
            GSP_TYPED(store_rows)(block, &p.slices, slice, sums, &product);
        else
            GSP_TYPED(store_piece)(block, &p, s, sums, &product);
    }
}

static void GSP_TYPED(multiply_packed)(const void *args, gsp_share share) {
    const gsp_packed_task *task = args;
    gsp_range slices = share_of_slices(share, &task->packed->slices);
    switch (task->packed->slices.block) {
        BLOCK_CASE(1, GSP_TYPED(multiply_slices), task, slices)
        CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(multiply_slices), task, slices)
    }
}
