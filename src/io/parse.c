/* Threads parse the parts of one block while the next is read. They report nothing: a part that fails is parsed again
 * once those before it are counted, so a message has the first fault and its line. */
#include "io/parse.h"

#include "core/traps.h"

#include <inttypes.h>

enum {
    PART_BYTES = 1 << 16,
    PARTS_PER_THREAD = 6,
    MOST_PARTS = 96,
    ENTRIES_PER_REPORT = 1 << 16,
    GROWTH = 16
};

typedef struct {
    gsp_pool scratch;
    gsp_text_file file;
    gsp_grammar grammar;
    gsp_tally tally;
    gsp_parsed *out;
    int64_t capacity;
    gsp_part parts[MOST_PARTS];
    int64_t first[MOST_PARTS + 1]; /* where each part's triplets go */
} parser;

static gsp_status allocate(const parser *p, gsp_pool *pool, int64_t room, gsp_triplets *t) {
    int64_t indices = p->grammar.header.is_array ? 0 : room;
    GSP_TRY(GSP_ALLOCATE(pool, indices, &t->row));
    GSP_TRY(GSP_ALLOCATE(pool, indices, &t->col));
    return gsp_pool_allocate(pool, room, gsp_type_bytes(p->grammar.type), &t->values);
}

static void copy(const parser *p, const gsp_triplets *from, const gsp_triplets *to, int64_t at) {
    size_t count = (size_t)from->count, element = gsp_type_bytes(p->grammar.type);
    if (count && from->row) memcpy(to->row + at, from->row, count * sizeof *to->row);
    if (count && from->col) memcpy(to->col + at, from->col, count * sizeof *to->col);
    if (count) memcpy((char *)to->values + (size_t)at * element, from->values, count * element);
}

static int64_t most_triplets(const gsp_header *h, int64_t listed) {
    return listed * (h->symmetry && !h->is_array ? 2 : 1);
}

/* The arrays grow with what the file holds, since what it declares may be false. The last step reaches that. */
static gsp_status make_room(parser *p, int64_t needed) {
    const gsp_header *h = &p->grammar.header;
    if (needed <= p->capacity) return GSP_OK;
    if (needed > INT32_MAX && !h->is_array)
        return GSP_FAIL_AT(&p->file.lines, GSP_ERROR_LIMIT,
                           "with its symmetry expanded, the matrix has more than %d entries", INT32_MAX);
    p->capacity = h->is_array ? h->listed : gsp_min(most_triplets(h, h->listed), INT32_MAX);
    while (p->capacity / GROWTH >= needed)
        p->capacity /= GROWTH;
    gsp_pool *pool = &p->out->host;
    gsp_triplets old = p->out->triplets;
    GSP_TRY(allocate(p, pool, p->capacity, &p->out->triplets));
    copy(p, &old, &p->out->triplets, 0);
    gsp_pool_free(pool, old.row);
    gsp_pool_free(pool, old.col);
    gsp_pool_free(pool, old.values);
    return GSP_OK;
}

/* Part i has the lines that start in its share of the block. */
static gsp_status cut_block(parser *p, int *count) {
    const gsp_lines *block = &p->file.lines;
    const gsp_header *h = &p->grammar.header;
    int64_t bytes = block->end - block->next;
    /* The block is longer than was read by one line at most, which the first part gets. */
    int64_t extra = gsp_max(bytes - p->file.block_bytes, 0);
    const char *start = block->next;
    for (*count = 0; start < block->end; ++*count) {
        gsp_part *part = &p->parts[*count];
        const char *limit = block->next + gsp_min(extra + (*count + 1LL) * PART_BYTES, bytes);
        const char *end = limit <= start ? start : gsp_lines_start_after(block, limit - 1);
        if (!part->triplets.values)
            GSP_TRY(allocate(p, &p->scratch, most_triplets(h, gsp_min(PART_BYTES / 2 + 2, h->listed + 1)),
                             &part->triplets));
        part->triplets.count = 0;
        *part = (gsp_part){.lines = {.next = start, .end = end}, .triplets = part->triplets};
        start = end;
    }
    return GSP_OK;
}

static gsp_status count_part(parser *p, gsp_part *part) {
    gsp_lines *lines = &p->file.lines;
    gsp_tally all = {p->tally.listed + part->tally.listed, p->tally.below || part->tally.below,
                     p->tally.above || part->tally.above};
    if (part->status != GSP_OK || all.listed > p->grammar.header.listed || (all.below && all.above)) {
        GSP_WITHOUT_TRAPS;
        gsp_part again = {*lines, p->tally, part->triplets, GSP_OK};
        again.lines.end = part->lines.end;
        again.triplets.count = 0;
        gsp_parse_part(&p->grammar, &again);
        return again.status;
    }
    p->tally = all;
    lines->next = part->lines.end;
    lines->number += part->lines.number;
    return GSP_OK;
}

static void parse_part(void *args, int number) {
    parser *p = args;
    gsp_parse_part(&p->grammar, &p->parts[number]);
}

/* Reading comes first, since it is the longest job. */
static void read_or_parse_part(void *args, int number) {
    if (number == 0)
        gsp_text_read_ahead(&((parser *)args)->file);
    else
        parse_part(args, number - 1);
}

static void append_part(void *args, int number) {
    const parser *p = args;
    copy(p, &p->parts[number].triplets, &p->out->triplets, p->first[number]);
}

static gsp_status parse_block(parser *p) {
    int count;
    bool reads = !p->file.is_exhausted;
    GSP_TRY(cut_block(p, &count));
    gsp_host_run_jobs(p->scratch.context, count + reads, reads ? read_or_parse_part : parse_part, p);
    p->first[0] = p->out->triplets.count;
    for (int i = 0; i < count; i++) {
        GSP_TRY(count_part(p, &p->parts[i]));
        p->first[i + 1] = p->first[i] + p->parts[i].triplets.count;
    }
    GSP_TRY(make_room(p, p->first[count]));
    gsp_host_run_jobs(p->scratch.context, count, append_part, p);
    p->out->triplets.count = p->first[count];
    return reads ? gsp_text_advance(&p->file) : GSP_OK;
}

static gsp_status parse_entries(parser *p, const gsp_read_options *options) {
    int64_t listed = p->grammar.header.listed, reports = 0;
    while (p->file.lines.next < p->file.lines.end || !p->file.is_exhausted) {
        GSP_TRY(parse_block(p));
        if (p->tally.listed / ENTRIES_PER_REPORT == reports || p->tally.listed == listed) continue;
        reports = p->tally.listed / ENTRIES_PER_REPORT;
        if (options->progress) options->progress((double)p->tally.listed / (double)listed, options->user);
    }
    if (p->tally.listed < listed)
        return GSP_FAIL_AT(&p->file.lines, GSP_ERROR_SYNTAX,
                           "the file ends after %" PRId64 " of the %" PRId64 " entries declared", p->tally.listed,
                           listed);
    if (options->progress) options->progress(1, options->user);
    return GSP_OK;
}

/* An array with a symmetry lists its lower triangle by column, without the diagonal if it is skew. */
static gsp_status expand_triangle(const parser *p) {
    gsp_triplets *out = &p->out->triplets, full = {0};
    gsp_type type = p->grammar.type;
    bool skew = p->grammar.header.symmetry == GSP_SKEW_SYMMETRIC;
    int64_t n = p->grammar.header.rows, k = 0;
    GSP_TRY(allocate(p, &p->out->host, full.count = n * n, &full));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++) {
            double value = skew && i == j ? 0 : gsp_get_value(out->values, type, k++);
            gsp_set_value(full.values, type, j + i * n, skew ? -value : value);
            gsp_set_value(full.values, type, i + j * n, value);
        }
    gsp_pool_free(&p->out->host, out->values);
    *out = full;
    return GSP_OK;
}

static gsp_status parse(parser *p, const char *path, const gsp_read_options *options) {
    gsp_header *h = &p->grammar.header;
    int64_t parts = gsp_min((int64_t)PARTS_PER_THREAD * gsp_host_threads(p->scratch.context), MOST_PARTS);
    GSP_TRY(gsp_text_open(&p->scratch, path, parts * PART_BYTES, &p->file));
    GSP_TRY(gsp_read_header(&p->file, h));
    p->out->header = *h;
    GSP_TRY(parse_entries(p, options));
    return h->is_array && h->symmetry ? expand_triangle(p) : GSP_OK;
}

gsp_status gsp_parse_file(gsp_context *context, const char *path, const gsp_read_options *options, gsp_parsed *parsed) {
    *parsed = (gsp_parsed){0};
    GSP_TRY(gsp_host_pool_begin(context, &parsed->host));
    parser p = {.scratch = {.context = parsed->host.context},
                .grammar = {.type = options->type, .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)},
                .out = parsed};
    if (!p.grammar.c_locale) return GSP_FAIL(context, GSP_ERROR_MEMORY, "out of host memory for a locale");
    gsp_prepare_decimals();
    gsp_status status = parse(&p, path, options);
    gsp_text_close(&p.file);
    gsp_pool_clear(&p.scratch);
    freelocale(p.grammar.c_locale);
    return status;
}
