/* The copy that restores a batch's values on the CPU, for us and for the peers. */
#ifndef TESTS_BENCH_HOST_COPY_H
#define TESTS_BENCH_HOST_COPY_H

#include <omp.h>
#include <stdint.h>
#include <string.h>

/* Each thread copies one range, as a threaded loop that fills the items would. */
static inline void host_copy(double *to, const double *from, int64_t count) {
#pragma omp parallel
    {
        int64_t begin = count * omp_get_thread_num() / omp_get_num_threads(),
                end = count * (omp_get_thread_num() + 1) / omp_get_num_threads();
        memcpy(to + begin, from + begin, (size_t)(end - begin) * sizeof *to);
    }
}

#endif
