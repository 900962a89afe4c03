/* read_floor PROBLEM: how long all threads take just to read as many bytes as the values have, from huge pages. */
#include "library.h"

static volatile uint64_t sink;

static void read_values(void *user) {
    enum {
        STREAMS = 4
    }; /* one stream a thread leaves memory idle */
    const gsp_dense *values = user;
    const uint64_t *words = values->data;
    int64_t length = values->rows / STREAMS;
    uint64_t sum = 0;
#pragma omp parallel for simd reduction(^ : sum) if (parallel : length > 4096)
    for (int64_t i = 0; i < length; i++)
        sum ^= words[i] ^ words[i + length] ^ words[i + 2 * length] ^ words[i + 3 * length];
    sink = sum;
}

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : NULL);
    gsp_context *context;
    must(gsp_context_create("cpu", &context));
    gsp_dense values = upload_vector(context, p.csr.values, p.csr.count);
    bench_report("floor", "read the values", bench_time(read_values, NULL, &values));
}
