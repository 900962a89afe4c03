/* For the programs that call the vendors' libraries directly. */
#ifndef TESTS_BENCH_VENDOR_H
#define TESTS_BENCH_VENDOR_H

#include "bench.h"

#include "hip/portability.h"

#include <functional>

const double one = 1, zero = 0;

template <typename Status>
void must(Status status) {
    bench_require(status == 0, "the GPU runtime or the vendor's library");
}

/* With room after it: rocSPARSE's adaptive kernel reads past the row pointers. */
template <typename T>
T *to_device(const T *host, size_t count) {
    T *device = nullptr;
    must(GPU(Malloc)(&device, (count + 64) * sizeof(T)));
    if (host) must(GPU(Memcpy)(device, host, count * sizeof(T), GPU(MemcpyHostToDevice)));
    return device;
}

inline bench_matrix to_device(bench_matrix m) {
    if (m.block == 0) return m;
    m.ptr = to_device(m.ptr, m.rows + 1);
    m.col = to_device(m.col, m.count);
    m.values = to_device(m.values, size_t(m.count) * m.block * m.block);
    return m;
}

inline void measure_call(const char *library, const char *variant, std::function<void()> call) {
    bench_measure(
        library, variant, [](void *user) { (*static_cast<std::function<void()> *>(user))(); },
        [](double start, void * /*user*/) { return must(GPU(DeviceSynchronize)()), bench_now() - start; }, &call);
}

#endif
