/* survey_gpusparse PROBLEM DEVICE FILE: times each of our operations, and its floor. FILE is the matrix as text. */
#include "floor.h"
#include "library.h"
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    gsp_context *context;
    const bench_matrix *given;
    gsp_matrix *csr, *matrix, *result;
    gsp_dense x, y, values;
    gsp_op op;
    gsp_conversion conversion;
    gsp_contributions contributions;
    gsp_assembly *assembly;
    gsp_extraction *extraction;
    gsp_batch *batch;
    gsp_spgemm *spgemm;
    gsp_solver_options options;
    gsp_preconditioner *preconditioner;
    gsp_solver *solver;
    const char *path;
} s;

/* `bytes` is the least that the operation reads and writes. */
static void measure(const char *name, gsp_status (*operation)(void), int64_t bytes) {
    if (!survey_wants(name)) return;
    bench_measure("gpusparse", name, run_call, finish_call, &(library_call){s.context, operation});
    bench_report("floor", name, floor_seconds(s.context, bytes));
}

static gsp_matrix_info info_of(const gsp_matrix *matrix) {
    gsp_matrix_info info;
    must(gsp_matrix_get_info(matrix, &info));
    return info;
}

static int64_t bytes_of(const gsp_matrix *matrix) {
    return info_of(matrix).descriptor_bytes;
}

static gsp_matrix *converted(gsp_conversion how) {
    gsp_matrix *matrix;
    how.block_order = GSP_ROW_MAJOR;
    must(gsp_matrix_convert(s.csr, &how, &matrix));
    return matrix;
}

static gsp_status discard(gsp_status status) {
    gsp_matrix_destroy(s.result);
    return status;
}

static gsp_status upload_again(void) {
    s.result = upload(s.context, s.given);
    return discard(GSP_OK);
}

static gsp_status update(void) {
    return gsp_matrix_update(s.matrix, s.values);
}

static gsp_status optimize(void) {
    must(gsp_matrix_optimize(s.matrix, GSP_OPTIMIZE_VENDOR));
    return gsp_matrix_optimize(s.matrix, 0);
}

static void survey_updates(void) {
    int64_t bytes = 2 * bytes_of(s.matrix), value_bytes = value_count(s.given) * (int64_t)sizeof(double);
    s.values = gsp_host_vector(s.given->values, value_count(s.given));
    measure("upload", upload_again, bytes);
    measure("update", update, 2 * value_bytes);
    measure("optimise", optimize, bytes);
    if (!survey_wants("update, optimised")) return;
    must(gsp_matrix_optimize(s.matrix, 0));
    measure("update, optimised", update, 3 * value_bytes);
    must(gsp_matrix_optimize(s.matrix, GSP_OPTIMIZE_VENDOR));
}

static gsp_status multiply(void) {
    return gsp_spmv(s.matrix, s.op, 1, s.x, 0, s.y);
}

static void make_vectors(gsp_type type, int64_t columns) {
    gsp_dense_destroy(&s.x);
    gsp_dense_destroy(&s.y);
    must(gsp_dense_create(s.context, type, GSP_DEVICE, info_of(s.csr).rows, columns, &s.x));
    must(gsp_dense_create(s.context, type, GSP_DEVICE, s.x.rows, columns, &s.y));
    must(gsp_dense_fill(s.context, 1, s.x));
}

/* As it is and optimised. It destroys the matrix. */
static void survey_product(const char *kind, gsp_matrix *matrix, gsp_op op, int64_t columns) {
    gsp_matrix *kept = s.matrix;
    gsp_matrix_info info = info_of(matrix);
    int64_t element = info.type == GSP_FLOAT ? sizeof(float) : sizeof(double), vectors = 2 * info.rows * columns;
    char name[64];
    s.matrix = matrix;
    s.op = op;
    make_vectors(info.type, columns);
    snprintf(name, sizeof name, "product, %s", kind);
    measure(name, multiply, info.descriptor_bytes + vectors * element);
    snprintf(name, sizeof name, "product, %s, optimised", kind);
    if (info.format != GSP_FORMAT_DIA && survey_wants(name)) {
        must(gsp_matrix_optimize(matrix, op ? GSP_OPTIMIZE_TRANSPOSE : 0));
        measure(name, multiply, (info.value_count + vectors) * element);
    }
    gsp_matrix_destroy(matrix);
    s.matrix = kept;
}

static void survey_products(const bench_problem *p) {
    gsp_matrix *narrow;
    survey_product("CSR", upload(s.context, &p->csr), GSP_NORMAL, 1);
    if (p->bsr.block) survey_product("BSR", upload(s.context, &p->bsr), GSP_NORMAL, 1);
    survey_product("COO", converted((gsp_conversion){.format = GSP_FORMAT_COO}), GSP_NORMAL, 1);
    if (survey_is_banded(&p->csr))
        survey_product("DIA", converted((gsp_conversion){.format = GSP_FORMAT_DIA}), GSP_NORMAL, 1);
    survey_product("transposed", upload(s.context, s.given), GSP_TRANSPOSE, 1);
    survey_product("8 columns", upload(s.context, s.given), GSP_NORMAL, SURVEY_COLUMNS);
    float *values = survey_narrow(s.given->values, value_count(s.given));
    must(gsp_matrix_share_pattern(s.matrix, gsp_host_vector(values, value_count(s.given)), &narrow));
    survey_product("float", narrow, GSP_NORMAL, 1);
    free(values);
}

static gsp_status convert(void) {
    return discard(gsp_matrix_convert(s.matrix, &s.conversion, &s.result));
}

static void survey_conversion(const char *name, gsp_conversion from, gsp_conversion to) {
    if (!survey_wants(name)) return;
    gsp_matrix *kept = s.matrix, *target = converted(to);
    s.matrix = converted(from);
    s.conversion = to;
    s.conversion.block_order = GSP_ROW_MAJOR;
    measure(name, convert, bytes_of(s.matrix) + bytes_of(target));
    gsp_matrix_destroy(target);
    gsp_matrix_destroy(s.matrix);
    s.matrix = kept;
}

static void survey_conversions(const bench_problem *p) {
    gsp_conversion csr = {.format = GSP_FORMAT_CSR},
                   bsr = {.format = GSP_FORMAT_BSR, .block_size = p->bsr.block ? p->bsr.block : SURVEY_BLOCK};
    survey_conversion("COO to CSR", (gsp_conversion){.format = GSP_FORMAT_COO}, csr);
    survey_conversion("CSR to BSR", csr, bsr);
    if (p->bsr.block) survey_conversion("BSR to CSR", bsr, csr);
    if (survey_is_banded(&p->csr)) survey_conversion("CSR to DIA", csr, (gsp_conversion){.format = GSP_FORMAT_DIA});
    survey_conversion("transposition", csr, (gsp_conversion){.op = GSP_TRANSPOSE});
}

static gsp_status assemble(void) {
    return gsp_assemble(s.assembly, s.values, s.result);
}

static gsp_status assemble_first(void) {
    gsp_assembly_destroy(s.assembly);
    gsp_matrix_destroy(s.result);
    must(gsp_assembly_create(s.context, &s.contributions, &s.assembly, &s.result));
    return assemble();
}

static void survey_assembly(const bench_matrix *csr) {
    if (!survey_wants("assembly, first") && !survey_wants("assembly, again")) return;
    survey_triplets t = survey_contributions(csr);
    s.contributions = (gsp_contributions){
        .block_rows = csr->rows, .block_cols = csr->cols, .count = t.count, .row_index = t.row, .col_index = t.col};
    s.values = upload_vector(s.context, t.values, t.count);
    s.result = NULL;
    must(assemble_first());
    measure("assembly, first", assemble_first, 16 * t.count + bytes_of(s.result));
    measure("assembly, again", assemble, 12 * t.count + 8 * info_of(s.result).count);
    gsp_assembly_destroy(s.assembly);
    gsp_matrix_destroy(s.result);
}

static gsp_status plan_extraction(void) {
    gsp_extraction_destroy(s.extraction);
    return gsp_extraction_create_blocks(s.matrix, SURVEY_BLOCK, &s.extraction);
}

static gsp_status extract(void) {
    return gsp_extract_batch(s.extraction, s.matrix, s.batch);
}

static void survey_extraction(const bench_matrix *csr) {
    int64_t values = (int64_t)SURVEY_BLOCK * csr->rows;
    if (!survey_wants("extraction, plan") && !survey_wants("extraction, again")) return;
    must(plan_extraction());
    must(gsp_batch_create_for_extraction(s.extraction, GSP_DOUBLE, &s.batch));
    measure("extraction, plan", plan_extraction, 4 * (s.given->count + values));
    measure("extraction, again", extract, 20 * values);
}

static gsp_status square_first(void) {
    gsp_spgemm_destroy(s.spgemm);
    gsp_matrix_destroy(s.result);
    return gsp_spgemm_create(s.matrix, s.matrix, &s.spgemm, &s.result);
}

static gsp_status square(void) {
    return gsp_spgemm_run(s.spgemm, s.matrix, s.matrix, s.result);
}

static void survey_square(void) {
    if (!survey_can_square(s.given) || (!survey_wants("A A, first") && !survey_wants("A A, again"))) return;
    s.result = NULL;
    must(square_first());
    measure("A A, first", square_first, bytes_of(s.matrix) + bytes_of(s.result));
    measure("A A, again", square, bytes_of(s.matrix) + bytes_of(s.result));
    gsp_spgemm_destroy(s.spgemm);
    gsp_matrix_destroy(s.result);
}

static gsp_status factor(void) {
    gsp_status status = gsp_preconditioner_refresh(s.preconditioner);
    bool is_lazy_in_petsc = s.options.preconditioner.kind == GSP_PRECONDITIONER_JACOBI && s.given->block == 1;
    return is_lazy_in_petsc && status == GSP_OK ? gsp_preconditioner_apply(s.preconditioner, s.x, s.y) : status;
}

static gsp_status factor_first(void) {
    gsp_preconditioner_destroy(s.preconditioner);
    gsp_status status = gsp_preconditioner_create(s.matrix, &s.options.preconditioner, &s.preconditioner);
    return status == GSP_OK ? factor() : status;
}

static gsp_status precondition(void) {
    return gsp_preconditioner_apply(s.preconditioner, s.x, s.y);
}

static void survey_preconditioner(gsp_preconditioner_kind kind) {
    static const char *const phases[] = {"first set-up", "set-up again", "application"};
    gsp_status (*const operations[])(void) = {factor_first, factor, precondition};
    s.options.preconditioner.kind = kind;
    for (int phase = 0; phase < 3; phase++) {
        char name[64];
        gsp_preconditioner_info info;
        snprintf(name, sizeof name, "%s, %s", gsp_preconditioner_name(kind), phases[phase]);
        if (!survey_wants(name)) continue;
        if (!s.preconditioner && factor_first() != GSP_OK) break;
        must(gsp_preconditioner_get_info(s.preconditioner, &info));
        measure(name, operations[phase], 8 * (info.values + (phase == 2 ? 2 * s.x.rows : info.values)));
    }
    gsp_preconditioner_destroy(s.preconditioner);
    s.preconditioner = NULL;
}

static gsp_status solve(void) {
    gsp_solve_result result;
    gsp_status status = gsp_solve(s.solver, s.x, s.y, &result);
    return result.iterations == SURVEY_ITERATIONS ? GSP_OK : status;
}

/* An iteration reads the matrix `passes` times, and at least `vectors` vectors. */
static void survey_solve(const char *name, gsp_method method, gsp_preconditioner_kind kind, int passes, int vectors) {
    if (!survey_wants(name)) return;
    gsp_solve_result result;
    s.options = (gsp_solver_options){
        .method = method, .tolerance = 1e-30, .max_iterations = SURVEY_ITERATIONS, .from_zero = true};
    s.options.preconditioner.kind = kind;
    must(gsp_solver_create(s.matrix, &s.options, &s.solver));
    gsp_solve(s.solver, s.x, s.y, &result);
    if (result.iterations == SURVEY_ITERATIONS && result.residual > 1e-12) { /* else a peer may stop early */
        bench_measure("gpusparse", name, run_call, finish_call, &(library_call){s.context, solve});
        bench_report("floor", name,
                     SURVEY_ITERATIONS * passes *
                         floor_seconds(s.context, 8 * (value_count(s.given) + vectors * s.x.rows / passes)));
    }
    gsp_solver_destroy(s.solver);
}

static void survey_solves(const bench_problem *p) {
    make_vectors(GSP_DOUBLE, 1);
    must(gsp_dense_copy(s.context, gsp_host_vector(p->x, s.x.rows), s.x));
    for (gsp_preconditioner_kind kind = GSP_PRECONDITIONER_JACOBI; kind <= GSP_PRECONDITIONER_FSAI; kind++)
        survey_preconditioner(kind);

    survey_solve("bicgstab with ilu0", GSP_BICGSTAB, GSP_PRECONDITIONER_ILU0, 3, 20);
    survey_solve("gmres with ilu0", GSP_GMRES, GSP_PRECONDITIONER_ILU0, 2, 24);
    if (!survey_wants("cg with jacobi")) return;
    must(gsp_matrix_optimize(s.matrix, 0)); /* ILU(0) has a packed form of its own */
    survey_solve("cg with jacobi", GSP_CG, GSP_PRECONDITIONER_JACOBI, 1, 10);
}

static gsp_status dot(void) {
    return gsp_dense_dot(s.context, s.x, s.y, GSP_SUM_FAST, s.values);
}

static gsp_status norm(void) {
    return gsp_dense_norm(s.context, s.x, GSP_NORM_2, GSP_SUM_COMPENSATED, s.values);
}

static gsp_status axpy(void) {
    return gsp_dense_axpy(s.context, 1e-9, s.x, s.y);
}

static gsp_status gram_matrix(void) {
    return gsp_dense_gemm(s.context, 1, gsp_dense_transposed(s.x), s.y, 0, s.values);
}

static gsp_status combine_columns(void) {
    return gsp_dense_gemm(s.context, 1, s.x, s.values, 0, s.y);
}

static gsp_status scale_rows(void) {
    return gsp_matrix_scale_rows(s.matrix, s.x);
}

static gsp_status multiply_compensated(void) {
    return gsp_spmv_compensated(s.matrix, GSP_NORMAL, 1, s.x, 0, s.y);
}

/* On vectors of the matrix's length. */
static void survey_arithmetic(void) {
    make_vectors(GSP_DOUBLE, 1);
    int64_t bytes = 8 * s.x.rows;
    must(gsp_dense_create(s.context, GSP_DOUBLE, GSP_DEVICE, 1, 1, &s.values));
    measure("dot", dot, 2 * bytes);
    measure("norm, compensated", norm, bytes);
    measure("axpy", axpy, 3 * bytes);
    measure("scaling rows", scale_rows, 2 * bytes_of(s.matrix));
    measure("compensated product", multiply_compensated, bytes_of(s.matrix) + 2 * bytes);
    make_vectors(GSP_DOUBLE, SURVEY_COLUMNS);
    must(gsp_dense_create(s.context, GSP_DOUBLE, GSP_DEVICE, SURVEY_COLUMNS, SURVEY_COLUMNS, &s.values));
    measure("GEMM, X^T Y", gram_matrix, 2 * bytes * SURVEY_COLUMNS);
    measure("GEMM, X C", combine_columns, 2 * bytes * SURVEY_COLUMNS);
}

static gsp_status read_file(void) {
    return discard(gsp_matrix_read(s.context, s.path, NULL, &s.result));
}

static gsp_status write_file(void) {
    return gsp_matrix_write(s.csr, s.path);
}

static void survey_files(void) {
    must(write_file());
    FILE *file = fopen(s.path, "rb");
    bench_require(file && fseek(file, 0, SEEK_END) == 0, s.path);
    int64_t bytes = ftell(file) + bytes_of(s.csr);
    fclose(file);
    measure("reading", read_file, bytes);
    measure("writing", write_file, bytes);
}

int main(int argc, char **argv) {
    bench_require(argc == 4, "usage: survey_gpusparse PROBLEM DEVICE FILE");
    bench_problem p = bench_load(argv[1]);
    bench_require(p.csr.rows == p.csr.cols, "the survey takes square matrices");
    must(gsp_context_create(argv[2], &s.context));
    s.given = p.declares_blocks ? &p.bsr : &p.csr;
    s.path = argv[3];
    s.csr = upload(s.context, &p.csr);
    s.matrix = upload(s.context, s.given);
    survey_updates();
    survey_products(&p);
    survey_conversions(&p);
    survey_assembly(&p.csr);
    survey_extraction(&p.csr);
    survey_square();
    survey_arithmetic();
    survey_solves(&p);
    if (bench_is_estimated()) return 0; /* the host's work is not in the estimates */
    if (survey_wants("reading") || survey_wants("writing") || survey_wants("command")) survey_files();
}
