/* Choosing devices, and logging. */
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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_names_are_checked),
        cmocka_unit_test(a_missing_gpu_says_why_and_auto_moves_on),
        cmocka_unit_test(the_log_hears_errors_and_choices),
        cmocka_unit_test(objects_outlive_their_context),
    };
    return RUN_TESTS(tests);
}
