/* LU, inverse, Cholesky and QR of one small matrix, by column with leading dimension `ld`, by a team of threads.
 *
 * The includer defines `cell`, CELL(name) and CELL_FUNCTION, and the functions that cell_scalar.inc does. On a GPU a
 * cell is a scalar and the team shares rows or columns. On a CPU the team is one thread, and a cell is a vector that
 * holds one element of several matrices; so pivots and statuses are cells too, and nothing branches on a value.
 *
 * Every member of the team reaches the same pivots and status, by reading the same values. */

/* y[i] -= sum over p < count of a(i, p) x[p], for i < n, which is a constant of at most 4. */
CELL_FUNCTION void CELL(subtract_together)(cell *y, ptrdiff_t y_step, const cell *a, ptrdiff_t a_row, ptrdiff_t a_col,
                                           const cell *x, ptrdiff_t x_step, int n, int count) {
    cell sum[4];
    GSP_UNROLL
    for (int i = 0; i < n; i++)
        sum[i] = y[i * y_step];
    GSP_OVERLAP_LOADS
    for (int p = 0; p < count; p++, a += a_col, x += x_step) {
        GSP_UNROLL
        for (int i = 0; i < n; i++)
            sum[i] -= a[i * a_row] * *x;
    }
    GSP_UNROLL
    for (int i = 0; i < n; i++)
        y[i * y_step] = sum[i];
}

/* The same for any n. Nearly all the arithmetic is here. A lone thread forms several sums at once, to overlap them. */
CELL_FUNCTION void CELL(subtract_products)(gsp_team team, cell *y, int y_step, const cell *a, int a_row, int a_col,
                                           const cell *x, int x_step, int n, int count) {
    int i = team.member;
    if (count == 0) return;
    for (; CELL_IS_ALONE && i + 4 <= n; i += 4)
        CELL(subtract_together)(y + i * y_step, y_step, a + i * a_row, a_row, a_col, x, x_step, 4, count);
    if (CELL_IS_ALONE && i + 2 <= n) {
        CELL(subtract_together)(y + i * y_step, y_step, a + i * a_row, a_row, a_col, x, x_step, 2, count);
        i += 2;
    }
    for (; i < n; i += team.width)
        CELL(subtract_together)(y + i * y_step, y_step, a + i * a_row, a_row, a_col, x, x_step, 1, count);
}

/* Keeps an earlier failure. Else notes one if `pivot` is not finite, or not above its rounding error `noise`. */
CELL_FUNCTION cell CELL(judge)(cell status, cell pivot, cell noise, int failure) {
    cell zero = CELL(constant)(0);
    cell verdict = CELL(if_greater)(pivot, noise, zero, CELL(constant)((scalar)failure));
    verdict =
        CELL(if_greater)(CELL(constant)(INFINITY), CELL(abs)(pivot), verdict, CELL(constant)(GSP_ITEM_NOT_FINITE));
    return CELL(if_greater)(status, zero, status, verdict);
}

/* For a sum of n terms. The errors of many terms partly cancel. */
CELL_FUNCTION scalar CELL(tolerance)(int n) {
    double terms = n <= GSP_SMALL_ITEM ? n + 2 : GSP_SMALL_ITEM + sqrt((double)n);
    return (scalar)(terms * SCALAR_LIMIT(EPSILON));
}

/* Crout's order: step k completes column k of L and row k of U. A pivot is judged against the terms that were
 * subtracted to give it, so scaling the rows or columns does not change the verdict. */
CELL_FUNCTION cell CELL(factor_lu)(gsp_team team, cell *a, int ld, int n, cell *pivots) {
    cell status = CELL(constant)(0);
    for (int k = 0; k < n; k++) {
        cell *column = a + k * ld, pivot = CELL(constant)((scalar)k), noise = CELL(constant)(0);
        CELL(subtract_products)(team, column + k, 1, a + k, 1, ld, column, 1, n - k, k);
        gsp_team_sync(team);
        cell largest = CELL(abs)(column[k]);
        GSP_OVERLAP_LOADS
        for (int i = k + 1; i < n; i++) {
            cell size = CELL(abs)(column[i]);
            pivot = CELL(if_greater)(size, largest, CELL(constant)((scalar)i), pivot);
            largest = CELL(max)(size, largest);
        }
        gsp_team_sync(team);
        CELL(swap_lines)(team, a, 1, ld, n, k, pivot);
        if (team.member == 0) pivots[k] = pivot;
        gsp_team_sync(team);
        GSP_OVERLAP_LOADS
        for (int p = 0; p < k; p++)
            noise += CELL(abs)(a[k + p * ld] * column[p]);
        status = CELL(judge)(status, CELL(abs)(column[k]), CELL(max)(noise * CELL(tolerance)(n), CELL(tiny)()),
                             GSP_ITEM_SINGULAR);
        /* A true division: with a reciprocal, a row that repeats the pivot's would not cancel exactly. */
        cell divisor = column[k];
        for (int i = k + 1 + team.member; i < n; i += team.width)
            column[i] /= divisor;
        if (k + 1 < n) CELL(subtract_products)(team, column + ld + k, ld, column + ld, ld, 1, a + k, ld, n - k - 1, k);
        gsp_team_sync(team);
    }
    return status;
}

/* From the LU factors: inverts U, solves X L = inverse(U), and undoes the pivoting on the columns. */
CELL_FUNCTION void CELL(invert_factors)(gsp_team team, cell *a, int ld, int n, const cell *pivots, cell *work) {
    for (int j = 0; j < n; j++) {
        cell *column = a + j * ld, reciprocal = 1 / column[j];
        for (int i = team.member; i < j; i += team.width)
            work[i] = column[i] * reciprocal;
        gsp_team_sync(team);
        for (int i = team.member; i <= j; i += team.width) {
            cell sum = i == j ? reciprocal : CELL(constant)(0);
            GSP_OVERLAP_LOADS
            for (int p = i; p < j; p++)
                sum -= a[i + p * ld] * work[p];
            column[i] = sum;
        }
        gsp_team_sync(team);
    }
    for (int j = n - 2; j >= 0; j--) {
        cell *column = a + j * ld;
        for (int i = j + 1 + team.member; i < n; i += team.width)
            work[i] = column[i], column[i] = CELL(constant)(0);
        gsp_team_sync(team);
        CELL(subtract_products)(team, column, 1, column + ld, 1, ld, work + j + 1, 1, n, n - j - 1);
        gsp_team_sync(team);
    }
    for (int j = n - 2; j >= 0; j--)
        CELL(swap_lines)(team, a, ld, 1, n, j, pivots[j]);
    gsp_team_sync(team);
}

CELL_FUNCTION cell CELL(factor_cholesky)(gsp_team team, cell *a, int ld, int n) {
    cell status = CELL(constant)(0);
    for (int k = 0; k < n; k++) {
        cell *column = a + k * ld, given = column[k];
        gsp_team_sync(team);
        CELL(subtract_products)(team, column + k, 1, a + k, 1, ld, a + k, ld, n - k, k);
        gsp_team_sync(team);
        status = CELL(judge)(status, column[k], CELL(abs)(given) * CELL(tolerance)(n), GSP_ITEM_NOT_POSITIVE);
        cell root = CELL(sqrt)(CELL(abs)(column[k])), reciprocal = 1 / root;
        gsp_team_sync(team);
        for (int i = k + team.member; i < n; i += team.width)
            column[i] = i == k ? root : column[i] * reciprocal;
        gsp_team_sync(team);
    }
    return status;
}

/* Step k reflects column k onto its top k + 1 rows by I - tau v v^T, with v[k] = 1 and the rest of v stored below. */
CELL_FUNCTION cell CELL(factor_qr)(gsp_team team, cell *a, int ld, int rows, int cols, cell *taus, cell *work) {
    cell zero = CELL(constant)(0), status = CELL(constant)(rows < cols ? GSP_ITEM_RANK_DEFICIENT : GSP_ITEM_OK);
    for (int k = 0; k < rows && k < cols; k++) {
        cell *v = a + k * ld, largest = CELL(tiny)(), above = zero, below = zero, top = v[k];
        GSP_OVERLAP_LOADS
        for (int i = 0; i < rows; i++)
            largest = CELL(max)(CELL(abs)(v[i]), largest);
        cell scale = 1 / largest; /* so that no square overflows */
        GSP_OVERLAP_LOADS
        for (int i = 0; i < k; i++)
            above += (v[i] * scale) * (v[i] * scale);
        GSP_OVERLAP_LOADS
        for (int i = k + 1; i < rows; i++)
            below += (v[i] * scale) * (v[i] * scale);
        cell norm = CELL(sqrt)(below + (top * scale) * (top * scale));
        status = CELL(judge)(status, norm + 0 * above, CELL(sqrt)(above) * (4 * CELL(tolerance)(rows)),
                             GSP_ITEM_RANK_DEFICIENT);
        cell diagonal = CELL(if_greater)(below, zero, CELL(if_greater)(zero, top, norm, -norm) * largest, top);
        cell tau = CELL(if_greater)(below, zero, (diagonal - top) / diagonal, zero);
        cell reciprocal = CELL(if_greater)(below, zero, 1 / (top - diagonal), zero);
        gsp_team_sync(team);
        for (int i = k + team.member; i < rows; i += team.width)
            v[i] = i == k ? diagonal : v[i] * reciprocal;
        for (int j = k + 1 + team.member; j < cols; j += team.width)
            work[j] = -a[k + j * ld];
        if (team.member == 0) taus[k] = tau;
        gsp_team_sync(team);
        if (k + 1 < cols) CELL(subtract_products)
        (team, work + k + 1, 1, v + ld + k + 1, ld, 1, v + k + 1, 1, cols - k - 1, rows - k - 1);
        for (int j = k + 1 + team.member; j < cols; j += team.width) {
            cell *column = a + j * ld, amount = tau * work[j];
            column[k] += amount;
            for (int i = k + 1; i < rows; i++)
                column[i] += amount * v[i];
        }
        gsp_team_sync(team);
    }
    return status;
}

CELL_FUNCTION cell CELL(factor)(gsp_team team, const gsp_batch_job *job, cell *a, int ld, int rows, int cols,
                                cell *factors, cell *work) {
    if (job->factorization == GSP_QR) return CELL(factor_qr)(team, a, ld, rows, cols, factors, work);
    if (job->factorization == GSP_CHOLESKY) return CELL(factor_cholesky)(team, a, ld, rows);
    cell status = CELL(factor_lu)(team, a, ld, rows, factors);
    if (job->task != GSP_TASK_INVERT) return status;
    CELL(invert_factors)(team, a, ld, rows, factors, work);
    /* The inverse of finite factors can still overflow. 0 times anything but a finite number is NaN. */
    for (int i = team.member; i < rows; i += team.width) {
        cell probe = CELL(constant)(0);
        GSP_OVERLAP_LOADS
        for (int j = 0; j < rows; j++)
            probe += 0 * a[i + j * ld];
        work[i] = probe;
    }
    gsp_team_sync(team);
    cell one = CELL(constant)(1);
    for (int i = 0; i < rows; i++)
        one += work[i];
    return CELL(judge)(status, one, CELL(constant)(0), GSP_ITEM_NOT_FINITE);
}
