/* Passing data between the groups of one launch. Nothing here assumes that groups start in order, that they are all
 * resident, or that the threads of a wave run in lockstep. */
#ifndef GSP_KERNELS_HIP_ORDERING_H
#define GSP_KERNELS_HIP_ORDERING_H

#include "hip/portability.h"

#include <type_traits>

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
#ifdef __MEMORY_SCOPE_DEVICE
    return __scoped_atomic_load_n(from, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
#else
    return __hip_atomic_load(from, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#endif
}

template <typename T>
__device__ __forceinline__ void store_shared_word(T *to, T value) {
#ifdef __MEMORY_SCOPE_DEVICE
    __scoped_atomic_store_n(to, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
#else
    __hip_atomic_store(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#endif
}

__device__ __forceinline__ void pause_briefly() {
    __builtin_amdgcn_s_sleep(1);
}
#endif

/* A value can be its own announcement, which needs no fence: on an MI300 each of those writes back a whole cache. Until
 * the value has come, its place holds all ones, a NaN that no value is stored as. */
template <typename T>
using word_of = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, unsigned long long>;

template <typename To, typename From>
__device__ __forceinline__ To same_bits(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <typename T>
__device__ __forceinline__ void publish(T *to, T value) {
    auto word = same_bits<word_of<T>>(value);
    store_shared_word(reinterpret_cast<word_of<T> *>(to), ~word ? word : word - 1);
}

/* For a place that no thread of this launch will look at again. */
template <typename T>
__device__ __forceinline__ void withdraw(T *place) {
    store_shared_word(reinterpret_cast<word_of<T> *>(place), ~word_of<T>{});
}

template <typename T>
__device__ __forceinline__ T peek(const T *from) {
    return same_bits<T>(load_shared_word(reinterpret_cast<const word_of<T> *>(from)));
}

template <typename T>
__device__ __forceinline__ bool has_come(T value) {
    return ~same_bits<word_of<T>>(value) != 0;
}

template <typename T>
__device__ __forceinline__ T await(const T *from) {
    T value = peek(from);
    for (; !has_come(value); value = peek(from))
        pause_briefly();
    return value;
}

/* For data that cannot announce itself. A whole group calls the first after it has seen another group's announcement,
 * and the second before it makes its own. */
__device__ __forceinline__ void acquire_for_group() {
    __syncthreads();
#ifdef GSP_FOR_CUDA
    __threadfence();
#else
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
#endif
}

__device__ __forceinline__ void release_for_group() {
#ifdef GSP_FOR_CUDA
    __threadfence();
#else
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#endif
    __syncthreads();
}

} // namespace GSP_GPU
#endif
