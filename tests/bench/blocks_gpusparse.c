/* blocks_gpusparse DEVICE, then one of
 *   batch LEAST MOST COUNT    band ROWS DIAGONALS TERMS    columns PROBLEM COLUMNS    move PROBLEM */
#include "cases.h"
#include "host_copy.h"
#include "library.h"

#include <stdio.h>
#include <string.h>

static struct {
    gsp_context *context;
    bool on_cpu;
    gsp_batch *a, *b, *c;
    gsp_dense values, source, x, y;
    gsp_factorization factorization;
    gsp_matrix *matrix;
    gsp_dia_tiles *tiles;
    gsp_extraction *extraction;
    gsp_assembly *assembly;
    gsp_conversion conversion;
} s;

static void measure(const char *library, const char *variant, gsp_status (*operation)(void)) {
    must(operation());
    bench_measure(library, variant, run_call, finish_call, &(library_call){s.context, operation});
}

static gsp_status copy(void) {
    return gsp_dense_copy(s.context, s.source, s.values);
}

static void restore(void *user) {
    (void)user;
    if (s.on_cpu)
        host_copy(s.values.data, s.source.data, s.values.rows);
    else
        must(copy());
    must(gsp_context_wait(s.context));
}

static void factor(void *user) {
    (void)user;
    must(s.factorization ? gsp_batch_factor(s.a, s.factorization, NULL) : gsp_batch_invert(s.a, NULL));
    must(gsp_context_wait(s.context));
}

static gsp_status batch_gemm(void) {
    return gsp_batch_gemm(s.a, GSP_NORMAL, 1, s.b, GSP_NORMAL, 0, s.c, NULL);
}

static gsp_status batch_gemv(void) {
    return gsp_batch_gemv(s.a, GSP_NORMAL, 1, s.x, 0, s.y, NULL);
}

static gsp_dense values_of(const gsp_batch *batch) {
    gsp_batch_arrays arrays;
    must(gsp_batch_get_arrays(batch, &arrays));
    return arrays.values;
}

static gsp_dense random_matrix(int64_t rows, int64_t cols, bool by_row) {
    gsp_dense vector = upload_vector(s.context, bench_random(rows * cols), rows * cols);
    return (gsp_dense){.data = vector.data, .rows = rows, .cols = cols, .memory = GSP_DEVICE, .transposed = by_row};
}

static void measure_batch(bench_batch given) {
    static const char *const names[] = {"inverse", "LU", "Cholesky", "QR"};
    int64_t count = given.offsets[given.count];
    must(gsp_batch_create(s.context, GSP_DOUBLE, given.count, given.shapes, &s.a));
    must(gsp_batch_create(s.context, GSP_DOUBLE, given.count, given.shapes, &s.b));
    must(gsp_batch_create(s.context, GSP_DOUBLE, given.count, given.shapes, &s.c));
    s.values = values_of(s.a);
    for (s.factorization = 0; s.factorization <= GSP_QR; s.factorization++) {
        s.source = upload_vector(s.context, s.factorization == GSP_CHOLESKY ? given.definite : given.general, count);
        bench_report("gpusparse", names[s.factorization], bench_time_restored(restore, factor, NULL));
    }
    must(gsp_dense_copy(s.context, s.source, values_of(s.b)));
    s.x = random_matrix(given.row_offsets[given.count], 1, false);
    s.y = random_matrix(s.x.rows, 1, false);
    measure("gpusparse", "GEMM", batch_gemm);
    measure("gpusparse", "GEMV", batch_gemv);
}

static gsp_status multiply_into_band(void) {
    return gsp_dia_multiply(s.tiles, 1, s.x, s.y, 0, s.matrix);
}

static void measure_band(int rows, int diagonals, int terms) {
    bench_matrix band = bench_make_band(rows, diagonals);
    must(gsp_matrix_convert(upload(s.context, &band), &(gsp_conversion){.format = GSP_FORMAT_DIA}, &s.matrix));
    must(gsp_dia_tiles_create(s.matrix, &s.tiles));
    for (int by_row = 0; by_row < 2; by_row++) {
        s.x = random_matrix(rows, terms, by_row);
        s.y = random_matrix(rows, terms, by_row);
        measure("gpusparse", by_row ? "by row" : "by column", multiply_into_band);
    }
}

static gsp_status multiply(void) {
    return gsp_spmv(s.matrix, GSP_NORMAL, 1, s.x, 0, s.y);
}

static void measure_columns(bench_problem p, int columns) {
    s.matrix = upload(s.context, p.declares_blocks ? &p.bsr : &p.csr);
    must(gsp_matrix_optimize(s.matrix, 0));
    for (int by_row = 0; by_row < 2; by_row++) {
        s.x = random_matrix(p.csr.cols, columns, by_row);
        s.y = random_matrix(p.csr.rows, columns, by_row);
        measure("gpusparse", by_row ? "by row" : "by column", multiply);
    }
}

static gsp_status extract(void) {
    return gsp_extract_batch(s.extraction, s.matrix, s.a);
}

static gsp_status assemble(void) {
    return gsp_assemble(s.assembly, s.x, s.matrix);
}

static gsp_status convert(void) {
    gsp_matrix *converted;
    gsp_status status = gsp_matrix_convert(s.matrix, &s.conversion, &converted);
    gsp_matrix_destroy(converted);
    return status;
}

/* Beside a copy that reads and writes as many bytes in all. */
static void measure_with_copy(const char *name, gsp_status (*operation)(void), int64_t bytes) {
    measure("gpusparse", name, operation);
    s.source = random_matrix(bytes / 16, 1, false);
    s.values = random_matrix(bytes / 16, 1, false);
    measure("copy", name, copy);
}

/* As in finite volumes: each entry off the diagonal contributes to itself and to its row's diagonal. */
static void measure_assembly(const bench_matrix *m) {
    int32_t *row = bench_allocate(2 * (int64_t)m->count, sizeof *row),
            *col = bench_allocate(2 * (int64_t)m->count, sizeof *col);
    int64_t count = 0, elements = m->block * m->block;
    for (int32_t i = 0; i < m->rows; i++)
        for (int64_t k = m->ptr[i]; k < m->ptr[i + 1]; k++)
            for (int own = 0; own < 2 && m->col[k] != i; own++)
                row[count] = i, col[count++] = own ? i : m->col[k];
    must(gsp_assembly_create(s.context,
                             &(gsp_contributions){.block_rows = m->rows,
                                                  .block_cols = m->cols,
                                                  .count = count,
                                                  .row_index = row,
                                                  .col_index = col,
                                                  .block_size = m->block,
                                                  .block_order = GSP_ROW_MAJOR},
                             &s.assembly, &s.matrix));
    s.x = random_matrix(count * elements, 1, false);
    measure_with_copy("assembly", assemble, (count + m->count) * (8 * elements + 4));
}

static void measure_moves(bench_problem p) {
    const bench_matrix *m = p.declares_blocks ? &p.bsr : &p.csr;
    s.matrix = upload(s.context, m);
    must(gsp_extraction_create_blocks(s.matrix, m->block > 1 ? m->block : 4, &s.extraction));
    must(gsp_batch_create_for_extraction(s.extraction, GSP_DOUBLE, &s.a));
    measure_with_copy("diagonal blocks", extract, values_of(s.a).rows * 20);
    must(gsp_extraction_create_sets(
        s.matrix, &(gsp_index_sets){.count = p.csr.rows / 16, .row_ptr = p.csr.ptr, .row_index = p.csr.col},
        &s.extraction));
    must(gsp_batch_create_for_extraction(s.extraction, GSP_DOUBLE, &s.a));
    measure_with_copy("index sets", extract, values_of(s.a).rows * 20);
    s.conversion = (gsp_conversion){.op = GSP_TRANSPOSE};
    measure_with_copy("transposition", convert, 2 * (8 * value_count(m) + 4 * (int64_t)m->count));
    measure_assembly(m);
}

int main(int argc, char **argv) {
    bench_require(argc > 3, "see the top of blocks_gpusparse.c for its arguments");
    must(gsp_context_create(argv[1], &s.context));
    s.on_cpu = strncmp(argv[1], "cpu", 3) == 0;
    if (strcmp(argv[2], "batch") == 0)
        measure_batch(
            bench_make_batch(bench_number(argc, argv, 3), bench_number(argc, argv, 4), bench_number(argc, argv, 5)));
    if (strcmp(argv[2], "band") == 0)
        measure_band(bench_number(argc, argv, 3), bench_number(argc, argv, 4), bench_number(argc, argv, 5));
    if (strcmp(argv[2], "columns") == 0) measure_columns(bench_load(argv[3]), bench_number(argc, argv, 4));
    if (strcmp(argv[2], "move") == 0) measure_moves(bench_load(argv[3]));
}
