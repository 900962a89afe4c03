/* The items of kernels/common as OpenMP loops. */
#include "backends/cpu/cpu.h"

/* Each item gets a loop of its own, on a copy of its arguments that no store can alias. */
#define CALL(name, function)                                                                                           \
    case GSP_ITEM_##name:                                                                                              \
        for (const name##_args copy = *(const name##_args *)args; begin < end; begin++)                                \
            function(&copy, begin);                                                                                    \
        break;
#define CALL_INDEX_ITEM(name, cost) CALL(name, name)
#define CALL_VALUE_ITEM(name, cost) CALL(name, GSP_TYPED(name))
#define GSP_TEMPLATE "backends/cpu/items.inc"
#include "common/each_type.h"

static void run_range(gsp_item item, gsp_type type, const void *args, int64_t begin, int64_t end) {
#define RUNNER(tag, scalar, LIMIT) [tag] = run_value_items_##scalar,
    static void (*const run_value_items[])(gsp_item, const void *, int64_t, int64_t) = {GSP_TYPES(RUNNER)};
    switch (item) {
        GSP_INDEX_ITEMS(CALL_INDEX_ITEM)
        GSP_CPU_INDEX_ITEMS(CALL_INDEX_ITEM)
    default:
        run_value_items[type](item, args, begin, end);
    }
}

typedef struct {
    gsp_item item;
    gsp_type type;
    int64_t count;
    const void *args;
} item_loop;

/* Items may differ in cost, so a thread takes several ranges: always the same, which its cache may still hold. */
static void run_share(const void *args, gsp_share share) {
    const item_loop *loop = args;
    int ranges = share.count == 1 ? 1 : 4 * share.count;
    for (int range = share.index; range < ranges; range += share.count) {
        gsp_range r = gsp_share_of((gsp_share){range, ranges}, loop->count);
        run_range(loop->item, loop->type, loop->args, r.begin, r.end);
    }
}

gsp_status gsp_cpu_run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args) {
#define COST(name, cost) [GSP_ITEM_##name] = (cost),
    static const int costs[] = {GSP_ALL_ITEMS(COST)};
    gsp_parallel(context, count * costs[item], run_share, &(item_loop){item, type, count, args});
    return GSP_OK;
}
