/* shared_cores PROBLEM PROCESSES SOLVES: processor seconds for that many processes that solve at once on the same
 * cores, as the ranks of an MPI job do, with one thread each and with the default. */
#include "cases.h"
#include "library.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void solve(const bench_problem *p, int threads, int solves) {
    gsp_context *context;
    gsp_solver *solver;
    must(gsp_context_create("cpu", &context));
    must(gsp_context_set_threads(context, threads));
    must(gsp_solver_create(upload(context, p->declares_blocks ? &p->bsr : &p->csr),
                           &(gsp_solver_options){.from_zero = true}, &solver));
    for (int n = 0; n < solves; n++)
        must(gsp_solve(solver, gsp_host_vector(p->rhs, p->csr.rows), gsp_host_vector(p->y, p->csr.rows), NULL));
}

static double processor_seconds(const bench_problem *p, int threads, int processes, int solves) {
    struct rusage used;
    double seconds = 0;
    for (int n = 0; n < processes; n++)
        if (fork() == 0) solve(p, threads, solves), _exit(0);
    for (int status, n = 0; n < processes; n++) {
        bench_require(wait3(&status, 0, &used) > 0 && status == 0, "a process failed");
        seconds += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                   1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    }
    return seconds;
}

int main(int argc, char **argv) {
    int processes = bench_number(argc, argv, 2), solves = bench_number(argc, argv, 3);
    bench_problem p = bench_load(argv[1]);
    double one = processor_seconds(&p, 1, processes, solves), usual = processor_seconds(&p, 0, processes, solves);
    bench_report("gpusparse", "one thread", one);
    bench_report("gpusparse", "default", usual);
    bench_report("gpusparse", "ratio", usual / one);
}
