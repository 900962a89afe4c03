/* The rows of one task of a factorisation or a sweep (common/incomplete.h). On packed factors a task has whole slices,
 * whose rows do not depend on each other. U z is left in `product` by slice, then row of the block, then lane. */

GSP_INLINE void GSP_TYPED(prefetch_source)(int block, const gsp_factoring *f, int32_t source) {
    if (source >= 0)
        GSP_TYPED(prefetch_block)((const scalar *)f->matrix.values + (int64_t)source * block * block, block);
}

/* The rows of a level lie all over the matrix, so the hardware cannot foresee them. */
GSP_INLINE void GSP_TYPED(factor_rows)(int constant, const gsp_factoring *args, gsp_range rows) {
    enum {
        AHEAD = 6
    };
    const gsp_factoring f = *args;
    const gsp_rows *lower = &f.factors.lower;
    gsp_row_table table;
    if (f.changes_blocks && f.factors.own) memset(table.col, 0xff, sizeof table.col);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        if (constant == 1) GSP_TYPED(prefetch_scalar_row)(&f, i);
        if (constant > 1 && i + AHEAD < lower->rows) {
            GSP_TYPED(prefetch_source)(constant, &f, f.factors.diagonal[i + AHEAD]);
            for (int64_t k = lower->ptr[i + AHEAD]; k < lower->ptr[i + AHEAD + 1]; k++) {
                GSP_TYPED(prefetch_source)(constant, &f, lower->source[k]);
                GSP_TYPED(prefetch_source)(constant, &f, f.factors.mirror[k]);
            }
        }
        GSP_TYPED(gsp_factor_sized_row)(constant, &f, (int32_t)i, &table);
    }
}

static void GSP_TYPED(factor)(const void *args, gsp_range rows) {
    const gsp_factoring *f = args;
    switch (f->factors.block) {
    case 1:
        if (f->changes_blocks && f->factors.owns_all)
            GSP_TYPED(factor_scalars)(f, rows);
        else
            GSP_TYPED(factor_rows)(1, f, rows);
        break;
        BLOCK_CASE(2, GSP_TYPED(factor_rows), f, rows)
        BLOCK_CASE(3, GSP_TYPED(factor_rows), f, rows)
        BLOCK_CASE(4, GSP_TYPED(factor_rows), f, rows)
    default:
        GSP_TYPED(factor_rows)(0, f, rows);
    }
}

GSP_INLINE void GSP_TYPED(sweep_rows)(int constant, const gsp_sweep *s, gsp_range rows) {
    if (s->phase == GSP_SWEEP_FORWARD)
        for (int64_t i = rows.begin; i < rows.end; i++)
            GSP_TYPED(gsp_sweep_sized_row)(constant, s, false, (int32_t)i);
    else
        for (int64_t i = rows.end - 1; i >= rows.begin; i--)
            GSP_TYPED(gsp_sweep_sized_row)(constant, s, true, (int32_t)i);
}

/* Moves WIDTH blocks of x to one vector for each row of the block, or `back`. */
GSP_INLINE void GSP_TYPED(move_blocks)(int block, bool back, scalar *x, vector *rows) {
    size_t at[WIDTH];
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        at[lane] = (size_t)lane * (size_t)block;
    GSP_UNROLL
    for (int i = 0; i + 1 < block; i += 2)
        if (back)
            GSP_TYPED(scatter_pair)(x + i, at, rows[i], rows[i + 1]);
        else
            GSP_TYPED(gather_pair)(x + i, at, &rows[i], &rows[i + 1]);
    if (block == 1) {
        memcpy(back ? (void *)x : rows, back ? (void *)rows : x, sizeof *rows);
    } else if (block % 2 && back) {
        GSP_UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            x[at[lane] + block - 1] = rows[block - 1][lane];
    } else if (block % 2) {
        rows[block - 1] = GSP_TYPED(gather)(x + block - 1, at);
    }
}

/* Finishes the lanes of one vector of slice s, whose sums are sum[i][part]. */
GSP_INLINE void GSP_TYPED(finish_lanes)(int block, gsp_sweep_phase phase, const gsp_sweep *a, int64_t s, int part,
                                        GSP_TYPED(slice_sums) sum) {
    int64_t at = (s * LANES + part * WIDTH) * block;
    const scalar *inverse = (const scalar *)a->factors.inverses + s * LANES * block * block + part * WIDTH;
    vector own[GSP_MAX_PACKED_BLOCK], result[GSP_MAX_PACKED_BLOCK];
    if (phase == GSP_SWEEP_PRODUCT) {
        scalar *product = (scalar *)a->product + at;
        GSP_UNROLL
        for (int i = 0; i < block; i++)
            result[i] = sum[i][part] + GSP_TYPED(load)(product + i * WIDTH);
        GSP_TYPED(move_blocks)(block, true, product, result);
        return;
    }
    bool forward = phase == GSP_SWEEP_FORWARD;
    GSP_TYPED(move_blocks)(block, false, (scalar *)(forward ? a->r : a->z) + at, own);
    GSP_UNROLL
    for (int i = 0; i < block; i++) {
        result[i] = forward ? (vector){0} : own[i];
        own[i] = forward ? sum[i][part] - own[i] : sum[i][part];
        if (!forward && a->product) GSP_TYPED(store)((scalar *)a->product + at + i * WIDTH, own[i]);
    }
    GSP_UNROLL
    for (int e = 0; e < block * block; e++)
        result[e % block] -= GSP_TYPED(load)(inverse + e * LANES) * own[e / block];
    GSP_TYPED(move_blocks)(block, true, (scalar *)a->z + at, result);
}

/* What finish_lanes will need some slices after s. */
GSP_INLINE void GSP_TYPED(prefetch_for_finish)(int block, const gsp_sweep *a, int64_t s) {
    enum {
        AHEAD_LINES = 24
    };
    const scalar *other = a->phase == GSP_SWEEP_FORWARD || !a->product ? a->r : a->product;
    for (int e = 0; e < block * block && a->phase != GSP_SWEEP_PRODUCT; e++)
        gsp_prefetch_stream((const scalar *)a->factors.inverses + (s * block * block + e) * LANES, AHEAD_OF_SEVERAL);
    for (int i = 0; i < block; i++) {
        __builtin_prefetch((const scalar *)a->z + (s * block + i + AHEAD_LINES) * LANES);
        __builtin_prefetch(other + (s * block + i + AHEAD_LINES) * LANES);
    }
}

/* One loop serves the three phases, since its steps are most of the code. */
GSP_INLINE void GSP_TYPED(sweep_slices)(int block, int ahead, const gsp_sweep *a, gsp_range rows) {
    gsp_sweep_phase phase = a->phase;
    const gsp_packed *first = phase == GSP_SWEEP_BACKWARD ? &a->upper : &a->lower;
    const gsp_packed *last = phase == GSP_SWEEP_PRODUCT ? &a->rest : first;
    gsp_range slices = phase == GSP_SWEEP_PRODUCT ? rows : (gsp_range){rows.begin / LANES, rows.end / LANES};
    for (int64_t s = slices.begin; s < slices.end; s++) {
        GSP_TYPED(slice_sums) sum;
        GSP_UNROLL
        for (int v = 0; v < block * PARTS; v++)
            sum[v / PARTS][v % PARTS] = (vector){0};
        for (const gsp_packed *p = first;; p = last) {
            int32_t kind = p->slices.slice[s].column;
            if (block > (ahead ? 1 : GSP_SMALL_BLOCK))
                GSP_TYPED(sum_steps)(block, ahead, (int32_t)gsp_min(kind, 0), p, s, a->z, sum);
            else if (kind == GSP_SLICE_DIAGONAL)
                GSP_TYPED(sum_steps)(block, ahead, GSP_SLICE_DIAGONAL, p, s, a->z, sum);
            else if (kind == GSP_SLICE_FAR)
                GSP_TYPED(sum_steps)(block, ahead, GSP_SLICE_FAR, p, s, a->z, sum);
            else
                GSP_TYPED(sum_steps)(block, ahead, 0, p, s, a->z, sum);
            if (p == last) break;
        }
        if (ahead) GSP_TYPED(prefetch_for_finish)(block, a, s);
        GSP_UNROLL
        for (int part = 0; part < PARTS; part++)
            if (phase == GSP_SWEEP_PRODUCT)
                GSP_TYPED(finish_lanes)(block, GSP_SWEEP_PRODUCT, a, s, part, sum);
            else if (phase == GSP_SWEEP_FORWARD)
                GSP_TYPED(finish_lanes)(block, GSP_SWEEP_FORWARD, a, s, part, sum);
            else
                GSP_TYPED(finish_lanes)(block, GSP_SWEEP_BACKWARD, a, s, part, sum);
    }
}

GSP_INLINE void GSP_TYPED(sweep_sized_slices)(int ahead, const gsp_sweep *s, gsp_range rows) {
    switch (s->factors.block) {
        BLOCK_CASE(1, GSP_TYPED(sweep_slices), ahead, s, rows)
        CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(sweep_slices), ahead, s, rows)
    }
}

static void GSP_TYPED(sweep)(const void *args, gsp_range rows) {
    const gsp_sweep *s = args;
    if (s->factors.lanes > 1) {
        if (s->lower.streams)
            GSP_TYPED(sweep_sized_slices)(AHEAD_OF_SEVERAL, s, rows);
        else
            GSP_TYPED(sweep_sized_slices)(0, s, rows);
        return;
    }
    switch (s->factors.block) {
    case 1:
        if (s->phase == GSP_SWEEP_FORWARD)
            GSP_TYPED(sweep_scalars)(false, s, rows);
        else
            GSP_TYPED(sweep_scalars)(true, s, rows);
        break;
        BLOCK_CASE(2, GSP_TYPED(sweep_rows), s, rows)
        BLOCK_CASE(3, GSP_TYPED(sweep_rows), s, rows)
        BLOCK_CASE(4, GSP_TYPED(sweep_rows), s, rows)
    default:
        GSP_TYPED(sweep_rows)(0, s, rows);
    }
}
