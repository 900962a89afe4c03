/* Cutting rows and slices into shares of equal work. */
#ifndef GSP_KERNELS_CPU_SHARES_H
#define GSP_KERNELS_CPU_SHARES_H

#include "cpu/kernels.h"

/* The first of `count` things before which there is `work`. Thing i starts at entry start[i * stride], and costs one
 * unit besides its entries. */
GSP_INLINE int64_t first_with_work(const uint32_t *start, int64_t stride, int64_t count, int64_t work) {
    int64_t begin = 0;
    while (begin < count) {
        int64_t middle = (begin + count) / 2;
        if (start[middle * stride] + middle < work)
            begin = middle + 1;
        else
            count = middle;
    }
    return begin;
}

GSP_INLINE gsp_range share_by_work(gsp_share share, const uint32_t *start, int64_t stride, int64_t count) {
    if (share.count == 1) return (gsp_range){0, count};
    gsp_range work = gsp_share_of(share, start[count * stride] + count);
    return (gsp_range){first_with_work(start, stride, count, work.begin),
                       first_with_work(start, stride, count, work.end)};
}

GSP_INLINE gsp_range share_of_rows(gsp_share share, const gsp_rows *m) {
    return share_by_work(share, (const uint32_t *)m->ptr, 1, m->rows);
}

GSP_INLINE gsp_range share_of_slices(gsp_share share, const gsp_slices *m) {
    gsp_range range = share_by_work(share, (const uint32_t *)m->slice, sizeof(gsp_slice) / sizeof(uint32_t), m->count);
    int64_t run = m->block == 1 ? 1 : GSP_RUN_SLICES;
    return (gsp_range){gsp_min(gsp_divide_up(range.begin, run) * run, m->count),
                       gsp_min(gsp_divide_up(range.end, run) * run, m->count)};
}

/* Whether a share of slices is too large to stay in the cache. A few runs tell how many lines the zeros save. */
GSP_INLINE bool exceeds_cache(const gsp_packed *p, gsp_range slices) {
    enum {
        SAMPLES = 8,
        CACHED_LINES = GSP_CACHED_BYTES / GSP_LINE_BYTES
    };
    const gsp_slice *slice = p->slices.slice;
    int64_t elements = p->slices.block * p->slices.block, runs = (slices.end - slices.begin) / GSP_RUN_SLICES;
    int64_t lines = (slice[slices.end].step - slice[slices.begin].step) * elements, sampled = 1, stored = 1;
    for (int64_t n = 0; n < SAMPLES && lines > CACHED_LINES && elements > 1 && runs > 0; n++) {
        int64_t first = slices.begin + runs * n / SAMPLES * GSP_RUN_SLICES, last = first + GSP_RUN_SLICES - 1;
        sampled += (slice[last].step - slice[first].step) * elements;
        stored += p->starts[last] - p->starts[first];
    }
    return lines * stored > CACHED_LINES * sampled;
}

#endif
