/* batch_openblas or batch_mkl LEAST MOST COUNT: an OpenMP loop over LAPACK and BLAS calls. */
#include "cases.h"
#include "host_copy.h"
#include "support/lapack.h"

#include <string.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *, size_t, size_t);
void dgemv_(const char *, const int *, const int *, const double *, const double *, const int *, const double *,
            const int *, const double *, double *, const int *, size_t);

enum {
    INVERSE,
    LU,
    CHOLESKY,
    QR,
    GEMM,
    GEMV,
    KINDS,
    LARGEST = 64,
    ROOM = LARGEST * LARGEST
};

typedef struct {
    bench_batch given;
    double *result;
    int kind;
} state;

static void run_item(const state *s, int64_t i) {
    const double one = 1, zero = 0, *given = s->given.general + s->given.offsets[i];
    const int n = s->given.shapes[2 * i], room = ROOM, step = 1;
    double *a = s->result + s->given.offsets[i], work[ROOM], taus[LARGEST];
    int pivots[LARGEST], info = 0;
    if (s->kind <= LU) dgetrf_(&n, &n, a, &n, pivots, &info);
    if (s->kind == INVERSE) dgetri_(&n, a, &n, pivots, work, &room, &info);
    if (s->kind == CHOLESKY) dpotrf_("L", &n, a, &n, &info, 1);
    if (s->kind == QR) dgeqrf_(&n, &n, a, &n, taus, work, &room, &info);
    if (s->kind == GEMM)
        dgemm_("N", "N", &n, &n, &n, &one, given, &n, s->given.definite + s->given.offsets[i], &n, &zero, a, &n, 1, 1);
    if (s->kind == GEMV)
        dgemv_("N", &n, &n, &one, given, &n, s->given.definite + s->given.row_offsets[i], &step, &zero,
               s->result + s->given.row_offsets[i], &step, 1);
    bench_require(info == 0, "LAPACK");
}

static void run(void *user) {
    const state *s = user;
#pragma omp parallel for
    for (int64_t i = 0; i < s->given.count; i++)
        run_item(s, i);
}

static void restore(void *user) {
    const state *s = user;
    host_copy(s->result, s->kind == CHOLESKY ? s->given.definite : s->given.general, s->given.offsets[s->given.count]);
}

int main(int argc, char **argv) {
    static const char *const names[] = {"inverse", "LU", "Cholesky", "QR", "GEMM", "GEMV"};
    bench_require(bench_number(argc, argv, 2) <= LARGEST, "the items are too large");
    static state s;
    s.given = bench_make_batch(bench_number(argc, argv, 1), bench_number(argc, argv, 2), bench_number(argc, argv, 3));
    s.result = bench_allocate(s.given.offsets[s.given.count], sizeof *s.result);
    for (s.kind = 0; s.kind < KINDS; s.kind++)
        bench_report(strstr(argv[0], "_mkl") ? "MKL" : "OpenBLAS", names[s.kind],
                     s.kind <= QR ? bench_time_restored(restore, run, &s) : bench_time(run, NULL, &s));
}
