/* factor.inc with scalars for cells, and the work on whole items that the CPU and the GPU share. */
#define cell scalar

CELL_FUNCTION cell CELL(constant)(scalar value) {
    return value;
}

/* The smallest number whose reciprocal is safe. */
CELL_FUNCTION cell CELL(tiny)(void) {
    return SCALAR_LIMIT(MIN);
}

CELL_FUNCTION cell CELL(if_greater)(cell a, cell b, cell then, cell otherwise) {
    return a > b ? then : otherwise;
}

CELL_FUNCTION cell CELL(max)(cell a, cell b) {
    return a > b ? a : b;
}

CELL_FUNCTION cell CELL(abs)(cell a) {
    return (scalar)fabs((double)a);
}

CELL_FUNCTION cell CELL(sqrt)(cell a) {
    return (scalar)sqrt((double)a);
}

/* Swaps lines k and `other` of n elements. Lines are `across` apart, their elements `along`. */
CELL_FUNCTION void CELL(swap_lines)(gsp_team team, cell *a, int across, int along, int n, int k, cell other) {
    for (int i = team.member; i < n; i += team.width) {
        cell kept = a[k * across + i * along];
        a[k * across + i * along] = a[(int)other * across + i * along];
        a[(int)other * across + i * along] = kept;
    }
}

#include "common/factor.inc"
#undef cell

CELL_FUNCTION void CELL(factor_in_place)(gsp_team team, const gsp_batch_job *job, int64_t item) {
    int rows = job->a.shapes[2 * item], cols = job->a.shapes[2 * item + 1];
    scalar status =
        CELL(factor)(team, job, (scalar *)job->a.values + job->a.offsets[item], rows, rows, cols,
                     (scalar *)job->factors + job->col_offsets[item], (scalar *)job->work + job->col_offsets[item]);
    if (team.member == 0) gsp_record_outcome(job, item, (int32_t)status);
}

/* Solves in place with the triangle whose element (i, k) is a[i * a_row + k * a_col]. */
CELL_FUNCTION void CELL(substitute)(gsp_team team, const scalar *a, int a_row, int a_col, int n, bool lower, bool unit,
                                    scalar *b) {
    for (int step = 0; step < n; step++) {
        int k = lower ? step : n - 1 - step, end = lower ? n : k;
        scalar x = unit ? b[k] : b[k] / a[k * a_row + k * a_col];
        gsp_team_sync(team);
        if (team.member == 0) b[k] = x;
        for (int i = (lower ? k + 1 : 0) + team.member; i < end; i += team.width)
            b[i] -= a[i * a_row + k * a_col] * x;
        gsp_team_sync(team);
    }
}

CELL_FUNCTION void CELL(reflect)(gsp_team team, const scalar *a, int rows, int cols, const scalar *taus, scalar *b) {
    for (int k = 0; k < cols; k++) {
        const scalar *v = a + k * rows;
        scalar dot = b[k];
        GSP_OVERLAP_LOADS
        for (int i = k + 1; i < rows; i++)
            dot += v[i] * b[i];
        gsp_team_sync(team);
        for (int i = k + team.member; i < rows; i += team.width)
            b[i] -= taus[k] * dot * (i == k ? 1 : v[i]);
        gsp_team_sync(team);
    }
}

/* Where there are at least as many right-hand sides as rows, each member of the team solves some alone. */
CELL_FUNCTION void CELL(solve_item)(gsp_team whole, const gsp_batch_job *job, int64_t item) {
    int holds = job->holds[item];
    if (!holds) return;
    int rows = job->a.shapes[2 * item], cols = job->a.shapes[2 * item + 1];
    const scalar *a = (const scalar *)job->a.values + job->a.offsets[item];
    const scalar *factors = (const scalar *)job->factors + job->col_offsets[item];
    int sides = job->b.shapes[2 * item + 1];
    bool works_alone = sides >= rows;
    gsp_team alone = {0, 1}, team = works_alone ? alone : whole;
    for (int j = works_alone ? whole.member : 0; j < sides; j += works_alone ? whole.width : 1) {
        scalar *b = (scalar *)job->b.values + job->b.offsets[item] + j * rows;
        for (int k = 0; k < rows && holds == GSP_LU; k++)
            CELL(swap_lines)(team, b, 1, 1, 1, k, factors[k]);
        gsp_team_sync(team);
        if (holds == GSP_QR)
            CELL(reflect)(team, a, rows, cols, factors, b);
        else
            CELL(substitute)(team, a, 1, rows, rows, true, holds == GSP_LU, b);
        if (holds == GSP_CHOLESKY)
            CELL(substitute)(team, a, rows, 1, rows, false, false, b);
        else
            CELL(substitute)(team, a, 1, rows, cols, false, false, b);
    }
}

/* The team shares the elements of c. */
CELL_FUNCTION void CELL(multiply_item)(gsp_team team, const gsp_batch_job *job, int64_t item) {
    gsp_item_product p = gsp_product_of_item(job, item);
    const scalar *a = (const scalar *)job->a.values + job->a.offsets[item],
                 *b = (const scalar *)job->b.values + job->b.offsets[item];
    scalar *c = (scalar *)job->c.values + job->c.offsets[item];
    if (p.m == 0) return;
    for (int i = team.member % p.m, j = team.member / p.m, down = team.width % p.m, across = team.width / p.m;
         j < p.n;) {
        scalar sum = 0;
        GSP_OVERLAP_LOADS
        for (int n = 0; n < p.k; n++)
            sum += a[i * p.a_row + n * p.a_col] * b[n * p.b_row + j * p.b_col];
        GSP_TYPED(gsp_store)(c + i + j * p.m, sum, (scalar)job->alpha, (scalar)job->beta);
        i += down, j += across;
        if (i >= p.m) i -= p.m, j++;
    }
}
