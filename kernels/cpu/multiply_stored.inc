/* y = alpha op(A) x + beta y on CSR, BSR and sorted COO as they are stored. A thread takes whole rows. */

GSP_INLINE scalar GSP_TYPED(entry_times_x)(const gsp_stored_task *t, const int32_t *source, int64_t k) {
    return ((const scalar *)t->blocks.values)[source ? source[k] : k] *
           ((const scalar *)t->product.x)[t->rows.index[k]];
}

GSP_INLINE void GSP_TYPED(multiply_scalar_rows)(bool streams, const gsp_stored_task *t, const int32_t *source,
                                                gsp_range rows) {
    scalar *y = t->product.y, alpha = (scalar)t->product.alpha, beta = (scalar)t->product.beta;
    for (int64_t i = rows.begin, k = t->rows.ptr[i]; i < rows.end; i++) {
        scalar even = 0, odd = 0; /* two sums, so that one addition need not wait for the last */
        int64_t end = t->rows.ptr[i + 1];
        if (streams) gsp_prefetch_stream((const scalar *)t->blocks.values + k, AHEAD_OF_SEVERAL);
        if (streams) gsp_prefetch_stream(t->rows.index + k, AHEAD_OF_SEVERAL);
        for (; k + 1 < end; k += 2) {
            even += GSP_TYPED(entry_times_x)(t, source, k);
            odd += GSP_TYPED(entry_times_x)(t, source, k + 1);
        }
        if (k < end) even += GSP_TYPED(entry_times_x)(t, source, k++);
        GSP_TYPED(gsp_store)(y + i, even + odd, alpha, beta);
    }
}

/* Rows `top` to top + height - 1 of block row i, with their sums in registers. Prefetching pays where a map
 * scatters the blocks, or where they come from memory. */
GSP_INLINE void GSP_TYPED(multiply_block_row)(const gsp_stored_task *t, int64_t i, int64_t size, int64_t top,
                                              int height, bool by_column) {
    const int64_t ahead = height <= 2 ? 96 : 32;
    const gsp_rows *m = &t->rows;
    bool prefetches = size == height && (m->source || m->count * size * size * SCALAR_BYTES > GSP_CACHED_BYTES);
    int64_t prefetch_end = prefetches ? m->count - ahead : 0;
    scalar sum[GSP_MAX_PACKED_BLOCK] = {0}, *y = (scalar *)t->product.y + i * size + top;
    for (int64_t k = m->ptr[i]; k < m->ptr[i + 1]; k++) {
        const scalar *block = (const scalar *)t->blocks.values + (m->source ? m->source[k] : k) * size * size;
        const scalar *x = (const scalar *)t->product.x + m->index[k] * size;
        if (k < prefetch_end) GSP_TYPED(prefetch_block)
        ((const scalar *)t->blocks.values + (m->source ? m->source[k + ahead] : k + ahead) * size * size, height);
        for (int64_t j = 0; j < size; j++)
            GSP_UNROLL
        for (int r = 0; r < height; r++)
            sum[r] += block[by_column ? j * size + top + r : (top + r) * size + j] * x[j];
    }
    GSP_UNROLL
    for (int r = 0; r < height; r++)
        GSP_TYPED(gsp_store)(y + r, sum[r], (scalar)t->product.alpha, (scalar)t->product.beta);
}

GSP_INLINE void GSP_TYPED(multiply_block_rows)(int height, const gsp_stored_task *t, gsp_range rows, int64_t size,
                                               int64_t top) {
    for (int64_t i = rows.begin; i < rows.end; i++)
        if (t->blocks.row_stride == 1)
            GSP_TYPED(multiply_block_row)(t, i, size, top, height, true);
        else
            GSP_TYPED(multiply_block_row)(t, i, size, top, height, false);
}

GSP_INLINE void GSP_TYPED(multiply_small_blocks)(int size, const gsp_stored_task *t, gsp_range rows) {
    GSP_TYPED(multiply_block_rows)(size, t, rows, size, 0);
}

/* Eight rows of a block row at a time, while it is in the cache. */
NOINLINE void GSP_TYPED(multiply_large_blocks)(const gsp_stored_task *t, gsp_range rows) {
    int64_t size = t->blocks.size;
    for (int64_t i = rows.begin; i < rows.end; i++)
        for (int64_t top = 0; top < size; top += GSP_MAX_PACKED_BLOCK)
            switch (gsp_min(size - top, GSP_MAX_PACKED_BLOCK)) {
                BLOCK_CASE(1, GSP_TYPED(multiply_block_rows), t, (gsp_range){i, i + 1}, size, top)
                CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(multiply_block_rows), t, (gsp_range){i, i + 1}, size, top)
            }
}

static void GSP_TYPED(multiply_rows)(const void *args, gsp_share share) {
    const gsp_stored_task t = *(const gsp_stored_task *)args;
    gsp_range rows = share_of_rows(share, &t.rows);
    int64_t entries = t.rows.ptr[rows.end] - t.rows.ptr[rows.begin];
    /* Longer rows gain nothing from it. */
    bool streams = entries * (SCALAR_BYTES + 4) > GSP_CACHED_BYTES && entries <= 10 * (rows.end - rows.begin);
    switch (t.blocks.size) {
    case 1:
        if (t.rows.source)
            GSP_TYPED(multiply_scalar_rows)(false, &t, t.rows.source, rows);
        else if (streams)
            GSP_TYPED(multiply_scalar_rows)(true, &t, NULL, rows);
        else
            GSP_TYPED(multiply_scalar_rows)(false, &t, NULL, rows);
        break;
        CASES_FOR_BLOCKS_2_TO_8(GSP_TYPED(multiply_small_blocks), &t, rows)
    default:
        GSP_TYPED(multiply_large_blocks)(args, rows);
    }
}

static void GSP_TYPED(multiply_coo)(const void *args, gsp_share share) {
    const gsp_stored_task t = *(const gsp_stored_task *)args;
    int64_t count = t.rows.count;
    gsp_range entries = gsp_share_of(share, count);
    int64_t first = share.index == 0 ? 0 : t.row_index[entries.begin];
    int64_t end = entries.end == count ? t.rows.rows : t.row_index[entries.end];
    scalar *y = t.product.y, alpha = (scalar)t.product.alpha, beta = (scalar)t.product.beta;
    for (int64_t i = first, k = gsp_lower_bound(t.row_index, 0, count, first); i < end; i++) {
        scalar sum = 0;
        for (; k < count && t.row_index[k] == i; k++)
            sum += GSP_TYPED(entry_times_x)(&t, NULL, k);
        GSP_TYPED(gsp_store)(y + i, sum, alpha, beta);
    }
}
