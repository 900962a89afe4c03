/* Passing data between the groups of one launch. Nothing here assumes that groups start in order, that they are all
 * resident, or that the threads of a wave run in lockstep. */
#ifndef GSP_KERNELS_HIP_ORDERING_H
#define GSP_KERNELS_HIP_ORDERING_H

#include "hip/portability.h"

#include "common/item.h"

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

template <int Nanoseconds>
__device__ __forceinline__ void pause() {
#if __CUDA_ARCH__ >= 700
    __nanosleep(Nanoseconds);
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

template <int Nanoseconds>
__device__ __forceinline__ void pause() {
    __builtin_amdgcn_s_sleep(Nanoseconds / 40); /* in units of 64 cycles */
}
#endif

/* Between polls: for a value that is about to come, and for one that may take a while. */
constexpr int BRIEFLY = 40, LONGER = 200;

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

/* Polls all the places at once, so they cost one trip together. */
template <int Pause, typename T, int Count>
__device__ __forceinline__ void await_all(const T *const (&places)[Count], T (&values)[Count]) {
    for (;; pause<Pause>()) {
        bool have_come = true;
        GSP_UNROLL
        for (int n = 0; n < Count; n++)
            values[n] = peek(places[n]);
        GSP_UNROLL
        for (int n = 0; n < Count; n++)
            have_come &= has_come(values[n]);
        if (have_come) return;
    }
}

/* Numbers a launch's `count` turns in the order in which groups come to them, so a group may wait for those of lower
 * numbers. The whole group calls it. The counter ends at 0 again. */
__device__ __forceinline__ uint32_t take_ticket(uint32_t *counter, uint32_t count) {
    __shared__ uint32_t ticket;
    __syncthreads();
    if (threadIdx.x == 0) ticket = atomicInc(counter, count - 1);
    __syncthreads();
    return ticket;
}

} // namespace GSP_GPU
#endif
