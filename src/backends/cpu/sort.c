/* Prefix sums, and a stable radix sort. */
#include "backends/cpu/cpu.h"

#include <string.h>

gsp_status gsp_cpu_scan(gsp_context *context, int32_t *data, int64_t count) {
    (void)context;
    uint32_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t size = (uint32_t)data[i];
        data[i] = (int32_t)sum;
        sum += size;
    }
    return GSP_OK;
}

/* One counting sort by the digit (key >> shift) & mask. The input is cut into `parts`, each with its own counts. */
typedef struct {
    const int32_t *keys, *payload;
    int32_t *sorted_keys, *sorted_payload;
    int32_t count;
    int shift, parts;
    uint32_t mask;
    int64_t digits;
    int32_t *counts;
} pass;

static void count_digits(const void *args, gsp_share share) {
    const pass p = *(const pass *)args;
    for (int part = share.index; part < p.parts; part += share.count) {
        int32_t *counts = memset(p.counts + part * p.digits, 0, (size_t)p.digits * sizeof *counts);
        gsp_range range = gsp_share_of((gsp_share){part, p.parts}, p.count);
        for (int64_t k = range.begin; k < range.end; k++)
            counts[(uint32_t)p.keys[k] >> p.shift & p.mask]++;
    }
}

static void deal_by_digit(const void *args, gsp_share share) {
    const pass p = *(const pass *)args;
    for (int part = share.index; part < p.parts; part += share.count) {
        int32_t *next = p.counts + part * p.digits;
        gsp_range range = gsp_share_of((gsp_share){part, p.parts}, p.count);
        for (int64_t k = range.begin; k < range.end; k++) {
            int32_t key = p.keys[k], to = next[(uint32_t)key >> p.shift & p.mask]++;
            p.sorted_keys[to] = key;
            p.sorted_payload[to] = p.payload ? p.payload[k] : (int32_t)k;
        }
    }
}

static void run_pass(const gsp_context *context, const pass *p) {
    gsp_parallel(context, p->count, count_digits, p);
    int32_t start = 0;
    for (int64_t digit = 0; digit < p->digits; digit++)
        for (int part = 0; part < p->parts; part++) {
            int32_t size = p->counts[part * p->digits + digit];
            p->counts[part * p->digits + digit] = start;
            start += size;
        }
    gsp_parallel(context, p->count, deal_by_digit, p);
}

static gsp_status sort(gsp_pool *scratch, pass p, uint32_t largest) {
    enum {
        DIGIT_BITS = 11
    };
    /* The keys of a sparse matrix lie near their neighbours, so one pass with a count for every key is fastest, as long
     * as the counts take no more memory than the keys. */
    bool at_once = largest < 1 << DIGIT_BITS || largest < (uint32_t)p.count;
    if (at_once) p.parts = (int)gsp_max(1, gsp_min(p.parts, p.count / ((int64_t)largest + 1)));
    int passes = at_once ? 1 : gsp_log2(largest) / DIGIT_BITS + 1;
    p.mask = at_once ? UINT32_MAX : (1 << DIGIT_BITS) - 1;
    p.digits = (int64_t)(at_once ? largest : p.mask) + 1;
    int32_t *keys[2] = {p.sorted_keys, NULL}, *payload[2] = {p.sorted_payload, NULL};
    GSP_TRY(GSP_ALLOCATE(scratch, p.parts * p.digits, &p.counts));
    GSP_TRY(GSP_ALLOCATE(scratch, at_once ? 0 : p.count, &keys[1]));
    GSP_TRY(GSP_ALLOCATE(scratch, at_once ? 0 : p.count, &payload[1]));
    for (int left = passes - 1; left >= 0; left--, p.shift += DIGIT_BITS) {
        p.sorted_keys = keys[left % 2];
        p.sorted_payload = payload[left % 2];
        run_pass(scratch->context, &p);
        p.keys = p.sorted_keys;
        p.payload = p.sorted_payload;
    }
    return GSP_OK;
}

gsp_status gsp_cpu_sort(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count,
                        uint32_t largest, int32_t *sorted_keys, int32_t *sorted_payload) {
    gsp_pool scratch = {.context = context};
    pass first = {.keys = keys, .payload = payload, .count = count, .parts = gsp_threads_for(context, count)};
    first.sorted_keys = sorted_keys;
    first.sorted_payload = sorted_payload;
    gsp_status status = sort(&scratch, first, largest);
    gsp_pool_clear(&scratch);
    return status;
}
