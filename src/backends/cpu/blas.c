/* Dense products by CBLAS. The result is cut into panels, one for each of the library's threads, and BLAS gets no
 * threads of its own: its teams would follow neither the context's count nor what threads.c knows of the cores. */
#include "backends/cpu/cpu.h"

#include <cblas.h>
#include <omp.h>

typedef struct {
    void (*multiply)(const void *operands, gsp_range panel);
    const void *operands;
    int64_t length;
    int count;
} panels;

static void multiply_panels(const void *args, gsp_share share) {
    const panels *p = args;
    int callers_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    for (int n = share.index; n < p->count; n += share.count)
        p->multiply(p->operands, gsp_share_of((gsp_share){n, p->count}, p->length));
    omp_set_num_threads(callers_threads);
}

static gsp_status run_panels(const gsp_context *context, panels p, double work) {
    enum {
        NARROWEST = 8
    };
    int threads = gsp_threads_for(context, work < (double)GSP_MAX_BYTES ? (int64_t)work : GSP_MAX_BYTES);
    p.count = (int)gsp_min(threads, gsp_divide_up(p.length, NARROWEST));
    gsp_parallel_on(context, p.count, multiply_panels, &p);
    return GSP_OK;
}

static void *advance(const void *array, gsp_type type, int64_t elements) {
    return (char *)array + elements * (int64_t)gsp_type_bytes(type);
}

typedef struct {
    const gsp_strided *a;
    const gsp_product *product;
} gemv_operands;

static void gemv_rows(const void *operands, gsp_range panel) {
    const gsp_strided *a = ((const gemv_operands *)operands)->a;
    const gsp_product *p = ((const gemv_operands *)operands)->product;
    bool by_column = a->row_stride == 1 && a->col_stride >= a->rows;
    int order = by_column ? CblasColMajor : CblasRowMajor, rows = (int)(panel.end - panel.begin), cols = (int)a->cols;
    int ld = (int)(by_column ? a->col_stride : a->row_stride);
    void *top = advance(a->data, p->type, panel.begin * a->row_stride), *y = advance(p->y, p->type, panel.begin);
    switch (p->type) {
    case GSP_DOUBLE:
        cblas_dgemv(order, CblasNoTrans, rows, cols, p->alpha, top, ld, p->x, 1, p->beta, y, 1);
        break;
    case GSP_FLOAT:
        cblas_sgemv(order, CblasNoTrans, rows, cols, (float)p->alpha, top, ld, p->x, 1, (float)p->beta, y, 1);
    }
}

gsp_status gsp_cpu_multiply_dense(gsp_context *context, const gsp_strided *a, const gsp_product *product) {
    return run_panels(context, (panels){gemv_rows, &(gemv_operands){a, product}, a->rows, 0},
                      (double)a->rows * (double)a->cols / 4);
}

/* Along the longer side of c. */
static void gemm_panel(const void *operands, gsp_range panel) {
    gsp_gemm g = *(const gsp_gemm *)operands;
    if (g.m > g.n) {
        g.m = (int32_t)(panel.end - panel.begin);
        g.a = advance(g.a, g.type, panel.begin * (g.transpose_a ? g.lda : 1));
        g.c = advance(g.c, g.type, panel.begin);
    } else {
        g.n = (int32_t)(panel.end - panel.begin);
        g.b = advance(g.b, g.type, panel.begin * (g.transpose_b ? 1 : g.ldb));
        g.c = advance(g.c, g.type, panel.begin * g.ldc);
    }
    int op_a = g.transpose_a ? CblasTrans : CblasNoTrans, op_b = g.transpose_b ? CblasTrans : CblasNoTrans;
    switch (g.type) {
    case GSP_DOUBLE:
        cblas_dgemm(CblasColMajor, op_a, op_b, g.m, g.n, g.k, g.alpha, g.a, g.lda, g.b, g.ldb, g.beta, g.c, g.ldc);
        break;
    case GSP_FLOAT:
        cblas_sgemm(CblasColMajor, op_a, op_b, g.m, g.n, g.k, (float)g.alpha, g.a, g.lda, g.b, g.ldb, (float)g.beta,
                    g.c, g.ldc);
    }
}

gsp_status gsp_cpu_gemm(gsp_context *context, const gsp_gemm *g) {
    return run_panels(context, (panels){gemm_panel, g, gsp_max(g->m, g->n), 0}, (double)g->m * g->n * g->k / 16);
}
