/* What per-item logic needs in order to be both C11 and device code.
 *
 * An item is a function `void name(const name_args *, int64_t i)`. A back end calls it for every i below a count, in
 * any order and in parallel: from an OpenMP loop, or as one GPU thread each. items.h lists them all. */
#ifndef GSP_KERNELS_ITEM_H
#define GSP_KERNELS_ITEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__HIPCC__) || defined(__CUDACC__)
#define GSP_INLINE static inline __host__ __device__ __attribute__((always_inline))
#elif defined(GSP_INSTRUMENTED) /* inlined and unrolled code takes sanitizers many minutes to compile */
#define GSP_INLINE static inline __attribute__((unused))
#else
#define GSP_INLINE static inline __attribute__((always_inline, unused))
#endif

/* Unrolls the next loop fully, once inlining has made its count a constant. */
#if defined(GSP_INSTRUMENTED)
#define GSP_UNROLL
#elif defined(__clang__)
#define GSP_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__CUDA_ARCH__)
#define GSP_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define GSP_UNROLL
#else
#define GSP_UNROLL _Pragma("GCC unroll 64")
#endif

/* On a GPU, lets several of the next loop's loads be in flight at once. */
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define GSP_OVERLAP_LOADS _Pragma("unroll 4")
#else
#define GSP_OVERLAP_LOADS
#endif

#if defined(__HIPCC__) || defined(__CUDACC__)
#define GSP_PREFETCH(address) ((void)0)
#else
#define GSP_PREFETCH(address) __builtin_prefetch(address)
#endif

/* On a CPU all the items' loops are one function, in which a hot one would keep its pointers on the stack. */
#if defined(__HIPCC__) || defined(__CUDACC__)
#define GSP_OWN_REGISTERS GSP_INLINE
#else
#define GSP_OWN_REGISTERS static __attribute__((noinline, unused))
#endif

#define GSP_NONE UINT32_MAX

GSP_INLINE int64_t gsp_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

GSP_INLINE int64_t gsp_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

GSP_INLINE int64_t gsp_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

/* Rounded down; n must not be 0. */
GSP_INLINE int gsp_log2(uint32_t n) {
#if defined(__CUDA_ARCH__)
    return 31 - __clz((int)n);
#else
    return 31 - __builtin_clz(n);
#endif
}

GSP_INLINE int gsp_count_bits(uint32_t word) {
#if defined(__CUDA_ARCH__)
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
}

/* Lowers *least to `value`, atomically. */
GSP_INLINE void gsp_atomic_min(uint32_t *least, uint32_t value) { // NOLINT(readability-non-const-parameter)
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
    if (value < *(volatile uint32_t *)least) atomicMin(least, value);
#else
    uint32_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);
    while (value < seen &&
           !__atomic_compare_exchange_n(least, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

/* Adds to a counter atomically, and returns what it held. */
// NOLINTNEXTLINE(readability-non-const-parameter)
GSP_INLINE uint64_t gsp_atomic_add(unsigned long long *counter, uint64_t amount) {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
    return amount ? atomicAdd(counter, amount) : *(volatile unsigned long long *)counter;
#else
    return amount ? __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED) : __atomic_load_n(counter, __ATOMIC_RELAXED);
#endif
}

/* Sets a flag that other threads may be setting too. */
GSP_INLINE void gsp_raise_flag(int32_t *flag) { // NOLINT(readability-non-const-parameter)
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
    if (!*(volatile int32_t *)flag) atomicOr(flag, 1);
#else
    if (!__atomic_load_n(flag, __ATOMIC_RELAXED)) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

/* The first position in [begin, end) whose element is at least `value`, or `end`. */
GSP_INLINE int64_t gsp_lower_bound(const int32_t *sorted, int64_t begin, int64_t end, int64_t value) {
    int64_t count = end - begin;
    if (count <= 0) return begin;
    for (; count > 1; count -= count / 2) /* no branch depends on an element */
        begin += sorted[begin + count / 2 - 1] < value ? count / 2 : 0;
    return begin + (sorted[begin] < value);
}

/* The same, in time that grows with the distance from `begin`. */
GSP_INLINE int64_t gsp_gallop(const int32_t *sorted, int64_t begin, int64_t end, int64_t value) {
    int64_t reach = 1;
    for (; begin + reach <= end && sorted[begin + reach - 1] < value; reach *= 2)
        begin += reach;
    return gsp_lower_bound(sorted, begin, gsp_min(begin + reach - 1, end), value);
}

/* Advances *a and *b to the next index that two sorted lists share. The time follows the shorter list. */
GSP_INLINE bool gsp_next_match(const int32_t *first, int64_t *a, int64_t a_end, const int32_t *second, int64_t *b,
                               int64_t b_end) {
    enum {
        SHORT = 128 /* stepping through that many costs less than the branches of a search */
    };
    while (*a < a_end && *b < b_end) {
        int32_t p = first[*a], q = second[*b];
        if (p == q) return true;
        if (a_end - *a <= SHORT && b_end - *b <= SHORT)
            *a += p < q, *b += q < p;
        else if (p < q)
            *a = gsp_gallop(first, *a + 1, a_end, q);
        else
            *b = gsp_gallop(second, *b + 1, b_end, p);
    }
    return false;
}

#endif
