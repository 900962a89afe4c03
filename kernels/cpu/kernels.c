/* Builds the kernels for the SIMD level GSP_SIMD, whose vectors have GSP_VECTOR_BYTES. */
#include "cpu/kernels.h"

#include <float.h>
#include <math.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define NOINLINE static __attribute__((noinline))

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

#include "cpu/shares.h"

/* For common/factor.inc: here a team is one thread. */
typedef struct {
    int member, width;
} gsp_team;

GSP_INLINE void gsp_team_sync(gsp_team team) {
    (void)team;
}

#define GSP_TEMPLATE "cpu/kernels.inc"
#include "common/each_type.h"

#define KERNELS(tag, scalar)                                                                                           \
    [tag] = {multiply_rows_##scalar, multiply_coo_##scalar,     multiply_dia_##scalar,   multiply_packed_##scalar,     \
             repack_##scalar,        multiply_columns_##scalar, multiply_tiles_##scalar, run_batch_##scalar},
const gsp_cpu_kernels GSP_PASTE(gsp_cpu_kernels, GSP_SIMD)[GSP_TYPE_COUNT] = {GSP_TYPES(KERNELS)};
