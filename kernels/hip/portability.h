/* The differences between HIP and CUDA, so that hipcc and nvcc build the same files.
 * GPU(Malloc) is hipMalloc or cudaMalloc. Each build lives in a namespace of its own, so one library can hold both. */
#ifndef GSP_KERNELS_HIP_PORTABILITY_H
#define GSP_KERNELS_HIP_PORTABILITY_H

#ifdef GSP_FOR_CUDA
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GSP_GPU gsp_cuda
#define GSP_GPU_NAME "cuda"
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GSP_GPU gsp_hip
#define GSP_GPU_NAME "hip"
#endif

namespace GSP_GPU {

using error_t = GPU(Error_t);
using stream_t = GPU(Stream_t);

} // namespace GSP_GPU
#endif
