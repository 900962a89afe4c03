/* The item measure_row (common/row_sums.h) for CSR, COO and BSR. A small block is taken a line at a
 * time, as it lies in memory, in vectors of four. The lines' sums are gathered by row only at the end of a block row.
 */

/* The first `count` of four elements, and zeros. */
GSP_INLINE void GSP_TYPED(load_quad)(const scalar *from, int count, quad *to) {
    *to = (quad){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0};
}

/* Row i of sums that are kept by line. */
GSP_INLINE double GSP_TYPED(row_of_lines)(int size, bool by_row, const quad *lines, int i) {
    double sum = by_row ? lines[i][0] : lines[0][i];
    GSP_UNROLL
    for (int j = 1; j < size; j++)
        sum += by_row ? lines[i][j] : lines[j][i];
    return sum;
}

GSP_INLINE void GSP_TYPED(measure_block_row)(int size, bool by_row, const measure_row_args *a, int64_t block_row) {
    const gsp_rows *m = &a->matrix.sorted;
    const scalar *values = a->matrix.slots.blocks.values, *diagonal = NULL;
    quad total[GSP_SMALL_BLOCK], magnitude[GSP_SMALL_BLOCK], scale[GSP_SMALL_BLOCK];
    GSP_UNROLL
    for (int line = 0; line < size; line++)
        total[line] = magnitude[line] = scale[line] = (quad){0};
    for (int64_t k = m->ptr[block_row], end = m->ptr[block_row + 1]; k < end; k++) {
        const scalar *block = values + k * size * size, *x = (const scalar *)a->x + (int64_t)m->index[k] * size;
        diagonal = m->index[k] == block_row ? block : diagonal;
        GSP_UNROLL
        for (int line = 0; line < size; line++) {
            quad entries, factors = (double)x[line] - (quad){0};
            GSP_TYPED(load_quad)(block + line * size, size, &entries);
            if (by_row) GSP_TYPED(load_quad)(x, size, &factors);
            quad sizes = (quad)((quad_bits)entries & INT64_MAX);
            total[line] += entries * factors;
            magnitude[line] += sizes * (quad)((quad_bits)factors & INT64_MAX);
            scale[line] += sizes;
        }
    }
    GSP_UNROLL
    for (int i = 0; i < size; i++) {
        gsp_row_sums sums = {.total.sum = GSP_TYPED(row_of_lines)(size, by_row, total, i),
                             .magnitude = GSP_TYPED(row_of_lines)(size, by_row, magnitude, i),
                             .scale = GSP_TYPED(row_of_lines)(size, by_row, scale, i),
                             .diagonal = diagonal ? fabs((double)diagonal[i * (size + 1)]) : 0,
                             .terms = gsp_row_length(m, block_row) * size};
        GSP_TYPED(gsp_finish_measuring)(a, block_row * size + i, sums);
    }
}

GSP_INLINE void GSP_TYPED(measure_block_rows)(int size, const measure_row_args *a, gsp_range rows) {
    for (int64_t i = rows.begin; i < rows.end; i++)
        if (a->matrix.slots.blocks.row_stride == 1)
            GSP_TYPED(measure_block_row)(size, false, a, i);
        else
            GSP_TYPED(measure_block_row)(size, true, a, i);
}

static void GSP_TYPED(measure_rows)(const void *args, gsp_share share) {
    const measure_row_args a = *(const measure_row_args *)args;
    gsp_range rows = share_of_rows(share, &a.matrix.sorted);
    int32_t size = a.matrix.slots.blocks.size;
    switch (a.matrix.slots.cols % size ? 0 : size) {
        BLOCK_CASE(2, GSP_TYPED(measure_block_rows), &a, rows)
        BLOCK_CASE(3, GSP_TYPED(measure_block_rows), &a, rows)
        BLOCK_CASE(4, GSP_TYPED(measure_block_rows), &a, rows)
    case 1:
        for (int32_t i = (int32_t)rows.begin; i < rows.end; i++)
            GSP_TYPED(gsp_finish_measuring)(&a, i, GSP_TYPED(gsp_sum_row)(GSP_ROW_MEASURED, 1, &a.matrix, i, a.x));
        break;
    default:
        for (int64_t i = rows.begin * size; i < gsp_min(rows.end * size, a.matrix.slots.rows); i++)
            GSP_TYPED(measure_row)(&a, i);
    }
}
