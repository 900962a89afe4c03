GSP_INLINE void GSP_TYPED(gsp_add_block_product)(const gsp_sparse_product *p, int64_t size, int64_t top, int64_t bottom,
                                                 const scalar *__restrict__ a, const scalar *__restrict__ b,
                                                 scalar *__restrict__ c) {
    const gsp_blocks *u = &p->a_blocks, *v = &p->b_blocks, *w = &p->c_blocks;
    for (int64_t i = top; i < bottom; i++)
        for (int64_t j = 0; j < size; j++) {
            scalar sum = c[i * w->row_stride + j * w->col_stride];
            for (int64_t n = 0; n < size; n++)
                sum += a[i * u->row_stride + n * u->col_stride] * b[n * v->row_stride + j * v->col_stride];
            c[i * w->row_stride + j * w->col_stride] = sum;
        }
}

/* Rows top to bottom - 1 of each block in block row `row` of C. `place` may say where its columns are. */
GSP_INLINE void GSP_TYPED(gsp_multiply_rows_of_blocks)(const multiply_product_row_args *p, const int32_t *place,
                                                       int64_t size, int64_t row, int64_t top, int64_t bottom) {
    const gsp_blocks *u = &p->a_blocks, *v = &p->b_blocks, *w = &p->c_blocks;
    int64_t begin = p->c.ptr[row], end = p->c.ptr[row + 1];
    for (int64_t kc = begin; kc < end; kc++)
        for (int64_t i = top; i < bottom; i++)
            for (int64_t j = 0; j < size; j++)
                ((scalar *)w->values)[kc * size * size + i * w->row_stride + j * w->col_stride] = 0;
    for (int64_t ka = p->a.ptr[row]; ka < p->a.ptr[row + 1]; ka++) {
        const scalar *a = (const scalar *)u->values + (p->a.source ? p->a.source[ka] : ka) * size * size;
        int64_t inner = p->a.index[ka], kc = begin;
        for (int64_t kb = p->b.ptr[inner]; kb < p->b.ptr[inner + 1]; kb++) {
            kc = place ? place[p->b.index[kb]] : gsp_gallop(p->c.index, kc, end, p->b.index[kb]);
            const scalar *b = (const scalar *)v->values + (p->b.source ? p->b.source[kb] : kb) * size * size;
            scalar *c = (scalar *)w->values + kc * size * size;
            GSP_TYPED(gsp_add_block_product)(p, size, top, bottom, a, b, c);
        }
    }
}

GSP_INLINE void GSP_TYPED(multiply_product_row)(const multiply_product_row_args *p, int64_t item) {
    int32_t size = p->c_blocks.size, first = (int32_t)item * p->per_item;
    if (size == 1)
        GSP_TYPED(gsp_multiply_rows_of_blocks)(p, NULL, 1, item, 0, 1);
    else
        GSP_TYPED(gsp_multiply_rows_of_blocks)(p, NULL, size, first / size, first % size, first % size + p->per_item);
}
