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

/* A team is `width` neighbouring threads, a power of two up to 32, so it lies within a wave of either size. All its
 * threads must make the call; other teams of the wave need not. */
#ifdef GSP_FOR_CUDA
__device__ inline unsigned team_lanes(int width) {
    return (0xffffffffU >> (32 - width)) << (threadIdx.x & 31U & ~(width - 1U));
}

template <typename T>
__device__ inline T exchange_in_team(T value, int distance, int width) {
    return __shfl_xor_sync(team_lanes(width), value, distance, width);
}

__device__ inline void synchronize_team(int width) {
    __syncwarp(team_lanes(width));
}
#else
template <typename T>
__device__ inline T exchange_in_team(T value, int distance, int width) {
    return __shfl_xor(value, distance, width);
}

/* HIP has __syncwarp only from ROCm 7. */
__device__ inline void synchronize_team(int /*width*/) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif

} // namespace GSP_GPU
#endif
