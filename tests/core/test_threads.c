/* The library among its caller's threads. .ci/run also runs this under ThreadSanitizer. */
#include "support/systems.h"

#include <omp.h>
#include <pthread.h>

enum {
    WORKERS = 8
};

typedef struct {
    char device[32], message[256];
    const char *path;
    const sample *s;
    const double *b;
    double *x;
    int threads;
} job;

/* From a file to a solution, and a failure whose message must stay this thread's. No assertion works off the main
 * thread. */
static void *work(void *user) {
    job *j = user;
    gsp_context *own = NULL;
    gsp_matrix *written = NULL, *matrix = NULL, *transpose = NULL, *square = NULL;
    gsp_solver *solver = NULL;
    const sample *s = j->s;
    gsp_bsr bsr = {s->rows / s->block, s->cols / s->block, s->count, s->block, s->order, s->ptr, s->col,
                   .values = s->values};
    if (j->threads) omp_set_num_threads(j->threads);
    bool failed =
        gsp_context_create(j->device, &own) || gsp_matrix_upload_bsr(own, &bsr, &written) ||
        gsp_matrix_write(written, j->path) || gsp_matrix_read(own, j->path, NULL, &matrix) ||
        gsp_matrix_transpose(matrix, &transpose) || gsp_spgemm_create(transpose, matrix, NULL, &square) ||
        gsp_matrix_optimize(matrix, 0) ||
        gsp_solver_create(matrix, &(gsp_solver_options){.preconditioner.kind = GSP_PRECONDITIONER_ILU0}, &solver) ||
        gsp_solve(solver, gsp_host_vector(j->b, s->rows), gsp_host_vector(j->x, s->rows), NULL);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(written), gsp_matrix_destroy(matrix), gsp_matrix_destroy(transpose), gsp_matrix_destroy(square);
    gsp_context_destroy(own);
    if (!failed) gsp_context_create(j->path, &own);
    snprintf(j->message, sizeof j->message, "%s", gsp_last_error());
    return NULL;
}

/* The workers take the devices in turn. */
static job *make_jobs(void) {
    sample *s = NEW(sample, 1);
    job *jobs = NEW(job, WORKERS);
    int devices = 1;
    *s = on_gpu() ? grid_system(GSP_DOUBLE, 2, 3, 3, 2, 0) : grid_system(GSP_DOUBLE, 2, 14, 13, 12, SYSTEM_TRIANGLES);
    if (on_gpu()) OK(gsp_device_count(device_name, &devices));
    for (int i = 0; i < WORKERS; i++) {
        jobs[i] = (job){.path = scratch_path((char[]){(char)('a' + i), 0}),
                        .s = s,
                        .b = random_vector(s->rows),
                        .x = NEW(double, s->rows)};
        snprintf(jobs[i].device, sizeof jobs[i].device, devices > 1 ? "%s:%d" : "%s", device_name, i % devices);
    }
    return jobs;
}

static void check_job(const job *j) {
    if (!strstr(j->message, j->path) || !strstr(j->message, "unknown back end")) fail_msg("%s", j->message);
    assert_true(relative_residual(j->s, j->b, j->x) <= 1e-6);
}

static void eight_threads_have_a_context_each(void **state) {
    job *jobs = make_jobs();
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(threads + i, NULL, work, jobs + i), 0);
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < WORKERS; i++)
        check_job(jobs + i);
}

static void calls_work_inside_the_callers_parallel_region(void **state) {
    job *jobs = make_jobs();
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 3; i++)
        work(jobs + i);
    for (int i = 0; i < 3; i++)
        check_job(jobs + i);
}

static void more_threads_than_cores_do_not_deadlock(void **state) {
    job *jobs = make_jobs();
    int usual = omp_get_max_threads();
    jobs->threads = 4 * omp_get_num_procs() + 1;
    work(jobs);
    omp_set_num_threads(usual);
    check_job(jobs);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_have_a_context_each),
        cmocka_unit_test(calls_work_inside_the_callers_parallel_region),
        cmocka_unit_test(more_threads_than_cores_do_not_deadlock),
    };
    return RUN_TESTS(tests);
}
