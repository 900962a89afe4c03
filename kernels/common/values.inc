/* The items that values.h describes, for one scalar type. */

/* *y = alpha sum + beta *y, where beta == 0 does not read *y. */
GSP_INLINE void GSP_TYPED(gsp_store)(scalar *y, scalar sum, scalar alpha, scalar beta) {
    *y = beta == 0 ? alpha * sum : alpha * sum + beta * *y;
}

/* Copies the part of row i of a band that lies in the block from column `left`; see gsp_fetch_block. */
GSP_INLINE void GSP_TYPED(gsp_fetch_band_row)(const gsp_pack_source *source, gsp_band_walk *band, int i, int32_t left,
                                              int size, scalar *to, int64_t stride) {
    const gsp_rows *m = &source->scalars;
    const scalar *values = (const scalar *)source->blocks.values;
    int64_t k = band->next[i], end = band->end[i];
    if (!m->source && k + size <= end && m->index[k] == left && m->index[k + size - 1] == left + size - 1) {
        GSP_UNROLL
        for (int j = 0; j < size; j++)
            to[(j * size + i) * stride] = values[k + j];
        band->next[i] += size;
        return;
    }
    if (k < end && m->index[k] < left) k = gsp_gallop(m->index, k, end, left); /* a piece's lanes skip blocks */
    GSP_UNROLL
    for (int j = 0; j < size; j++) {
        bool stored = k < end && m->index[k] == left + j;
        to[(j * size + i) * stride] = stored ? values[m->source ? m->source[k] : k] : 0;
        k += stored;
    }
    band->next[i] = (int32_t)k;
}

GSP_INLINE const scalar *GSP_TYPED(gsp_stored_block)(const gsp_pack_source *source, int64_t k, int size) {
    int64_t stored = source->rows.source ? source->rows.source[k] : k;
    return (const scalar *)(stored < 0 ? source->other_values : source->blocks.values) +
           (stored < 0 ? ~stored : stored) * size * size;
}

/* Copies entry k of a pack source, or zeros for k < 0. Element e, by column, goes to to[e * stride]. */
GSP_INLINE void GSP_TYPED(gsp_fetch_block)(const gsp_pack_source *source, gsp_band_walk *band, int64_t k, int size,
                                           scalar *to, int64_t stride) {
    int elements = size * size;
    if (k < 0) {
        GSP_UNROLL
        for (int e = 0; e < elements; e++)
            to[e * stride] = 0;
    } else if (size > 1 && source->scalars.ptr) {
        GSP_UNROLL
        for (int i = 0; i < size; i++)
            GSP_TYPED(gsp_fetch_band_row)(source, band, i, source->rows.index[k] * size, size, to, stride);
    } else {
        const scalar *values = GSP_TYPED(gsp_stored_block)(source, k, size);
        if (size == 1 || source->blocks.row_stride == 1) {
            GSP_UNROLL
            for (int e = 0; e < elements; e++)
                to[e * stride] = values[e];
        } else {
            GSP_UNROLL
            for (int e = 0; e < elements; e++)
                to[(e % size * size + e / size) * stride] = values[e];
        }
    }
}

/* Row i of a lane's sum, slowly, without the zeros: for when the fast sum is NaN, perhaps only by padding. */
GSP_INLINE scalar GSP_TYPED(gsp_sum_without_zeros)(const gsp_packed *p, int32_t s, int32_t lane, int i, const void *x) {
    const gsp_slices *m = &p->slices;
    gsp_slice slice = m->slice[s];
    gsp_lane_columns columns = gsp_read_lane(m->words, slice, m->lanes, lane);
    int64_t next = (p->starts ? p->starts[s] : gsp_first_line(slice.step, s, m->block)) * m->lanes;
    uint32_t all_lanes = UINT32_MAX >> (32 - m->lanes);
    scalar sum = 0;
    for (int64_t step = slice.step, line = step * m->block * m->block; step < m->slice[s + 1].step; step++) {
        if (p->lane_masks) next = gsp_first_line((uint32_t)step, s, m->block) * m->lanes;
        const scalar *xs = (const scalar *)x + (size_t)gsp_next_column(&columns) * (size_t)m->block;
        for (int e = 0, row = 0; e < m->block * m->block; e++, line++) {
            uint32_t stored = p->lane_masks                          ? p->lane_masks[line]
                              : !p->masks || p->masks[step] >> e & 1 ? all_lanes
                                                                     : 0;
            if (row == i && stored >> lane & 1) {
                int64_t at = next + gsp_count_bits(stored << (31 - lane)) - 1;
                scalar value = (scalar)gsp_get_value(p->values, p->type, at);
                if (value != 0) sum += value * *xs;
            }
            next += gsp_count_bits(stored);
            if (++row == m->block) row = 0, xs++;
        }
    }
    return sum;
}

/* Column c of a product, as a product of its own. */
GSP_INLINE gsp_product GSP_TYPED(gsp_product_column)(const gsp_product *product, int c) {
    gsp_product column = *product;
    column.x = (const scalar *)product->x + c * product->x_col;
    column.y = (scalar *)product->y + c * product->y_col;
    column.columns = 1;
    return column;
}

GSP_INLINE scalar *GSP_TYPED(gsp_piece_sums)(const gsp_packed *p, int c) {
    return (scalar *)p->piece_sums + (int64_t)c * (p->slices.count - p->slices.row_slices) * p->slices.block;
}

/* Stores row i of the sum of piece s, for column c: in y if it is its row's only piece, else for join_pieces. */
GSP_INLINE void GSP_TYPED(gsp_store_piece)(const gsp_packed *p, const gsp_product *product, int c, int32_t s, int block,
                                           int i, scalar sum) {
    gsp_slice piece = p->slices.slice[s];
    scalar *y = (scalar *)product->y + c * product->y_col + (int64_t)piece.row * block + i;
    if (gsp_piece_count(&p->slices, piece) == 1)
        GSP_TYPED(gsp_store)(y, sum, (scalar)product->alpha, (scalar)product->beta);
    else
        GSP_TYPED(gsp_piece_sums)(p, c)[(int64_t)(s - p->slices.row_slices) * block + i] = sum;
}

GSP_INLINE void GSP_TYPED(mark_slot)(const mark_slot_args *a, int64_t slot) {
    int64_t row, col, at;
    bool inside = gsp_locate_slot(&a->slots, slot, &row, &col, &at);
    a->position[slot] = inside && !(a->drop_zeros && ((const scalar *)a->slots.blocks.values)[at] == 0);
}

GSP_INLINE void GSP_TYPED(list_slot)(const list_slot_args *a, int64_t slot) {
    int64_t row, col, at, k = a->position[slot];
    if (a->position[slot + 1] == k) return;
    gsp_locate_slot(&a->slots, slot, &row, &col, &at);
    a->row[k] = (int32_t)row;
    a->col[k] = (int32_t)col;
    ((scalar *)a->values)[k] = ((const scalar *)a->slots.blocks.values)[at];
}

GSP_INLINE void GSP_TYPED(sum_run)(const sum_run_args *a, int64_t first) {
    if (!a->position && a->from.size == 1) {
        ((scalar *)a->to.values)[first] = ((const scalar *)a->from.values)[a->source ? a->source[first] : first];
        return;
    }
    if (a->position && a->position[first + 1] == a->position[first]) return;
    int64_t size = a->from.size, end = first + 1;
    while (a->position && end < a->count && a->position[end + 1] == a->position[end])
        end++;
    scalar *to = (scalar *)a->to.values + (a->position ? a->position[first] : first) * size * size;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++) {
            const scalar *from = (const scalar *)a->from.values + i * a->from.row_stride + j * a->from.col_stride;
            scalar sum = from[(a->source ? a->source[first] : first) * size * size];
            for (int64_t k = first + 1; k < end; k++)
                sum += from[(a->source ? a->source[k] : k) * size * size];
            to[i * a->to.row_stride + j * a->to.col_stride] = sum;
        }
}

GSP_INLINE void GSP_TYPED(scatter_entry)(const scatter_entry_args *a, int64_t k) {
    ((scalar *)a->to.blocks.values)[gsp_place_entry(a, k)] = ((const scalar *)a->values)[k];
}

GSP_INLINE void GSP_TYPED(fill_block_row)(const fill_block_row_args *a, int64_t row) {
    int32_t size = a->to.size, block_row = (int32_t)row / size;
    int64_t block = a->blocks.ptr[block_row], end = a->blocks.ptr[block_row + 1];
    scalar *to = (scalar *)a->to.values + (int32_t)row % size * a->to.row_stride;
    for (int64_t k = a->scalars.ptr[row]; k < a->scalars.ptr[row + 1]; k++) {
        int32_t col = a->scalars.index[k];
        block += col - a->blocks.index[block] * size >= size;
        if (col - a->blocks.index[block] * size >= size)
            block = gsp_gallop(a->blocks.index, block + 1, end, col / size);
        to[block * size * size + (col - a->blocks.index[block] * size) * a->to.col_stride] =
            ((const scalar *)a->values)[a->scalars.source ? a->scalars.source[k] : k];
    }
}

GSP_INLINE void GSP_TYPED(spread_block)(const spread_block_args *a, int64_t k) {
    int32_t size = a->from.size, block_row = a->block_row[k], left = a->blocks.index[k] * size;
    int64_t first = a->blocks.ptr[block_row], width = (a->blocks.ptr[block_row + 1] - first) * size;
    const scalar *from = (const scalar *)a->from.values + k * size * size;
    for (int64_t i = 0, at = (first * size + k - first) * size; i < size; i++, at += width)
        for (int32_t j = 0; j < size; j++) {
            a->row[at + j] = block_row * size + (int32_t)i;
            a->col[at + j] = left + j;
            ((scalar *)a->values)[at + j] = from[i * a->from.row_stride + j * a->from.col_stride];
        }
}

GSP_INLINE void GSP_TYPED(pad_diagonal)(const pad_diagonal_args *a, int64_t i) {
    int64_t last = a->rows.count - 1, size = a->blocks.size;
    if (last >= a->rows.ptr[a->rows.rows - 1] && a->rows.index[last] == a->rows.cols - 1)
        ((scalar *)a->blocks.values)[(last + 1) * size * size - 1 - i * (size + 1)] = 1;
}

/* sum[c] += value * x(j, c). `most` is a constant, 1 or GSP_MAX_COLUMNS, which keeps the sums in registers. */
GSP_INLINE void GSP_TYPED(gsp_add_times_x)(const gsp_product *p, int most, scalar value, int64_t j, scalar *sum) {
    const scalar *x = (const scalar *)p->x + (most == 1 ? j : j * p->x_row);
    GSP_UNROLL
    for (int c = 0; c < most; c++)
        if (most == 1 || c < p->columns) sum[c] += value * x[c * p->x_col];
}

GSP_INLINE void GSP_TYPED(gsp_store_row)(const gsp_product *p, int most, int64_t i, const scalar *sum) {
    scalar *y = (scalar *)p->y + (most == 1 ? i : i * p->y_row);
    GSP_UNROLL
    for (int c = 0; c < most; c++)
        if (most == 1 || c < p->columns)
            GSP_TYPED(gsp_store)(y + c * p->y_col, sum[c], (scalar)p->alpha, (scalar)p->beta);
}

/* Plain: y[i] meets column i / row_factor + offset of each diagonal. Transposed: y[j] meets the row_factor rows from
 * (j - offset) * row_factor. Neighbouring items read neighbouring values either way. */
GSP_INLINE void GSP_TYPED(gsp_sum_diagonals)(const multiply_diagonals_args *a, int most, int64_t at) {
    const gsp_diagonals *m = &a->dia;
    const scalar *values = (const scalar *)a->values;
    int64_t col_end = gsp_diagonals_col_end(m);
    scalar sum[GSP_MAX_COLUMNS] = {0};
    if (!a->transposed) {
        int64_t main_col = (int32_t)at / m->row_factor;
        for (int32_t d = 0; d < m->count; d++, values += m->stride) {
            int64_t j = main_col + m->offsets[d];
            if (j >= 0 && j < col_end)
                GSP_TYPED(gsp_add_times_x)(&a->product, most, values[m->column_aligned ? j : at], j, sum);
        }
    } else if (at < col_end) {
        for (int32_t d = 0; d < m->count; d++, values += m->stride) {
            int64_t top = (at - m->offsets[d]) * m->row_factor;
            for (int64_t i = gsp_max(top, 0); i < gsp_min(top + m->row_factor, m->rows); i++)
                GSP_TYPED(gsp_add_times_x)(&a->product, most, values[m->column_aligned ? at : i], i, sum);
        }
    }
    GSP_TYPED(gsp_store_row)(&a->product, most, at, sum);
}

GSP_INLINE void GSP_TYPED(multiply_diagonals)(const multiply_diagonals_args *a, int64_t at) {
    if (a->product.columns == 1)
        GSP_TYPED(gsp_sum_diagonals)(a, 1, at);
    else
        GSP_TYPED(gsp_sum_diagonals)(a, GSP_MAX_COLUMNS, at);
}

GSP_INLINE void GSP_TYPED(join_pieces)(const join_pieces_args *a, int64_t i) {
    const gsp_slices *m = &a->packed.slices;
    gsp_slice piece = m->slice[m->row_slices + i / m->block];
    int64_t pieces = gsp_piece_count(m, piece);
    if (pieces == 1 || gsp_piece_number(m, piece) != 0) return;
    for (int c = 0; c < a->product.columns; c++) {
        scalar sum = 0,
               *y = (scalar *)a->product.y + c * a->product.y_col + (int64_t)piece.row * m->block + i % m->block;
        for (int64_t p = 0; p < pieces; p++)
            sum += GSP_TYPED(gsp_piece_sums)(&a->packed, c)[i + p * m->block];
        GSP_TYPED(gsp_store)(y, sum, (scalar)a->product.alpha, (scalar)a->product.beta);
    }
}
