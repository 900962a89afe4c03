/* read_floor PROBLEM: how long all threads take just to read the values and x, and as many bytes as y has. */
#include "floor.h"
#include "library.h"

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : NULL);
    gsp_context *context;
    must(gsp_context_create("cpu", &context));
    int64_t values = (int64_t)p.csr.count + p.csr.rows + p.csr.cols;
    bench_report("floor", "read", floor_seconds(context, values * (int64_t)sizeof(double)));
}
