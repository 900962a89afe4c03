#include "matrix/layout.h"

#include "matrix/structure.h"

#include <math.h>

enum {
    /* Sorting within more rows pads less, but scatters x and y more. */
    CPU_WINDOW_SLICES = 64,
    GPU_WINDOW_SLICES = GSP_RUN_SLICES,
    STEPS_PER_PIECE = 64,
    MOST_WAY_BITS = 4,
    /* Rows below which a compute unit of a GPU idles unless long rows are spread over lanes. */
    ROWS_TO_FILL_A_UNIT = 256,
};

int32_t gsp_packed_lanes(const gsp_context *context, gsp_type type) {
    return context->backend->has_own_memory ? GSP_GPU_LANES : GSP_LINE_BYTES / (int32_t)gsp_type_bytes(type);
}

/* A GPU reads on beyond the last step of scalars. */
static int64_t spare_steps(const gsp_slices *m) {
    return m->lanes == GSP_GPU_LANES && m->block == 1 ? GSP_GPU_SCALAR_STEPS : 0;
}

/* Of the arrays that depend on the values. */
typedef struct {
    int64_t values, masks, starts, lane_masks, piece_sums, arrivals;
} packed_lengths;

static packed_lengths measure_packed(const gsp_slices *m) {
    bool blocked = m->block > 1, by_line = blocked && m->lanes < GSP_GPU_LANES;
    int64_t lines = (int64_t)m->steps * m->block * m->block;
    return (packed_lengths){
        .values = (lines + (blocked ? gsp_divide_up(m->count, GSP_RUN_SLICES) : spare_steps(m))) * m->lanes,
        .masks = by_line ? m->steps : 0,
        .starts = by_line ? m->count : 0,
        .lane_masks = blocked && !by_line ? lines : 0,
        .piece_sums = m->has_split_rows ? (int64_t)(m->count - m->row_slices) * m->block * GSP_MAX_COLUMNS : 0,
        .arrivals =
            m->has_split_rows && m->lanes == GSP_GPU_LANES ? (int64_t)(m->count - m->row_slices) * GSP_MAX_COLUMNS : 0,
    };
}

static int64_t value_bytes(const gsp_slices *slices, gsp_type type) {
    packed_lengths n = measure_packed(slices);
    return n.values * (int64_t)gsp_type_bytes(type) + n.piece_sums * (int64_t)sizeof(double) +
           (n.masks + n.starts) * (int64_t)sizeof(uint64_t) + (n.lane_masks + n.arrivals) * (int64_t)sizeof(uint32_t);
}

gsp_status gsp_allocate_packed(gsp_pool *pool, const gsp_slices *slices, gsp_type type, gsp_packed *packed) {
    packed_lengths lengths = measure_packed(slices);
    *packed = (gsp_packed){.slices = *slices, .type = type};
    GSP_TRY(gsp_pool_allocate(pool, lengths.values, gsp_type_bytes(type), &packed->values));
    GSP_TRY(gsp_pool_allocate(pool, lengths.piece_sums, sizeof(double), &packed->piece_sums));
    GSP_TRY(GSP_ALLOCATE(pool, lengths.masks, &packed->masks));
    GSP_TRY(GSP_ALLOCATE(pool, lengths.lane_masks, &packed->lane_masks));
    GSP_TRY(GSP_ALLOCATE(pool, lengths.arrivals, &packed->arrivals));
    GSP_TRY(gsp_fill_bytes(pool->context, packed->arrivals, 0, lengths.arrivals * (int64_t)sizeof *packed->arrivals));
    GSP_TRY(gsp_fill_bytes(pool->context, packed->piece_sums, 0xff, lengths.piece_sums * (int64_t)sizeof(double)));
    return GSP_ALLOCATE(pool, lengths.starts, &packed->starts);
}

/* Rows beyond this length become pieces: they would pad their slice, or keep a GPU waiting for one lane. */
static int32_t longest_lane(const gsp_context *context, const gsp_rows *rows, int32_t lanes) {
    bool starved = context->backend->has_own_memory && rows->rows < (int64_t)context->info.units * ROWS_TO_FILL_A_UNIT;
    int64_t usual = gsp_max(4 * gsp_divide_up(rows->count, rows->rows), 2 * (int64_t)lanes);
    return (int32_t)gsp_min(usual, starved ? GSP_GPU_SCALAR_STEPS << MOST_WAY_BITS : GSP_LONGEST_LANE);
}

/* More ways shorten the longest slice's chain of loads, but each takes room while it finds out what to do. Times are in
 * rounds of loads, which take two trips to memory. */
static int32_t choose_way_bits(const gsp_context *context, const gsp_slices *m, int64_t most_steps) {
    const double rounds_to_start = 1.5, resident_teams = 32.0 * context->info.units;
    double least = INFINITY;
    int32_t best = 0;
    for (int32_t bits = 0; bits <= MOST_WAY_BITS && m->lanes == GSP_GPU_LANES; bits++) {
        double time = (double)gsp_divide_up(most_steps, (m->block == 1 ? GSP_GPU_SCALAR_STEPS : 1) << bits) +
                      rounds_to_start * ldexp(m->count, bits) / resident_teams;
        if (time < least) least = time, best = bits;
    }
    return best;
}

static gsp_status rank_and_sort(gsp_pool *scratch, rank_rows_args *plan, bool *fits) {
    gsp_context *context = scratch->context;
    gsp_slices *m = &plan->slices;
    int64_t lanes = (int64_t)m->row_slices * m->lanes, pieces;
    *fits = lanes <= INT32_MAX - plan->window;
    if (!*fits) return GSP_OK;
    uint32_t found[3], largest_key = (uint32_t)((lanes / plan->window + 1) * GSP_RANKS - 1);
    int32_t *keys, *order;
    GSP_TRY(gsp_make_findings(scratch, 3, &plan->first_split_row));
    plan->first_gap = plan->first_split_row + 1;
    plan->not_most_steps = plan->first_split_row + 2;
    GSP_TRY(GSP_ALLOCATE(scratch, lanes, &plan->key));
    GSP_TRY(GSP_ALLOCATE(scratch, lanes + 1, &plan->pieces));
    GSP_TRY(gsp_run(context, GSP_ITEM_rank_rows, GSP_DOUBLE, m->row_slices, plan));
    if (plan->in_order) {
        keys = plan->key;
        GSP_TRY(GSP_ALLOCATE(scratch, lanes, &order));
        GSP_TRY(GSP_RUN(context, count_up, lanes, .to = order));
    } else {
        GSP_TRY(gsp_sort_keys(scratch, plan->key, (int32_t)lanes, largest_key, &keys, &order));
    }
    GSP_TRY(gsp_scan(context, plan->pieces, lanes, &pieces));
    GSP_TRY(gsp_fetch(context, found, plan->first_split_row, sizeof found));
    plan->key = keys;
    plan->order = order;
    m->count = m->row_slices + (int32_t)pieces;
    m->has_split_rows = found[0] != GSP_NONE;
    m->has_gaps = found[1] != GSP_NONE;
    m->way_bits = choose_way_bits(context, m, ~found[2]);
    return GSP_OK;
}

static gsp_status slice_rows(gsp_pool *scratch, gsp_layout *layout, gsp_type type, int32_t block, bool in_order,
                             int64_t budget, bool *fits) {
    gsp_context *context = scratch->context;
    int32_t lanes = gsp_packed_lanes(context, type),
            window = context->backend->has_own_memory ? GPU_WINDOW_SLICES : CPU_WINDOW_SLICES;
    rank_rows_args plan = {.rows = layout->rows,
                           .slices = {.block = block,
                                      .lanes = lanes,
                                      .row_slices = (int32_t)gsp_divide_up(layout->rows.rows, lanes),
                                      .piece_entries = STEPS_PER_PIECE * lanes},
                           .window = lanes * (in_order ? 1 : window),
                           .in_order = in_order,
                           .longest_lane = longest_lane(context, &layout->rows, lanes)};
    gsp_slices *m = &plan.slices;
    GSP_TRY(rank_and_sort(scratch, &plan, fits));
    if (!*fits) return GSP_OK;

    int64_t marks = (int64_t)m->count + 1, steps, words;
    GSP_TRY(GSP_ALLOCATE(&layout->pool, marks, &m->slice));
    GSP_TRY(GSP_ALLOCATE(scratch, marks, &plan.steps));
    GSP_TRY(GSP_ALLOCATE(scratch, marks, &plan.words));
    GSP_TRY(gsp_run(context, GSP_ITEM_measure_slice, GSP_DOUBLE, m->count, &plan));
    GSP_TRY(gsp_scan(context, plan.steps, m->count, &steps));
    GSP_TRY(gsp_scan(context, plan.words, m->count, &words));
    m->steps = (uint32_t)steps;
    bool fits_32_bits =
        (steps + 2 * (marks + GSP_RUN_SLICES)) * lanes <= UINT32_MAX; /* word offsets, and a GPU's grid */
    *fits = fits_32_bits && layout->pool.bytes + words * (int64_t)sizeof *m->words + value_bytes(m, type) <= budget;
    if (!*fits) return GSP_OK;

    GSP_TRY(GSP_ALLOCATE(&layout->pool, words + spare_steps(m) * lanes, &m->words));
    GSP_TRY(gsp_run(context, GSP_ITEM_place_slice, GSP_DOUBLE, marks, &plan));
    GSP_TRY(gsp_run(context, GSP_ITEM_index_lane, GSP_DOUBLE, (int64_t)m->count * lanes, &plan));
    layout->slices = *m;
    return GSP_OK;
}

/* A window's slices draw on its own rows only, whose values are in one range unless a map reorders them. */
gsp_status gsp_find_stages(gsp_layout *layout, gsp_type type) {
    enum {
        FEWEST_BYTES = 4 << 20
    };
    gsp_context *context = layout->pool.context;
    const gsp_slices *m = &layout->slices;
    const gsp_rows *rows = layout->scalars.ptr ? &layout->scalars : &layout->rows;
    int64_t elements = layout->scalars.ptr ? 1 : m->block * m->block, windows = m->row_slices / GPU_WINDOW_SLICES;
    int64_t stages = gsp_min(rows->count * elements * (int64_t)gsp_type_bytes(type) / FEWEST_BYTES, windows);
    if (!context->backend->has_own_memory || rows->source || stages < 2) return GSP_OK;
    layout->early_stages = (int32_t)gsp_min(stages - 1, GSP_MOST_EARLY_STAGES);
    for (int32_t n = 0; n < layout->early_stages; n++) {
        int64_t slices = windows * (n + 1) / (layout->early_stages + 1) * GPU_WINDOW_SLICES;
        int32_t entries;
        GSP_TRY(gsp_fetch(context, &entries, rows->ptr + slices * m->lanes * (layout->scalars.ptr ? m->block : 1),
                          sizeof entries));
        layout->stage[n] = (gsp_update_stage){(int32_t)slices, entries * elements};
    }
    return GSP_OK;
}

static gsp_status build(gsp_pool *scratch, gsp_layout *layout, const gsp_rows *rows, gsp_type type, int32_t block,
                        gsp_layout_kind kind, int64_t budget, bool *fits) {
    bool find_blocks = kind == GSP_LAYOUT_FOUND_BLOCKS;
    layout->rows = *rows;
    layout->scalars = find_blocks ? *rows : (gsp_rows){0};
    if (find_blocks) {
        count_blocks_args search;
        GSP_TRY(gsp_count_blocks(scratch, &layout->pool, rows, block, &search, &layout->rows));
        *fits = (int64_t)layout->rows.count * block * block <= 2 * (int64_t)rows->count; /* else the sample misled */
        if (!*fits) return GSP_OK;
        GSP_TRY(gsp_list_blocks(&layout->pool, &search, &layout->rows));
    }
    return slice_rows(scratch, layout, type, block, kind == GSP_LAYOUT_IN_ORDER, budget, fits);
}

gsp_status gsp_build_layout(gsp_layout *layout, const gsp_rows *rows, gsp_type type, int32_t block,
                            gsp_layout_kind kind, int64_t budget, bool *fits) {
    gsp_pool scratch = {.context = layout->pool.context};
    gsp_status status = build(&scratch, layout, rows, type, block, kind, budget, fits);
    gsp_pool_clear(&scratch);
    if (status != GSP_OK || !*fits) gsp_pool_clear(&layout->pool);
    return status;
}
