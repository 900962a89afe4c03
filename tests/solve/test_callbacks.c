/* Callbacks, on one rank and on two. Ranks are threads here, each with a context of its own. */
#include "support/systems.h"

#include <pthread.h>

typedef struct {
    gsp_matrix *matrix;
    gsp_preconditioner *preconditioner;
    gsp_solver *solver;
    int calls, failing_call, monitored, cancel_at;
    double latest;
} user_state;

static int multiply(gsp_dense x, gsp_dense y, void *stream, void *user) {
    user_state *u = user;
    if (++u->calls == u->failing_call) return 7;
    return gsp_spmv(u->matrix, GSP_NORMAL, 1, x, 0, y);
}

static int precondition(gsp_dense x, gsp_dense y, void *stream, void *user) {
    return gsp_preconditioner_apply(((user_state *)user)->preconditioner, x, y);
}

/* No two calls in a row are the same operator. */
static int precondition_unevenly(gsp_dense x, gsp_dense y, void *stream, void *user) {
    user_state *u = user;
    return ++u->calls % 3 ? precondition(x, y, stream, user) : (int)gsp_dense_copy(context, x, y);
}

static int monitor(int32_t iteration, double residual, void *user) {
    user_state *u = user;
    assert_int_equal(iteration, u->monitored++);
    FAILS(gsp_solver_discard_factors(u->solver), GSP_ERROR_STATE, "a callback cannot use");
    u->latest = residual;
    return iteration == u->cancel_at;
}

static void callbacks_take_the_same_steps_as_the_library(void **state) {
    sample s = grid_system(GSP_DOUBLE, 3, 8, 8, 8, SYSTEM_SYMMETRIC | SYSTEM_TRIANGLES);
    user_state u = {.matrix = upload(&s)};
    const double *b = random_vector(s.rows);
    const gsp_preconditioner_options ilu0 = {.kind = GSP_PRECONDITIONER_ILU0};
    OK(gsp_preconditioner_create(u.matrix, &ilu0, &u.preconditioner));
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method++) {
        gsp_solver_options o = {.method = method, .tolerance = 1e-4, .preconditioner = ilu0, .user = &u};
        gsp_solve_result own = solve_once(u.matrix, &s, o, b);
        for (int mode = 1; mode < 5; mode++) {
            o.apply_operator = mode == 2 ? NULL : multiply;
            o.apply_preconditioner = mode & 2 ? precondition : NULL;
            o.preconditioner.kind = mode & 2 ? GSP_PRECONDITIONER_DEFAULT : ilu0.kind;
            o.preconditioner_matrix = mode == 4 ? u.matrix : NULL;
            OK(mode < 3 ? gsp_solver_create(u.matrix, &o, &u.solver)
                        : gsp_solver_create_matrix_free(context, s.type, s.rows, &o, &u.solver));
            gsp_solve_result result = solve_and_check(u.solver, &s, b, NEW(double, s.rows));
            assert_int_equal(result.iterations, own.iterations);
            CLOSE(&result.residual, &own.residual, 1, 1e-9);
            gsp_solver_destroy(u.solver);
        }
    }
    gsp_solver_options flexible = {.method = GSP_GMRES, .apply_preconditioner = precondition_unevenly, .user = &u};
    gsp_solve_result result = solve_once(u.matrix, &s, flexible, b);
    assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.iterations < 30);
    gsp_preconditioner_destroy(u.preconditioner);
    gsp_matrix_destroy(u.matrix);
}

static void a_monitor_sees_each_iteration_and_can_cancel(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 6, 6, 6, SYSTEM_SYMMETRIC);
    user_state u = {.matrix = upload(&s)};
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method++) {
        gsp_solver_options o = {
            .method = method, .restart = 2, .monitor = monitor, .apply_operator = multiply, .user = &u};
        OK(gsp_solver_create(u.matrix, &o, &u.solver));
        for (u.cancel_at = 3; u.cancel_at >= -1; u.cancel_at--) {
            u.monitored = 0;
            gsp_solve_result result = solve_and_check(u.solver, &s, random_vector(s.rows), NEW(double, s.rows));
            assert_int_equal(result.outcome, u.cancel_at < 0 ? GSP_OUTCOME_CONVERGED : GSP_OUTCOME_CANCELLED);
            assert_true(result.iterations == u.monitored - 1 && (u.cancel_at < 0 || result.iterations == u.cancel_at));
            CLOSE(&u.latest, &result.residual, 1, 1e-6 * result.residual);
        }
        u.monitored = u.calls = 0, u.failing_call = 2;
        gsp_dense x = to_device(NEW(double, s.rows), s.rows, s.type);
        FAILS(gsp_solve(u.solver, to_device(random_vector(s.rows), s.rows, s.type), x, NULL), GSP_ERROR_CALLBACK,
              "apply_operator returned 7");
        assert_int_equal(u.calls, 2);
        SAME(from_view(x), NEW(double, s.rows), s.rows);
        gsp_solver_destroy(u.solver);
    }
    gsp_matrix_destroy(u.matrix);
}

/* A chain of 2 * OWNED unknowns, numbered by each rank from its far end, with the other's last as a ghost. */
enum {
    OWNED = 20,
    LOCAL = OWNED + 1
};

typedef enum {
    NO_FAULT,
    FAILS_IN_OPERATOR,
    CANCELS,
    SINGULAR,
    WRONG_ARGUMENT,
    FAULTS
} fault;

typedef struct rank {
    struct rank *other;
    pthread_barrier_t *barrier;
    gsp_method method;
    fault fault;
    gsp_context *context;
    gsp_matrix *matrix;
    int products, out_of_step;
    double mail[64], b[LOCAL], x[LOCAL];
    int mail_count;
    gsp_status status;
    gsp_solve_result result;
} rank;

static void swap_mail(rank *r, double *values, int count) {
    memcpy(r->mail, values, sizeof *values * (size_t)count);
    r->mail_count = count;
    pthread_barrier_wait(r->barrier);
    r->out_of_step |= r->other->mail_count != count;
    memcpy(values, r->other->mail, sizeof *values * (size_t)count);
    pthread_barrier_wait(r->barrier);
}

static int sum_both(double *values, int32_t count, void *user) {
    rank *r = user;
    swap_mail(r, values, count);
    for (int n = 0; n < count; n++)
        values[n] += r->mail[n];
    return 0;
}

static int multiply_with_halo(gsp_dense x, gsp_dense y, void *stream, void *user) {
    rank *r = user;
    double local[LOCAL] = {0};
    int failed = gsp_dense_copy(r->context, x, gsp_host_vector(local, LOCAL));
    local[OWNED] = local[OWNED - 1];
    swap_mail(r, local + OWNED, 1);
    return failed || gsp_spmv(r->matrix, GSP_NORMAL, 1, gsp_host_vector(local, LOCAL), 0, y) ||
           (++r->products == 2 && r->fault == FAILS_IN_OPERATOR);
}

static int cancel_at_once(int32_t iteration, double residual, void *user) {
    return ((rank *)user)->fault == CANCELS;
}

static void *run_rank(void *user) {
    rank *r = user;
    int32_t row[3 * LOCAL], col[3 * LOCAL], count = 0;
    double values[3 * LOCAL];
    for (int32_t i = 0; i < LOCAL; i++)
        for (int32_t j = i == OWNED ? i : i - (i > 0); j <= i + (i < OWNED); j++, count++)
            row[count] = i, col[count] = j, values[count] = i == 4 && r->fault == SINGULAR ? 0 : i == j ? 2.5 : -1;
    gsp_coo coo = {
        .rows = LOCAL, .cols = LOCAL, .entries = count, .row_index = row, .col_index = col, .values = values};
    gsp_solver_options o = {.method = r->method,
                            .tolerance = 1e-10,
                            .preconditioner = {.kind = GSP_PRECONDITIONER_JACOBI},
                            .apply_operator = multiply_with_halo,
                            .sum = sum_both,
                            .monitor = cancel_at_once,
                            .user = r,
                            .ghost_rows = 1};
    gsp_solver *solver;
    if (gsp_context_create(device_name, &r->context) || gsp_matrix_upload_coo(r->context, &coo, &r->matrix) ||
        gsp_solver_create(r->matrix, &o, &solver))
        abort();
    r->status = gsp_solve(solver, gsp_host_vector(r->b, LOCAL - (r->fault == WRONG_ARGUMENT)),
                          gsp_host_vector(r->x, LOCAL), &r->result);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(r->matrix);
    gsp_context_destroy(r->context);
    return NULL;
}

static void check_chain(const rank *r) {
    for (int i = 0; i < OWNED; i++) {
        double product = 2.5 * r->x[i] - (i ? r->x[i - 1] : 0) - (i + 1 < OWNED ? r->x[i + 1] : r->other->x[i]);
        CLOSE(&product, r->b + i, 1, 1e-9);
    }
}

/* A rank that left alone would leave the other at a barrier for ever. */
static void ranks_solve_and_fail_together(void **state) {
    static const gsp_outcome outcomes[FAULTS] = {GSP_OUTCOME_CONVERGED, GSP_OUTCOME_FAILED, GSP_OUTCOME_CANCELLED,
                                                 GSP_OUTCOME_SINGULAR_BLOCK, GSP_OUTCOME_FAILED};
    static const gsp_status statuses[FAULTS] = {GSP_OK, GSP_ERROR_CALLBACK, GSP_ERROR_NOT_CONVERGED,
                                                GSP_ERROR_NOT_CONVERGED, GSP_ERROR_CALLBACK};
    for (int n = 0; n < 3 * FAULTS; n++) {
        pthread_barrier_t barrier;
        pthread_t thread;
        rank r[2];
        for (int i = 0; i < 2; i++) {
            r[i] = (rank){
                .other = &r[!i], .barrier = &barrier, .method = (gsp_method)(n % 3), .fault = (fault)(i * (n / 3))};
            memcpy(r[i].b, random_vector(OWNED), OWNED * sizeof(double));
            r[i].b[OWNED] = 1e9; /* a ghost, which counts in no sum */
        }
        assert_int_equal(pthread_barrier_init(&barrier, NULL, 2), 0);
        assert_int_equal(pthread_create(&thread, NULL, run_rank, &r[1]), 0);
        run_rank(&r[0]);
        assert_int_equal(pthread_join(thread, NULL) || pthread_barrier_destroy(&barrier), 0);
        fault f = r[1].fault;
        for (int i = 0; i < 2; i++) {
            assert_int_equal(r[i].result.outcome, outcomes[f]);
            assert_int_equal(r[i].status, i && f == WRONG_ARGUMENT ? GSP_ERROR_ARGUMENT : statuses[f]);
            assert_int_equal(r[i].result.failed_row, i && f == SINGULAR ? 4 : -1);
            assert_true(!r[i].out_of_step && r[i].result.iterations == r[!i].result.iterations);
            if (f == NO_FAULT) check_chain(&r[i]);
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callbacks_take_the_same_steps_as_the_library),
        cmocka_unit_test(a_monitor_sees_each_iteration_and_can_cancel),
        cmocka_unit_test(ranks_solve_and_fail_together),
    };
    return RUN_TESTS(tests);
}
