/* Finding the blocks of a sorted scalar pattern. A band is the scalar rows of one block row; merging them from left to
 * right meets its blocks in column order. */
#ifndef GSP_KERNELS_BANDS_H
#define GSP_KERNELS_BANDS_H

#include "common/operands.h"

/* Merges `height` rows from `top` and returns the number of blocks, whose columns it lists if there is a `list`.
 * `cursor` is scratch for `height` positions. */
GSP_INLINE int32_t gsp_merge_band(const gsp_rows *m, int64_t top, int32_t height, int32_t size, int32_t *cursor,
                                  int32_t *list) {
    const int32_t *ptr = m->ptr + top;
    int64_t next = INT32_MAX, block = 0;
    for (int32_t i = 0; i < height; i++) {
        cursor[i] = ptr[i];
        if (ptr[i] < ptr[i + 1]) next = gsp_min(next, m->index[ptr[i]]);
    }
    for (; next != INT32_MAX; block++) {
        int32_t block_col = (int32_t)next / size;
        int64_t left = (int64_t)block_col * size;
        if (list) list[block] = block_col;
        next = INT32_MAX;
        for (int32_t i = 0; i < height; i++) {
            int32_t k = cursor[i], end = ptr[i + 1];
            if (end - k >= size && m->index[k + size - 1] < left + size) k += size; /* a full row of the block */
            while (k < end && m->index[k] < left + size)
                k++;
            cursor[i] = k;
            if (k < end) next = gsp_min(next, m->index[k]);
        }
    }
    return (int32_t)block;
}

typedef struct {
    gsp_rows scalars;
    int32_t size;
    int32_t *cursor; /* scratch, one per scalar row */
    int32_t *block_ptr, *block_col;
} count_blocks_args, list_blocks_args;

/* Puts the number of a band's blocks in block_ptr. */
GSP_INLINE void count_blocks(const count_blocks_args *a, int64_t band) {
    int64_t top = band * a->size;
    int32_t height = (int32_t)gsp_min(a->size, a->scalars.rows - top);
    a->block_ptr[band] = gsp_merge_band(&a->scalars, top, height, a->size, a->cursor + top, NULL);
}

/* Records a band's blocks, once block_ptr is scanned. */
GSP_INLINE void list_blocks(const list_blocks_args *a, int64_t band) {
    int64_t top = band * a->size;

    gsp_merge_band(&a->scalars, top, (int32_t)gsp_min(a->size, a->scalars.rows - top), a->size, a->cursor + top,
                   a->block_col ? a->block_col + a->block_ptr[band] : NULL);
}

typedef struct {
    int32_t entries, blocks;
    int32_t cursor[GSP_MAX_PACKED_BLOCK];
} gsp_band_sample;

/* Counts the blocks in `samples` evenly spread bands for each block size from 2. */
typedef struct {
    gsp_rows scalars;
    int32_t samples;
    bool allow_ragged; /* else sizes that do not divide the shape are passed over */
    gsp_band_sample *sample;
} sample_blocks_args;

GSP_INLINE void sample_blocks(const sample_blocks_args *a, int64_t i) {
    const int32_t longest_sampled = 1 << 12; /* a dense row says nothing of the rest, and would take long */
    const gsp_rows *m = &a->scalars;
    gsp_band_sample *sample = a->sample + i;
    int32_t size = 2 + (int32_t)i / a->samples;
    sample->entries = sample->blocks = 0;
    if (m->rows < size || (!a->allow_ragged && (m->rows % size || m->cols % size))) return;
    int64_t top = (2 * (i % a->samples) + 1) * (m->rows / size) / (2 * (int64_t)a->samples) * size;
    if (m->ptr[top + size] - m->ptr[top] > longest_sampled) return;
    sample->entries = m->ptr[top + size] - m->ptr[top];
    sample->blocks = gsp_merge_band(m, top, size, size, sample->cursor, NULL);
}

#endif
