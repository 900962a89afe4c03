/* The packed form, which the CPU and the GPU kernels both read.
 *
 * Rows (of blocks, or of scalars) are dealt to slices of `lanes` rows. A slice advances in steps; in each, every lane
 * multiplies one block of its row. For each element of the block, by column, a step stores one line: that element's
 * value in every lane. Lanes that have run out of entries hold zeros.
 *
 * A slice's part of `words` says which columns it meets:
 *   diagonal   consecutive rows; one word a step, the column of lane 0. Lane l is l columns further.
 *   near       a lead, then 16 bits a lane and step: the distance from the slice's `column`
 *   far        a lead, then 32 bits a lane and step
 * The lead holds 16 bits a lane: the distance of its row from the slice's `row`, since rows are sorted by length
 * within windows to keep the padding small.
 *
 * A long row instead takes whole slices, its pieces, which follow the `row_slices` others. Its entries are dealt across
 * the lanes, whose sums are added at the end. A piece's lead holds its number and the row's number of pieces.
 *
 * Zeros within blocks are not stored. A CPU leaves out whole lines: masks[step] has a bit for each line that is stored,
 * and those of slice s follow each other from line starts[s]. A GPU leaves out single values: lane_masks has a word for
 * each line, with a bit for each lane, and a step's values follow each other from where its first line would be. Each
 * run of slices opens with one line of zeros and has room for every line, so no allocation or launch depends on the
 * values.
 *
 * Padding times an infinite x gives NaN. So a sum that comes out as NaN is formed again without the zeros. */
#ifndef GSP_KERNELS_PACKED_H
#define GSP_KERNELS_PACKED_H

#include "common/operands.h"

enum {
    GSP_LINE_BYTES = 64, /* on a CPU a line fills a cache line */
    GSP_GPU_LANES = 32,
    GSP_RUN_SLICES = 32,
    GSP_GPU_SCALAR_STEPS = 8, /* that a GPU's thread has in flight at once */
    GSP_SLICE_FAR = -1,       /* values of gsp_slice.column */
    GSP_SLICE_DIAGONAL = -2,
    GSP_NO_ROW = 0xffff, /* in a lead */
};

typedef uint16_t __attribute__((may_alias)) gsp_half_word;

/* The next slice's `step` and `word` say where this one ends. */
typedef struct __attribute__((aligned(16))) gsp_slice {
    uint32_t step, word;
    int32_t row, column;
} gsp_slice;

/* The part that depends on the pattern alone. */
typedef struct gsp_slices {
    int32_t block, lanes;
    int32_t count, row_slices;
    int32_t piece_entries;
    int32_t way_bits;    /* on a GPU, 2^way_bits teams share the steps of each slice */
    bool has_split_rows; /* some row has several pieces */
    bool has_gaps;       /* some row of a diagonal slice skips a step: only then does repacking need the columns */
    uint32_t steps;
    gsp_slice *slice;
    uint32_t *words;
} gsp_slices;

typedef struct gsp_packed {
    gsp_slices slices;
    gsp_type type; /* of the values: that of a product, or float under one in double */
    void *values;
    uint64_t *masks;
    int64_t *starts;
    uint32_t *lane_masks;
    bool streams;       /* on a CPU: other work leaves none of it in the cache, even if it would fit */
    bool runs_backward; /* the next product on a CPU: it starts with what the last left in the cache */
    void *piece_sums;   /* scratch: `block` sums for each piece, for each of GSP_MAX_COLUMNS */
    uint32_t *arrivals; /* on a GPU, for each piece and column; those start as 0, and the sums as all ones */
} gsp_packed;

/* Where a packed form's values come from: the stored blocks of `rows`, or, where those blocks were found in a scalar
 * matrix, the stored entries of `scalars`. */
typedef struct gsp_pack_source {
    gsp_type type;
    gsp_rows rows, scalars; /* scalars.ptr is NULL unless the blocks were found */
    gsp_blocks blocks;
    const void *other_values;       /* a negative rows.source[k] names block ~rows.source[k] of these */
    int32_t first_slice, end_slice; /* on a GPU, those to pack: whole runs */
} gsp_pack_source;

GSP_INLINE int32_t gsp_lead_words(int32_t column, int32_t lanes) {
    return column == GSP_SLICE_DIAGONAL ? 0 : lanes / 2;
}

GSP_INLINE int32_t gsp_step_words(int32_t column, int32_t lanes) {
    return column == GSP_SLICE_DIAGONAL ? 1 : lanes >> (column >= 0);
}

/* The row of a lane of a slice that is not a piece, or -1. */
GSP_INLINE int32_t gsp_lane_row(const gsp_slices *m, gsp_slice slice, int32_t lane) {
    if (slice.column == GSP_SLICE_DIAGONAL) return slice.row + lane;
    int32_t distance = ((const gsp_half_word *)(m->words + slice.word))[lane];
    return distance == GSP_NO_ROW ? -1 : slice.row + distance;
}

GSP_INLINE int32_t gsp_piece_number(const gsp_slices *m, gsp_slice piece) {
    return (int32_t)m->words[piece.word];
}

GSP_INLINE int32_t gsp_piece_count(const gsp_slices *m, gsp_slice piece) {
    return (int32_t)m->words[piece.word + 1];
}

/* The line of zeros that opens the run of slice s. */
GSP_INLINE int64_t gsp_run_zero_line(const gsp_slices *m, int32_t s, int block) {
    return (int64_t)m->slice[s & -GSP_RUN_SLICES].step * block * block + s / GSP_RUN_SLICES;
}

/* Where the lines of slice s would start if all were stored. */
GSP_INLINE int64_t gsp_first_line(uint32_t step, int32_t s, int block) {
    return (int64_t)step * block * block + (block > 1 ? s / GSP_RUN_SLICES + 1 : 0);
}

GSP_INLINE uint64_t gsp_full_mask(int block) {
    return UINT64_MAX >> (64 - block * block);
}

/* Reads one lane's columns the same way in every kind of slice, since the slices of a GPU wave differ in kind. */
typedef struct {
    const uint32_t *word;
    uint32_t stride, shift, mask, add;
} gsp_lane_columns;

GSP_INLINE gsp_lane_columns gsp_read_lane(const uint32_t *words, gsp_slice slice, int32_t lanes, int32_t lane) {
    bool near = slice.column >= 0, diagonal = slice.column == GSP_SLICE_DIAGONAL;
    uint32_t first = diagonal ? 0 : (uint32_t)(lanes / 2 + (lane >> near));
    gsp_lane_columns columns = {words + (slice.word + first), (uint32_t)gsp_step_words(slice.column, lanes),
                                near ? 16 * (lane & 1U) : 0, near ? UINT16_MAX : UINT32_MAX,
                                (uint32_t)(diagonal ? lane : near * slice.column)};
    return columns;
}

GSP_INLINE uint32_t gsp_next_column(gsp_lane_columns *columns) {
    uint32_t word = *columns->word;
    columns->word += columns->stride;
    return (word >> columns->shift & columns->mask) + columns->add;
}

/* Walks the entries of one lane, a step at a time. */
typedef struct {
    int64_t next, end;
    int32_t stride, lane, row;
    const uint32_t *diagonal; /* in a diagonal slice, where a row may skip a step: the next step's word */
} gsp_lane_walk;

GSP_INLINE gsp_lane_walk gsp_walk_lane(const gsp_slices *m, const gsp_rows *rows, int32_t s, int32_t lane) {
    gsp_slice slice = m->slice[s];
    gsp_lane_walk walk = {0, 0, 1, lane, slice.row, NULL};
    if (s >= m->row_slices) {
        int64_t begin = rows->ptr[slice.row] + (int64_t)gsp_piece_number(m, slice) * m->piece_entries;
        walk.next = begin + lane;
        walk.end = gsp_min(begin + m->piece_entries, rows->ptr[slice.row + 1]);
        walk.stride = m->lanes;
        return walk;
    }
    walk.row = gsp_lane_row(m, slice, lane);
    if (walk.row < 0) return walk;
    walk.next = rows->ptr[walk.row];
    walk.end = rows->ptr[walk.row + 1];
    if (slice.column == GSP_SLICE_DIAGONAL && walk.end - walk.next < m->slice[s + 1].step - slice.step)
        walk.diagonal = m->words + slice.word;
    return walk;
}

/* The entry of the next step, or -1 for padding. */
GSP_INLINE int64_t gsp_walk_step(gsp_lane_walk *walk, const gsp_rows *rows) {
    if (walk->next >= walk->end) return -1;
    if (walk->diagonal && rows->index[walk->next] != (int32_t)*walk->diagonal++ + walk->lane) return -1;
    walk->next += walk->stride;
    return walk->next - walk->stride;
}

/* The same for any step of a walk that has not begun. */
GSP_INLINE int64_t gsp_entry_of_step(const gsp_lane_walk *walk, const gsp_rows *rows, int64_t step) {
    if (!walk->diagonal) return walk->next + step * walk->stride < walk->end ? walk->next + step * walk->stride : -1;
    int32_t col = (int32_t)walk->diagonal[step] + walk->lane;
    int64_t k = gsp_lower_bound(rows->index, walk->next, gsp_min(walk->next + step, walk->end), col);
    return k < walk->end && rows->index[k] == col ? k : -1;
}

/* For found blocks: what is left of each scalar row of a lane. */
typedef struct {
    int32_t next[GSP_MAX_PACKED_BLOCK], end[GSP_MAX_PACKED_BLOCK];
} gsp_band_walk;

GSP_INLINE void gsp_walk_band(const gsp_rows *scalars, int32_t block_row, int size, gsp_band_walk *band) {
    GSP_UNROLL
    for (int i = 0; i < size; i++) {
        int64_t row = (int64_t)block_row * size + i;
        bool exists = scalars->ptr && block_row >= 0 && row < scalars->rows;
        band->next[i] = exists ? scalars->ptr[row] : 0;
        band->end[i] = exists ? scalars->ptr[row + 1] : 0;
    }
}

#endif
