/* Deciding whether to pack a matrix, and keeping its packed forms current. */
#include "core/profile.h"
#include "matrix/layout.h"
#include "matrix/rounding.h"
#include "matrix/structure.h"

#include <stdlib.h>

gsp_status gsp_matrix_repack_slices(gsp_matrix *matrix, gsp_op op, int32_t first, int32_t end) {
    const gsp_packing *packing = &matrix->packing[op];
    if (!packing->layout || first == end) return GSP_OK;
    gsp_pack_source source = {packing->packed.type,
                              packing->layout->rows,
                              packing->layout->scalars,
                              gsp_matrix_blocks(matrix, op),
                              NULL,
                              first,
                              end};
    if (packing->rounded.data) {
        GSP_TRY(gsp_round_values(matrix, op));
        source.blocks.values = packing->rounded.data;
    }
    return matrix->context->backend->repack(matrix->context, &packing->packed, &source);
}

gsp_status gsp_matrix_repack(gsp_matrix *matrix, int32_t first_slice) {
    GSP_TRY(gsp_matrix_repack_slices(matrix, GSP_NORMAL, first_slice, matrix->packing[GSP_NORMAL].packed.slices.count));
    return gsp_matrix_repack_slices(matrix, GSP_TRANSPOSE, 0, matrix->packing[GSP_TRANSPOSE].packed.slices.count);
}

void gsp_matrix_unpack(gsp_matrix *matrix, gsp_op op) {
    gsp_packing *packing = &matrix->packing[op];
    gsp_layout *layout = packing->layout;
    gsp_pool_clear(&packing->pool);
    if (layout && --layout->users == 0) {
        for (int type = 0; type < GSP_TYPE_COUNT; type++)
            if (matrix->pattern->layouts[op][type] == layout) matrix->pattern->layouts[op][type] = NULL;
        gsp_pool_clear(&layout->pool);
        free(layout);
    }
    *packing = (gsp_packing){.pool = packing->pool};
}

/* What an index costs a product, in bytes of values. From memory that is its size. From a CPU's cache, where bytes are
 * cheap, it is the gather that the index causes, so blocks pay at a lower fill. */
static size_t index_cost(const gsp_matrix *matrix) {
    enum {
        NEAR_INDEX_BYTES = 2,
        GATHER_BYTES = 8
    };
    bool cached = !matrix->context->backend->has_own_memory && gsp_matrix_descriptor_bytes(matrix) <= GSP_CACHED_BYTES;
    return cached ? GATHER_BYTES : NEAR_INDEX_BYTES;
}

static gsp_status guess_hidden_block_size(const gsp_matrix *matrix, const gsp_rows *rows, gsp_type type, bool force,
                                          int32_t *size) {
    enum {
        ENTRIES_TO_FILL_A_UNIT = 5000 /* below that a GPU waits for loads, not bytes, and scalars need fewer rounds */
    };
    const gsp_pattern *pattern = matrix->pattern;
    *size = 1;
    bool is_small_for_gpu = matrix->context->backend->has_own_memory &&
                            rows->count < (int64_t)matrix->context->info.units * ENTRIES_TO_FILL_A_UNIT;
    if (pattern->block_size > 1 || (is_small_for_gpu && !force)) return GSP_OK;
    gsp_pool scratch = {.context = matrix->context};
    bool sorted, unique = pattern->unique;
    gsp_status status = pattern->sorted ? GSP_OK : gsp_check_order(&scratch, rows, NULL, &sorted, &unique);
    /* A found block has one source for each value, so none for a duplicate. */
    if (status == GSP_OK && unique) status = gsp_guess_block_size(&scratch, rows, type, index_cost(matrix), size);
    gsp_pool_clear(&scratch);
    return status;
}

static gsp_status choose_layout(gsp_matrix *matrix, gsp_op op, gsp_type type, bool force, gsp_layout *layout,
                                bool *fits) {
    gsp_pattern *pattern = matrix->pattern;
    gsp_rows rows;
    int32_t hidden;
    GSP_TRY(gsp_pattern_rows(pattern, op, &rows));
    /* 2.3 times the descriptor in all. A map that reorders is extra, but the row pointers of sorted COO are not. */
    int64_t budget = force ? INT64_MAX : gsp_matrix_descriptor_bytes(matrix) * 13 / 10;
    if (type != matrix->values.type) budget -= matrix->values.rows * (int64_t)gsp_type_bytes(type);
    if (!rows.source) budget -= pattern->maps[op].bytes;
    GSP_TRY(guess_hidden_block_size(matrix, &rows, type, force, &hidden));
    if (hidden > 1) GSP_TRY(gsp_build_layout(layout, &rows, type, hidden, GSP_LAYOUT_FOUND_BLOCKS, budget, fits));
    return *fits ? GSP_OK
                 : gsp_build_layout(layout, &rows, type, pattern->block_size, GSP_LAYOUT_GIVEN_BLOCKS, budget, fits);
}

/* Leaves the pattern without a layout where packing does not pay. */
static gsp_status make_layout(gsp_matrix *matrix, gsp_op op, gsp_type type, bool force) {
    gsp_pattern *pattern = matrix->pattern;
    bool had_rows = pattern->ordered[op].ptr != NULL, fits = false;
    gsp_layout *layout;
    GSP_TRY(gsp_host_allocate(matrix->context, 1, sizeof *layout, &layout));
    layout->pool.context = matrix->context;
    gsp_status status = choose_layout(matrix, op, type, force, layout, &fits);
    if (status == GSP_OK && fits) {
        pattern->layouts[op][type] = layout;
        return GSP_OK;
    }
    free(layout);
    if (!had_rows && gsp_matrix_path(matrix, op) != GSP_PATH_MAPPED) gsp_pattern_forget_rows(pattern, op);
    return status;
}

static gsp_status pack_values(gsp_matrix *matrix, gsp_op op, gsp_type type, gsp_layout *layout) {
    gsp_packing *packing = &matrix->packing[op];
    packing->layout = layout;
    if (layout->users++ == 0) GSP_TRY(gsp_find_stages(layout, type));
    if (type != matrix->values.type) GSP_TRY(gsp_allocate_rounded(matrix, op));
    GSP_TRY(gsp_allocate_packed(&packing->pool, &layout->slices, type, &packing->packed));
    return gsp_matrix_repack_slices(matrix, op, 0, layout->slices.count);
}

static gsp_status check_may_unpack(const gsp_matrix *matrix, gsp_op op) {
    if (matrix->packing[op].is_in_graph || (matrix->packing[op].layout && matrix->updated_by_graph))
        return GSP_FAIL(matrix->context, GSP_ERROR_STATE, "a captured graph uses this matrix's packed copy");
    return GSP_OK;
}

static gsp_status pack(gsp_matrix *matrix, gsp_op op, gsp_type type, bool force) {
    gsp_context *context = matrix->context;
    const gsp_pattern *pattern = matrix->pattern;
    const char *products = op == GSP_NORMAL ? "plain products" : "transposed products";
    if (matrix->packing[op].layout && matrix->packing[op].packed.type == type) return GSP_OK;
    if (!gsp_is_indexed(pattern) || pattern->stored.count == 0 || pattern->block_size > GSP_MAX_PACKED_BLOCK) {
        gsp_report(context, GSP_OK, "%s: not packed, since this matrix has few indices to save", products);
        return GSP_OK;
    }
    if (matrix->updated_by_graph)
        return GSP_FAIL(context, GSP_ERROR_STATE,
                        "a captured graph updates this matrix and would leave a packed copy stale: optimise first");
    GSP_TRY(check_may_unpack(matrix, op));
    gsp_layout *const *layout = &pattern->layouts[op][type];
    if (!*layout) GSP_TRY(make_layout(matrix, op, type, force));
    if (!*layout) {
        if (matrix->packing[op].rounded.data) gsp_matrix_unpack(matrix, op); /* exact values were asked for */
        gsp_report(context, GSP_OK, "%s: not packed, since padding would outweigh the gain", products);
        return GSP_OK;
    }
    gsp_matrix_unpack(matrix, op);
    gsp_status status = pack_values(matrix, op, type, *layout);
    if (status != GSP_OK) {
        gsp_matrix_unpack(matrix, op);
        return status;
    }
    const gsp_slices *slices = &(*layout)->slices;
    gsp_report(context, GSP_OK, "%s: packed with blocks of %d, in %d slices of %d lanes that are %.0f%% full", products,
               slices->block, slices->count, slices->lanes,
               100.0 * (*layout)->rows.count / ((double)slices->steps * slices->lanes));
    return GSP_OK;
}

gsp_status gsp_matrix_optimize(gsp_matrix *matrix, unsigned flags) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    const unsigned packing =
        GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE | GSP_OPTIMIZE_FLOAT_VALUES;
    GSP_REQUIRE(context, flags == GSP_OPTIMIZE_VENDOR || !(flags & ~packing),
                "flags is %#x: it has unknown bits, or others beside GSP_OPTIMIZE_VENDOR", flags);
    GSP_TRY(gsp_matrix_check_values(matrix));
    GSP_TRY(gsp_check_may_wait(context));
    if (flags == GSP_OPTIMIZE_VENDOR) {
        GSP_TRY(check_may_unpack(matrix, GSP_NORMAL));
        GSP_TRY(check_may_unpack(matrix, GSP_TRANSPOSE));
        gsp_matrix_unpack(matrix, GSP_NORMAL);
        gsp_matrix_unpack(matrix, GSP_TRANSPOSE);
        return GSP_OK;
    }
    bool force = flags & GSP_OPTIMIZE_FORCE;
    gsp_type type = flags & GSP_OPTIMIZE_FLOAT_VALUES ? GSP_FLOAT : matrix->values.type;
    if ((flags & GSP_OPTIMIZE_NORMAL) || !(flags & GSP_OPTIMIZE_TRANSPOSE))
        GSP_TRY(pack(matrix, GSP_NORMAL, type, force));
    if (flags & GSP_OPTIMIZE_TRANSPOSE) GSP_TRY(pack(matrix, GSP_TRANSPOSE, type, force));
    return context->backend->wait(context);
}
