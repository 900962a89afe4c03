/* The list of all items (see item.h), from which each back end makes its loops.
 * The number is a rough cost in simple operations, by which the CPU decides whether threads pay. */
#ifndef GSP_KERNELS_ITEMS_H
#define GSP_KERNELS_ITEMS_H

#include "common/arithmetic.h"
#include "common/bands.h"
#include "common/extraction.h"
#include "common/indices.h"
#include "common/long_rows.h"
#include "common/move.h"
#include "common/row_sums.h"
#include "common/slicing.h"
#include "common/solve.h"
#include "common/spgemm.h"
#include "common/tiles.h"
#include "common/values.h"

#define GSP_INDEX_ITEMS(X)                                                                                             \
    X(import_index, GSP_CHUNK / 4)                                                                                     \
    X(check_row_ptr, 1)                                                                                                \
    X(check_order, GSP_CHUNK / 2)                                                                                      \
    X(expand_rows, GSP_CHUNK)                                                                                          \
    X(compress_rows, 4 * GSP_CHUNK)                                                                                    \
    X(count_up, 1)                                                                                                     \
    X(forget_factors, 1)                                                                                               \
    X(gather_index, 1)                                                                                                 \
    X(mark_runs, 1)                                                                                                    \
    X(keep_marked, 1)                                                                                                  \
    X(find_diagonal, 2)                                                                                                \
    X(count_blocks, 200)                                                                                               \
    X(list_blocks, 200)                                                                                                \
    X(sample_blocks, 200)                                                                                              \
    X(rank_rows, 100)                                                                                                  \
    X(measure_slice, 40)                                                                                               \
    X(place_slice, 20)                                                                                                 \
    X(index_lane, 20)                                                                                                  \
    X(count_chunks, 2)                                                                                                 \
    X(list_chunk, 20)                                                                                                  \
    X(count_window_row, 40)                                                                                            \
    X(list_window_row, 40)                                                                                             \
    X(count_copies, 10 * GSP_CHUNK)                                                                                    \
    X(map_entry, 10 * GSP_CHUNK)                                                                                       \
    X(split_position, 2)                                                                                               \
    X(find_missing_diagonal, 20)                                                                                       \
    X(count_tiles, 40)                                                                                                 \
    X(list_tiles, 40)                                                                                                  \
    X(count_distinct, 2)                                                                                               \
    X(bound_product_row, 10)                                                                                           \
    X(round_values, GSP_RUN_ELEMENTS)                                                                                  \
    X(find_failed_item, 1)

#define GSP_VALUE_ITEMS(X)                                                                                             \
    X(combine_values, GSP_RUN_ELEMENTS / 2)                                                                            \
    X(multiply_compensated, 100)                                                                                       \
    X(finish_ragged_row, 2)                                                                                            \
    X(mark_unrounded_rows, GSP_RUN_ELEMENTS)                                                                           \
    X(add_unrounded_values, GSP_RUN_ELEMENTS / 8)                                                                      \
    X(measure_row, 40)                                                                                                 \
    X(make_probe, 8)                                                                                                   \
    X(scale_exactly, 2)                                                                                                \
    X(measure_probed_row, 20)                                                                                          \
    X(gather_values, GSP_RUN_ELEMENTS)                                                                                 \
    X(find_lost_value, 1)                                                                                              \
    X(insert_values, 4)                                                                                                \
    X(scale_entries, 2 * GSP_CHUNK)                                                                                    \
    X(set_identity_row, 40)                                                                                            \
    X(mark_slot, 10)                                                                                                   \
    X(list_slot, 10)                                                                                                   \
    X(sum_run, 4)                                                                                                      \
    X(scatter_entry, 10)                                                                                               \
    X(fill_block_row, 50)                                                                                              \
    X(spread_block, 20)                                                                                                \
    X(pad_diagonal, 1)                                                                                                 \
    X(move_vector, 2 * GSP_RUN_ELEMENTS)                                                                               \
    X(spoil_failed_item, 1)                                                                                            \
    X(invert_element, 4)                                                                                               \
    X(set_unit_side, 100)                                                                                              \
    X(square_row, 50)                                                                                                  \
    X(pick_growth, 1000)                                                                                               \
    X(subtract_well_row, 8)

/* A GPU has kernels of its own for these, or no use for them. */
#define GSP_CPU_INDEX_ITEMS(X)                                                                                         \
    X(count_product_row, 500)                                                                                          \
    X(list_product_row, 500)                                                                                           \
    X(renumber_row, 8)                                                                                                 \
    X(find_mirrors_of_row, 8)                                                                                          \
    X(move_index, 4)

#define GSP_CPU_VALUE_ITEMS(X)                                                                                         \
    X(reduce_values, 4096)                                                                                             \
    X(reduce_partials, GSP_FAN_IN)                                                                                     \
    X(sum_diagonal_part, 1024)                                                                                         \
    X(average_diagonal, 64)                                                                                            \
    X(multiply_product_row, 300)                                                                                       \
    X(multiply_diagonals, 10)                                                                                          \
    X(join_pieces, 2)                                                                                                  \
    X(keep_change, 16)                                                                                                 \
    X(clear_padding, 16)

#define GSP_ALL_ITEMS(X)                                                                                               \
    GSP_INDEX_ITEMS(X)                                                                                                 \
    GSP_CPU_INDEX_ITEMS(X) GSP_VALUE_ITEMS(X)                                                                          \
    GSP_CPU_VALUE_ITEMS(X)

#define GSP_ITEM_ID(name, cost) GSP_ITEM_##name,
typedef enum gsp_item {
    GSP_ALL_ITEMS(GSP_ITEM_ID)
} gsp_item;
#undef GSP_ITEM_ID

#endif
