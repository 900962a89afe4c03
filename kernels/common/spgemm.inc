/* Adds block `a` times block kb of B to block kc of C. */
GSP_INLINE void GSP_TYPED(gsp_add_block_product)(const gsp_sparse_product *p, int64_t size,
                                                 const scalar *__restrict__ a, int64_t kb, int64_t kc) {
    const gsp_blocks *u = &p->a_blocks, *v = &p->b_blocks, *w = &p->c_blocks;
    const scalar *__restrict__ b = (const scalar *)v->values + (p->b.source ? p->b.source[kb] : kb) * size * size;
    scalar *__restrict__ c = (scalar *)w->values + kc * size * size;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++) {
            scalar sum = c[i * w->row_stride + j * w->col_stride];
            for (int64_t n = 0; n < size; n++)
                sum += a[i * u->row_stride + n * u->col_stride] * b[n * v->row_stride + j * v->col_stride];
            c[i * w->row_stride + j * w->col_stride] = sum;
        }
}

/* Block row `row` of C. `place` may say where its columns are. */
GSP_INLINE void GSP_TYPED(gsp_multiply_rows_of_blocks)(const multiply_product_row_args *p, const int32_t *place,
                                                       int64_t size, int64_t row) {
    const gsp_blocks *u = &p->a_blocks, *w = &p->c_blocks;
    int64_t begin = p->c.ptr[row], end = p->c.ptr[row + 1];
    for (int64_t kc = begin; kc < end; kc++)
        for (int64_t i = 0; i < size; i++)
            for (int64_t j = 0; j < size; j++)
                ((scalar *)w->values)[kc * size * size + i * w->row_stride + j * w->col_stride] = 0;
    for (int64_t ka = p->a.ptr[row]; ka < p->a.ptr[row + 1]; ka++) {
        const scalar *a = (const scalar *)u->values + (p->a.source ? p->a.source[ka] : ka) * size * size;
        int64_t kb = p->b.ptr[p->a.index[ka]], last = p->b.ptr[p->a.index[ka] + 1];
        for (; place && size == 1 && kb + GSP_LOOKUPS_AHEAD <= last; kb += GSP_LOOKUPS_AHEAD) {
            int32_t at[GSP_LOOKUPS_AHEAD];
            GSP_UNROLL
            for (int n = 0; n < GSP_LOOKUPS_AHEAD; n++)
                at[n] = place[p->b.index[kb + n]];
            GSP_UNROLL
            for (int n = 0; n < GSP_LOOKUPS_AHEAD; n++)
                GSP_TYPED(gsp_add_block_product)(p, 1, a, kb + n, at[n]);
        }
        for (int64_t kc = begin; kb < last; kb++) {
            kc = place ? place[p->b.index[kb]] : gsp_gallop(p->c.index, kc, end, p->b.index[kb]);
            GSP_TYPED(gsp_add_block_product)(p, size, a, kb, kc);
        }
    }
}

GSP_INLINE void GSP_TYPED(multiply_product_row)(const multiply_product_row_args *p, int64_t item) {
    if (p->c_blocks.size == 1)
        GSP_TYPED(gsp_multiply_rows_of_blocks)(p, NULL, 1, item);
    else
        GSP_TYPED(gsp_multiply_rows_of_blocks)(p, NULL, p->c_blocks.size, item);
}
