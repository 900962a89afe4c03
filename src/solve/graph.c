#include "solve/graph.h"

gsp_status gsp_host_integers(gsp_pool *host, int64_t count, int32_t value, int32_t **integers) {
    GSP_TRY(GSP_ALLOCATE(host, gsp_max(count, 1), integers));
    for (int64_t i = 0; i < count; i++)
        (*integers)[i] = value;
    return GSP_OK;
}

static gsp_status fetch(gsp_pool *host, gsp_context *context, const int32_t *device, int64_t count, int32_t **copy) {
    GSP_TRY(GSP_ALLOCATE(host, gsp_max(count, 1), copy));
    if (!device) return GSP_RUN(host->context, count_up, count, .to = *copy);
    return gsp_fetch(context, *copy, device, count * (int64_t)sizeof **copy);
}

static gsp_status merge_duplicates(gsp_pool *host, int32_t *ptr, int32_t *index, gsp_graph *graph) {
    int32_t *runs, *source, count = 0;
    GSP_TRY(GSP_ALLOCATE(host, (int64_t)graph->rows.count + 1, &runs));
    for (int32_t i = 0, k = 0; i < graph->rows.rows; ptr[++i] = count)
        for (; k < ptr[i + 1]; k++) {
            if (count > ptr[i] && index[count - 1] == index[k]) continue;
            runs[count] = k;
            index[count++] = index[k];
        }
    runs[count] = graph->rows.count;
    if (count == graph->rows.count) return GSP_OK;
    graph->duplicates = (gsp_map){.count = count, .ptr = runs, .at32 = (int32_t *)graph->rows.source};
    GSP_TRY(fetch(host, NULL, NULL, count, &source));
    graph->rows.source = source;
    graph->rows.count = count;
    return GSP_OK;
}

gsp_status gsp_graph_fetch(gsp_pool *host, const gsp_matrix *matrix, gsp_op op, gsp_graph *graph) {
    const gsp_pattern *pattern = matrix->pattern;
    gsp_rows m;
    int32_t *ptr, *index, *source;
    GSP_TRY(gsp_pattern_rows(matrix->pattern, op, &m));
    GSP_TRY(fetch(host, matrix->context, m.ptr, (int64_t)m.rows + 1, &ptr));
    GSP_TRY(fetch(host, matrix->context, m.index, m.count, &index));
    GSP_TRY(fetch(host, matrix->context, m.source, m.count, &source));
    *graph = (gsp_graph){.rows = {m.rows, m.cols, m.count, ptr, index, source}};
    return pattern->sorted && pattern->unique ? GSP_OK : merge_duplicates(host, ptr, index, graph);
}

gsp_status gsp_rows_from_list(gsp_pool *host, gsp_coordinates list, gsp_rows *rows) {
    GSP_TRY(gsp_sort_coordinates(host, &list));
    return gsp_compress_coordinates(host, &list, rows);
}

gsp_status gsp_upload_rows(gsp_pool *pool, const gsp_rows *host, gsp_rows *device) {
    gsp_rows from = *host;
    *device = from;
    GSP_TRY(GSP_UPLOAD(pool, from.ptr, (int64_t)from.rows + 1, &device->ptr));
    GSP_TRY(GSP_UPLOAD(pool, from.index, from.index ? from.count : 0, &device->index));
    return GSP_UPLOAD(pool, from.source, from.source ? from.count : 0, &device->source);
}
