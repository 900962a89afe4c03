/* The differences between HIP and CUDA, so that hipcc and nvcc build the same files.
 * GPU(Malloc) is hipMalloc or cudaMalloc. Each build lives in a namespace of its own, so one library can hold both. */
#ifndef GSP_KERNELS_HIP_PORTABILITY_H
#define GSP_KERNELS_HIP_PORTABILITY_H

#ifdef GSP_FOR_CUDA
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GSP_GPU gsp_cuda
#define GSP_GPU_NAME "cuda"
/* Launch bounds. Unless it is told that one group may fill a unit, ptxas spills registers to fit more. HIP's second
 * bound means something else. */
#define GSP_WITHOUT_SPILLS(threads) __launch_bounds__(threads, 1)
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GSP_GPU gsp_hip
#define GSP_GPU_NAME "hip"
#define GSP_WITHOUT_SPILLS(threads) __launch_bounds__(threads)
#endif

#include "common/types.h"

namespace GSP_GPU {

using error_t = GPU(Error_t);
using stream_t = GPU(Stream_t);

/* Calls a generic lambda with a value of the scalar type. */
template <typename F>
auto with_type(gsp_type type, F function) {
    decltype(function(0.0)) result = {};
#define GSP_TYPE_CASE(tag, scalar, LIMIT)                                                                              \
    if (type == (tag)) result = function(static_cast<scalar>(0));
    GSP_TYPES(GSP_TYPE_CASE)
#undef GSP_TYPE_CASE
    return result;
}

} // namespace GSP_GPU
#endif
