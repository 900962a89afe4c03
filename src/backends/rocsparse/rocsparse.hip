/* Products on rocSPARSE, for ROCm 5, 6 and 7, by routines that give the same bits every time. CSR takes the adaptive
 * algorithm, which adds atomically only in rows longer than we give it. */
#include "backends/gpu/gpu.h"

#include <cstdlib>
#include <rocsparse/rocsparse.h>

namespace GSP_GPU {

struct vendor_session {
    rocsparse_handle handle;
    rocsparse_mat_descr general; /* its defaults are ours: general, sorted, 0-based */
};

namespace {

static_assert(sizeof(rocsparse_int) == sizeof(int32_t), "rocSPARSE must be built with 32-bit indices");

template <typename T>
struct routines;
template <>
struct routines<double> {
    static constexpr auto csrmv = rocsparse_dcsrmv;
    static constexpr auto csrmv_analysis = rocsparse_dcsrmv_analysis;
    static constexpr auto bsrmv = rocsparse_dbsrmv;
    static constexpr auto coomv = rocsparse_dcoomv;
};
template <>
struct routines<float> {
    static constexpr auto csrmv = rocsparse_scsrmv;
    static constexpr auto csrmv_analysis = rocsparse_scsrmv_analysis;
    static constexpr auto bsrmv = rocsparse_sbsrmv;
    static constexpr auto coomv = rocsparse_scoomv;
};

gsp_status check_vendor(const gsp_context *context, rocsparse_status status, const char *doing) {
    if (status == rocsparse_status_success) return GSP_OK;
    (void)hipGetLastError();
    if (status == rocsparse_status_memory_error)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "rocSPARSE: %s failed: out of memory", doing);
    return GSP_FAIL(context, GSP_ERROR_DEVICE, "rocSPARSE: %s failed with rocsparse_status %d", doing,
                    static_cast<int>(status));
}

gsp_status start_session(gsp_context *context, vendor_session *session) {
    int version = 0;
    (void)hipGetLastError(); /* rocSPARSE would take the caller's last error for its own */
    GSP_TRY(check_vendor(context, rocsparse_create_handle(&session->handle), "starting"));
    GSP_TRY(check_vendor(context, rocsparse_create_mat_descr(&session->general), "starting"));
    GSP_TRY(check_vendor(context, rocsparse_get_version(session->handle, &version), "starting"));
    if ((version / 100000 >= 3) != (ROCSPARSE_VERSION_MAJOR >= 3)) /* bsrmv changed its arguments, but not its name */
        return GSP_FAIL(context, GSP_ERROR_NOT_BUILT, "built for rocSPARSE %d, but version %d is loaded: rebuild",
                        ROCSPARSE_VERSION_MAJOR, version / 100000);
    return move_vendor(context, stream_of(context));
}

gsp_status open_session(gsp_context *context) {
    vendor_session *&session = state_of(context).vendor;
    if (session) return GSP_OK;
    GSP_TRY(gsp_check_may_allocate(context));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *session, &session));
    gsp_status status = start_session(context, session);
    if (status != GSP_OK) close_vendor(session), session = nullptr;
    return status;
}

bool accepts(const gsp_stored *m) {
    constexpr int LONGEST_FOR_ONE_GROUP = 3072, TOO_SKEWED = 4;
    int64_t size = m->blocks.size;
    if (!m->row_index &&
        m->long_rows->longest > (size == 1 ? LONGEST_FOR_ONE_GROUP : TOO_SKEWED * m->long_rows->threshold))
        return false;
    /* csrmv steps past a row's end in 32 bits, and counts its threads in them. */
    if (size == 1) return m->rows.rows <= 1 << 30 && m->rows.count <= INT32_MAX - 64;
    /* bsrmv forms some value offsets in 32 bits, and may take a group of threads per block row, 2^32 at most in all. */
    int64_t threads_per_row = size > 16 ? 1024 : 256;
    return m->rows.count * size * size <= INT32_MAX && m->rows.rows * threads_per_row <= UINT32_MAX;
}

struct adaptive_plan {
    gsp_pool pool;
    int32_t *ptr; /* a copy with room after it, since the kernel reads on */
    rocsparse_mat_info info;
};

void forget(void *opaque) {
    auto *plan = static_cast<adaptive_plan *>(opaque);
    gsp_pool_destroy(&plan->pool);
    if (plan->info) (void)rocsparse_destroy_mat_info(plan->info);
    free(plan);
}

int64_t plan_bytes(const void *plan) {
    return static_cast<const adaptive_plan *>(plan)->pool.bytes;
}

template <typename T>
gsp_status analyse(gsp_context *context, const gsp_stored &m, adaptive_plan *plan) {
    constexpr int ROOM = 64;
    const vendor_session &session = *state_of(context).vendor;
    const gsp_rows &a = m.rows;
    plan->pool.context = context;
    GSP_TRY(gsp_pool_allocate(&plan->pool, int64_t{a.rows} + 1 + ROOM, sizeof *plan->ptr, &plan->ptr));
    GSP_TRY(gsp_copy_bytes(context, plan->ptr, a.ptr, (a.rows + int64_t{1}) * static_cast<int64_t>(sizeof *a.ptr)));
    GSP_TRY(check_vendor(context, rocsparse_create_mat_info(&plan->info), "the analysis"));
    return check_vendor(context,
                        routines<T>::csrmv_analysis(session.handle, rocsparse_operation_none, a.rows, a.cols, a.count,
                                                    session.general, static_cast<const T *>(m.blocks.values), plan->ptr,
                                                    a.index, plan->info),
                        "the analysis");
}

template <typename T>
gsp_status make_plan(gsp_context *context, const gsp_stored &m, void **result) {
    adaptive_plan *plan = nullptr;
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *plan, &plan));
    gsp_status status = analyse<T>(context, m, plan);
    if (status != GSP_OK) return forget(plan), status;
    *result = plan;
    return GSP_OK;
}

template <typename T>
gsp_status multiply_as(gsp_context *context, const gsp_stored &m, void **opaque, const gsp_product &product) {
    const vendor_session &session = *state_of(context).vendor;
    const gsp_rows &a = m.rows;
    const T alpha = static_cast<T>(product.alpha), beta = static_cast<T>(product.beta);
    const T *values = static_cast<const T *>(m.blocks.values), *x = static_cast<const T *>(product.x);
    T *y = static_cast<T *>(product.y);
    int size = m.blocks.size;
    if (m.row_index)
        return check_vendor(context,
                            routines<T>::coomv(session.handle, rocsparse_operation_none, a.rows, a.cols, a.count,
                                               &alpha, session.general, values, m.row_index, a.index, x, &beta, y),
                            "coomv");
    if (size == 1 && !*opaque) GSP_TRY(make_plan<T>(context, m, opaque));
    const auto *plan = static_cast<const adaptive_plan *>(*opaque);
    if (size == 1)
        return check_vendor(context,
                            routines<T>::csrmv(session.handle, rocsparse_operation_none, a.rows, a.cols, a.count,
                                               &alpha, session.general, values, plan->ptr, a.index, plan->info, x,
                                               &beta, y),
                            "csrmv");
    /* These two kernels multiply the old y by a beta of 0, which keeps a NaN. */
    if (beta == 0 && product.type == GSP_FLOAT && (size == 5 || size == 8))
        GSP_TRY(fill(context, y, 0, sizeof *y * a.rows * size));
    rocsparse_direction order = m.blocks.row_stride == 1 ? rocsparse_direction_column : rocsparse_direction_row;
    return check_vendor(context,
                        routines<T>::bsrmv(session.handle, order, rocsparse_operation_none, a.rows, a.cols, a.count,
                                           &alpha, session.general, values, a.ptr, a.index, size,
#if ROCSPARSE_VERSION_MAJOR >= 3
                                           nullptr,
#endif
                                           x, &beta, y),
                        "bsrmv");
}

gsp_status multiply(gsp_context *context, const gsp_stored *matrix, void **plan, const gsp_product *product) {
    on_device device(context);
    GSP_TRY(open_session(context));
    return with_type(product->type,
                     [&](auto zero) { return multiply_as<decltype(zero)>(context, *matrix, plan, *product); });
}

} // namespace

const gsp_vendor *vendor() {
    static const gsp_vendor table = {1, accepts, multiply, forget, plan_bytes, nullptr};
    return &table;
}

gsp_status move_vendor(gsp_context *context, stream_t stream) {
    return check_vendor(context, rocsparse_set_stream(state_of(context).vendor->handle, stream), "setting the stream");
}

void close_vendor(vendor_session *session) {
    if (!session) return;
    if (session->general) (void)rocsparse_destroy_mat_descr(session->general);
    if (session->handle) (void)rocsparse_destroy_handle(session->handle);
    free(session);
}

} // namespace GSP_GPU
