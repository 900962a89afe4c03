/* Passing data between the groups of one launch. Nothing here assumes that groups start in order, that they are all
 * resident, or that the threads of a wave run in lockstep. */
#ifndef GSP_KERNELS_HIP_ORDERING_H
#define GSP_KERNELS_HIP_ORDERING_H

#include "hip/portability.h"

namespace GSP_GPU {

/* Atomic and relaxed at the scope of the device, so they pass its private caches. They order nothing else. */
#ifdef GSP_FOR_CUDA
template <typename T>
__device__ __forceinline__ T load_shared_word(const T *from) {
    return *static_cast<const volatile T *>(from);
}

template <typename T>
__device__ __forceinline__ void store_shared_word(T *to, T value) {
    *static_cast<volatile T *>(to) = value;
}

__device__ __forceinline__ void pause_briefly() {
#if __CUDA_ARCH__ >= 700
    __nanosleep(20);
#endif
}
#else
template <typename T>
__device__ __forceinline__ T load_shared_word(const T *from) {
    return __hip_atomic_load(from, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <typename T>
__device__ __forceinline__ void store_shared_word(T *to, T value) {
    __hip_atomic_store(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __forceinline__ void pause_briefly() {
    __builtin_amdgcn_s_sleep(1);
}
#endif

/* A whole group calls this before it announces its stores, and after it has seen another group's announcement. */
__device__ __forceinline__ void order_group() {
    __threadfence();
    __syncthreads();
    __threadfence();
}

} // namespace GSP_GPU
#endif
