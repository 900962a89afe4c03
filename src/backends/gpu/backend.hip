/* The table of the hip or cuda back end, and its entries that launch our kernels. */
#include "backends/gpu/gpu.h"

#include "hip/level_tasks.h"
#include "hip/product_rows.h"

namespace GSP_GPU {
namespace {

template <typename Launcher, typename... Args>
gsp_status queue(gsp_context *context, Launcher launcher, Args... args) {
    on_device device(context);
    return check(context, launcher(stream_of(context), args...), "a kernel launch");
}

gsp_status run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args) {
    return queue(context, launch_item, item, type, count, args);
}

gsp_status multiply_rows(gsp_context *context, const gsp_rows *rows, const gsp_long_rows *long_rows,
                         const gsp_blocks *blocks, const gsp_product *product) {
    return queue(context, launch_multiply_rows, *rows, long_rows ? *long_rows : gsp_long_rows{}, *blocks, *product);
}

gsp_status multiply_dense(gsp_context *context, const gsp_strided *matrix, const gsp_product *product) {
    return queue(context, launch_multiply_dense, *matrix, *product);
}

gsp_status multiply_packed(gsp_context *context, const gsp_packed *packed, const gsp_product *product) {
    return queue(context, launch_multiply_packed, *packed, *product);
}

gsp_status repack(gsp_context *context, const gsp_packed *packed, const gsp_pack_source *source) {
    return queue(context, launch_repack, *packed, *source);
}

gsp_status multiply_sparse(gsp_context *context, gsp_item step, gsp_type type, const gsp_sparse_product *product) {
    if (step == GSP_ITEM_multiply_product_row) return queue(context, launch_product_values, *product, type);
    return queue(context, launch_product_pattern, *product, step == GSP_ITEM_list_product_row);
}

gsp_status stage_partials(gsp_context *context, gsp_partial **partials) {
    void *room = nullptr;
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK, MOST_PARTIALS * sizeof **partials, &room));
    *partials = static_cast<gsp_partial *>(room);
    return GSP_OK;
}

gsp_status reduce(gsp_context *context, reduce_values_args args, gsp_type type, void *result) {
    GSP_TRY(stage_partials(context, &args.partials));
    return queue(context, launch_reduce, args, type, result);
}

gsp_status average_diagonals(gsp_context *context, average_diagonal_args args, gsp_type type) {
    gsp_partial *partials = nullptr;
    GSP_TRY(stage_partials(context, &partials));
    return queue(context, launch_average_diagonals, args, type, partials);
}

gsp_status gemm(gsp_context *context, const gsp_gemm *product) {
    if (vendor()->gemm) return vendor()->gemm(context, product);
    int parts = gemm_parts(*product, context->info.units);
    void *work = nullptr;
    if (parts > 1)
        GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK,
                                  int64_t{parts} * product->m * product->n * static_cast<int64_t>(sizeof(double)),
                                  &work));
    return queue(context, launch_gemm, *product, parts, work);
}

gsp_status run_pass(gsp_context *context, const gsp_schedule * /*schedule*/, const gsp_pass *pass) {
    return queue(context, launch_pass, *pass);
}

template <typename Args, error_t (*Launcher)(stream_t, const Args &)>
gsp_status queue_with(gsp_context *context, const Args *args) {
    return queue(context, Launcher, *args);
}

const gsp_sync_free_kernels &sync_free_kernels() {
    static const gsp_sync_free_kernels table = {
        queue_with<gsp_level_analysis, launch_rank_rows>, queue_with<gsp_task_listing, launch_list_tasks>,
        queue_with<gsp_level_factoring, launch_factor>, queue_with<gsp_level_sweep, launch_sweep>};
    return table;
}

gsp_backend make_table() {
    gsp_backend table = {};

    table.has_own_memory = true;
    table.vendor = vendor();
    table.count_devices = count_devices;
    table.describe_device = describe_device;
    table.open = open_context;
    table.close = close_context;
    table.set_stream = set_stream;
    table.wait = wait_for_stream;
    table.drain = drain;
    table.is_capturing = is_capturing;
    table.allocate = allocate;
    table.release = release;
    table.pin = pin;
    table.unpin = unpin;
    table.check_pointer = check_pointer;
    table.copy = copy;
    table.copy_beside = copy_beside;
    table.fill = fill;
    table.run = run;
    table.scan = scan;
    table.sort = sort;
    table.multiply_rows = multiply_rows;
    table.multiply_dia = queue_with<multiply_diagonals_args, launch_multiply_dia>;
    table.multiply_dense = multiply_dense;
    table.multiply_packed = multiply_packed;
    table.repack = repack;
    table.multiply_sparse = multiply_sparse;
    table.reduce = reduce;
    table.average_diagonals = average_diagonals;
    table.gemm = gemm;
    table.multiply_tiles = queue_with<gsp_tile_product, launch_multiply_tiles>;
    table.run_batch = queue_with<gsp_batch_job, launch_batch>;
    table.run_pass = run_pass;
    table.sync_free = &sync_free_kernels();
    return table;
}

} // namespace
} // namespace GSP_GPU

const gsp_backend *GSP_PASTE(GSP_GPU, backend)(void) {
    static const gsp_backend table = GSP_GPU::make_table();
    return &table;
}
