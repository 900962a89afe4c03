/* The list of all items (see item.h), from which each back end makes its loops.
 * The number is a rough cost in simple operations, by which the CPU decides whether threads pay. */
#ifndef GSP_KERNELS_ITEMS_H
#define GSP_KERNELS_ITEMS_H

#include "common/bands.h"
#include "common/indices.h"
#include "common/slicing.h"
#include "common/values.h"

#define GSP_INDEX_ITEMS(X)                                                                                             \
    X(import_index, 1)                                                                                                 \
    X(check_row_ptr, 1)                                                                                                \
    X(check_order, GSP_CHUNK)                                                                                          \
    X(expand_rows, GSP_CHUNK)                                                                                          \
    X(compress_rows, 4 * GSP_CHUNK)                                                                                    \
    X(count_up, 1)                                                                                                     \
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
    X(index_lane, 20)

#define GSP_VALUE_ITEMS(X)                                                                                             \
    X(copy_value, 1)                                                                                                   \
    X(scale_value, 1)                                                                                                  \
    X(mark_slot, 10)                                                                                                   \
    X(list_slot, 10)                                                                                                   \
    X(sum_run, 4)                                                                                                      \
    X(scatter_entry, 10)                                                                                               \
    X(pad_diagonal, 1)                                                                                                 \
    X(multiply_diagonals, 10)                                                                                          \
    X(join_pieces, 2)

#define GSP_ITEM_ID(name, cost) GSP_ITEM_##name,
typedef enum gsp_item {
    GSP_INDEX_ITEMS(GSP_ITEM_ID) GSP_VALUE_ITEMS(GSP_ITEM_ID)
} gsp_item;
#undef GSP_ITEM_ID

#endif
