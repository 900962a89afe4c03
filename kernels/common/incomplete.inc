/* One row of the factorisation and of the sweeps that incomplete.h describes, for one scalar type. `n` is the block
 * size: a constant where the caller can make it one, which puts the small arrays in registers.
 *
 * The factorisation takes every block as if it were stored by column. Blocks by row are then transposes, for which it
 * multiplies in the reverse order. */

GSP_INLINE scalar *GSP_TYPED(gsp_source_block)(int n, const gsp_factoring *f, int32_t source) {
    return (scalar *)(source < 0 ? f->factors.own : f->matrix.values) +
           (int64_t)(source < 0 ? ~source : source) * n * n;
}

/* Moves D^-1 of a row, which is always kept by column, to a block like the matrix's, or `back`. */
GSP_INLINE void GSP_TYPED(gsp_move_inverse)(int n, const gsp_factoring *f, int32_t row, bool back, scalar *block) {
    int64_t lanes = f->factors.lanes, lane = row & (lanes - 1);
    scalar *inverse = (scalar *)f->factors.inverses + (row - lane) * n * n + lane;
    for (ptrdiff_t j = 0; j < n; j++)
        for (ptrdiff_t i = 0; i < n; i++) {
            scalar *kept = inverse + (n == 1 ? 0 : (i * f->matrix.row_stride + j * f->matrix.col_stride) * lanes);
            if (back)
                *kept = block[i + j * n];
            else
                block[i + j * n] = *kept;
        }
}

GSP_INLINE void GSP_TYPED(gsp_multiply_columns)(int n, const scalar *a, const scalar *b, bool subtract, scalar *c) {
    for (ptrdiff_t j = 0; j < n; j++)
        for (ptrdiff_t i = 0; i < n; i++) {
            scalar sum = a[i] * b[j * n];
            for (ptrdiff_t k = 1; k < n; k++)
                sum += a[i + k * n] * b[k + j * n];
            c[i + j * n] = subtract ? c[i + j * n] - sum : sum;
        }
}

/* c = a b, or c -= a b. */
GSP_INLINE void GSP_TYPED(gsp_multiply_blocks)(int n, const gsp_factoring *f, const scalar *a, const scalar *b,
                                               bool subtract, scalar *c) {
    if (n == 1 || f->matrix.row_stride == 1)
        GSP_TYPED(gsp_multiply_columns)(n, a, b, subtract, c);
    else
        GSP_TYPED(gsp_multiply_columns)(n, b, a, subtract, c);
}

GSP_INLINE void GSP_TYPED(gsp_swap_lines)(int n, scalar *a, scalar *b, int step) {
    for (ptrdiff_t i = 0; i < n; i++) {
        scalar kept = a[i * step];
        a[i * step] = b[i * step];
        b[i * step] = kept;
    }
}

GSP_INLINE scalar GSP_TYPED(gsp_abs)(scalar value) {
    return (scalar)fabs((double)value);
}

/* Gauss-Jordan with partial pivoting, in place and by column. No address depends on a pivot, so that the block can
 * stay in registers. A zero pivot leaves values that are not finite. */
GSP_INLINE void GSP_TYPED(gsp_invert_block)(int n, scalar *a, scalar *pivots) {
    for (ptrdiff_t k = 0; k < n; k++) {
        scalar *column = a + k * n, largest = GSP_TYPED(gsp_abs)(column[k]);
        pivots[k] = (scalar)k;
        for (ptrdiff_t i = k + 1; i < n; i++)
            if (GSP_TYPED(gsp_abs)(column[i]) > largest) largest = GSP_TYPED(gsp_abs)(column[i]), pivots[k] = (scalar)i;
        for (ptrdiff_t i = k + 1; i < n; i++)
            if (pivots[k] == (scalar)i) GSP_TYPED(gsp_swap_lines)(n, a + k, a + i, n);
        scalar reciprocal = 1 / column[k];
        for (ptrdiff_t j = 0; j < n; j++) {
            if (j == k) continue;
            scalar factor = a[k + j * n] * reciprocal;
            for (ptrdiff_t i = 0; i < n; i++)
                a[i + j * n] = i == k ? factor : a[i + j * n] - column[i] * factor;
        }
        for (ptrdiff_t i = 0; i < n; i++)
            column[i] = i == k ? reciprocal : -column[i] * reciprocal;
    }
    for (ptrdiff_t k = n - 2; k >= 0; k--)
        for (ptrdiff_t j = k + 1; j < n; j++)
            if (pivots[k] == (scalar)j) GSP_TYPED(gsp_swap_lines)(n, a + k * n, a + j * n, 1);
}

/* Starts the own blocks on one side of row i as the matrix's. Returns whether there are any. */
GSP_INLINE bool GSP_TYPED(gsp_start_own_blocks)(int n, const gsp_factoring *f, const gsp_rows *side, int32_t i) {
    bool found = false;
    for (int64_t k = side->ptr[i], end = side->ptr[i + 1]; k < end; k++) {
        int32_t source = side->source[k];
        if (source >= 0) continue;
        const scalar *given = GSP_TYPED(gsp_source_block)(n, f, f->origin[~source]);
        scalar *own = GSP_TYPED(gsp_source_block)(n, f, source);
        for (int e = 0; e < n * n; e++)
            own[e] = given[e];
        found = true;
    }
    return found;
}

/* Subtracts `multiplier` times row j of U from the entries `begin` to end - 1 of one side of a row. */
GSP_INLINE void GSP_TYPED(gsp_eliminate)(int n, const gsp_factoring *f, const scalar *multiplier, int32_t j,
                                         const gsp_rows *side, int64_t begin, int64_t end) {
    const gsp_rows *upper = &f->factors.upper;
    for (int64_t k = upper->ptr[j]; gsp_next_match(upper->index, &k, upper->ptr[j + 1], side->index, &begin, end);
         k++, begin++)
        GSP_TYPED(gsp_multiply_blocks)
    (n, f, multiplier, GSP_TYPED(gsp_source_block)(n, f, upper->source[k]), true,
     GSP_TYPED(gsp_source_block)(n, f, side->source[begin]));
}

/* The same for both sides, whose entries are in `table`. */
GSP_INLINE void GSP_TYPED(gsp_eliminate_by_table)(int n, const gsp_factoring *f, const scalar *multiplier, int32_t j,
                                                  const gsp_row_table *table) {
    const gsp_rows *upper = &f->factors.upper;
    for (int64_t k = upper->ptr[j], end = upper->ptr[j + 1]; k < end; k++) {
        uint32_t slot = gsp_table_slot(upper->index[k]);
        if (table->col[slot] != upper->index[k]) continue;
        scalar *to = GSP_TYPED(gsp_source_block)(n, f, table->source[slot]);
        GSP_TYPED(gsp_multiply_blocks)(n, f, multiplier, GSP_TYPED(gsp_source_block)(n, f, upper->source[k]), true, to);
    }
}

/* Inverts d into D^-1, with `sizes` for scratch. */
GSP_INLINE void GSP_TYPED(gsp_finish_row)(int n, const gsp_factoring *f, int32_t i, const scalar *given, scalar *d,
                                          scalar *sizes, scalar *pivots) {
    bool ragged = f->edge < n && f->row[i] == f->last_row;
    scalar total = 0, sensitivity = 0;
    for (int c = 0; c < n && ragged; c++)
        for (int r = 0; r < n; r++)
            if (r >= f->edge || c >= f->edge) d[r + c * n] = (scalar)(r == c);
    for (int c = 0; c < n; c++)
        for (int r = 0; r < n; r++)
            sizes[c + r * n] =
                GSP_TYPED(gsp_abs)(d[r + c * n]) + (given && !ragged ? GSP_TYPED(gsp_abs)(given[r + c * n]) : 0);
    GSP_TYPED(gsp_invert_block)(n, d, pivots);
    for (int e = 0; e < n * n; e++)
        sensitivity += GSP_TYPED(gsp_abs)(d[e]) * sizes[e];
    bool usable = gsp_is_usable_pivot(sensitivity, SCALAR_LIMIT(EPSILON));
    if (!usable || ragged) {
        for (int e = 0; e < n * n; e++) {
            total += 0 * sizes[e];
            if (!usable || e % n >= f->edge) d[e] = 0;
        }
        if (!usable) gsp_atomic_min(total == 0 ? f->first_singular : f->first_not_finite, (uint32_t)f->row[i]);
    }
    GSP_TYPED(gsp_move_inverse)(n, f, i, true, d);
}

/* d, w and v are scratch, a block each. There need be no `table`. */
GSP_INLINE void GSP_TYPED(gsp_factor_row)(int n, const gsp_factoring *f, int32_t i, gsp_row_table *table, scalar *d,
                                          scalar *w, scalar *v) {
    const gsp_rows *lower = &f->factors.lower, *upper = &f->factors.upper;
    int32_t source = f->factors.diagonal[i];
    if (source == GSP_FILLER_ROW) return;
    bool changes = false;
    if (f->factors.own) {
        changes = GSP_TYPED(gsp_start_own_blocks)(n, f, lower, i);
        changes = (GSP_TYPED(gsp_start_own_blocks)(n, f, upper, i) || changes) && f->changes_blocks;
    }
    bool by_table = table && changes && gsp_fill_table(table, &f->factors, i);
    const scalar *given = source == GSP_NO_BLOCK ? NULL : GSP_TYPED(gsp_source_block)(n, f, source);
    for (int e = 0; e < n * n; e++)
        d[e] = given ? given[e] : 0;
    for (int64_t k = lower->ptr[i], end = lower->ptr[i + 1]; k < end; k++) {
        int32_t j = lower->index[k], mirror = f->factors.mirror[k];
        if (mirror == GSP_NO_BLOCK && !changes) continue;
        GSP_TYPED(gsp_move_inverse)(n, f, j, false, v);
        GSP_TYPED(gsp_multiply_blocks)(n, f, GSP_TYPED(gsp_source_block)(n, f, lower->source[k]), v, false, w);
        if (mirror != GSP_NO_BLOCK)
            GSP_TYPED(gsp_multiply_blocks)(n, f, w, GSP_TYPED(gsp_source_block)(n, f, mirror), true, d);
        if (by_table && upper->ptr[j + 1] - upper->ptr[j] <= GSP_LONGEST_TABLE_ROW) {
            GSP_TYPED(gsp_eliminate_by_table)(n, f, w, j, table);
            continue;
        }
        if (!changes) continue;
        GSP_TYPED(gsp_eliminate)(n, f, w, j, lower, k + 1, end);
        GSP_TYPED(gsp_eliminate)(n, f, w, j, upper, upper->ptr[i], upper->ptr[i + 1]);
    }
    if (by_table) gsp_clear_table(table, &f->factors, i);
    GSP_TYPED(gsp_finish_row)(n, f, i, given, d, w, v);
}

/* Row i of a sweep over factors that are not packed. `sum` is scratch. */
GSP_INLINE void GSP_TYPED(gsp_sweep_row)(int n, const gsp_sweep *s, bool backward, int32_t i, scalar *sum) {
    const gsp_factors *f = &s->factors;
    const int32_t *ptr = backward ? f->upper.ptr : f->lower.ptr, *index = backward ? f->upper.index : f->lower.index;
    const scalar *values = (const scalar *)f->own + (backward ? (int64_t)f->lower.count * n * n : 0);
    const scalar *inverse = (const scalar *)f->inverses + (int64_t)i * n * n;
    scalar *z = (scalar *)s->z;
    for (int r = 0; r < n; r++)
        sum[r] = backward ? 0 : ((const scalar *)s->r)[(int64_t)i * n + r];
    /* The nearest row, which was finished last, comes last. */
    for (int64_t left = ptr[i + 1] - ptr[i], k = backward ? ptr[i + 1] - 1 : ptr[i]; left > 0;
         left--, k += backward ? -1 : 1)
        for (int c = 0; c < n; c++) {
            scalar known = z[(int64_t)index[k] * n + c];
            for (int r = 0; r < n; r++)
                sum[r] -= values[k * n * n + r * s->row_stride + c * s->col_stride] * known;
        }
    for (int r = 0; r < n; r++) {
        scalar result = inverse[r] * sum[0];
        for (int c = 1; c < n; c++)
            result += inverse[r + c * n] * sum[c];
        z[(int64_t)i * n + r] = backward ? z[(int64_t)i * n + r] + result : result;
    }
}

/* The two again with their scratch. `constant` is the block size, up to GSP_LARGEST_STACK_BLOCK; or 0 for any. */
GSP_INLINE void GSP_TYPED(gsp_factor_sized_row)(int constant, const gsp_factoring *f, int32_t i, gsp_row_table *table) {
    scalar d[GSP_LARGEST_STACK_BLOCK * GSP_LARGEST_STACK_BLOCK], w[GSP_LARGEST_STACK_BLOCK * GSP_LARGEST_STACK_BLOCK],
        v[GSP_LARGEST_STACK_BLOCK * GSP_LARGEST_STACK_BLOCK];
    int n = f->factors.block;
    if (constant) {
        GSP_TYPED(gsp_factor_row)(constant, f, i, table, d, w, v);
        return;
    }
    scalar *work = (scalar *)f->factors.work + i * gsp_row_work(n);
    GSP_TYPED(gsp_factor_row)(n, f, i, table, work, work + n * n, work + 2 * (int64_t)n * n);
}

GSP_INLINE void GSP_TYPED(gsp_sweep_sized_row)(int constant, const gsp_sweep *s, bool backward, int32_t i) {
    scalar sum[GSP_LARGEST_STACK_BLOCK];
    int n = s->factors.block;
    if (constant)
        GSP_TYPED(gsp_sweep_row)(constant, s, backward, i, sum);
    else
        GSP_TYPED(gsp_sweep_row)(n, s, backward, i, (scalar *)s->factors.work + i * gsp_row_work(n));
}
