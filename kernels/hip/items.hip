/* The items of kernels/common as kernels: one thread an item. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

template <typename Args, void (*Item)(const Args *, int64_t)>
__global__ void __launch_bounds__(GROUP_THREADS) for_each(Args args, int64_t count) {
    for (int64_t i = thread_in_grid(); i < count; i += threads_in_grid())
        Item(&args, i);
}

#define LAUNCH(name, function)                                                                                         \
    case GSP_ITEM_##name:                                                                                              \
        return launch(for_each<name##_args, function>, count, stream, *static_cast<const name##_args *>(args), count);
#define LAUNCH_INDEX_ITEM(name, cost) LAUNCH(name, name)
#define LAUNCH_VALUE_ITEM(name, cost) LAUNCH(name, GSP_TYPED(name))
#define GSP_TEMPLATE "hip/items.inc"
#include "common/each_type.h"

} // namespace

error_t launch_item(stream_t stream, gsp_item item, gsp_type type, int64_t count, const void *args) {
    switch (item) {
        GSP_INDEX_ITEMS(LAUNCH_INDEX_ITEM)
    default:
        return with_type(type, [&](auto zero) { return launch_value_item(zero, stream, item, count, args); });
    }
}

} // namespace GSP_GPU
