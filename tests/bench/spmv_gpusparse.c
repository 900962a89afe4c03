/* spmv_gpusparse PROBLEM DEVICE: times our product before and after optimising, and what optimising costs.
 */
#include "library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gsp_context *context;
    gsp_matrix *matrix;
    gsp_dense x, y, values, copy;
} state;

static void multiply(void *user) {
    const state *s = user;
    must(gsp_spmv(s->matrix, GSP_NORMAL, 1, s->x, 0, s->y));
}

static void repack(void *user) {
    const state *s = user;
    gsp_dense values;
    must(gsp_matrix_edit_begin(s->matrix, &values));
    must(gsp_matrix_edit_end(s->matrix));
}

static void update(void *user) {
    const state *s = user;
    must(gsp_matrix_update(s->matrix, s->values));
}

static void send(void *user) {
    const state *s = user;
    must(gsp_dense_copy(s->context, s->values, s->copy));
}

static void optimize(void *user) {
    const state *s = user;
    must(gsp_matrix_optimize(s->matrix, 0));
}

static double finish(double start, void *user) {
    return seconds_until_done(((const state *)user)->context, start);
}

static void measure(const char *name, bench_call *call, state *s) {
    if (call == optimize) /* only the first does anything */
        bench_report("gpusparse", name, bench_time_once(call, finish, s));
    else
        bench_measure("gpusparse", name, call, finish, s);
}

static void check(const bench_problem *p, const state *s) {
    must(gsp_dense_copy(s->context, s->y, gsp_host_vector(p->y, p->csr.rows)));
    bench_check(p, p->y, 0, p->csr.rows);
}

int main(int argc, char **argv) {
    bench_require(argc == 3, "usage: spmv_gpusparse PROBLEM DEVICE");
    bench_problem p = bench_load(argv[1]);
    const bench_matrix *m = p.declares_blocks ? &p.bsr : &p.csr;
    state s = {.x = gsp_host_vector(p.x, p.csr.cols),
               .y = gsp_host_vector(p.y, p.csr.rows),
               .values = gsp_host_vector(m->values, value_count(m))};
    must(gsp_context_create(argv[2], &s.context));
    if (strncmp(argv[2], "cpu", 3) != 0) { /* on the CPU we get the same vectors as the peers */
        s.x = upload_vector(s.context, p.x, p.csr.cols);
        s.y = upload_vector(s.context, p.y, p.csr.rows);
    }
    s.matrix = upload(s.context, m);
    multiply(&s);
    measure("plain", multiply, &s);
    check(&p, &s);
    measure("optimize", optimize, &s);
    measure("repack", repack, &s);
    if (strncmp(argv[2], "cpu", 3) != 0) {
        measure("pageable update", update, &s);
        must(gsp_dense_pin(s.context, &s.values));
        measure("update", update, &s);
        s.copy = upload_vector(s.context, m->values, value_count(m));
        measure("link", send, &s);
    }
    measure("optimized", multiply, &s);
    check(&p, &s);
    gsp_matrix_info info;
    must(gsp_matrix_get_info(s.matrix, &info));
    bench_report("gpusparse", "memory", (double)info.total_bytes / (double)info.descriptor_bytes);

    must(gsp_matrix_optimize(s.matrix, GSP_OPTIMIZE_FLOAT_VALUES));
    measure("float values", multiply, &s);
    must(gsp_matrix_get_info(s.matrix, &info));
    for (int64_t k = 0; k < p.csr.count && info.rounded[GSP_NORMAL]; k++)
        p.csr.values[k] = (float)p.csr.values[k];
    check(&p, &s);
}
