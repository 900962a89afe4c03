#include "support/systems.h"

enum {
    MOST_LINKS = 14
};

static double *element(const sample *s, int64_t k, int i, int j) {
    return s->values + (k * s->block + (s->order == GSP_ROW_MAJOR ? i : j)) * s->block +
           (s->order == GSP_ROW_MAJOR ? j : i);
}

/* A value that both ends of a link can work out alike. */
static double link_value(uint64_t salt, int64_t row, int64_t col) {
    uint64_t mixed = (salt + (uint64_t)row * 1000003 + (uint64_t)col) * 0x9e3779b97f4a7c15;
    return (double)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 54) / 1024;
}

static bool is_linked(int64_t cell, int64_t other, int n, unsigned traits) {
    int64_t first = cell < other ? cell : other;
    if (n >= 7) return (traits & SYSTEM_TRIANGLES) && link_value(1, first, 0) < 0.1;
    return cell == other || !(traits & SYSTEM_ONE_WAY) || link_value(2, cell, other) > 0.2;
}

static void link_cells(sample *s, int nx, int ny, int nz, unsigned traits) {
    static const int steps[][4] = {{0, 0, -1, 0}, {-1, -1, 0, 7}, {0, -1, 0, 1}, {-1, 0, 0, 2}, {0, 0, 0, 3},
                                   {1, 0, 0, 4},  {0, 1, 0, 5},   {1, 1, 0, 8},  {0, 0, 1, 6}};
    int evens = (nx * ny * nz + 1) / 2;
    bool striped = traits & SYSTEM_STRIPED;
    for (int i = 0; i < nx * ny * nz; s->ptr[++i] = (int32_t)s->count) {
        int cell = !striped ? i : i < evens ? 2 * i : 2 * (i - evens) + 1;
        for (int n = 0; n < COUNT(steps); n++) {
            int x = cell % nx + steps[n][0], y = cell / nx % ny + steps[n][1], z = cell / nx / ny + steps[n][2];
            int other = (z * ny + y) * nx + x;
            if (x >= 0 && x < nx && y >= 0 && y < ny && z >= 0 && z < nz && is_linked(cell, other, steps[n][3], traits))
                s->col[s->count++] = striped ? other / 2 + other % 2 * evens : other;
        }
        int32_t *row = s->col + s->ptr[i], length = (int32_t)s->count - s->ptr[i];
        if (!(traits & SYSTEM_UNTIDY)) continue;
        int32_t first = row[0], at = (int32_t)random_below(length);
        row[0] = row[at], row[at] = first;
        if (one_in(4)) s->col[s->count++] = row[random_below(length)];
    }
}

static void fill_row(sample *s, int64_t cell, int i, uint64_t salt, unsigned traits) {
    int place = traits & SYSTEM_PIVOTS ? (i + 1) % s->block : i;
    double sum = 0, *diagonal = NULL;
    for (int64_t k = s->ptr[cell]; k < s->ptr[cell + 1]; k++)
        for (int j = 0; j < s->block; j++) {
            int64_t row = cell * s->block + i, col = (int64_t)s->col[k] * s->block + j;
            bool mirrored = (traits & SYSTEM_SYMMETRIC) && col < row, zero = (i + j) % 3 == 1;
            double value = zero || row == col ? 0 : link_value(salt, mirrored ? col : row, mirrored ? row : col);
            sum += value;
            *element(s, k, place, j) = -value;
            if (row == col) diagonal = element(s, k, place, j);
        }
    if (diagonal) *diagonal = (float)(1.05 * sum + 0.05);
}

sample grid_system(gsp_type type, int32_t block, int nx, int ny, int nz, unsigned traits) {
    int64_t cells = (int64_t)nx * ny * nz, rows = cells * block - ((traits & SYSTEM_RAGGED) && block > 1);
    sample s = {.format = block == 1 ? GSP_FORMAT_CSR : GSP_FORMAT_BSR,
                .type = type,
                .rows = rows,
                .cols = rows,
                .block = block,
                .order = one_in(2) ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR,
                .ptr = NEW(int32_t, cells + 1),
                .col = NEW(int32_t, cells * MOST_LINKS)};
    link_cells(&s, nx, ny, nz, traits);
    s.value_count = s.count * block * block;
    s.values = NEW(double, s.value_count);
    uint64_t salt = (uint64_t)random_below(1 << 30);
    for (int64_t row = 0; row < cells * block; row++)
        fill_row(&s, row / block, (int)(row % block), salt, traits);
    spoil_padding(&s);
    return s;
}

void vary_system(sample *s) {
    double weaker = 0.75 + random_value() / 8;
    for (int64_t k = 0; k < s->value_count; k++)
        s->values[k] = (float)(s->values[k] * (s->values[k] < 0 ? 2 * weaker : 2));
}

/* A x - b, or A x. Where the terms cancel, long double alone is not enough, so each has its rounding error added. */
static long double *long_product(const sample *s, const double *x, const double *b) {
    int64_t count;
    const entry *entries = list_entries(s, GSP_NORMAL, &count);
    long double *y = NEW(long double, s->rows), *errors = NEW(long double, s->rows);
    for (int64_t i = 0; i < s->rows && b; i++)
        y[i] = -b[i];
    for (const entry *e = entries; e < entries + count; e++) {
        double term = e->value * x[e->col];
        long double sum = y[e->row] + term, part = sum - y[e->row];
        errors[e->row] += (y[e->row] - (sum - part)) + (term - part) + fma(e->value, x[e->col], -term);
        y[e->row] = sum;
    }
    for (int64_t i = 0; i < s->rows; i++)
        y[i] += errors[i];
    return y;
}

double *times(const sample *s, const double *x) {
    const long double *product = long_product(s, x, NULL);
    double *y = NEW(double, s->rows);
    for (int64_t i = 0; i < s->rows; i++)
        y[i] = (double)product[i];
    return y;
}

double *scaled(const double *x, double factor, int64_t count) {
    double *y = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        y[i] = factor * x[i];
    return y;
}

double largest_magnitude(const double *x, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(x[i]));
    return largest;
}

double relative_residual(const sample *s, const double *b, const double *x) {
    const long double *defect = long_product(s, x, b);
    long double residual = 0, norm = 0;
    for (int64_t i = 0; i < s->rows; i++) {
        residual += defect[i] * defect[i];
        norm += (long double)b[i] * b[i];
    }
    return residual == 0 ? 0 : (double)sqrtl(residual / norm);
}

static void eliminate(double *m, int64_t n, int64_t cols, int64_t k, int64_t pivot, const double *multipliers) {
    for (int64_t j = 0; j < cols; j++) {
        double *column = m + j * n, top = column[pivot] / multipliers[pivot];
        for (int64_t i = 0; i < n; i++)
            column[i] -= multipliers[i] * top;
        column[pivot] = column[k];
        column[k] = top;
    }
}

void solve_dense(const double *a, int64_t n, double *b, int64_t cols) {
    double *m = memcpy(NEW(double, n *(n + 1)), a, sizeof *a * (size_t)(n * n)), *multipliers = m + n * n;
    for (int64_t k = 0; k < n; k++) {
        int64_t pivot = k;
        memcpy(multipliers, m + k * n, sizeof *m * (size_t)n);
        for (int64_t i = k; i < n; i++)
            if (fabs(multipliers[i]) > fabs(multipliers[pivot])) pivot = i;
        eliminate(m + k * n, n, n - k, k, pivot, multipliers);
        eliminate(b, n, cols, k, pivot, multipliers);
    }
}

/* c -= a b, where b and c have `cols` columns. */
static void subtract_product(int64_t n, int64_t cols, const double *a, const double *b, double *c) {
    for (int64_t j = 0; j < cols; j++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t i = 0; i < n; i++)
                c[i + j * n] -= a[i + k * n] * b[k + j * n];
}

/* A table of the blocks, by column and NULL where none is stored, with ones on the diagonal beyond the edge. */
static double **table_of_blocks(const sample *s, int64_t cells) {
    int64_t n = s->block, count;
    double **table = NEW(double *, cells *cells), *room = NEW(double, (s->count + cells) * n * n);
    const entry *entries = list_entries(s, GSP_NORMAL, &count);
    for (int64_t i = 0; i < cells; i++, room += n * n)
        table[i * cells + i] = room;
    for (int64_t i = s->rows; i < cells * n; i++)
        table[cells * cells - 1][i % n * (n + 1)] = 1;
    for (const entry *e = entries; e < entries + count; e++) {
        double **block = &table[e->row / n * cells + e->col / n];
        if (!*block) *block = room, room += n * n;
        (*block)[e->row % n + e->col % n * n] += e->value;
    }
    return table;
}

/* In the form L U with a unit U, so that only solves with the diagonal blocks are needed. */
double *reference_incomplete(const sample *s, bool dilu, const double *r) {
    int64_t n = s->block, cells = (s->rows + n - 1) / n;
    double **table = table_of_blocks(s, cells), *z = memcpy(NEW(double, cells *n), r, sizeof *r * (size_t)s->rows);
    for (int64_t i = 0; i < cells; i++) {
        double **row = table + i * cells;
        for (int64_t k = 0; k < i; k++) {
            if (!row[k]) continue;
            subtract_product(n, 1, row[k], z + k * n, z + i * n);
            for (int64_t j = k + 1; j < cells; j++)
                if (row[j] && table[k * cells + j] && (j == i || !dilu))
                    subtract_product(n, n, row[k], table[k * cells + j], row[j]);
        }
        if (!row[i]) abort();
        solve_dense(row[i], n, z + i * n, 1);
        for (int64_t j = i + 1; j < cells; j++)
            if (row[j]) solve_dense(row[i], n, row[j], n);
    }
    for (int64_t i = cells - 1; i >= 0; i--)
        for (int64_t j = i + 1; j < cells; j++)
            if (table[i * cells + j]) subtract_product(n, 1, table[i * cells + j], z + j * n, z + i * n);
    return z;
}

sample read_sample(const char *path) {
    gsp_context *cpu;
    gsp_matrix *read;

    OK(gsp_context_create("cpu", &cpu));
    OK(gsp_matrix_read(cpu, path, NULL, &read));
    sample s = download_sample(read);
    gsp_matrix_destroy(read);
    gsp_context_destroy(cpu);
    return s;
}

double *read_vector(const char *path) {
    sample s = read_sample(path);
    return dense_of(&s, GSP_NORMAL);
}

gsp_solve_result solve_and_check(gsp_solver *solver, const sample *s, const double *b, double *x) {
    gsp_solve_result result;
    gsp_solver_info info;
    gsp_dense device_b = to_device(b, s->rows, s->type), device_x = to_device(x, s->rows, s->type);
    OK(gsp_solver_get_info(solver, &info));
    trap_until_checked();
    gsp_status status = gsp_solve(solver, device_b, device_x, &result);
    check_status(status, result.outcome <= GSP_OUTCOME_CONVERGED ? GSP_OK : GSP_ERROR_NOT_CONVERGED, "", __FILE__,
                 __LINE__);
    memcpy(x, from_view(device_x), sizeof *x * (size_t)s->rows);
    IN_RANGE(result.iterations, 0, info.max_iterations);
    double residual = relative_residual(s, from_view(device_b), x);
    if (result.outcome == GSP_OUTCOME_CONVERGED)
        assert_true(result.residual <= info.tolerance && residual <= info.tolerance);
    if (!isfinite(result.residual)) return result;
    CLOSE(&result.residual, &residual, 1, residual / 20 + 100 * EPSILON(s->type));
    assert_true(result.residual <= fmax(result.initial_residual, info.tolerance));
    return result;
}

gsp_solve_result solve_once(gsp_matrix *matrix, const sample *s, gsp_solver_options options, const double *b) {
    gsp_solver *solver;
    OK(gsp_solver_create(matrix, &options, &solver));
    gsp_solve_result result = solve_and_check(solver, s, b, NEW(double, s->rows));
    gsp_solver_destroy(solver);
    return result;
}
