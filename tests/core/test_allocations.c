/* Fails each allocation of each call in turn. The linker sends the library's allocations here. */
#include "support/systems.h"

#include <locale.h>
#include <malloc.h>
#include <zlib.h>

enum {
    MOST_LIVE = 4096,
    MOST_RESTARTS = 100,
    INVALID_VALUE = 1, /* this and the next: in HIP and in CUDA */
    OUT_OF_MEMORY = 2
};

static struct {
    bool is_watching, has_failed;
    int64_t until_failure, seen, failures, live_count;
    void *live[MOST_LIVE];
} heap;

static bool copies_fail;

static bool fails(void) {
    heap.seen += heap.is_watching;
    if (!heap.is_watching || --heap.until_failure != 0) return false;
    return heap.has_failed = true;
}

static void *note(void *memory) {
    if (heap.is_watching && memory && heap.live_count < MOST_LIVE) heap.live[heap.live_count++] = memory;
    return memory;
}

#define WRAPPED(type, name, ...)                                                                                       \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

WRAPPED(void *, calloc, size_t count, size_t size) {
    return fails() ? NULL : note(__real_calloc(count, size));
}

WRAPPED(int, posix_memalign, void **memory, size_t alignment, size_t size) {
    return fails() || __real_posix_memalign(memory, alignment, size) != 0 || !note(*memory);
}

WRAPPED(void, free, void *memory) {
    for (int64_t i = heap.live_count - 1; i >= 0; i--)
        if (heap.live[i] == memory) heap.live[i] = heap.live[--heap.live_count];
    __real_free(memory);
}

WRAPPED(locale_t, newlocale, int mask, const char *name, locale_t base) {
    return fails() ? (locale_t)0 : __real_newlocale(mask, name, base);
}

WRAPPED(gzFile, gzdopen, int descriptor, const char *mode) {
    return fails() ? NULL : __real_gzdopen(descriptor, mode);
}

#define WRAP_RUNTIME(gpu, allocate_pinned)                                                                             \
    WRAPPED(int, gpu##Malloc, void **memory, size_t size) {                                                            \
        return fails() ? OUT_OF_MEMORY : __real_##gpu##Malloc(memory, size);                                           \
    }                                                                                                                  \
    WRAPPED(int, allocate_pinned, void **memory, size_t size, unsigned flags) {                                        \
        return fails() ? OUT_OF_MEMORY : __real_##allocate_pinned(memory, size, flags);                                \
    }                                                                                                                  \
    WRAPPED(int, gpu##HostRegister, void *memory, size_t size, unsigned flags) {                                       \
        return fails() ? OUT_OF_MEMORY : __real_##gpu##HostRegister(memory, size, flags);                              \
    }                                                                                                                  \
    WRAPPED(int, gpu##MemcpyAsync, void *to, const void *from, size_t size, int kind, void *stream) {                  \
        return copies_fail ? INVALID_VALUE : __real_##gpu##MemcpyAsync(to, from, size, kind, stream);                  \
    }

#ifdef WITH_hip
WRAP_RUNTIME(hip, hipHostMalloc)
#endif
#ifdef WITH_cuda
WRAP_RUNTIME(cuda, cudaHostAlloc)
#endif

typedef struct {
    int64_t turn, live_before, restarts;
    bool is_done;
} attempts;

static bool begin_attempt(attempts *a) {
    a->live_before = heap.live_count;
    heap.until_failure = ++a->turn;
    heap.has_failed = false;
    return heap.is_watching = !a->is_done;
}

/* A call that failed may keep what it has built so far, and its allocations are then counted anew. */
static void end_attempt(attempts *a, gsp_status status, int line) {
    heap.is_watching = false;
    check_status(status, heap.has_failed ? GSP_ERROR_MEMORY : GSP_OK, "memory", __FILE__, line);
    heap.failures += heap.has_failed;
    a->is_done = !heap.has_failed;
    if (heap.live_count > a->live_before) a->turn = 0, a->restarts++;
    if (a->restarts == MOST_RESTARTS) fail_msg("the call in line %d leaks when it fails", line);
}

/* The call is repeated on the same objects until no allocation is left to fail. */
#define EACH(call)                                                                                                     \
    for (attempts tried = {0}; begin_attempt(&tried);)                                                                 \
    end_attempt(&tried, call, __LINE__)

static void begin(void) {
    gsp_context_destroy(context);
    heap.live_count = heap.failures = 0;
    EACH(gsp_context_create(device_name, &context));
}

/* The test's own views keep the context alive, so they go first. */
static void end(void) {
    release_leftovers();
    gsp_context_destroy(context);
    context = NULL;
    assert_int_equal(heap.live_count, 0);
    assert_true(heap.failures > 10);
}

static gsp_matrix *upload_each(const sample *s) {
    gsp_matrix *matrix;
    int64_t blocks = s->rows / s->block, *wide = NEW(int64_t, s->count);
    for (int64_t k = 0; k < s->count; k++)
        wide[k] = s->col[k];
    gsp_bsr bsr = {blocks,
                   blocks,
                   s->count,
                   s->block,
                   s->order ? s->order : GSP_ROW_MAJOR,
                   s->ptr,
                   .values = s->values,
                   .col_index64 = wide};
    EACH(gsp_matrix_upload_bsr(context, &bsr, &matrix));
    return matrix;
}

static void multiply_each(gsp_matrix *matrix, const sample *s, gsp_op op) {
    double *x = random_vector(s->rows), *y = NEW(double, s->rows);
    EACH(gsp_spmv(matrix, op, 1, gsp_host_vector(x, s->rows), 0, gsp_host_vector(y, s->rows)));
    check_result(s, op, 1, x, 0, NULL, y);
}

static void making_and_multiplying(void **state) {
    begin();
    for (int32_t block = 1; block <= 2; block++) {
        sample s = grid_system(GSP_DOUBLE, block, 3, 2, 2, block == 1 ? SYSTEM_UNTIDY : 0);
        gsp_matrix *matrix = upload_each(&s), *twin;
        gsp_survey survey;
        multiply_each(matrix, &s, GSP_NORMAL);
        multiply_each(matrix, &s, GSP_TRANSPOSE);
        EACH(gsp_matrix_survey(matrix, &survey));
        EACH(gsp_matrix_share_pattern(matrix, gsp_host_vector(s.values, s.value_count), &twin));
        EACH(gsp_matrix_optimize(twin, GSP_OPTIMIZE_FORCE | GSP_OPTIMIZE_FLOAT_VALUES));
        EACH(gsp_matrix_optimize(twin, GSP_OPTIMIZE_FORCE | GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE));
        multiply_each(twin, &s, GSP_TRANSPOSE);
        int64_t *wide = NEW(int64_t, s.count);
        EACH(gsp_matrix_download(twin, &(gsp_download){.col_index64 = wide}));
        assert_int_equal(wide[s.count - 1], s.col[s.count - 1]);
        gsp_matrix_destroy(matrix);
        gsp_matrix_destroy(twin);
    }
    end();
}

static void converting_and_files(void **state) {
    begin();
    sample s = grid_system(GSP_DOUBLE, 2, 3, 2, 1, SYSTEM_UNTIDY);
    round_values(&s);
    gsp_matrix *matrix = upload(&s), *next;
    const char *path = scratch_path("each.mtx.gz");
    static const gsp_format formats[] = {GSP_FORMAT_COO, GSP_FORMAT_DIA, GSP_FORMAT_DENSE,
                                         GSP_FORMAT_BSR, GSP_FORMAT_CSR, GSP_FORMAT_BSR};
    for (int64_t i = 0; i < COUNT(formats); i++, matrix = next) {
        gsp_conversion how = {formats[i], GSP_TRANSPOSE, .block_size = 2, .block_order = GSP_ROW_MAJOR};
        EACH(gsp_matrix_convert(matrix, &how, &next));
        if (i % 2) multiply_each(next, &s, GSP_NORMAL);
        gsp_matrix_destroy(matrix);
    }
    EACH(gsp_matrix_write(matrix, path));
    EACH(gsp_matrix_read(context, path, NULL, &next));
    multiply_each(next, &s, GSP_NORMAL);
    gsp_dense dense, again;
    EACH(gsp_dense_read(context, path, NULL, GSP_HOST, &dense));
    EACH(gsp_dense_write(context, dense, path));
    EACH(gsp_dense_read(context, path, NULL, GSP_DEVICE, &again));
    SAME(from_view(again), dense_of(&s, GSP_NORMAL), s.rows * s.cols);
    gsp_dense_destroy(&dense), gsp_dense_destroy(&again);
    gsp_matrix_destroy(matrix), gsp_matrix_destroy(next);
    end();
}

static void dense_work_and_batches(void **state) {
    begin();
    double a[] = {4, 0, 0, 2}, b[] = {8, 6}, c[4], norm;
    gsp_dense square = gsp_host_matrix(a, 2, 2, 0), pinned = gsp_host_vector(b, 2), device;
    gsp_batch *factors, *sides;
    EACH(gsp_dense_pin(context, &pinned));
    EACH(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, 2, 2, &device));
    EACH(gsp_dense_copy(context, gsp_dense_transposed(square), device));
    EACH(gsp_dense_gemm(context, 1, square, device, 0, gsp_host_matrix(c, 2, 2, 0)));
    EACH(gsp_dense_elementwise(context, gsp_host_vector(c, 4), GSP_SUBTRACT, gsp_host_vector(a, 4),
                               gsp_host_vector(c, 4)));
    EACH(gsp_dense_norm(context, gsp_host_vector(c, 4), GSP_NORM_1, GSP_SUM_FAST, gsp_host_vector(&norm, 1)));
    EQUAL(&norm, 14);
    EACH(gsp_batch_create(context, GSP_DOUBLE, 1, (int32_t[]){2, 2}, &factors));
    EACH(gsp_batch_create(context, GSP_DOUBLE, 1, (int32_t[]){2, 1}, &sides));
    EACH(gsp_batch_update(factors, gsp_host_vector(a, 4)));
    EACH(gsp_batch_update(sides, pinned));
    EACH(gsp_batch_least_squares(factors, sides, &(gsp_mask){.flags = (uint8_t[]){1}, .count = 1}));
    EACH(gsp_batch_gemv(sides, GSP_NORMAL, 1, gsp_host_vector(a, 1), 0, gsp_host_vector(c, 2), NULL));
    EQUAL(c, 8, 12);
    gsp_batch_destroy(factors), gsp_batch_destroy(sides);
    gsp_dense_destroy(&pinned), gsp_dense_destroy(&device);
    end();
}

static void extracting_and_inserting(void **state) {
    begin();
    sample s = grid_system(GSP_DOUBLE, 1, 3, 2, 1, SYSTEM_UNTIDY);
    round_values(&s);
    gsp_matrix *matrix = upload(&s), *part;
    enum {
        PLANS = 6
    };
    gsp_extraction *plans[PLANS];
    gsp_window all = {.rows = s.rows, .cols = s.cols};
    gsp_batch *batch;
    EACH(gsp_extraction_create_diagonal(matrix, plans));
    EACH(gsp_extraction_create_blocks(matrix, 4, plans + 1));
    EACH(gsp_extraction_create_ragged_blocks(matrix, 2, (int32_t[]){1, 3}, plans + 2));
    EACH(gsp_extraction_create_window(matrix, &all, plans + 3));
    EACH(gsp_extraction_create_sparse_window(matrix, &all, plans + 4, &part));
    EACH(gsp_extraction_create_sets(
        matrix, &(gsp_index_sets){2, (int32_t[]){0, 2, 4}, .row_index = (int32_t[]){0, 5, 0, 1}}, plans + 5));
    EACH(gsp_batch_create_for_extraction(plans[5], GSP_DOUBLE, &batch));
    EACH(gsp_extract_batch(plans[5], matrix, batch));
    EACH(gsp_insert_batch(plans[5], batch, GSP_INSERT_SET, matrix));
    double *dense = NEW(double, s.rows *s.cols);
    EACH(gsp_extract_dense(plans[3], matrix, gsp_host_matrix(dense, s.rows, s.cols, 0)));
    EACH(gsp_insert_dense(plans[3], gsp_host_matrix(dense, s.rows, s.cols, 0), GSP_INSERT_SET, matrix));
    EACH(gsp_extract_matrix(plans[4], matrix, part));
    SAME(dense_of_matrix(part), dense_of(&s, GSP_NORMAL), s.rows * s.cols);
    for (int64_t i = 0; i < PLANS; i++)
        gsp_extraction_destroy(plans[i]);
    gsp_batch_destroy(batch);
    gsp_matrix_destroy(matrix), gsp_matrix_destroy(part);
    end();
}

static void assembling_and_matrix_products(void **state) {
    begin();
    gsp_contributions places = {2, 2, 4, (int32_t[]){1, 0, 1, 0}, .col_index = (int32_t[]){1, 1, 1, 0}};
    double values[] = {1, 2, 3, 5}, means[2];
    gsp_dense factors = gsp_host_vector(values, 2);
    gsp_assembly *assembly;
    gsp_spgemm *spgemm;
    gsp_dia_tiles *tiles;
    gsp_matrix *a, *dia, *product;
    EACH(gsp_assembly_create(context, &places, &assembly, &a));
    EACH(gsp_assemble(assembly, gsp_host_vector(values, 4), a));
    EACH(gsp_matrix_scale_cols(a, factors));
    EACH(gsp_matrix_set_identity_rows(a, &(gsp_row_list){1, .row_index = (int32_t[]){1}}));
    EACH(gsp_matrix_convert(a, &(gsp_conversion){.format = GSP_FORMAT_DIA}, &dia));
    EACH(gsp_dia_tiles_create(dia, &tiles));
    EACH(gsp_dia_multiply(tiles, 1, factors, factors, 1, dia));
    EACH(gsp_dia_compute_means(dia, gsp_host_vector(means, 2)));
    EQUAL(means, 5.5, 6);
    EACH(gsp_spgemm_create(a, dia, &spgemm, &product));
    EACH(gsp_spgemm_run(spgemm, a, dia, product));
    EQUAL(dense_of_matrix(product), 30, 0, 50, 5);
    gsp_assembly_destroy(assembly), gsp_spgemm_destroy(spgemm), gsp_dia_tiles_destroy(tiles);
    gsp_matrix_destroy(a), gsp_matrix_destroy(dia), gsp_matrix_destroy(product);
    end();
}

static void solving(void **state) {
    static const gsp_solver_options cases[] = {
        {.preconditioner = {.kind = GSP_PRECONDITIONER_ILU0}},
        {.method = GSP_GMRES, .preconditioner = {.kind = GSP_PRECONDITIONER_DILU, .float_factors = true}},
        {.method = GSP_CG, .preconditioner = {.kind = GSP_PRECONDITIONER_JACOBI}},
        {.method = GSP_CG, .preconditioner = {.kind = GSP_PRECONDITIONER_FSAI}},
        {.preconditioner = {.kind = GSP_PRECONDITIONER_SPAI, .growth_steps = 1, .growth_tolerance = 1e-9}},
    };
    begin();
    for (int64_t i = 0; i < COUNT(cases); i++) {
        sample s = i == 0 ? grid_system(GSP_DOUBLE, 2, 7, 5, 5, SYSTEM_STRIPED)
                          : grid_system(GSP_DOUBLE, 2, 3, 2, 1, i == 1 ? SYSTEM_UNTIDY : SYSTEM_SYMMETRIC);
        gsp_matrix *matrix = upload(&s);
        gsp_solver *solver;
        double *b = random_vector(s.rows), *x = NEW(double, s.rows);
        EACH(gsp_solver_create(matrix, cases + i, &solver));
        EACH(gsp_solve(solver, gsp_host_vector(b, s.rows), gsp_host_vector(x, s.rows), NULL));
        assert_true(relative_residual(&s, b, x) <= 1e-6);
        gsp_solver_destroy(solver);
        gsp_matrix_destroy(matrix);
    }
    end();
}

static void wells_and_a_lone_preconditioner(void **state) {
    begin();
    sample s = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){4, 0, 0, 2});
    gsp_matrix *matrix = upload(&s);
    gsp_well_layout layout = {1, 2, 1, GSP_ROW_MAJOR, NULL, (int32_t[]){0, 1}, .cell_index = (int32_t[]){0}};
    double one = 1, xw, b[] = {7, 4}, x[2] = {0};
    gsp_dense unit = gsp_host_vector(&one, 1), side = gsp_host_vector(b, 2), solution = gsp_host_vector(x, 2);
    gsp_wells *wells;
    gsp_solver *solver;
    gsp_preconditioner *preconditioner;
    EACH(gsp_wells_create(context, &layout, &wells));
    EACH(gsp_wells_update(wells, unit, unit, unit));
    EACH(gsp_wells_reduce(wells, unit, side));
    OK(gsp_solver_create(matrix, &(gsp_solver_options){.tolerance = 1e-12}, &solver));
    EACH(gsp_solver_set_wells(solver, wells));
    EACH(gsp_solve(solver, side, solution, NULL));
    EACH(gsp_wells_recover(wells, solution, unit, gsp_host_vector(&xw, 1)));
    CLOSE(((double[]){x[0], x[1], xw}), ((double[]){2, 2, -1}), 3, 1e-10);
    EACH(gsp_preconditioner_create(matrix, NULL, &preconditioner));
    EACH(gsp_preconditioner_apply(preconditioner, side, solution));
    EQUAL(x, 1.5, 2);
    gsp_preconditioner_destroy(preconditioner), gsp_solver_destroy(solver), gsp_wells_destroy(wells);
    gsp_matrix_destroy(matrix);
    end();
}

/* A GPU needs pinned buffers for so large an update. */
static void a_failed_update_leaves_the_old_values(void **state) {
    enum {
        ROWS = 1 << 10,
        VALUES = ROWS << 9
    };
    double *values = NEW(double, VALUES), sum;
    gsp_dense zeros;
    gsp_matrix *matrix;
    gsp_matrix_arrays arrays;
    OK(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, ROWS, VALUES / ROWS, &zeros));
    OK(gsp_matrix_upload_dense(context, zeros, &matrix));
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    values[0] = values[VALUES - 1] = 1;
    for (attempts tried = {0}; begin_attempt(&tried);) {
        end_attempt(&tried, gsp_matrix_update(matrix, gsp_host_matrix(values, ROWS, VALUES / ROWS, 0)), __LINE__);
        const double *now = from_view(arrays.values);
        sum = now[0] + now[VALUES - 1];
        EQUAL(&sum, tried.is_done ? 2 : 0);
    }
    gsp_matrix_destroy(matrix);
    gsp_dense_destroy(&zeros);
}

/* Nobody knows how much of a failed copy arrived. */
static void a_failed_copy_marks_the_matrix(void **state) {
    if (!on_gpu()) SKIP("no copy fails on the CPU");
    sample s = grid_system(GSP_DOUBLE, 2, 3, 2, 2, 0);
    gsp_matrix *matrix = upload(&s);
    gsp_dense values = values_view(&s, GSP_HOST), x = to_device(random_vector(s.rows), s.rows, s.type);
    copies_fail = true;
    gsp_status status = gsp_matrix_update(matrix, values);
    copies_fail = false;
    FAILS(status, GSP_ERROR_DEVICE, "a copy failed");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, gsp_host_vector(NEW(double, s.rows), s.rows)), GSP_ERROR_STATE,
          "last update failed");
    OK(gsp_matrix_update(matrix, values));
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    gsp_matrix_destroy(matrix);
}

static void ten_thousand_steps_allocate_nothing(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 3, 2, 2, 0);
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    OK(gsp_solver_create(matrix, &(gsp_solver_options){.from_zero = true}, &solver));
    double *b = random_vector(s.rows), *x = NEW(double, s.rows);
    size_t in_use = 0;
    for (int step = -1; step < (on_gpu() && !getenv("GSP_TEST_LONG") ? 100 : 10000); step++) {
        if (step == 0) in_use = mallinfo2().uordblks, heap.seen = heap.until_failure = 0, heap.is_watching = true;
        s.values[(step + 1) % s.value_count] *= 1 + 1e-3 * random_value();
        OK(gsp_matrix_update(matrix, gsp_host_vector(s.values, s.value_count)));
        OK(gsp_solve(solver, gsp_host_vector(b, s.rows), gsp_host_vector(x, s.rows), NULL));
    }
    heap.is_watching = false;
    assert_int_equal(heap.seen, 0);
    assert_true(mallinfo2().uordblks <= in_use + (1 << 16)); /* the runtimes' own allocations */
    assert_true(relative_residual(&s, b, x) <= 1e-6);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(making_and_multiplying),          cmocka_unit_test(converting_and_files),
        cmocka_unit_test(dense_work_and_batches),          cmocka_unit_test(extracting_and_inserting),
        cmocka_unit_test(assembling_and_matrix_products),  cmocka_unit_test(solving),
        cmocka_unit_test(wells_and_a_lone_preconditioner), cmocka_unit_test(a_failed_update_leaves_the_old_values),
        cmocka_unit_test(a_failed_copy_marks_the_matrix),  cmocka_unit_test(ten_thousand_steps_allocate_nothing),
    };
    setenv("GSP_EXACT_ALLOCATIONS", "1", 1); /* else few calls would allocate */
    return RUN_TESTS(tests);
}
