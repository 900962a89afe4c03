/* The cpu back end: picks the kernels for this processor and runs them on OpenMP threads. Every call is synchronous. */
#include "backends/cpu/cpu.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* From the best down; a processor that has one level has those after it. */
static const gsp_cpu_level levels[] = {
#ifdef GSP_WITH_X86_KERNELS
    {"avx512", gsp_cpu_kernels_avx512, gsp_cpu_solve_avx512, &gsp_cpu_patterns_avx512},
    {"avx2", gsp_cpu_kernels_avx2, gsp_cpu_solve_avx2, &gsp_cpu_patterns_avx2},
#else
    {.name = "avx512"},
    {.name = "avx2"},
#endif
    {"portable", gsp_cpu_kernels_portable, gsp_cpu_solve_portable, &gsp_cpu_patterns_portable},
};

static const gsp_cpu_level *best_level(void) {
#ifdef GSP_WITH_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512dq");
        return wide ? &levels[0] : &levels[1];
    }
#endif
    return &levels[2];
}

static const gsp_cpu_level *find_level(const char *name) {
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
        if (strcmp(name, levels[i].name) == 0) return &levels[i];
    return NULL;
}

static gsp_status count_devices(int *count) {
    *count = 1;
    return GSP_OK;
}

static gsp_status describe_device(int index, gsp_device_info *info) {
    *info = (gsp_device_info){.backend = "cpu",
                              .name = "host processor",
                              .index = index,
                              .units = omp_get_max_threads(),
                              .memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
    snprintf(info->chip, sizeof info->chip, "%s", best_level()->name);
    return GSP_OK;
}

static gsp_status open_context(gsp_context *context, const char *selector) {
    const gsp_cpu_level *level = selector && strcmp(selector, "0") != 0 ? find_level(selector) : best_level();
    GSP_REQUIRE(NULL, level, "unknown device \"cpu:%s\": use cpu, cpu:avx512, cpu:avx2 or cpu:portable", selector);
    if (level < best_level())
        return GSP_FAIL(NULL, GSP_ERROR_NO_DEVICE, "cpu:%s: no device: this processor lacks those instructions",
                        level->name);
    describe_device(0, &context->info);
    snprintf(context->info.chip, sizeof context->info.chip, "%s", level->name);
    context->state = (void *)level;
    return GSP_OK;
}

static void do_nothing(gsp_context *context) {
    (void)context;
}

static gsp_status set_stream(gsp_context *context, void *stream) {
    GSP_REQUIRE(context, !stream, "the cpu back end has no streams");
    return GSP_OK;
}

static gsp_status wait_for_work(gsp_context *context) {
    (void)context;
    return GSP_OK;
}

static bool is_capturing(gsp_context *context) {
    (void)context;
    return false;
}

static gsp_status check_pointer(gsp_context *context, const void *data, gsp_memory memory, const char *name) {
    (void)context, (void)data, (void)memory, (void)name;
    return GSP_OK;
}

static const gsp_cpu_kernels *kernels(const gsp_context *context, gsp_type type) {
    return gsp_cpu_level_of(context)->kernels + type;
}

static int64_t stored_work(const gsp_rows *rows, int64_t block) {
    return (rows->count * block + rows->rows) * block;
}

static int64_t packed_work(const gsp_slices *m) {
    int64_t values = (int64_t)m->steps * m->lanes * m->block * m->block;
    return (m->block == 1 ? values : values / 2) + (int64_t)m->count * m->lanes * m->block; /* blocks gather less */
}

static gsp_status multiply_rows(gsp_context *context, const gsp_rows *rows, const gsp_long_rows *long_rows,
                                const gsp_blocks *blocks, const gsp_product *product) {
    (void)long_rows;
    const gsp_cpu_kernels *k = kernels(context, product->type);
    gsp_parallel(context, (1 + product->columns) * stored_work(rows, blocks->size),
                 product->columns == 1 ? k->multiply_rows : k->multiply_columns,
                 &(gsp_stored_task){*rows, NULL, *blocks, *product});
    return GSP_OK;
}

static gsp_status multiply_coo(gsp_context *context, const gsp_stored *coo, const gsp_product *product) {
    gsp_parallel(context, 2 * stored_work(&coo->rows, 1), kernels(context, product->type)->multiply_coo,
                 &(gsp_stored_task){coo->rows, coo->row_index, coo->blocks, *product});
    return GSP_OK;
}

static gsp_status multiply_dia(gsp_context *context, const multiply_diagonals_args *args) {
    const gsp_diagonals *dia = &args->dia;
    gsp_type type = args->product.type;
    bool by_column = args->product.columns == 1 || (args->product.x_row == 1 && args->product.y_row == 1);
    if (dia->row_factor > 1 || !by_column)
        return gsp_cpu_run(context, GSP_ITEM_multiply_diagonals, type, args->transposed ? dia->cols : dia->rows, args);
    gsp_parallel(context, (int64_t)dia->count * dia->rows * args->product.columns / 2,
                 kernels(context, type)->multiply_dia, args);
    return GSP_OK;
}

static gsp_status multiply_packed(gsp_context *context, const gsp_packed *packed, const gsp_product *product) {
    gsp_parallel(context, packed_work(&packed->slices) * product->columns,
                 kernels(context, product->type)->multiply_packed, &(gsp_packed_task){packed, product, NULL});
    const gsp_slices *m = &packed->slices;
    if (!m->has_split_rows) return GSP_OK;
    return GSP_RUN_TYPED(context, join_pieces, product->type, (int64_t)(m->count - m->row_slices) * m->block,
                         .packed = *packed, .product = *product);
}

static gsp_status repack(gsp_context *context, const gsp_packed *packed, const gsp_pack_source *source) {
    gsp_parallel(context, packed_work(&packed->slices), kernels(context, source->type)->repack,
                 &(gsp_packed_task){packed, NULL, source});
    return GSP_OK;
}

static void sort_short_runs(gsp_context *context, const int32_t *major, int32_t *minor, int32_t *payload,
                            int32_t count) {
    gsp_parallel(context, 8 * (int64_t)count, gsp_cpu_level_of(context)->patterns->sort_short_runs,
                 &(gsp_runs_task){major, minor, payload, count});
}

static gsp_status multiply_sparse(gsp_context *context, gsp_item item, gsp_type type,
                                  const gsp_sparse_product *product) {
    if (!product->tables) return gsp_cpu_run(context, item, type, product->a.rows, product);
    const gsp_cpu_pattern_kernels *k = gsp_cpu_level_of(context)->patterns;
    gsp_parallel_on(context,
                    (int)gsp_min(gsp_threads_for(context, 16 * (int64_t)product->a.count), product->table_count),
                    item == GSP_ITEM_multiply_product_row ? k->multiply_sparse[type] : k->find_product_rows, product);
    return GSP_OK;
}

static void measure_rows(gsp_context *context, gsp_type type, const measure_row_args *args) {
    gsp_parallel(context, 3 * stored_work(&args->matrix.sorted, args->matrix.slots.blocks.size),
                 gsp_cpu_level_of(context)->solve[type].measure_rows, args);
}

static gsp_status multiply_tiles(gsp_context *context, const gsp_tile_product *product) {
    int64_t entries = (int64_t)product->dia.rows * product->dia.count;
    gsp_parallel(context, entries * gsp_min(product->a.cols / 4 + 1, 256),
                 kernels(context, product->type)->multiply_tiles, product);
    return GSP_OK;
}

static gsp_status run_batch(gsp_context *context, const gsp_batch_job *job) {
    int64_t size = gsp_min(job->size, 256), values = job->order ? job->count * size * size : job->a.offsets[job->count];
    gsp_parallel(context, values * (job->c.values && !job->c.shapes ? 2 : size / 4 + 8),
                 kernels(context, job->type)->run_batch, job);
    return GSP_OK;
}

const gsp_backend *gsp_cpu_backend(void) {
    static const gsp_backend backend = {
        .count_devices = count_devices,
        .describe_device = describe_device,
        .open = open_context,
        .close = do_nothing,
        .set_stream = set_stream,
        .wait = wait_for_work,
        .drain = do_nothing,
        .is_capturing = is_capturing,
        .allocate = gsp_cpu_allocate,
        .release = gsp_cpu_release,
        .check_pointer = check_pointer,
        .copy = gsp_cpu_copy,
        .fill = gsp_cpu_fill,
        .threads = gsp_cpu_threads,
        .run_jobs = gsp_cpu_run_jobs,
        .run = gsp_cpu_run,
        .scan = gsp_cpu_scan,
        .sort = gsp_cpu_sort,
        .sort_short_runs = sort_short_runs,
        .multiply_rows = multiply_rows,
        .multiply_coo = multiply_coo,
        .multiply_dia = multiply_dia,
        .multiply_dense = gsp_cpu_multiply_dense,
        .multiply_packed = multiply_packed,
        .repack = repack,
        .multiply_sparse = multiply_sparse,
        .reduce = gsp_cpu_reduce,
        .average_diagonals = gsp_cpu_average_diagonals,
        .gemm = gsp_cpu_gemm,
        .multiply_tiles = multiply_tiles,
        .run_batch = run_batch,
        .measure_rows = measure_rows,
        .run_pass = gsp_cpu_run_pass,
        .factor = gsp_cpu_factor,
        .sweep = gsp_cpu_sweep,
    };
    return &backend;
}
