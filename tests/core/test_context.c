/* Choosing devices, logging, and the caller's allocator. */
#include "support/sample.h"

static void device_names_are_checked(void **state) {
    gsp_context *other = context;
    FAILS(gsp_context_create("tpu", &other), GSP_ERROR_ARGUMENT, "unknown back end \"tpu\"");
    assert_null(other);
    FAILS(gsp_context_create("cpu:sse9", &other), GSP_ERROR_ARGUMENT, "cpu:sse9");
    FAILS(gsp_context_create("", &other), GSP_ERROR_ARGUMENT, "unknown back end");
    FAILS(gsp_context_create(NULL, &other), GSP_ERROR_ARGUMENT, "device is NULL");
    gsp_device_info info, listed;
    OK(gsp_context_get_info(context, &info));
    assert_memory_equal(info.backend, device_name, strlen(info.backend));
    OK(gsp_device_get_info(info.backend, info.index, &listed));
    assert_true(listed.units > 0 && listed.memory_bytes > 0 && strcmp(listed.name, info.name) == 0);
    FAILS(gsp_device_get_info(info.backend, 4096, &listed), GSP_ERROR_NO_DEVICE, "no device 4096");
}

static void a_missing_gpu_says_why_and_auto_moves_on(void **state) {
    static const char *const backends[] = {"cuda", "hip"};
    const char *best = "cpu";
    gsp_context *other;
    for (int64_t i = 0; i < COUNT(backends); i++) {
        int count;
        gsp_status status = gsp_device_count(backends[i], &count);
        if (status == GSP_OK) best = backends[i];
        if (status == GSP_OK) continue;
        assert_true(status == GSP_ERROR_NOT_BUILT || status == GSP_ERROR_NO_DRIVER || status == GSP_ERROR_NO_DEVICE);
        FAILS(gsp_context_create(backends[i], &other), status, gsp_status_name(status));
    }
    gsp_device_info info;
    OK(gsp_context_create("auto", &other));
    OK(gsp_context_get_info(other, &info));
    assert_string_equal(info.backend, best);
    gsp_context_destroy(other);
}

typedef struct {
    gsp_status status;
    char message[200];
} log_record;

static void remember(gsp_status status, const char *message, void *user) {
    log_record *record = user;
    record->status = status;
    snprintf(record->message, sizeof record->message, "%s", message);
}

static void the_log_hears_errors_and_choices(void **state) {
    log_record record = {0};
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 300, 300, 2, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    OK(gsp_context_set_log(context, remember, &record));
    FAILS(gsp_matrix_edit_end(matrix), GSP_ERROR_STATE, "no edit");
    assert_int_equal(record.status, GSP_ERROR_STATE);
    assert_string_equal(record.message, gsp_last_error());
    OK(gsp_matrix_optimize(matrix, 0));
    assert_true(record.status == GSP_OK && strstr(record.message, "packed with blocks of 2"));
    gsp_matrix_destroy(matrix);
}

static void objects_outlive_their_context(void **state) {
    gsp_context *other;
    gsp_matrix *matrix;
    gsp_dense x;
    double y[] = {5};
    OK(gsp_context_create(device_name, &other));
    OK(gsp_matrix_upload_dense(other, gsp_host_vector(y, 1), &matrix));
    OK(gsp_dense_create(other, GSP_DOUBLE, GSP_DEVICE, 1, 1, &x));
    gsp_context_destroy(other);
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, x, 2, gsp_host_vector(y, 1)));
    EQUAL(y, 10);
    gsp_matrix_destroy(matrix);
    gsp_dense_destroy(&x);
}

/* Draws on a second context, so that it serves every back end. */
typedef struct {
    gsp_context *source;
    gsp_dense live[256];
    int64_t calls, failing_call, live_bytes;
} ledger;

static void *allocate(size_t bytes, void *user) {
    ledger *book = user;
    if (++book->calls == book->failing_call) return NULL;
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

static ledger *install_ledger(void) {
    ledger *book = NEW(ledger, 1);
    OK(gsp_context_create(device_name, &book->source));
    OK(gsp_context_set_allocator(context, &(gsp_allocator){.allocate = allocate, .release = release, .user = book}));
    return book;
}

static void the_reported_bytes_are_the_allocated_ones(void **state) {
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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_names_are_checked),
        cmocka_unit_test(a_missing_gpu_says_why_and_auto_moves_on),
        cmocka_unit_test(the_log_hears_errors_and_choices),
        cmocka_unit_test(objects_outlive_their_context),
        cmocka_unit_test(the_reported_bytes_are_the_allocated_ones),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return RUN_TESTS(tests);
}
