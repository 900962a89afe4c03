/* Copies a matrix's values into its packed form (common/packed.h). A thread packs the slices that it multiplies. The
 * slices of a run lie back to back, so that prefetching does not run into the gaps that zeros leave. */

/* Writes every line of slice s, from `lines` on. */
GSP_INLINE void GSP_TYPED(fill_slice)(int block, const gsp_slices *m, const gsp_pack_source *source, int32_t s,
                                      int64_t steps, scalar *lines) {
    for (int lane = 0; lane < LANES; lane++) {
        gsp_lane_walk walk = gsp_walk_lane(m, &source->rows, s, lane);
        gsp_band_walk band;
        gsp_walk_band(&source->scalars, walk.row, block, &band);
        scalar *to = lines + lane;
        if (block == 1 && !walk.diagonal && !source->rows.source) { /* the common case, without a test an entry */
            const scalar *from = source->blocks.values, *end = to + steps * LANES;
            for (int64_t k = walk.next; k < walk.end; k += walk.stride, to += LANES)
                *to = from[k];
            for (; to < end; to += LANES)
                *to = 0;
            continue;
        }
        for (int64_t step = 0; step < steps; step++, to += block * block * LANES)
            GSP_TYPED(gsp_fetch_block)(source, &band, gsp_walk_step(&walk, &source->rows), block, to, LANES);
    }
}

/* The same for blocks that are stored as such, whose lines can be gathered in registers. */
GSP_INLINE void GSP_TYPED(gather_slice)(int block, const gsp_slices *m, const gsp_pack_source *source, int32_t s,
                                        int64_t steps, scalar *lines) {
    enum {
        AHEAD = 48 /* a map may take the entries from anywhere */
    };
    static const scalar padding[GSP_MAX_PACKED_BLOCK * GSP_MAX_PACKED_BLOCK];
    const ptrdiff_t along = source->blocks.row_stride, across = source->blocks.col_stride; /* in lines, too */
    gsp_lane_walk walks[LANES];
    for (int lane = 0; lane < LANES; lane++)
        walks[lane] = gsp_walk_lane(m, &source->rows, s, lane);
    for (int64_t step = 0; step < steps; step++) {
        const scalar *blocks[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            int64_t k = gsp_walk_step(&walks[lane], &source->rows);
            blocks[lane] = k < 0 ? padding : GSP_TYPED(gsp_stored_block)(source, k, block);
            if (k >= 0 && k + AHEAD < source->rows.count)
                GSP_TYPED(prefetch_block)(GSP_TYPED(gsp_stored_block)(source, k + AHEAD, block), block);
        }
        /* Two neighbours at a time, in the order in which they are stored. An odd last one overlaps the pair before. */
#pragma GCC unroll 1
        for (ptrdiff_t outer = 0; outer < block; outer++) {
            GSP_UNROLL
            for (int n = 0; n < (block + 1) / 2 * PARTS; n++) {
                ptrdiff_t inner = gsp_min(n / PARTS * 2, block - 2);
                scalar *to = lines + (outer * across + inner * along) * LANES + n % PARTS * WIDTH;
                vector first, second;
                GSP_TYPED(load_pairs)(blocks + n % PARTS * WIDTH, outer * block + inner, &first, &second);
                GSP_TYPED(store)(to, first);
                GSP_TYPED(store)(to + along * LANES, second);
            }
        }
        lines += block * block * LANES;
    }
}

/* Closes up the lines that are not all zero, and returns how many there are. The mask comes first: a store whose
 * address depended on the line before would hold up the loads after it. */
GSP_INLINE int64_t GSP_TYPED(drop_zero_lines)(int block, scalar *lines, int64_t steps, uint64_t *masks) {
    for (int64_t step = 0; step < steps; step++) {
        uint64_t mask = 0;
        for (int e = 0; e < block * block; e++) {
            GSP_TYPED(truths) nonzero = {0};
            GSP_UNROLL
            for (int part = 0; part < PARTS; part++)
                nonzero |= (GSP_TYPED(truths))(
                    GSP_TYPED(load)(lines + (step * block * block + e) * LANES + part * WIDTH) != 0);
            mask |= (uint64_t)GSP_TYPED(any)(nonzero) << e;
        }
        masks[step] = mask;
    }
    int64_t kept = 0, step = 0;
    for (; step < steps && masks[step] == gsp_full_mask(block); step++)
        kept += block * block;
    for (; step < steps; step++)
        for (uint64_t mask = masks[step]; mask; mask &= mask - 1, kept++) {
            const scalar *from = lines + (step * block * block + __builtin_ctzll(mask)) * LANES;
            GSP_UNROLL
            for (int part = 0; part < PARTS; part++)
                GSP_TYPED(store)(lines + kept * LANES + part * WIDTH, GSP_TYPED(load)(from + part * WIDTH));
        }
    return kept;
}

GSP_INLINE void GSP_TYPED(repack_slices)(int block, const gsp_packed_task *task, gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_pack_source source = *task->source;
    for (int64_t s = slices.begin, line = 0; s < slices.end; s++) {
        int64_t step = p.slices.slice[s].step, steps = p.slices.slice[s + 1].step - step;
        if (block == 1) {
            line = step;
        } else if (s % GSP_RUN_SLICES == 0) {
            line = gsp_run_zero_line(&p.slices, (int32_t)s, block);
            memset((scalar *)p.values + line++ * LANES, 0, GSP_LINE_BYTES);
        }
        scalar *lines = (scalar *)p.values + line * LANES;
        if (block > 1 && !source.scalars.ptr)
            GSP_TYPED(gather_slice)(block, &p.slices, &source, (int32_t)s, steps, lines);
        else
            GSP_TYPED(fill_slice)(block, &p.slices, &source, (int32_t)s, steps, lines);
        if (block == 1) continue;
        p.starts[s] = line;
        line += GSP_TYPED(drop_zero_lines)(block, lines, steps, p.masks + step);
    }
}

static void GSP_TYPED(repack)(const void *args, gsp_share share) {
    const gsp_packed_task *task = args;
    gsp_range slices = share_of_slices(share, &task->packed->slices);
    switch (task->packed->slices.block) {
        BLOCK_CASE(1, GSP_TYPED(repack_slices), task, slices)
        CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(repack_slices), task, slices)
    }
}
