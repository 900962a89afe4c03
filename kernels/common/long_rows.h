/* The rows that would keep a GPU waiting for one narrow team. They are cut into chunks, each for a team of 32. */
#ifndef GSP_KERNELS_LONG_ROWS_H
#define GSP_KERNELS_LONG_ROWS_H

#include "common/operands.h"

enum {
    GSP_ROW_BATCH = 4, /* the scalars that a thread of an ordinary row has in flight */
    GSP_CHUNK_SCALARS = 256,
};

/* The width of the team for each scalar row. */
GSP_INLINE int gsp_row_team_bits(const gsp_rows *m, int32_t block) {
    int64_t threads = gsp_divide_up((int64_t)m->count * block, (int64_t)m->rows * (GSP_ROW_BATCH - 1));
    return threads <= 1 ? 0 : (int)gsp_min(gsp_log2((uint32_t)threads - 1) + 1, 5);
}

typedef struct gsp_row_chunk {
    int32_t row, begin, end, number, count; /* it is chunk `number` of the row's `count` */
} gsp_row_chunk;

/* Lengths are in blocks. */
typedef struct gsp_long_rows {
    int32_t threshold, longest; /* a row above the first is long; the second is 0 without such rows */
    int32_t chunk_length, chunk_count;
    gsp_row_chunk *chunks;
    /* For each chunk and row of its blocks: GSP_MAX_COLUMNS sums that start as all ones, and a counter that starts as
     * 0. */
    double *sums;
    uint32_t *arrivals;
} gsp_long_rows;

/* count_chunks puts the number of a row's chunks in `starts`; once that is scanned, list_chunk lists one. */
typedef struct {
    gsp_rows rows;
    gsp_long_rows list;
    int32_t *starts;
    uint32_t *not_longest; /* its complement */
} count_chunks_args, list_chunk_args;

GSP_INLINE void count_chunks(const count_chunks_args *a, int64_t i) {
    int32_t length = gsp_row_length(&a->rows, i);
    a->starts[i] = length > a->list.threshold ? (int32_t)gsp_divide_up(length, a->list.chunk_length) : 0;
    if (a->starts[i]) gsp_atomic_min(a->not_longest, ~(uint32_t)length);
}

GSP_INLINE void list_chunk(const list_chunk_args *a, int64_t n) {
    int32_t i = (int32_t)gsp_lower_bound(a->starts, 0, a->rows.rows, n + 1) - 1, number = (int32_t)n - a->starts[i];
    int32_t begin = a->rows.ptr[i] + number * a->list.chunk_length;
    gsp_row_chunk chunk = {i, begin, (int32_t)gsp_min((int64_t)begin + a->list.chunk_length, a->rows.ptr[i + 1]),
                           number, a->starts[i + 1] - a->starts[i]};
    a->list.chunks[n] = chunk;
}

#endif
