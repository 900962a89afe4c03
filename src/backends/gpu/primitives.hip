/* Prefix sums and sorting, from rocPRIM or CUB. They are slow to compile, so this file depends on little else. */
#include "backends/gpu/gpu.h"

#ifdef GSP_FOR_CUDA
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#else
#include <cstring> /* rocPRIM's headers use it without including it */
#include <iostream>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>
#endif

namespace GSP_GPU {
namespace {

/* Both libraries are called twice: for the size of their scratch memory, then to work. */
template <typename F>
gsp_status with_scratch(gsp_context *context, const char *doing, F call) {
    on_device device(context);
    (void)GPU(GetLastError)(); /* they would report the caller's last error as their own */
    size_t bytes = 0;
    void *memory = nullptr;
    gsp_pool scratch = {context, nullptr, 0};
    GSP_TRY(check(context, call(nullptr, bytes), doing));
    GSP_TRY(gsp_pool_allocate(&scratch, static_cast<int64_t>(bytes) + 1, 1, &memory));
    gsp_status status = check(context, call(memory, bytes), doing);
    gsp_pool_clear(&scratch);
    return status;
}

} // namespace

gsp_status scan(gsp_context *context, int32_t *data, int64_t count) {
    auto *sizes = reinterpret_cast<uint32_t *>(data);
    return with_scratch(context, "a prefix sum", [&](void *scratch, size_t &bytes) {
#ifdef GSP_FOR_CUDA
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, sizes, sizes, static_cast<uint32_t>(count),
                                             stream_of(context));
#else
        return rocprim::exclusive_scan(scratch, bytes, sizes, sizes, 0U, static_cast<size_t>(count),
                                       rocprim::plus<uint32_t>(), stream_of(context));
#endif
    });
}

gsp_status sort(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count, uint32_t largest,
                int32_t *sorted_keys, int32_t *sorted_payload) {
    const auto *from = reinterpret_cast<const uint32_t *>(keys);
    auto *to = reinterpret_cast<uint32_t *>(sorted_keys);
    int bits = gsp_log2(largest | 1) + 1;
    return with_scratch(context, "a sort", [&](void *scratch, size_t &bytes) {
#ifdef GSP_FOR_CUDA
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, from, to, payload, sorted_payload, count, 0, bits,
                                               stream_of(context));
#else
        return rocprim::radix_sort_pairs(scratch, bytes, from, to, payload, sorted_payload, static_cast<unsigned>(count),
                                         0, bits, stream_of(context));
#endif
    });
}

} // namespace GSP_GPU
