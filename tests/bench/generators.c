#include "generators.h"

#include "support/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t seed = 2027;

static bench_matrix with_room(int32_t block, int64_t rows, int64_t count) {
    return (bench_matrix){.block = block,
                          .rows = (int32_t)rows,
                          .cols = (int32_t)rows,
                          .ptr = bench_allocate(rows + 1, sizeof(int32_t)),
                          .col = bench_allocate(count, sizeof(int32_t))};
}

static bench_matrix make_grid(int32_t block, int points, int64_t side, double inactive) {
    int64_t layers = points == 5 ? 1 : side, cells = side * side * layers, active = 0;
    int32_t *number = bench_allocate(cells, sizeof *number);
    for (int64_t cell = 0; cell < cells; cell++)
        number[cell] = random_fraction(&seed) < inactive ? -1 : (int32_t)active++;
    bench_matrix m = with_room(block, active, active * points);
    for (int64_t cell = 0; cell < cells; cell++) {
        if (number[cell] < 0) continue;
        for (int n = 0; n < 27; n++) {
            int di = n % 3 - 1, dj = n / 3 % 3 - 1, dk = n / 9 - 1;
            int64_t i = cell % side + di, j = cell / side % side + dj, k = cell / side / side + dk;
            if (points != 27 && abs(di) + abs(dj) + abs(dk) > 1) continue;
            if (i < 0 || i >= side || j < 0 || j >= side || k < 0 || k >= layers) continue;
            if (number[(k * side + j) * side + i] >= 0) m.col[m.count++] = number[(k * side + j) * side + i];
        }
        m.ptr[number[cell] + 1] = m.count;
    }
    free(number);
    return m;
}

static int compare(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static bench_matrix make_power_law(int64_t rows) {
    enum {
        ROOM_PER_ROW = 16,
        NEAR = 2000
    };
    bench_matrix m = with_room(1, rows, rows * ROOM_PER_ROW);
    for (int64_t i = 0; i < rows; i++) {
        int64_t length = (int64_t)fmin(3 * pow(1 - random_fraction(&seed), -1 / 1.3), (double)rows / 10);
        bench_require(m.count + length <= rows * ROOM_PER_ROW, "too few rows for a power law");
        int32_t *col = m.col + m.count;
        for (int64_t k = 0; k < length; k++) {
            uint64_t r = next_random(&seed);
            col[k] = (int32_t)((r & 1 ? (uint64_t)i + (r >> 1) % NEAR : r >> 1) % (uint64_t)rows);
        }
        qsort(col, (size_t)length, sizeof *col, compare);
        for (int64_t k = 0, last = -1; k < length; k++)
            if (col[k] != last) last = m.col[m.count++] = col[k];
        m.ptr[i + 1] = m.count;
    }
    return m;
}

static void add_flux(const bench_matrix *m, int64_t row, int64_t col, int c, int unknown, double value) {
    int64_t k = m->ptr[row];
    while (m->col[k] != col)
        k++;
    m->values[(k * m->block + c) * m->block + unknown] += value;
}

/* The Jacobian of a mass balance for each of `block` components, whose unknowns are a pressure and then saturations.
 * Permeability varies by a factor of 10^4 from cell to cell, and a flux depends on the saturations upstream only. */
static void fill_flow(const bench_matrix *m) {
    const double compressibility = 4e-3, storage = 0.05;
    double *permeability = bench_allocate(m->rows, sizeof(double)), *pressure = bench_random(m->rows);
    for (int64_t i = 0; i < m->rows; i++) {
        permeability[i] = pow(10, 4 * random_fraction(&seed) - 2);
        for (int c = 0; c < m->block; c++)
            for (int u = 0; u < m->block; u++) /* the saturations add up to 1 with the first component's */
                add_flux(m, i, i, c, u,
                         (u == 0   ? compressibility
                          : c == 0 ? -storage
                          : c == u ? storage
                                   : 0) *
                             (0.5 + random_fraction(&seed)));
    }
    for (int64_t i = 0; i < m->rows; i++)
        for (int64_t k = m->ptr[i]; k < m->ptr[i + 1] && m->col[k] < i; k++) {
            int64_t j = m->col[k], upstream = pressure[i] > pressure[j] ? i : j, downstream = i + j - upstream;
            double transmissibility = 2 / (1 / permeability[i] + 1 / permeability[j]);
            for (int c = 0; c < m->block; c++) {
                double mobility = transmissibility * (0.2 + random_fraction(&seed));
                add_flux(m, downstream, downstream, c, 0, mobility);
                add_flux(m, upstream, downstream, c, 0, -mobility);
                for (int u = 0; u < m->block; u++) {
                    double slope = u == 0 ? mobility
                                          : mobility * fabs(pressure[i] - pressure[j]) *
                                                (c == u   ? 1
                                                 : c == 0 ? -1
                                                          : 0.1);
                    add_flux(m, upstream, upstream, c, u, slope);
                    add_flux(m, downstream, upstream, c, u, -slope);
                }
            }
        }
    free(permeability);
    free(pressure);
}

/* The points are numbered by the cell that they lie in. A cell is as wide as a point reaches. */
static bench_matrix make_mesh(int32_t block, int64_t entries) {
    const double neighbours = 12;
    int64_t points = (int64_t)((double)entries / (block * block * (neighbours + 1))) / 3 * 3 + 3;
    int64_t side = (int64_t)sqrt((double)points * M_PI / neighbours) + 1, cells = side * side;
    int32_t *first = bench_allocate(cells + 1, sizeof *first);
    double(*at)[2] = bench_allocate(points, sizeof *at);
    for (int64_t i = 0; i < points; i++)
        first[1 + next_random(&seed) % (uint64_t)cells]++;
    for (int64_t cell = 0; cell < cells; cell++) {
        lldiv_t corner = lldiv(cell, side);
        first[cell + 1] += first[cell];
        for (int64_t i = first[cell]; i < first[cell + 1]; i++) {
            at[i][0] = (double)corner.rem + random_fraction(&seed);
            at[i][1] = (double)corner.quot + random_fraction(&seed);
        }
    }
    bench_matrix m = with_room(block, points, 2 * (int64_t)neighbours * points);
    for (int64_t i = 0; i < points; m.ptr[++i] = m.count) {
        int64_t x = (int64_t)at[i][0], y = (int64_t)at[i][1];
        for (int64_t line = y - (y > 0); line <= y + (y + 1 < side); line++)
            for (int32_t j = first[line * side + x - (x > 0)]; j < first[line * side + x + 1 + (x + 1 < side)]; j++)
                if (hypot(at[i][0] - at[j][0], at[i][1] - at[j][1]) < 1) m.col[m.count++] = j;
    }
    free(first);
    free(at);
    return m;
}

/* The last row or column can be full. */
static bench_matrix make_band(int diagonals, int64_t entries, bool full_row, bool full_column) {
    int64_t rows = entries / (diagonals + full_row + full_column) / 3 * 3,
            spacing = (int64_t)sqrt((double)rows) / 4 + 2;
    bench_matrix m = with_room(1, rows, entries);
    for (int64_t i = 0; i < rows; m.ptr[++i] = m.count) {
        bool is_full = full_row && i == rows - 1;
        for (int64_t d = -diagonals / 2; d <= diagonals / 2 && !is_full; d++) {
            int64_t j = i + (llabs(d) <= 1 ? d : d * spacing);
            if (j >= 0 && j < rows - full_column) m.col[m.count++] = (int32_t)j;
        }
        for (int64_t j = is_full ? 0 : rows - full_column; j < rows; j++)
            m.col[m.count++] = (int32_t)j;
    }
    return m;
}

static void fill_dominant(const bench_matrix *m) {
    uint64_t size = (uint64_t)m->block;
    for (uint64_t row = 0; row < (uint64_t)m->rows * size; row++) {
        double sum = 1e-3, *diagonal = &sum;
        for (uint64_t k = (uint64_t)m->ptr[row / size]; k < (uint64_t)m->ptr[row / size + 1]; k++)
            for (uint64_t col = (uint64_t)m->col[k] * size; col < ((uint64_t)m->col[k] + 1) * size; col++) {
                uint64_t pair = (row + col) << 32 | (row ^ col);
                double *value = m->values + (k * size + row % size) * size + col % size;
                if (row == col)
                    diagonal = value;
                else
                    sum -= *value = -0.1 - random_fraction(&pair);
            }
        *diagonal = sum;
    }
}

static void fill_random(const bench_matrix *m) {
    for (int64_t k = 0; k < (int64_t)m->count * m->block * m->block; k++)
        m->values[k] = 0.5 + random_fraction(&seed);
}

static bench_matrix filled(bench_matrix m, void (*fill)(const bench_matrix *)) {
    m.values = bench_allocate((int64_t)m.count * m.block * m.block, sizeof *m.values);
    fill(&m);
    return m;
}

bench_matrix bench_generate(const char *name) {
    int a, b;
    // NOLINTBEGIN(cert-err34-c): a name that does not parse is a file
    if (sscanf(name, "stencil:%d:%d", &a, &b) == 2) return filled(make_grid(1, a, b, 0), fill_random);
    if (sscanf(name, "grid:%d:%d", &a, &b) == 2) return filled(make_grid(a, 7, b, 0.15), fill_random);
    if (sscanf(name, "flow:%d:%d", &a, &b) == 2) return filled(make_grid(a, 7, b, 0.15), fill_flow);
    if (sscanf(name, "powerlaw:%d", &a) == 1) return filled(make_power_law(a), fill_random);
    if (sscanf(name, "mesh:%d:%d", &a, &b) == 2) return filled(make_mesh(a, b), fill_dominant);
    if (sscanf(name, "band:%d:%d", &a, &b) == 2) return filled(make_band(a | 1, b, false, false), fill_dominant);
    if (sscanf(name, "row:%d", &a) == 1) return filled(make_band(3, a, true, false), fill_dominant);
    if (sscanf(name, "column:%d", &a) == 1) return filled(make_band(3, a, false, true), fill_dominant);
    // NOLINTEND(cert-err34-c)
    return (bench_matrix){0};
}
