/* bench_problem SOURCE OUTPUT [RHS]: makes the file that the other programs read, with a right-hand side from the file
 * RHS or, for "random", of random numbers. SOURCE is a Matrix Market file, or one of
 *   stencil:POINTS:SIDE   5 points on a square, or 7 or 27 on a cube
 *   grid:BLOCK:SIDE       7-point blocks on a cube, with holes of inactive cells
 *   powerlaw:ROWS         row lengths from a power law; half the columns near the diagonal, half anywhere
 *   flow:BLOCK:SIDE       such a grid with the values of an implicit flow step: see fill_flow
 * Other generated values are distinct and never zero. */
#include "library.h"
#include "support/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static gsp_matrix *make_source(gsp_context *context, const char *source) {
    int a, b;
    bench_matrix m;
    gsp_matrix *matrix;
    // NOLINTBEGIN(cert-err34-c): a name that does not parse is a file
    if (sscanf(source, "stencil:%d:%d", &a, &b) == 2)
        m = make_grid(1, a, b, 0);
    else if (sscanf(source, "grid:%d:%d", &a, &b) == 2 || sscanf(source, "flow:%d:%d", &a, &b) == 2)
        m = make_grid(a, 7, b, 0.15);
    else if (sscanf(source, "powerlaw:%d", &a) == 1)
        m = make_power_law(a);
    else
        return must(gsp_matrix_read(context, source, NULL, &matrix)), matrix;
    // NOLINTEND(cert-err34-c)
    m.values = bench_allocate(value_count(&m), sizeof *m.values);
    bool flows = source[0] == 'f';
    if (flows) fill_flow(&m);
    for (int64_t k = 0; k < value_count(&m) && !flows; k++)
        m.values[k] = 0.5 + random_fraction(&seed);
    return upload(context, &m);
}

/* The converted matrix lives until the program ends. */
static bench_matrix in_blocks_of(gsp_matrix *matrix, int32_t block) {
    gsp_matrix *converted;
    gsp_matrix_info info;
    gsp_arrays arrays;
    must(gsp_matrix_convert(
        matrix, &(gsp_conversion){.format = GSP_FORMAT_BSR, .block_size = block, .block_order = GSP_ROW_MAJOR},
        &converted));
    must(gsp_matrix_get_info(converted, &info));
    must(gsp_matrix_get_arrays(converted, &arrays));
    return (bench_matrix){block,
                          (int32_t)info.block_rows,
                          (int32_t)info.block_cols,
                          (int32_t)info.count,
                          (int32_t *)arrays.row_ptr,
                          (int32_t *)arrays.col_index,
                          arrays.values.data};
}

static double *make_rhs(gsp_context *context, const char *source, int64_t rows) {
    gsp_dense rhs;
    if (strcmp(source, "random") == 0) return bench_random(rows);
    must(gsp_dense_read(context, source, NULL, GSP_HOST, &rhs));
    bench_require(rhs.rows == rows, "the right-hand side does not fit the matrix");
    return rhs.data;
}

int main(int argc, char **argv) {
    bench_require(argc == 3 || argc == 4, "usage: bench_problem SOURCE OUTPUT [RHS]");
    gsp_context *context;
    gsp_matrix_info info;
    gsp_survey survey;
    must(gsp_context_create("cpu", &context));
    gsp_matrix *matrix = make_source(context, argv[1]);
    must(gsp_matrix_get_info(matrix, &info));
    bench_problem problem = {.csr = in_blocks_of(matrix, 1), .declares_blocks = info.block_size > 1};
    int32_t block = info.block_size;
    if (block == 1) must(gsp_matrix_survey(matrix, &survey)), block = survey.natural_block_size;
    if (block > 1 && info.rows % block == 0 && info.cols % block == 0) problem.bsr = in_blocks_of(matrix, block);
    if (argc == 4) problem.rhs = make_rhs(context, argv[3], info.rows);
    bench_save(&problem, argv[2]);
    bench_report("problem", "values", problem.csr.count);
}
