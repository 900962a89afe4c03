/* Products on cuSPARSE and cuBLAS, for CUDA 12 and 13, by the algorithms that give the same bits every time. BSR uses
 * the generic routine from the release that has it, and bsrmv before. */
#include "backends/gpu/gpu.h"

#include <cstdlib>
#include <cublas_v2.h>
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>
#include <utility>

/* cuSPARSE's own versions in those releases of CUDA. */
#define IN_CUDA_12_4 12300
#define IN_CUDA_13_0_1 12603
#define IN_CUDA_13_1 12700
#define HAS_GENERIC_BSR (CUSPARSE_VERSION >= IN_CUDA_13_0_1)

namespace GSP_GPU {

struct vendor_session {
    cublasHandle_t blas; /* made by the first dense product */
    cusparseHandle_t handle;
    cusparseMatDescr_t general; /* its defaults are ours: general and 0-based */
};

namespace {

/* One for each matrix: a work buffer that two matrices share has given wrong results. */
struct spmv_plan {
    gsp_pool pool;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    void *buffer;
};

template <typename T>
struct routines;
template <>
struct routines<double> {
    static constexpr cudaDataType type = CUDA_R_64F;
    static constexpr auto gemm = cublasDgemm;
};
template <>
struct routines<float> {
    static constexpr cudaDataType type = CUDA_R_32F;
    static constexpr auto gemm = cublasSgemm;
};

constexpr size_t ALIGNMENT = 16; /* CUDA 12 has faulted on arrays with less */

gsp_status check_vendor(const gsp_context *context, cusparseStatus_t status, const char *doing) {
    if (status == CUSPARSE_STATUS_SUCCESS) return GSP_OK;
    (void)cudaGetLastError();
    return GSP_FAIL(context, status == CUSPARSE_STATUS_ALLOC_FAILED ? GSP_ERROR_MEMORY : GSP_ERROR_DEVICE,
                    "cuSPARSE: %s failed: %s", doing, cusparseGetErrorString(status));
}

gsp_status open_session(gsp_context *context) {
    vendor_session *&session = state_of(context).vendor;
    if (session) return GSP_OK;
    GSP_TRY(gsp_check_may_allocate(context));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *session, &session));
    cusparseStatus_t status = cusparseCreate(&session->handle);
    if (status == CUSPARSE_STATUS_SUCCESS) status = cusparseCreateMatDescr(&session->general);
    if (status == CUSPARSE_STATUS_SUCCESS) status = cusparseSetStream(session->handle, stream_of(context));
    if (status != CUSPARSE_STATUS_SUCCESS) close_vendor(session), session = nullptr;
    return check_vendor(context, status, "starting");
}

bool is_aligned(const void *array) {
    return reinterpret_cast<uintptr_t>(array) % ALIGNMENT == 0;
}

/* The library that is loaded may be later than the header. */
int loaded_version() {
    int major = 0, minor = 0, patch = 0;
    cusparseGetProperty(MAJOR_VERSION, &major);
    cusparseGetProperty(MINOR_VERSION, &minor);
    cusparseGetProperty(PATCH_LEVEL, &patch);
    return major * 1000 + minor * 100 + patch;
}

/* CSR_ALG2 is reported wrong for a single row or column. NVIDIA's notes say from when small shapes and counts near
 * 2^31 work, but not where those begin, so the margins are wide. */
bool accepts(const gsp_stored *m) {
    constexpr int FIRST_WITH_COO_ALG2 = 12103, SMALL = 64;
    static const int version = loaded_version();
    int64_t size = m->blocks.size, shorter = gsp_min(m->rows.rows, m->rows.cols);
    return shorter > (version < IN_CUDA_13_0_1 ? SMALL : 1) && (!m->row_index || version >= FIRST_WITH_COO_ALG2) &&
           gsp_max(m->rows.count * size, gsp_max(m->rows.rows, m->rows.cols)) * size <=
               (version < IN_CUDA_13_1 ? INT32_MAX / 2 : INT32_MAX) &&
           is_aligned(m->rows.ptr) && is_aligned(m->row_index) && is_aligned(m->rows.index) &&
           is_aligned(m->blocks.values);
}

void forget(void *opaque) {
    auto *plan = static_cast<spmv_plan *>(opaque);
    gsp_pool_clear(&plan->pool);
    if (plan->matrix) cusparseDestroySpMat(plan->matrix);
    if (plan->x) cusparseDestroyDnVec(plan->x);
    if (plan->y) cusparseDestroyDnVec(plan->y);
    free(plan);
}

int64_t plan_bytes(const void *plan) {
    return static_cast<const spmv_plan *>(plan)->pool.bytes;
}

cusparseSpMVAlg_t algorithm(const gsp_stored &m) {
#if HAS_GENERIC_BSR
    if (m.blocks.size > 1) return CUSPARSE_SPMV_BSR_ALG1;
#endif
    return m.row_index ? CUSPARSE_SPMV_COO_ALG2 : CUSPARSE_SPMV_CSR_ALG2;
}

cusparseStatus_t describe(const gsp_stored &m, cudaDataType type, cusparseSpMatDescr_t *matrix) {
    constexpr cusparseIndexType_t INDEX = CUSPARSE_INDEX_32I;
    constexpr cusparseIndexBase_t BASE = CUSPARSE_INDEX_BASE_ZERO;
    const gsp_rows &a = m.rows;
    void *rows = const_cast<int32_t *>(m.row_index ? m.row_index : a.ptr), *cols = const_cast<int32_t *>(a.index);
    void *values = const_cast<void *>(m.blocks.values);
#if HAS_GENERIC_BSR
    if (m.blocks.size > 1)
        return cusparseCreateBsr(matrix, a.rows, a.cols, a.count, m.blocks.size, m.blocks.size, rows, cols, values,
                                 INDEX, INDEX, BASE, type,
                                 m.blocks.row_stride == 1 ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW);
#endif
    return m.row_index
               ? cusparseCreateCoo(matrix, a.rows, a.cols, a.count, rows, cols, values, INDEX, BASE, type)
               : cusparseCreateCsr(matrix, a.rows, a.cols, a.count, rows, cols, values, INDEX, INDEX, BASE, type);
}

template <typename T>
gsp_status fill_plan(gsp_context *context, const gsp_stored &m, const gsp_product &product, spmv_plan *plan) {
    constexpr cudaDataType type = routines<T>::type;
    cusparseHandle_t handle = state_of(context).vendor->handle;
    int64_t size = m.blocks.size;
    GSP_TRY(gsp_check_may_allocate(context));
    GSP_TRY(check_vendor(context, describe(m, type, &plan->matrix), "describing the matrix"));
    GSP_TRY(check_vendor(context,
                         cusparseCreateDnVec(&plan->x, m.rows.cols * size, const_cast<void *>(product.x), type),
                         "describing x"));
    GSP_TRY(check_vendor(context, cusparseCreateDnVec(&plan->y, m.rows.rows * size, product.y, type), "describing y"));
    const T any_factor = 2; /* not 0 or 1, so that the buffer serves every later alpha and beta */
    size_t bytes = 0;
    GSP_TRY(check_vendor(context,
                         cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &any_factor, plan->matrix,
                                                 plan->x, &any_factor, plan->y, type, algorithm(m), &bytes),
                         "sizing its buffer"));
    GSP_TRY(gsp_pool_allocate(&plan->pool, static_cast<int64_t>(bytes), 1, &plan->buffer));
#if CUSPARSE_VERSION >= IN_CUDA_12_4
    if (m.rows.ptr && size == 1) /* it partitions the rows, which every product would do otherwise */
        GSP_TRY(
            check_vendor(context,
                         cusparseSpMV_preprocess(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &any_factor, plan->matrix,
                                                 plan->x, &any_factor, plan->y, type, algorithm(m), plan->buffer),
                         "preprocessing"));
#endif
    return GSP_OK;
}

template <typename T>
gsp_status make_plan(gsp_context *context, const gsp_stored &m, const gsp_product &product, void **result) {
    spmv_plan *plan;
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *plan, &plan));
    plan->pool.context = context;
    gsp_status status = fill_plan<T>(context, m, product, plan);
    if (status == GSP_OK)
        *result = plan;
    else
        forget(plan);
    return status;
}

#if !HAS_GENERIC_BSR
template <typename T>
cusparseStatus_t bsrmv(const vendor_session &session, const gsp_stored &m, const gsp_product &product) {
    const T alpha = static_cast<T>(product.alpha), beta = static_cast<T>(product.beta);
    return std::get<sizeof(T) == sizeof(float)>(std::make_pair(cusparseDbsrmv, cusparseSbsrmv))(
        session.handle, m.blocks.row_stride == 1 ? CUSPARSE_DIRECTION_COLUMN : CUSPARSE_DIRECTION_ROW,
        CUSPARSE_OPERATION_NON_TRANSPOSE, m.rows.rows, m.rows.cols, m.rows.count, &alpha, session.general,
        static_cast<const T *>(m.blocks.values), m.rows.ptr, m.rows.index, m.blocks.size,
        static_cast<const T *>(product.x), &beta, static_cast<T *>(product.y));
}
#endif

template <typename T>
gsp_status multiply_as(gsp_context *context, const gsp_stored &m, void **opaque, const gsp_product &product) {
    const vendor_session &session = *state_of(context).vendor;
    const T alpha = static_cast<T>(product.alpha), beta = static_cast<T>(product.beta);
    if (!*opaque && (m.blocks.size == 1 || HAS_GENERIC_BSR)) GSP_TRY(make_plan<T>(context, m, product, opaque));
    /* Nothing promises that the generic routine leaves y unread, and reading it would keep a NaN. */
    if (beta == 0) GSP_TRY(fill(context, product.y, 0, sizeof(T) * m.rows.rows * m.blocks.size));
#if !HAS_GENERIC_BSR
    if (m.blocks.size > 1) return check_vendor(context, bsrmv<T>(session, m, product), "bsrmv");
#endif
    const spmv_plan &plan = *static_cast<spmv_plan *>(*opaque);
    GSP_TRY(check_vendor(context, cusparseDnVecSetValues(plan.x, const_cast<void *>(product.x)), "describing x"));
    GSP_TRY(check_vendor(context, cusparseDnVecSetValues(plan.y, product.y), "describing y"));
    return check_vendor(context,
                        cusparseSpMV(session.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, plan.matrix, plan.x,
                                     &beta, plan.y, routines<T>::type, algorithm(m), plan.buffer),
                        "SpMV");
}

gsp_status multiply(gsp_context *context, const gsp_stored *matrix, void **plan, const gsp_product *product) {
    on_device device(context);
    GSP_TRY(open_session(context));
    return with_type(product->type,
                     [&](auto zero) { return multiply_as<decltype(zero)>(context, *matrix, plan, *product); });
}

gsp_status check_blas(const gsp_context *context, cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return GSP_OK;
    (void)cudaGetLastError();
    return GSP_FAIL(context, status == CUBLAS_STATUS_ALLOC_FAILED ? GSP_ERROR_MEMORY : GSP_ERROR_DEVICE, "cuBLAS: %s",
                    cublasGetStatusString(status));
}

template <typename T>
cublasStatus_t gemm_as(cublasHandle_t blas, const gsp_gemm &g) {
    const T alpha = static_cast<T>(g.alpha), beta = static_cast<T>(g.beta);
    return routines<T>::gemm(blas, g.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, g.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                             g.m, g.n, g.k, &alpha, static_cast<const T *>(g.a), g.lda, static_cast<const T *>(g.b),
                             g.ldb, &beta, static_cast<T *>(g.c), g.ldc);
}

gsp_status gemm(gsp_context *context, const gsp_gemm *g) {
    on_device device(context);
    GSP_TRY(open_session(context));
    cublasHandle_t &blas = state_of(context).vendor->blas;
    if (!blas) {
        cublasHandle_t made;
        GSP_TRY(gsp_check_may_allocate(context));
        GSP_TRY(check_blas(context, cublasCreate(&made)));
        blas = made;
        GSP_TRY(move_vendor(context, stream_of(context)));
    }
    return check_blas(context, with_type(g->type, [&](auto zero) { return gemm_as<decltype(zero)>(blas, *g); }));
}

} // namespace

const gsp_vendor *vendor() {
    static const gsp_vendor table = {ALIGNMENT, accepts, multiply, forget, plan_bytes, gemm};
    return &table;
}

gsp_status move_vendor(gsp_context *context, stream_t stream) {
    const vendor_session &session = *state_of(context).vendor;
    GSP_TRY(check_vendor(context, cusparseSetStream(session.handle, stream), "setting the stream"));
    return session.blas ? check_blas(context, cublasSetStream(session.blas, stream)) : GSP_OK;
}

void close_vendor(vendor_session *session) {
    if (!session) return;
    if (session->blas) cublasDestroy(session->blas);
    if (session->general) cusparseDestroyMatDescr(session->general);
    if (session->handle) cusparseDestroy(session->handle);
    free(session);
}

} // namespace GSP_GPU
