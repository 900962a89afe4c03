/* The CPU's hot loops. kernels.c is compiled once per SIMD level, and gives one table for each. */
#ifndef GSP_KERNELS_CPU_KERNELS_H
#define GSP_KERNELS_CPU_KERNELS_H

#include "common/batch.h"
#include "common/tiles.h"

/* Which of `count` threads this is. */
typedef struct gsp_share {
    int index, count;
} gsp_share;

typedef struct gsp_range {
    int64_t begin, end;
} gsp_range;

typedef void gsp_task(const void *args, gsp_share share);

GSP_INLINE int64_t gsp_share_start(int index, int count, int64_t total) {
    return total / count * index + total % count * index / count;
}

GSP_INLINE gsp_range gsp_share_of(gsp_share share, int64_t total) {
    if (share.count == 1) return (gsp_range){0, total};
    return (gsp_range){gsp_share_start(share.index, share.count, total),
                       gsp_share_start(share.index + 1, share.count, total)};
}

typedef struct gsp_stored_task {
    gsp_rows rows;
    const int32_t *row_index; /* COO only */
    gsp_blocks blocks;
    gsp_product product;
} gsp_stored_task;

typedef struct gsp_packed_task {
    const gsp_packed *packed;
    const gsp_product *product;    /* for multiply_packed */
    const gsp_pack_source *source; /* for repack */
} gsp_packed_task;

typedef struct gsp_cpu_kernels {
    gsp_task *multiply_rows, *multiply_coo; /* take a gsp_stored_task */
    gsp_task *multiply_dia; /* takes multiply_diagonals_args, with a row_factor of 1 and vectors by column */
    gsp_task *multiply_packed, *repack; /* take a gsp_packed_task */
    gsp_task *multiply_columns;         /* takes a gsp_stored_task */
    gsp_task *multiply_tiles;           /* takes a gsp_tile_product */
    gsp_task *run_batch;                /* takes a gsp_batch_job */
} gsp_cpu_kernels;

extern const gsp_cpu_kernels gsp_cpu_kernels_portable[GSP_TYPE_COUNT];
extern const gsp_cpu_kernels gsp_cpu_kernels_avx2[GSP_TYPE_COUNT];
extern const gsp_cpu_kernels gsp_cpu_kernels_avx512[GSP_TYPE_COUNT];

#endif
