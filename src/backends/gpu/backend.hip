/* The table of the hip or cuda back end, and its entries that launch our kernels. */
#include "backends/gpu/gpu.h"

#include "hip/launch.h"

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

gsp_status multiply_rows(gsp_context *context, const gsp_rows *rows, const gsp_blocks *blocks,
                         const gsp_product *product) {
    return queue(context, launch_multiply_rows, *rows, *blocks, *product);
}

gsp_status multiply_dia(gsp_context *context, const multiply_diagonals_args *args) {
    return run(context, GSP_ITEM_multiply_diagonals, args->product.type,
               args->transposed ? args->dia.cols : args->dia.rows, args);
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

gsp_status gemm(gsp_context *context, const gsp_gemm *product) {
    return vendor()->gemm ? vendor()->gemm(context, product) : queue(context, launch_gemm, *product);
}

gsp_status multiply_tiles(gsp_context *context, const gsp_tile_product *product) {
    return queue(context, launch_multiply_tiles, *product);
}

gsp_status run_batch(gsp_context *context, const gsp_batch_job *job) {
    return queue(context, launch_batch, *job);
}

gsp_status run_pass(gsp_context *context, const gsp_schedule * /*schedule*/, const gsp_pass *pass) {
    return queue(context, launch_pass, *pass);
}

gsp_status factor(gsp_context *context, const gsp_schedule *schedule, const gsp_factoring *factoring) {
    return queue(context, launch_factor, *schedule, *factoring);
}

gsp_status sweep(gsp_context *context, const gsp_schedule *schedule, const gsp_sweep *work) {
    return queue(context, launch_sweep, *schedule, *work);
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
    table.multiply_dia = multiply_dia;
    table.multiply_dense = multiply_dense;
    table.multiply_packed = multiply_packed;
    table.repack = repack;
    table.gemm = gemm;
    table.multiply_tiles = multiply_tiles;
    table.run_batch = run_batch;
    table.run_pass = run_pass;
    table.factor = factor;
    table.sweep = sweep;
    return table;
}

} // namespace
} // namespace GSP_GPU

const gsp_backend *GSP_PASTE(GSP_GPU, backend)(void) {
    static const gsp_backend table = GSP_GPU::make_table();
    return &table;
}
