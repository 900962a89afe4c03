/* The cpu back end's threads: how many there are, and the caller's floating-point mode on them. */
#include "support/systems.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    assert_true(tasks && closedir(tasks) == 0);
    return count;
}

typedef struct {
    sample s;
    gsp_matrix *matrix;
    gsp_solver *solver;
    double *b, *x;
} problem;

static problem make_problem(void) {
    problem p = {.s = grid_system(GSP_DOUBLE, 3, 20, 20, 12, 0)};
    p.matrix = upload(&p.s);
    p.b = random_vector(p.s.rows);
    p.x = NEW(double, p.s.rows);
    OK(gsp_solver_create(p.matrix, &(gsp_solver_options){.from_zero = true}, &p.solver));
    return p;
}

static gsp_status solve(const problem *p, double *x) {
    return gsp_solve(p->solver, gsp_host_vector(p->b, p->s.rows), gsp_host_vector(x, p->s.rows), NULL);
}

static void destroy_problem(const problem *p) {
    gsp_solver_destroy(p->solver);
    gsp_matrix_destroy(p->matrix);
}

/* A solve, a dense product and a file, each large enough for threads. */
static void do_large_work(void) {
    enum {
        N = 300
    };
    problem p = make_problem();
    gsp_matrix *read;
    gsp_dense a = gsp_host_matrix(random_vector(N * N), N, N, 0);
    OK(solve(&p, p.x));
    OK(gsp_dense_gemm(context, 1, a, a, 0, gsp_host_matrix(NEW(double, N *N), N, N, 0)));
    OK(gsp_matrix_write(p.matrix, scratch_path("large.mtx")));
    OK(gsp_matrix_read(context, scratch_path("large.mtx"), NULL, &read));
    gsp_matrix_destroy(read);
    destroy_problem(&p);
}

/* This and the next come first, before anything has started OpenMP's threads. */
static void small_work_wakes_no_thread(void **state) {
    int before = count_threads();
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 200, 200, 1, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    assert_int_equal(count_threads(), before);
    gsp_matrix_destroy(matrix);
}

static void the_count_follows_the_context_or_else_openmp(void **state) {
    int before = count_threads(), usual = omp_get_max_threads();
    gsp_device_info info;
    for (int own = 0; own <= 1; own++) {
        omp_set_num_threads(own ? 4 : 1);
        OK(gsp_context_set_threads(context, own));
        OK(gsp_context_get_info(context, &info));
        do_large_work();
        assert_true(info.units == 1 && count_threads() == before && omp_get_max_threads() == (own ? 4 : 1));
    }
    omp_set_num_threads(1);
    OK(gsp_context_set_threads(context, 3));
    gsp_matrix_destroy(upload((sample[]){grid_system(GSP_DOUBLE, 3, 20, 20, 12, 0)}));
    IN_RANGE(count_threads(), before + 1, before + 2);
    omp_set_num_threads(usual);
}

static _Atomic int threads_made;

/* OpenMP's calls come here first. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *user) {
    __typeof__(pthread_create) *create;
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    threads_made++;
    return create(thread, attributes, start, user);
}

/* Crowded cores may halve the team and double it again, but that is rare. */
static void a_team_is_not_made_again_for_each_kernel(void **state) {
    enum {
        THREADS = 16
    };
    OK(gsp_context_set_threads(context, THREADS));
    problem p = make_problem();
    OK(solve(&p, p.x));
    assert_true(threads_made > 0);
    threads_made = 0;
    OK(solve(&p, p.x));
    IN_RANGE(threads_made, 0, THREADS);
    destroy_problem(&p);
}

/* Its schedule has several owners, and one thread has to stand in for them all. */
static void a_solver_works_inside_a_parallel_region_and_in_a_forked_child(void **state) {
    OK(gsp_context_set_threads(context, 2));
    problem p = make_problem();
    double *again = NEW(double, p.s.rows);
    gsp_status status;
    int ending;
    OK(solve(&p, p.x));
#pragma omp parallel num_threads(2)
#pragma omp single
    status = solve(&p, again);
    OK(status);
    SAME(again, p.x, p.s.rows);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(solve(&p, again) != GSP_OK || memcmp((char *)again, (char *)p.x, sizeof *again * (size_t)p.s.rows) != 0);
    }
    assert_true(waitpid(child, &ending, 0) == child && ending == 0);
    destroy_problem(&p);
}

static int note_traps(int32_t iteration, double residual, void *traps) {
    *(int *)traps = fegetexcept();
    return 0;
}

static void the_callers_traps_and_flags_are_left_as_they_were(void **state) {
    const int traps = FE_INVALID | FE_DIVBYZERO;
    sample s = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){1, 1, 1, 1});
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    int in_monitor = 0;
    OK(gsp_solver_create(matrix, &(gsp_solver_options){.monitor = note_traps, .user = &in_monitor}, &solver));
    feclearexcept(FE_ALL_EXCEPT);
    if (feenableexcept(traps) < 0) SKIP("this processor has no traps");
    gsp_status status = gsp_solve(solver, gsp_host_vector(s.values, 2), gsp_host_vector(NEW(double, 2), 2), NULL);
    int flags = fetestexcept(traps), after = fedisableexcept(traps);
    FAILS(status, GSP_ERROR_NOT_CONVERGED, "singular");
    assert_true(flags == 0 && after == traps && in_monitor == traps);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_work_wakes_no_thread),
        cmocka_unit_test(the_count_follows_the_context_or_else_openmp),
        cmocka_unit_test(a_team_is_not_made_again_for_each_kernel),
        cmocka_unit_test(a_solver_works_inside_a_parallel_region_and_in_a_forked_child),
        cmocka_unit_test(the_callers_traps_and_flags_are_left_as_they_were),
    };
    return RUN_TESTS(tests);
}
