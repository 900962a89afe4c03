/* Builds the kernels of kernels.h for one SIMD level. */
#include "cpu/prelude.h"

/* For common/factor.inc: here a team is one thread. */
typedef struct {
    int member, width;
} gsp_team;

GSP_INLINE void gsp_team_sync(gsp_team team) {
    (void)team;
}

#define GSP_TEMPLATE "cpu/kernels.inc"
#include "common/each_type.h"

#define KERNELS(tag, scalar, LIMIT)                                                                                    \
    [tag] = {multiply_rows_##scalar, multiply_coo_##scalar,     multiply_dia_##scalar,   multiply_packed_##scalar,     \
             repack_##scalar,        multiply_columns_##scalar, multiply_tiles_##scalar, run_batch_##scalar},
const gsp_cpu_kernels GSP_PASTE(gsp_cpu_kernels, GSP_SIMD)[GSP_TYPE_COUNT] = {GSP_TYPES(KERNELS)};
