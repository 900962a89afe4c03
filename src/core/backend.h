/* The table that a back end fills. Arguments have been checked, and counts are positive. Work is queued on the
 * context's stream; only `wait`, and the calls that free memory, wait for it. */
#ifndef GSP_CORE_BACKEND_H
#define GSP_CORE_BACKEND_H

#include "common/batch.h"
#include "common/incomplete.h"
#include "common/items.h"
#include "common/pass.h"
#include "gpusparse/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A CSR, BSR or COO matrix as stored, sorted and without duplicates. COO has `row_index` in place of rows.ptr. */
typedef struct gsp_stored {
    gsp_type type;
    gsp_rows rows;
    const int32_t *row_index;
    gsp_blocks blocks;
    const gsp_long_rows *long_rows; /* empty before the first product */
} gsp_stored;

/* The vendor's sparse library. */
typedef struct gsp_vendor {
    size_t vector_alignment;
    /* Whether it multiplies this matrix rightly, with the same bits every time, and not far slower than we would. */
    bool (*accepts)(const gsp_stored *matrix);
    /* `plan` starts as NULL and is the vendor's to use, per matrix, until `forget`. */
    gsp_status (*multiply)(gsp_context *context, const gsp_stored *matrix, void **plan, const gsp_product *product);
    void (*forget)(void *plan);
    int64_t (*plan_bytes)(const void *plan);
    /* NULL where our kernel does it. */
    gsp_status (*gemm)(gsp_context *context, const gsp_gemm *gemm);
} gsp_vendor;

/* A copy of `runs` runs of `bytes` bytes, between any memories. */
typedef struct gsp_transfer {
    void *to;
    const void *from;
    size_t bytes, runs, to_pitch, from_pitch;
} gsp_transfer;

typedef void gsp_job(void *args, int number);

typedef struct gsp_backend {
    bool has_own_memory;
    const gsp_vendor *vendor; /* NULL on the CPU */

    gsp_status (*count_devices)(int *count);
    gsp_status (*describe_device)(int index, gsp_device_info *info);
    /* Fills the context's `info` and `state`. `selector` is what follows the colon in the device's name, or NULL. */
    gsp_status (*open)(gsp_context *context, const char *selector);
    void (*close)(gsp_context *context);
    gsp_status (*set_stream)(gsp_context *context, void *stream);
    gsp_status (*wait)(gsp_context *context);
    /* Waits for the whole device, as freeing does: by then the caller may have destroyed the stream. */
    void (*drain)(gsp_context *context);
    bool (*is_capturing)(gsp_context *context);

    /* GSP_HOST is pinned memory. */
    gsp_status (*allocate)(gsp_context *context, gsp_memory memory, size_t bytes, void **data);
    void (*release)(gsp_context *context, gsp_memory memory, void *data);
    gsp_status (*pin)(gsp_context *context, void *data, size_t bytes);
    void (*unpin)(gsp_context *context, void *data);
    /* Fails unless `data` is in the memory that the caller says, naming the argument. */
    gsp_status (*check_pointer)(gsp_context *context, const void *data, gsp_memory memory, const char *name);
    gsp_status (*copy)(gsp_context *context, const gsp_transfer *transfer);
    /* GPUs only. Later work waits for this copy, but it waits only for the work before the first of its series. */
    gsp_status (*copy_beside)(gsp_context *context, const gsp_transfer *transfer, bool is_first);
    gsp_status (*fill)(gsp_context *context, void *data, int byte, size_t bytes);

    /* CPU only, but for any context: see host.h. */
    int (*threads)(const gsp_context *context);
    void (*run_jobs)(const gsp_context *context, int count, gsp_job *job, void *args);

    gsp_status (*run)(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args);
    /* An exclusive prefix sum in place, modulo 2^32. */
    gsp_status (*scan)(gsp_context *context, int32_t *data, int64_t count);
    /* A stable sort by keys that, read as unsigned, are at most `largest`. The inputs are kept. On the CPU, no
     * payload stands for the keys' positions. */
    gsp_status (*sort)(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count,
                       uint32_t largest, int32_t *sorted_keys, int32_t *sorted_payload);

    /* CPU only. Sorts stably by `minor` within each run of equal `major`, unless that is long. */
    void (*sort_short_runs)(gsp_context *context, const int32_t *major, int32_t *minor, int32_t *payload,
                            int32_t count);

    /* `long_rows` may be NULL. */
    gsp_status (*multiply_rows)(gsp_context *context, const gsp_rows *rows, const gsp_long_rows *long_rows,
                                const gsp_blocks *blocks, const gsp_product *product);
    /* NULL where the vendor's library does it. */
    gsp_status (*multiply_coo)(gsp_context *context, const gsp_stored *coo, const gsp_product *product);
    gsp_status (*multiply_dia)(gsp_context *context, const multiply_diagonals_args *args);
    gsp_status (*multiply_dense)(gsp_context *context, const gsp_strided *matrix, const gsp_product *product);
    gsp_status (*multiply_packed)(gsp_context *context, const gsp_packed *packed, const gsp_product *product);
    gsp_status (*repack)(gsp_context *context, const gsp_packed *packed, const gsp_pack_source *source);

    /* One of the three steps of spgemm.h, for all rows. */
    gsp_status (*multiply_sparse)(gsp_context *context, gsp_item item, gsp_type type,
                                  const gsp_sparse_product *product);

    /* These two find their own room for partial sums. The first also takes an empty view. */
    gsp_status (*reduce)(gsp_context *context, reduce_values_args args, gsp_type type, void *result);
    gsp_status (*average_diagonals)(gsp_context *context, average_diagonal_args args, gsp_type type);

    gsp_status (*gemm)(gsp_context *context, const gsp_gemm *gemm);
    gsp_status (*multiply_tiles)(gsp_context *context, const gsp_tile_product *product);
    gsp_status (*run_batch)(gsp_context *context, const gsp_batch_job *job);

    /* CPU only: the item measure_row for all rows of CSR, BSR or COO. */
    void (*measure_rows)(gsp_context *context, gsp_type type, const measure_row_args *args);

    /* `schedule` is that of the vectors' rows, or NULL. */
    gsp_status (*run_pass)(gsp_context *context, const gsp_schedule *schedule, const gsp_pass *pass);

    /* ILU(0) and DILU: a GPU has the first, and the CPU the other two. */
    const struct gsp_sync_free_kernels *sync_free;
    gsp_status (*factor)(gsp_context *context, const gsp_schedule *schedule, const gsp_factoring *factoring);
    gsp_status (*sweep)(gsp_context *context, const gsp_schedule *schedule, const gsp_sweep *sweep);
} gsp_backend;

const gsp_backend *gsp_cpu_backend(void);
const gsp_backend *gsp_hip_backend(void);
const gsp_backend *gsp_cuda_backend(void);

#ifdef __cplusplus
}
#endif
#endif
