/* One slice of the packed form (common/packed.h) times x. Its lanes are the lanes of PARTS vectors: sum[i] holds row i
 * of every lane's block row.
 *
 * `kind` is GSP_SLICE_DIAGONAL, GSP_SLICE_FAR, or 0 for a near slice. It is a constant for blocks of up to
 * GSP_SMALL_BLOCK. Larger ones hardly feel a branch a step, and would be most of the compile time.
 *
 * A matrix that comes from memory is prefetched `ahead` lines, and gets less special code. For any other that is 0.
 *
 * A slice of values that were `rounded` to float has twice the lanes, and is taken a `half` at a time. */

typedef vector GSP_TYPED(slice_sums)[GSP_MAX_PACKED_BLOCK][PARTS];

/* Where in x each lane finds its block. Loads limit this kernel, so one load serves as many lanes as it can. */
GSP_INLINE void GSP_TYPED(find_columns)(int block, int32_t kind, const uint32_t *words, size_t at[LANES]) {
    int per_load = kind == GSP_SLICE_FAR ? 2 : 4, bits = 64 / per_load;
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t several;
        if (kind != GSP_SLICE_DIAGONAL) memcpy(&several, words + lane / per_load * 2, sizeof several);
        at[lane] =
            kind == GSP_SLICE_DIAGONAL ? (size_t)lane : several >> lane % per_load * bits & UINT64_MAX >> (64 - bits);
        at[lane] *= (size_t)block;
    }
}

/* Adds column j of a step's blocks, times xs, and returns the next stored line. */
GSP_INLINE const scalar *GSP_TYPED(add_column)(int block, bool rounded, int ahead, int j, uint64_t mask,
                                               const scalar *values, const vector *xs, GSP_TYPED(slice_sums) sum) {
    GSP_UNROLL
    for (int i = 0; i < block; i++) {
        if (!(mask >> (j * block + i) & 1)) continue;
        if (ahead) gsp_prefetch_stream(values, ahead);
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            sum[i][part] +=
                (rounded ? GSP_TYPED(load_floats)(values + part * WIDTH / 2) : GSP_TYPED(load)(values + part * WIDTH)) *
                xs[part];
        values += LANES;
    }
    return values;
}

GSP_INLINE const scalar *GSP_TYPED(add_step)(int block, bool rounded, int ahead, int32_t kind, uint64_t mask,
                                             const scalar *values, const uint32_t *words, const scalar *x,
                                             GSP_TYPED(slice_sums) sum) {
    size_t at[LANES];
    vector xs[2][PARTS];
    if (ahead && kind != GSP_SLICE_DIAGONAL) gsp_prefetch_stream(words, ahead);
    if (kind == GSP_SLICE_DIAGONAL)
        GSP_TYPED(find_columns)(block, GSP_SLICE_DIAGONAL, words, at);
    else if (kind == GSP_SLICE_FAR)
        GSP_TYPED(find_columns)(block, GSP_SLICE_FAR, words, at);
    else
        GSP_TYPED(find_columns)(block, 0, words, at);
    if (kind == GSP_SLICE_DIAGONAL) x += (size_t)words[0] * (size_t)block;
#pragma GCC unroll 1
    for (int j = 0; j + 1 < block; j += 2) {
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            GSP_TYPED(gather_pair)(x + j, at + part * WIDTH, &xs[0][part], &xs[1][part]);
        values = GSP_TYPED(add_column)(block, rounded, ahead, j, mask, values, xs[0], sum);
        values = GSP_TYPED(add_column)(block, rounded, ahead, j + 1, mask, values, xs[1], sum);
    }
    if (block % 2 == 0) return values;
    GSP_UNROLL
    for (int part = 0; part < PARTS; part++)
        xs[0][part] = block == 1 && kind == GSP_SLICE_DIAGONAL ? GSP_TYPED(load)(x + part * WIDTH)
                                                               : GSP_TYPED(gather)(x + block - 1, at + part * WIDTH);
    return GSP_TYPED(add_column)(block, rounded, ahead, block - 1, mask, values, xs[0], sum);
}

GSP_INLINE void GSP_TYPED(sum_half)(int block, bool rounded, int ahead, int64_t half, int32_t kind, const gsp_packed *p,
                                    int64_t s, const scalar *x, GSP_TYPED(slice_sums) sum) {
    gsp_slice slice = p->slices.slice[s];
    const uint32_t *words = p->slices.words + slice.word + gsp_lead_words(kind, LANES << rounded);
    const scalar *values =
        (const scalar *)p->values + (block == 1 ? slice.step : p->starts[s]) * LANES + half * LANES / 2;
    if (kind == 0) x += (size_t)slice.column * (size_t)block;
    if (kind == GSP_SLICE_DIAGONAL)
        x += half * LANES * block;
    else
        words += half * gsp_step_words(kind, LANES);
    for (int64_t step = slice.step, end = p->slices.slice[s + 1].step; step < end; step++) {
        if (block == 1 || (!ahead && p->masks[step] == gsp_full_mask(block)))
            values = GSP_TYPED(add_step)(block, rounded, ahead, kind, gsp_full_mask(block), values, words, x, sum);
        else
            values = GSP_TYPED(add_step)(block, rounded, ahead, kind, p->masks[step], values, words, x, sum);
        words += gsp_step_words(kind, LANES << rounded);
    }
}

GSP_INLINE void GSP_TYPED(sum_steps)(int block, int ahead, int32_t kind, const gsp_packed *p, int64_t s,
                                     const scalar *x, GSP_TYPED(slice_sums) sum) {
    GSP_TYPED(sum_half)(block, false, ahead, 0, kind, p, s, x, sum);
}
