/* Items for C = A B on sorted rows. Row i of C is the merge of the rows of B that row i of A names. */
#ifndef GSP_KERNELS_SPGEMM_H
#define GSP_KERNELS_SPGEMM_H

#include "common/operands.h"

/* A CPU holds back loads behind a store whose address is still being looked up, so it looks up several first. */
enum {
    GSP_LOOKUPS_AHEAD = 4
};

/* The next entry of one of the rows being merged. */
typedef struct {
    int32_t col, at, end;
} gsp_merge_head;

/* count_product_row puts the length of row i of C in ptr[i]; once that is scanned, list_product_row gives its columns.
 * The merge keeps a heap with room for each entry of A, so memory does not grow with the number of multiplications.
 * multiply_product_row gives the values of a block row of C.
 *
 * Those are for the CPU, which is faster still with a table for each thread, of an integer for each column of B, and
 * then needs no heaps. A GPU has kernels of its own for the same three steps. */
typedef struct gsp_sparse_product {
    gsp_rows a, b, c;
    gsp_merge_head *heaps;
    int32_t *ptr, *index;
    gsp_blocks a_blocks, b_blocks, c_blocks;
    bool b_may_repeat; /* a column within a row */
    int32_t table_count;
    int32_t *tables;
    int32_t *distinct;            /* per row of B: its columns, or 0 if it is short */
    unsigned long long *at_least; /* see below; NULL where the product cannot pass the limit */
} gsp_sparse_product, count_distinct_args, bound_product_row_args, count_product_row_args, list_product_row_args,
    multiply_product_row_args;

/* A product that passes the limit of entries is given up on early. There are two lower bounds on its entries: one from
 * the longest row of B that each row meets, which costs a look at each entry of A, and the rows counted so far. Short
 * rows add to neither, so threads rarely contend for them. */
enum {
    GSP_BY_LONGEST_ROWS,
    GSP_BY_COUNTED_ROWS,
    GSP_BOUNDS,
    GSP_LONG_PRODUCT_ROW = 256,
};

GSP_INLINE void count_distinct(const count_distinct_args *p, int64_t i) {
    int32_t count = 0;
    for (int64_t k = p->b.ptr[i]; k < p->b.ptr[i + 1] && gsp_row_length(&p->b, i) >= GSP_LONG_PRODUCT_ROW; k++)
        count += k == p->b.ptr[i] || p->b.index[k] != p->b.index[k - 1];
    p->distinct[i] = count;
}

GSP_INLINE void bound_product_row(const bound_product_row_args *p, int64_t i) {
    int64_t longest = 0;
    for (int64_t k = p->a.ptr[i]; k < p->a.ptr[i + 1]; k++)
        longest = gsp_max(longest, p->distinct[p->a.index[k]]);
    if (longest) gsp_atomic_add(p->at_least + GSP_BY_LONGEST_ROWS, (uint64_t)longest);
}

/* If so, the row gets a length that makes the sum of the lengths pass the limit too. */
GSP_INLINE bool gsp_gives_up_on_row(const gsp_sparse_product *p, int64_t i) {
    bool gives_up = p->at_least && (gsp_atomic_add(p->at_least + GSP_BY_LONGEST_ROWS, 0) > INT32_MAX ||
                                    gsp_atomic_add(p->at_least + GSP_BY_COUNTED_ROWS, 0) > INT32_MAX);
    if (gives_up) p->ptr[i] = INT32_MAX;
    return gives_up;
}

GSP_INLINE void gsp_set_row_length(const gsp_sparse_product *p, int64_t i, int32_t length) {
    p->ptr[i] = length;
    if (p->at_least && length >= GSP_LONG_PRODUCT_ROW)
        gsp_atomic_add(p->at_least + GSP_BY_COUNTED_ROWS, (uint64_t)length);
}

GSP_INLINE void gsp_sift_down(gsp_merge_head *heap, int64_t size, int64_t hole, gsp_merge_head head) {
    for (int64_t child; (child = 2 * hole + 1) < size; hole = child) {
        child += child + 1 < size && heap[child + 1].col < heap[child].col;
        if (heap[child].col >= head.col) break;
        heap[hole] = heap[child];
    }
    heap[hole] = head;
}

GSP_INLINE int32_t gsp_merge_product_row(const list_product_row_args *p, int64_t i, int32_t *columns) {
    int64_t size = 0;
    int32_t count = 0;
    if (p->a.ptr[i] == p->a.ptr[i + 1]) return 0;
    gsp_merge_head *heap = p->heaps + p->a.ptr[i];
    for (int64_t k = p->a.ptr[i]; k < p->a.ptr[i + 1]; k++) {
        gsp_merge_head head = {0, p->b.ptr[p->a.index[k]], p->b.ptr[p->a.index[k] + 1]};
        if (head.at == head.end) continue;
        head.col = p->b.index[head.at];
        heap[size++] = head;
    }
    for (int64_t n = size / 2 - 1; n >= 0; n--)
        gsp_sift_down(heap, size, n, heap[n]);
    for (int32_t last = -1; size > 0;) {
        gsp_merge_head head = heap[0];
        if (head.col != last && columns) columns[count] = head.col;
        count += head.col != last;
        last = head.col;
        if (++head.at < head.end)
            head.col = p->b.index[head.at];
        else
            head = heap[--size];
        gsp_sift_down(heap, size, 0, head);
    }
    return count;
}

GSP_INLINE void count_product_row(const count_product_row_args *p, int64_t i) {
    if (!gsp_gives_up_on_row(p, i)) gsp_set_row_length(p, i, gsp_merge_product_row(p, i, NULL));
}

GSP_INLINE void list_product_row(const list_product_row_args *p, int64_t i) {
    if (p->ptr[i] < p->ptr[i + 1]) gsp_merge_product_row(p, i, p->index + p->ptr[i]);
}

#define GSP_TEMPLATE "common/spgemm.inc"
#include "common/each_type.h"

#endif
