/* Dense views: storage, copies and overlap. */
#include "support/sample.h"

static void new_storage_holds_zeros(void **state) {
    for (int kind = 0; kind < 4; kind++) {
        gsp_dense dense;
        OK(gsp_dense_create(context, (gsp_type)(kind % 2), (gsp_memory)(kind / 2), 3, 2, &dense));
        EQUAL(from_view(dense), 0, 0, 0, 0, 0, 0);
        gsp_dense_destroy(&dense);
        assert_null(dense.data);
        gsp_dense_destroy(&dense);
    }
    gsp_dense dense;
    FAILS(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, -1, 1, &dense), GSP_ERROR_ARGUMENT, "negative");
    FAILS(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, INT64_MAX, INT64_MAX, &dense), GSP_ERROR_LIMIT,
          "too large");
    dense = to_device(random_vector(2), 2, GSP_DOUBLE);
    FAILS(gsp_dense_pin(context, &dense), GSP_ERROR_ARGUMENT, "only host memory");
}

static int64_t place_of(gsp_dense view, int64_t i, int64_t j) {
    return view.transposed ? j + i * view.ld : i + j * view.ld;
}

enum {
    ROOM = 160
};

/* A view with a random order and gaps, `start` elements into `whole`. */
static gsp_dense random_view(gsp_dense whole, int64_t start, int64_t rows, int64_t cols) {
    gsp_dense view = whole;
    view.data = (char *)whole.data + start * (whole.type == GSP_FLOAT ? 4 : 8);
    view.rows = rows;
    view.cols = cols;
    view.transposed = one_in(2);
    view.ld = (view.transposed ? cols : rows) + random_below(4);
    return view;
}

static void copies_touch_only_their_elements(void **state) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)random_below(2);
        int64_t rows = random_below(7), cols = random_below(7);
        double *source = random_vector(ROOM), *expected = random_vector(ROOM);
        gsp_dense whole = (one_in(2) ? to_host : to_device)(expected, ROOM, type);
        gsp_dense from = random_view((one_in(2) ? to_host : to_device)(source, ROOM, type), 1, rows, cols);
        gsp_dense to = random_view(whole, 3, rows, cols);
        OK(gsp_dense_copy(context, from, to));
        for (int64_t k = 0; k < rows * cols; k++)
            expected[3 + place_of(to, k % rows, k / rows)] = source[1 + place_of(from, k % rows, k / rows)];
        SAME(from_view(whole), expected, ROOM);
    }
}

static void overlap_means_a_shared_element(void **state) {
    gsp_dense whole = to_device(random_vector(ROOM), ROOM, GSP_DOUBLE);
    int overlapping = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        seed_random(seed);
        int64_t rows = 1 + random_below(3), cols = 1 + random_below(3), start = 1 + random_below(6);
        gsp_dense a = random_view(whole, 0, rows, cols), b = random_view(whole, start, rows, cols);
        bool used[ROOM] = {0}, shared = false;
        for (int64_t k = 0; k < rows * cols; k++)
            used[place_of(a, k % rows, k / rows)] = true;
        for (int64_t k = 0; k < rows * cols; k++)
            shared |= used[start + place_of(b, k % rows, k / rows)];
        overlapping += shared;
        FAILS(gsp_dense_copy(context, a, b), shared ? GSP_ERROR_ARGUMENT : GSP_OK, "overlap");
        FAILS(gsp_dense_copy(context, b, a), shared ? GSP_ERROR_ARGUMENT : GSP_OK, "overlap");
    }
    IN_RANGE(overlapping, 100, 400);
}

static void mismatched_copies_are_refused(void **state) {
    double a[4] = {0}, b[4] = {0};
    float c[4] = {0};
    FAILS(gsp_dense_copy(context, gsp_host_vector(a, 4), gsp_host_vector(b, 3)), GSP_ERROR_ARGUMENT, "to is 3 x 1");
    FAILS(gsp_dense_copy(context, gsp_host_vector(a, 4), gsp_host_vector(c, 4)), GSP_ERROR_ARGUMENT, "to is float");
    FAILS(gsp_dense_copy(context, gsp_dense_view((char *)a + 1, GSP_DOUBLE, GSP_HOST, 2, 1, 0), gsp_host_vector(b, 2)),
          GSP_ERROR_ARGUMENT, "not aligned");
}

static void views_nest_and_are_checked(void **state) {
    double values[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    gsp_dense whole = random_layout(values, 3, 4, GSP_DOUBLE), block, part;
    OK(gsp_dense_block(whole, 1, 1, 2, 3, &block));
    EQUAL(from_view(block), 4, 5, 7, 8, 10, 11);
    OK(gsp_dense_row(gsp_dense_transposed(block), 2, &part));
    EQUAL(from_view(part), 10, 11);
    OK(gsp_dense_column(gsp_dense_transposed(block), 1, &part));
    EQUAL(from_view(part), 5, 8, 11);
    OK(gsp_dense_block(block, 2, 3, 0, 0, &part));
    FAILS(gsp_dense_block(block, 1, 1, 2, 1, &part), GSP_ERROR_ARGUMENT, "do not lie within 2 x 3");
    FAILS(gsp_dense_block(block, 1, 0, INT64_MAX, 1, &part), GSP_ERROR_ARGUMENT, "do not lie within");
    FAILS(gsp_dense_row(block, -1, &part), GSP_ERROR_ARGUMENT, "do not lie within");
    FAILS(gsp_dense_column(block, 3, &part), GSP_ERROR_ARGUMENT, "do not lie within");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_storage_holds_zeros),          cmocka_unit_test(views_nest_and_are_checked),
        cmocka_unit_test(copies_touch_only_their_elements), cmocka_unit_test(overlap_means_a_shared_element),
        cmocka_unit_test(mismatched_copies_are_refused),
    };
    return RUN_TESTS(tests);
}
