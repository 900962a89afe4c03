/* Nonlinear heat conduction on a plate: y = A(u) u. The program's own kernel assembles A(u) on the program's own
 * stream, straight into the matrix's arrays. Assembly and product run first as plain calls, then from a captured graph.
 * Only y comes back to the host, to be checked. Usage: own_kernel [DEVICE] */
#include "../example.h"

#ifdef __NVCC__
#include "hip_on_cuda.h"
#else
#include <hip/hip_runtime.h>
#define BACKEND "hip"
#endif

#include <cstring>
#include <vector>

constexpr int SIDE = 64, CELLS = SIDE * SIDE;
constexpr int THREADS = 256, GROUPS = (CELLS + THREADS - 1) / THREADS;
constexpr int PLAIN_STEPS = 2, GRAPH_STEPS = 3;

static void check(hipError_t error) {
    if (error == hipSuccess) return;
    fprintf(stderr, "%s\n", hipGetErrorString(error));
    exit(EXIT_FAILURE);
}

/* A hot spot that moves from step to step. */
__host__ __device__ static double temperature(int cell, int step) {
    int row = cell / SIDE, column = cell % SIDE;
    double dx = column - 10.0 * step, dy = row - 0.4 * SIDE;
    return 1 / (1 + 0.02 * (dx * dx + dy * dy));
}

/* Of the face between two cells with these temperatures. */
__host__ __device__ static double conductance(double here, double there) {
    return 1 + here * here + there * there;
}

__global__ static void heat(int step, double *u) {
    int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (cell < CELLS) u[cell] = temperature(cell, step);
}

/* One thread a row. Each row starts with its diagonal entry: the library takes columns in any order. */
__global__ static void assemble(const int32_t *row_ptr, const int32_t *col_index, const double *u, double *values) {
    int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (cell >= CELLS) return;
    double diagonal = 0;
    for (int k = row_ptr[cell] + 1; k < row_ptr[cell + 1]; k++) {
        double face = conductance(u[cell], u[col_index[k]]);
        values[k] = -face;
        diagonal += face;
    }
    values[row_ptr[cell]] = diagonal;
}

/* The program owns the stream and all the arrays, which are on the device. The matrix borrows the first three. */
struct Plate {
    hipStream_t stream;
    int32_t *row_ptr, *col_index;
    double *values, *u, *y;
    gsp_matrix *A;
};

/* Queues y = A(u) u. After its first use nothing here waits or allocates, so a graph can capture it. */
static void assemble_and_multiply(const Plate &plate) {
    gsp_dense values;
    check(gsp_matrix_edit_begin(plate.A, &values));
    assemble<<<GROUPS, THREADS, 0, plate.stream>>>(plate.row_ptr, plate.col_index, plate.u,
                                                   static_cast<double *>(values.data));
    check(hipGetLastError());
    check(gsp_matrix_edit_end(plate.A)); /* queues the refresh of the optimised matrix's packed copy */
    check(
        gsp_spmv(plate.A, GSP_NORMAL, 1.0, gsp_device_vector(plate.u, CELLS), 0.0, gsp_device_vector(plate.y, CELLS)));
}

static hipGraphExec_t capture(const Plate &plate) {
    hipGraph_t recording;
    hipGraphExec_t graph;
    check(hipStreamBeginCapture(plate.stream, hipStreamCaptureModeGlobal));
    assemble_and_multiply(plate);
    check(hipStreamEndCapture(plate.stream, &recording));
    check(hipGraphInstantiateWithFlags(&graph, recording, 0));
    check(hipGraphDestroy(recording));
    return graph;
}

static std::vector<int32_t> neighbours(int cell) {
    std::vector<int32_t> found;
    if (cell >= SIDE) found.push_back(cell - SIDE);
    if (cell % SIDE > 0) found.push_back(cell - 1);
    if (cell % SIDE < SIDE - 1) found.push_back(cell + 1);
    if (cell < CELLS - SIDE) found.push_back(cell + SIDE);
    return found;
}

static int32_t *send(const std::vector<int32_t> &indices, hipStream_t stream) {
    int32_t *copy;
    check(hipMalloc(&copy, indices.size() * sizeof *copy));
    check(hipMemcpyAsync(copy, indices.data(), indices.size() * sizeof *copy, hipMemcpyHostToDevice, stream));
    check(hipStreamSynchronize(stream));
    return copy;
}

static double *device_zeros(int64_t count, hipStream_t stream) {
    double *array;
    check(hipMalloc(&array, count * sizeof *array));
    check(hipMemsetAsync(array, 0, count * sizeof *array, stream));
    return array;
}

/* Sends the pattern alone: the values never exist on the host. */
static Plate create_plate(gsp_context *context, hipStream_t stream) {
    std::vector<int32_t> row_ptr{0}, col_index;
    for (int cell = 0; cell < CELLS; cell++) {
        col_index.push_back(cell);
        for (int32_t other : neighbours(cell))
            col_index.push_back(other);
        row_ptr.push_back(static_cast<int32_t>(col_index.size()));
    }
    Plate plate{};
    gsp_csr csr{};
    plate.stream = stream;
    plate.u = device_zeros(CELLS, stream);
    plate.y = device_zeros(CELLS, stream);
    csr.rows = csr.cols = CELLS;
    csr.entries = row_ptr.back();
    csr.memory = GSP_DEVICE;
    csr.row_ptr = plate.row_ptr = send(row_ptr, stream);
    csr.col_index = plate.col_index = send(col_index, stream);
    csr.values = plate.values = device_zeros(csr.entries, stream);
    check(gsp_matrix_wrap_csr(context, &csr, &plate.A));
    check(gsp_matrix_optimize(plate.A, 0));
    return plate;
}

static void destroy_plate(const Plate &plate) {
    gsp_matrix_destroy(plate.A);
    for (void *array : std::vector<void *>{plate.row_ptr, plate.col_index, plate.values, plate.u, plate.y})
        check(hipFree(array));
}

/* Compares y with the heat that leaves each cell, summed face by face without a matrix. */
static double largest_error(gsp_context *context, const double *y, int step) {
    std::vector<double> result(CELLS);
    check(gsp_dense_copy(context, gsp_device_vector(y, CELLS), gsp_host_vector(result.data(), CELLS)));
    double error = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double here = temperature(cell, step), outflow = 0;
        for (int32_t other : neighbours(cell)) {
            double there = temperature(other, step);
            outflow += conductance(here, there) * (here - there);
        }
        error = worse(error, fabs(result[cell] - outflow));
    }
    return error;
}

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    gsp_device_info device;
    check(gsp_context_get_info(context, &device));
    if (strcmp(device.backend, BACKEND) != 0) {
        fprintf(stderr, "this program's kernels need a GPU, and cannot run on the %s back end\n", device.backend);
        gsp_context_destroy(context);
        return EXIT_FAILURE;
    }

    hipStream_t stream;
    check(hipSetDevice(device.index));
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    check(gsp_context_set_stream(context, stream));
    Plate plate = create_plate(context, stream);

    hipGraphExec_t graph = nullptr;
    double error = 0;
    for (int step = 1; step <= PLAIN_STEPS + GRAPH_STEPS; step++) {
        heat<<<GROUPS, THREADS, 0, stream>>>(step, plate.u);
        check(hipGetLastError());
        if (graph)
            check(hipGraphLaunch(graph, stream));
        else
            assemble_and_multiply(plate);
        double step_error = largest_error(context, plate.y, step);
        printf("step %d, %s: error %.1e\n", step, graph ? "from the graph" : "by plain calls", step_error);
        error = worse(error, step_error);
        if (step == PLAIN_STEPS) graph = capture(plate);
    }

    check(hipGraphExecDestroy(graph));
    destroy_plate(plate);
    gsp_context_destroy(context);
    check(hipStreamDestroy(stream));
    return conclude(error, 1e-12);
}
