/* The caller's allocator, and the arena that a GPU's context puts before it. */
#include "support/systems.h"

/* Draws on a second context, so that it serves every back end. */
typedef struct {
    gsp_context *source;
    gsp_dense live[256];
    int64_t calls, failing_call, live_bytes, most_bytes;
} ledger;

static void *allocate(size_t bytes, void *user) {
    ledger *book = user;
    if (++book->calls == book->failing_call ||
        (book->most_bytes && book->live_bytes + (int64_t)bytes > book->most_bytes))
        return NULL;
    gsp_dense *slot = book->live;
    while (slot->data)
        slot++;
    OK(gsp_dense_create(book->source, GSP_FLOAT, GSP_DEVICE, (int64_t)(bytes + 3) / 4, 1, slot));
    book->live_bytes += (int64_t)bytes;
    return slot->data;
}

static void release(void *memory, size_t bytes, void *user) {
    ledger *book = user;
    gsp_dense *slot = book->live;
    while (slot->data != memory)
        slot++;
    gsp_dense_destroy(slot);
    book->live_bytes -= (int64_t)bytes;
}

static void renew_context(bool exact_allocations) {
    gsp_context_destroy(context);
    assert_int_equal(exact_allocations ? setenv("GSP_EXACT_ALLOCATIONS", "1", 1) : unsetenv("GSP_EXACT_ALLOCATIONS"),
                     0);
    OK(gsp_context_create(device_name, &context));
}

static ledger *install_ledger(void) {
    ledger *book = NEW(ledger, 1);
    OK(gsp_context_create(device_name, &book->source));
    OK(gsp_context_set_allocator(context, &(gsp_allocator){.allocate = allocate, .release = release, .user = book}));
    return book;
}

static void the_reported_bytes_are_the_allocated_ones(void **state) {
    renew_context(true);
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 300, 300, 3, SHAPE_SKEWED, false);
    gsp_dense x = to_device(random_vector(900), 900, GSP_DOUBLE), y = to_device(random_vector(900), 900, GSP_DOUBLE);
    gsp_dense values = values_view(&s, GSP_DEVICE);
    ledger *book = install_ledger();
    gsp_matrix *matrix = upload(&s);
    assert_int_equal(book->live_bytes, info_of(matrix).total_bytes);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    OK(gsp_spmv(matrix, GSP_TRANSPOSE, 1, x, 0, y));
    assert_int_equal(book->live_bytes, info_of(matrix).total_bytes);
    int64_t calls = book->calls;
    OK(gsp_matrix_update(matrix, values));
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y));
    OK(gsp_spmv(matrix, GSP_TRANSPOSE, 1, x, 0, y));
    assert_int_equal(book->calls, calls);
    gsp_matrix_destroy(matrix);
    assert_int_equal(book->live_bytes, 0);
    gsp_context_destroy(book->source);
}

static gsp_status use_much_memory(gsp_matrix *matrix, gsp_format format) {
    gsp_matrix *converted = NULL;
    gsp_status status = gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE);
    if (status == GSP_OK)
        status = gsp_matrix_convert(matrix, &(gsp_conversion){.format = format, .op = GSP_TRANSPOSE, .block_size = 3},
                                    &converted);
    gsp_matrix_destroy(converted);
    return status;
}

static void each_allocation_may_fail(void **state) {
    renew_context(true);
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 12, 12, 2, SHAPE_SCATTERED, false);
    ledger *book = install_ledger();
    gsp_allocator allocator = {.allocate = allocate, .release = release, .user = book};
    for (gsp_format format = GSP_FORMAT_BSR; format <= GSP_FORMAT_DIA; format += 2) {
        gsp_status status = GSP_ERROR_MEMORY;
        for (int64_t n = 1; status != GSP_OK; n++) {
            OK(gsp_context_set_allocator(context, NULL));
            gsp_matrix *matrix = upload(&s);
            OK(gsp_context_set_allocator(context, &allocator));
            book->failing_call = book->calls + n;
            status = use_much_memory(matrix, format);
            FAILS(status, book->calls < book->failing_call ? GSP_OK : GSP_ERROR_MEMORY, "no memory");
            OK(gsp_context_set_allocator(context, NULL));
            check_product(matrix, &s, GSP_NORMAL, 1, 0);
            gsp_matrix_destroy(matrix);
            assert_int_equal(book->live_bytes, 0);
        }
    }
    gsp_context_destroy(book->source);
}

static void a_solver_takes_few_chunks_and_returns_them(void **state) {
    if (!on_gpu()) SKIP("only a GPU has an arena");
    renew_context(false);
    sample s = grid_system(GSP_DOUBLE, 3, 12, 12, 12, SYSTEM_UNTIDY);
    ledger *book = install_ledger();
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    int64_t calls = book->calls;
    OK(gsp_solver_create(matrix, NULL, &solver));
    IN_RANGE(book->calls - calls, 0, 3);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
    assert_int_equal(book->live_bytes, 0);
    gsp_context_destroy(book->source);
}

/* Vectors of random lengths come and go, with too little memory for a usual chunk in every other round. */
static void buffers_never_overlap(void **state) {
    enum {
        VECTORS = 24,
        LONGEST = 5000
    };
    for (int is_scarce = 0; is_scarce < 2; is_scarce++) {
        gsp_dense vectors[VECTORS] = {0};
        renew_context(false);
        ledger *book = install_ledger();
        book->most_bytes = is_scarce ? 2 * sizeof(double) * VECTORS * LONGEST : 0;
        for (int turn = 0; turn < 20 * VECTORS; turn++) {
            int64_t n = random_below(VECTORS);
            const double *held = vectors[n].data ? from_view(vectors[n]) : NULL;
            for (int64_t i = 0; i < vectors[n].rows; i++)
                assert_true(held && held[i] == (double)n);
            gsp_dense_destroy(vectors + n);
            OK(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, 1 + random_below(LONGEST), 1, vectors + n));
            OK(gsp_dense_fill(context, (double)n, vectors[n]));
        }
        assert_true(!on_gpu() || is_scarce || book->calls < 5);
        for (int n = 0; n < VECTORS; n++)
            gsp_dense_destroy(vectors + n);
        assert_int_equal(book->live_bytes, 0);
        gsp_context_destroy(book->source);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reported_bytes_are_the_allocated_ones),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_solver_takes_few_chunks_and_returns_them),
        cmocka_unit_test(buffers_never_overlap),
    };
    return RUN_TESTS(tests);
}
