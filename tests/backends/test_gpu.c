/* What only a GPU has: streams, graphs, memory of its own, and neighbours. */
#include "backends/runtime.h"
#include "support/systems.h"

static void *use_new_stream(void) {
    void *stream = runtime_create_stream(), *reported;
    OK(gsp_context_set_stream(context, stream));
    OK(gsp_context_get_stream(context, &reported));
    assert_ptr_equal(reported, stream);
    return stream;
}

static void leave_stream(void *stream) {
    OK(gsp_context_set_stream(context, NULL));
    runtime_destroy_stream(stream);
}

static void a_new_stream_follows_the_old_one(void **state) {
    void *first = use_new_stream();
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 100, 100, 3, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    const double *x = random_vector(300);
    gsp_dense device_x = to_device(x, 300, GSP_DOUBLE), y = to_device(x, 300, GSP_DOUBLE);
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, device_x, 0, y));
    randomize_values(&s);
    OK(gsp_matrix_update(matrix, values_view(&s, GSP_DEVICE)));
    void *second = use_new_stream();
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, device_x, 0, y));
    check_result(&s, GSP_NORMAL, 1, x, 0, NULL, from_view(y));
    gsp_matrix_destroy(matrix);
    leave_stream(second);
    runtime_destroy_stream(first);
}

static void the_vendor_minds_neither_an_earlier_error_nor_a_stream_that_is_gone(void **state) {
    void *stream = use_new_stream();
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 100, 100, 1, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    gsp_dense x = to_device(random_vector(100), 100, GSP_DOUBLE), y = to_device(random_vector(100), 100, GSP_DOUBLE);
    runtime_fail();
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y));
    leave_stream(stream);
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    assert_int_equal(info_of(matrix).path[GSP_NORMAL], GSP_PATH_VENDOR);
    gsp_matrix_destroy(matrix);
    runtime_last_error();
}

static void a_copy_may_pass_the_end_of_pinned_memory(void **state) {
    enum {
        LENGTH = 5000
    };
    double *values = random_vector(LENGTH), *kept = scaled(values, 1, LENGTH);
    gsp_dense pinned = gsp_host_vector(values, LENGTH / 3), device = to_device(NEW(double, LENGTH), LENGTH, GSP_DOUBLE);
    OK(gsp_dense_pin(context, &pinned));
    OK(gsp_dense_copy(context, gsp_host_vector(values, LENGTH), device));
    memset(values, 0, LENGTH * sizeof *values);
    OK(gsp_dense_copy(context, device, gsp_host_vector(values, LENGTH)));
    SAME(values, kept, LENGTH);
    gsp_dense_destroy(&pinned);
}

/* A capture fails if anything in it allocates or waits. */
static void an_update_and_a_product_replay_from_a_graph(void **state) {
    void *stream = use_new_stream();
    for (uint64_t seed = 0; seed < 60; seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)random_below(2));
        gsp_op op = (gsp_op)(seed / 5 % 2);
        gsp_matrix *matrix = upload(&s);
        if (seed / 10 % 2)
            OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE));
        int64_t n = op == GSP_NORMAL ? s.cols : s.rows, m = s.rows + s.cols - n;
        const double *x = random_vector(n);
        gsp_dense device_x = to_device(x, n, s.type), y = to_device(random_vector(m), m, s.type);
        gsp_dense values = values_view(&s, (gsp_memory)random_below(2));
        if (values.memory == GSP_HOST) OK(gsp_dense_pin(context, &values));
        OK(gsp_spmv(matrix, op, 2, device_x, 0, y));

        runtime_begin_capture(stream);
        OK(gsp_matrix_update_async(matrix, values));
        OK(gsp_spmv(matrix, op, 2, device_x, 0, y));
        void *graph = runtime_end_capture(stream);
        for (int round = 0; round < 2; round++) {
            randomize_values(&s);
            OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), values));
            runtime_launch_graph(graph, stream);
            check_result(&s, op, 2, x, 0, NULL, from_view(y));
        }
        runtime_destroy_graph(graph);
        gsp_dense_destroy(&values);
        gsp_matrix_destroy(matrix);
    }
    leave_stream(stream);
}

static void a_preconditioner_replays_from_a_graph(void **state) {
    void *stream = use_new_stream();
    for (int side = 2; side <= 8; side += 6) {
        sample s = grid_system(GSP_DOUBLE, 3, side, side, side, SYSTEM_TRIANGLES);
        gsp_matrix *matrix = upload(&s);
        gsp_preconditioner *p;
        gsp_dense r = to_device(random_vector(s.rows), s.rows, s.type),
                  z = to_device(random_vector(s.rows), s.rows, s.type);
        OK(gsp_preconditioner_create(matrix, &(gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_ILU0}, &p));
        OK(gsp_preconditioner_apply(p, r, z));
        runtime_begin_capture(stream);
        OK(gsp_preconditioner_apply(p, r, z));
        FAILS(gsp_preconditioner_refresh(p), GSP_ERROR_STATE, "graph capture");
        void *graph = runtime_end_capture(stream);
        for (int round = 0; round < 2; round++) {
            const double *given = random_vector(s.rows);
            OK(gsp_dense_copy(context, gsp_host_vector(given, s.rows), r));
            runtime_launch_graph(graph, stream);
            CLOSE(from_view(z), reference_incomplete(&s, false, given), s.rows, 1e-13);
        }
        runtime_destroy_graph(graph);
        gsp_preconditioner_destroy(p);
        gsp_matrix_destroy(matrix);
    }
    leave_stream(stream);
}

static void a_solver_notices_an_update_by_a_graph(void **state) {
    void *stream = use_new_stream();
    sample s = grid_system(GSP_DOUBLE, 2, 8, 8, 8, 0);
    gsp_matrix *matrix = upload(&s);
    gsp_dense values = values_view(&s, GSP_DEVICE);
    gsp_solver *solver;
    OK(gsp_solver_create(matrix, NULL, &solver));
    runtime_begin_capture(stream);
    OK(gsp_matrix_update_async(matrix, values));
    void *graph = runtime_end_capture(stream);
    for (int round = 0; round < 2; round++) {
        vary_system(&s);
        OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), values));
        runtime_launch_graph(graph, stream);
        gsp_solve_result result = solve_and_check(solver, &s, random_vector(s.rows), NEW(double, s.rows));
        assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.refactored);
    }
    runtime_destroy_graph(graph);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
    leave_stream(stream);
}

typedef struct {
    gsp_assembly *assembly;
    gsp_extraction *extraction;
    gsp_spgemm *spgemm;
    gsp_matrix *a, *square;
    gsp_batch *blocks;
    gsp_dense contributions, x, y;
} block_step;

/* y = the inverse diagonal of A^2 times x, and x[0] = the sum of y. */
static void run_block_step(const block_step *s) {
    OK(gsp_assemble(s->assembly, s->contributions, s->a));
    OK(gsp_spgemm_run(s->spgemm, s->a, s->a, s->square));
    OK(gsp_extract_batch(s->extraction, s->square, s->blocks));
    OK(gsp_batch_invert(s->blocks, NULL));
    OK(gsp_dense_fill(context, 16, s->x));
    OK(gsp_batch_gemv(s->blocks, GSP_NORMAL, 1, s->x, 0, s->y, NULL));
    OK(gsp_dense_sum(context, s->y, GSP_SUM_FAST, gsp_device_vector((double *)s->x.data, 1)));
}

static void block_operations_replay_from_a_graph(void **state) {
    void *stream = use_new_stream();
    const int32_t index[] = {1, 0, 1};
    const double ones[] = {1, 1, 1};
    block_step s = {.contributions = to_device(ones, 3, GSP_DOUBLE),
                    .x = to_device(ones, 2, GSP_DOUBLE),
                    .y = to_device(ones, 2, GSP_DOUBLE)};
    OK(gsp_assembly_create(
        context,
        &(gsp_contributions){.block_rows = 2, .block_cols = 2, .count = 3, .row_index = index, .col_index = index},
        &s.assembly, &s.a));
    OK(gsp_spgemm_create(s.a, s.a, &s.spgemm, &s.square));
    OK(gsp_extraction_create_blocks(s.square, 1, &s.extraction));
    OK(gsp_batch_create_for_extraction(s.extraction, GSP_DOUBLE, &s.blocks));
    run_block_step(&s);
    EQUAL(from_view(s.x), 20, 16);
    runtime_begin_capture(stream);
    run_block_step(&s);
    void *graph = runtime_end_capture(stream);
    OK(gsp_dense_fill(context, 2, s.contributions));
    runtime_launch_graph(graph, stream);
    EQUAL(from_view(s.x), 5, 16);
    runtime_destroy_graph(graph);
    gsp_assembly_destroy(s.assembly), gsp_extraction_destroy(s.extraction), gsp_spgemm_destroy(s.spgemm);
    gsp_matrix_destroy(s.a), gsp_matrix_destroy(s.square), gsp_batch_destroy(s.blocks);
    leave_stream(stream);
}

static void what_cannot_be_captured_leaves_the_capture_whole(void **state) {
    void *stream = use_new_stream();
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 200, 200, 1, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s), *other;
    double *host = random_vector(200);
    gsp_dense x = to_device(host, 200, GSP_DOUBLE), y = to_device(host, 200, GSP_DOUBLE),
              values = values_view(&s, GSP_DEVICE);
    runtime_begin_capture(stream);
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y), GSP_ERROR_STATE, "once before the capture");
    FAILS(gsp_spmv(matrix, GSP_TRANSPOSE, 1, x, 0, y), GSP_ERROR_STATE, "once before the capture");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_host_vector(host, 200), 0, y), GSP_ERROR_STATE, "waits");
    FAILS(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)), GSP_ERROR_STATE, "waits");
    FAILS(gsp_matrix_optimize(matrix, 0), GSP_ERROR_STATE, "waits");
    FAILS(gsp_matrix_transpose(matrix, &other), GSP_ERROR_STATE, "waits");
    FAILS(gsp_context_wait(context), GSP_ERROR_STATE, "waits");
    FAILS(gsp_context_set_stream(context, NULL), GSP_ERROR_STATE, "before the capture begins");
    OK(gsp_matrix_update(matrix, values));
    runtime_destroy_graph(runtime_end_capture(stream));
    FAILS(gsp_matrix_optimize(matrix, 0), GSP_ERROR_STATE, "stale");
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    gsp_matrix_destroy(matrix);
    leave_stream(stream);
}

static void a_packed_copy_stays_while_a_graph_may_read_it(void **state) {
    void *stream = use_new_stream();
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 70, 70, 1, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    gsp_dense x = to_device(random_vector(70), 70, GSP_DOUBLE), y = to_device(random_vector(70), 70, GSP_DOUBLE);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    runtime_begin_capture(stream);
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y));
    runtime_destroy_graph(runtime_end_capture(stream));
    FAILS(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_VENDOR), GSP_ERROR_STATE, "captured graph");
    FAILS(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FLOAT_VALUES), GSP_ERROR_STATE, "captured graph");
    gsp_matrix_destroy(matrix);
    leave_stream(stream);
}

/* The copy goes through the context's own stream and buffers, and must keep its place in the caller's order. */
static void a_large_copy_from_pageable_memory_is_ordered(void **state) {
    enum {
        LENGTH = (9 << 20) / sizeof(double)
    };
    double *values = random_vector(LENGTH);
    gsp_dense vectors[2];
    for (int round = 0; round < 2; round++) {
        void *stream = use_new_stream();
        OK(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, LENGTH, 1, &vectors[round]));
        OK(gsp_dense_copy(context, gsp_host_vector(values, LENGTH), vectors[round]));
        SAME(from_view(vectors[round]), values, LENGTH);
        leave_stream(stream);
    }
    gsp_dense_destroy(&vectors[0]), gsp_dense_destroy(&vectors[1]);
}

static void mislabelled_memory_is_refused(void **state) {
    double host[2] = {1, 2};
    gsp_dense device = to_device(host, 2, GSP_DOUBLE);
    FAILS(gsp_dense_copy(context, gsp_host_vector((double *)device.data, 2), gsp_host_vector(host, 2)),
          GSP_ERROR_ARGUMENT, "from is in device memory");
    /* Some GPUs read all of the host's memory. */
    gsp_status status = gsp_dense_copy(context, gsp_device_vector(host, 2), device);
    if (status != GSP_OK) FAILS(status, GSP_ERROR_ARGUMENT, "from is in host memory");
    EQUAL(from_view(device), 1, 2);
    assert_int_equal(runtime_last_error(), 0);
}

static void running_out_of_memory_is_survived(void **state) {
    gsp_dense huge;
    FAILS(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, (int64_t)1 << 42, 1, &huge), GSP_ERROR_MEMORY,
          "35184372088832 bytes");
    assert_int_equal(runtime_last_error(), 0);
    EQUAL(from_view(to_device((double[]){3}, 1, GSP_DOUBLE)), 3);
}

static void a_second_device_leaves_the_current_one_alone(void **state) {
    int count;
    char name[16];
    gsp_context *first = context, *second;
    OK(gsp_device_count(device_name, &count));
    snprintf(name, sizeof name, "%s:%d", device_name, count);
    FAILS(gsp_context_create(name, &second), GSP_ERROR_NO_DEVICE, "no device");
    if (count < 2 && !getenv("GSP_TEST_NO_SKIP")) SKIP("it needs two devices");

    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 50, 50, 2, SHAPE_SCATTERED, true);
    gsp_dense on_first = to_device(random_vector(100), 100, GSP_DOUBLE);
    snprintf(name, sizeof name, "%s:1", device_name);
    OK(gsp_context_create(name, &second));
    context = second;
    gsp_matrix *matrix = upload(&s);
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE));
    check_product(matrix, &s, GSP_TRANSPOSE, 1, 0);
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, on_first, 0, to_device(random_vector(100), 100, GSP_DOUBLE)),
          GSP_ERROR_ARGUMENT, "x is on device 0");
    gsp_matrix_destroy(matrix);
    gsp_context_destroy(second);
    context = first;
    assert_int_equal(runtime_current_device(), 0);

    gsp_device_info info;
    runtime_set_device(1);
    OK(gsp_context_create(device_name, &second));
    runtime_set_device(0);
    OK(gsp_context_get_info(second, &info));
    assert_int_equal(info.index, 1);
    gsp_context_destroy(second);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_copy_from_pageable_memory_is_ordered),
        cmocka_unit_test(a_packed_copy_stays_while_a_graph_may_read_it),
        cmocka_unit_test(a_new_stream_follows_the_old_one),
        cmocka_unit_test(the_vendor_minds_neither_an_earlier_error_nor_a_stream_that_is_gone),
        cmocka_unit_test(a_copy_may_pass_the_end_of_pinned_memory),
        cmocka_unit_test(an_update_and_a_product_replay_from_a_graph),
        cmocka_unit_test(block_operations_replay_from_a_graph),
        cmocka_unit_test(a_preconditioner_replays_from_a_graph),
        cmocka_unit_test(a_solver_notices_an_update_by_a_graph),
        cmocka_unit_test(what_cannot_be_captured_leaves_the_capture_whole),
        cmocka_unit_test(mislabelled_memory_is_refused),
        cmocka_unit_test(running_out_of_memory_is_survived),
        cmocka_unit_test(a_second_device_leaves_the_current_one_alone),
    };
    return RUN_TESTS(tests);
}
