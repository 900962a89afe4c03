/* What the files that are built once per SIMD level start with. GSP_SIMD names the level, and its vectors have
 * GSP_VECTOR_BYTES. */
#ifndef GSP_KERNELS_CPU_PRELUDE_H
#define GSP_KERNELS_CPU_PRELUDE_H

#include "cpu/shares.h"

#include <float.h>
#include <math.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

/* The intrinsic for a whole vector. */
#ifdef __AVX512F__
#define GSP_X86(name) _mm512_##name
#elif defined(__AVX2__) && GSP_VECTOR_BYTES == 32
#define GSP_X86(name) _mm256_##name
#endif

enum {
    GSP_SMALL_BLOCK = 4
};

#define NOINLINE static __attribute__((noinline))

/* A prefetch may miss its array, or find it empty and NULL. Pointer arithmetic may do neither. */
GSP_INLINE const void *gsp_lines_from(const void *now, ptrdiff_t lines) {
    return (const void *)((uintptr_t)now + (uintptr_t)(lines * GSP_LINE_BYTES)); // NOLINT(performance-no-int-to-ptr)
}

/* For data that comes from memory and is read once: the hardware alone keeps too few lines in flight, and the hint
 * leaves the cache to the vectors. */
GSP_INLINE void gsp_prefetch_stream(const void *now, ptrdiff_t lines_ahead) {
    __builtin_prefetch(gsp_lines_from(now, lines_ahead), 0, 0);
}

enum {
    AHEAD_OF_ONE_STREAM = 128,
    AHEAD_OF_SEVERAL = 48
};

/* For loops with so much work a line that this costs little where the data is in the cache already. */
GSP_INLINE void gsp_prefetch_next_lines(const void *now) {
    __builtin_prefetch(gsp_lines_from(now, AHEAD_OF_SEVERAL));
}

/* Calls an inlined function with the block size as a constant, so that each size gets code of its own. */
#define BLOCK_CASE(size, function, ...)                                                                                \
    case size:                                                                                                         \
        function(size, __VA_ARGS__);                                                                                   \
        break;
#define CASES_FOR_BLOCKS_2_TO_8(...)                                                                                   \
    BLOCK_CASE(2, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(3, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(4, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(5, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(6, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(7, __VA_ARGS__)                                                                                         \
    BLOCK_CASE(8, __VA_ARGS__)

#endif
