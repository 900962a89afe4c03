/* The values of C = A B (common/spgemm.h). A thread's table says where each column is in the present row of C. */

/* `by_row` gives all three matrices that order of elements as a constant. */
GSP_INLINE void GSP_TYPED(multiply_sparse_rows)(int size, bool is_constant, bool by_row, gsp_sparse_product p,
                                                int32_t *table, gsp_range rows) {
    if (is_constant) {
        p.a_blocks.row_stride = p.b_blocks.row_stride = p.c_blocks.row_stride = by_row ? size : 1;
        p.a_blocks.col_stride = p.b_blocks.col_stride = p.c_blocks.col_stride = by_row ? 1 : size;
        p.a.source = p.b.source = NULL;
    }
    for (int64_t i = rows.begin; i < rows.end; i++) {
        for (int32_t k = p.c.ptr[i], end = p.c.ptr[i + 1]; k < end; k++)
            table[p.c.index[k]] = k;
        GSP_TYPED(gsp_multiply_rows_of_blocks)(&p, table, size, i);
    }
}

static void GSP_TYPED(multiply_sparse)(const void *args, gsp_share share) {
    const gsp_sparse_product *p = args;
    int32_t *table = p->tables + (int64_t)share.index * p->b.cols, size = p->c_blocks.size,
            stride = p->c_blocks.row_stride;
    gsp_range rows = share_of_rows(share, &p->c);
    if (!table) __builtin_unreachable(); /* so that no search is compiled in */
    if (size > GSP_SMALL_BLOCK || p->a.source || p->b.source || p->a_blocks.row_stride != stride ||
        p->b_blocks.row_stride != stride) {
        GSP_TYPED(multiply_sparse_rows)(size, false, false, *p, table, rows);
        return;
    }
    GSP_UNROLL
    for (int kind = 1; kind < 2 * GSP_SMALL_BLOCK; kind++)
        if (kind == 2 * size - (stride == 1 ? 1 : 2))
            GSP_TYPED(multiply_sparse_rows)(kind / 2 + 1, true, kind % 2 == 0, *p, table, rows);
}
