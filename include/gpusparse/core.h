/* Statuses, devices and contexts. */
#ifndef GPUSPARSE_CORE_H
#define GPUSPARSE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GSP_VERSION_MAJOR 0
#define GSP_VERSION_MINOR 1
#define GSP_VERSION_PATCH 0

#define GSP_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gsp_status {
    GSP_OK = 0,
    GSP_ERROR_ARGUMENT,      /* a null, a wrong shape, type or device, or overlapping views */
    GSP_ERROR_PATTERN,       /* an index out of range, or row pointers that do not ascend */
    GSP_ERROR_LIMIT,         /* a size beyond the library's limits, or a conversion that would explode */
    GSP_ERROR_MEMORY,        /* host or device memory ran out */
    GSP_ERROR_STATE,         /* not now: inside an edit or a capture, or before values or factors exist */
    GSP_ERROR_NOT_BUILT,     /* this build lacks the back end, or code for this chip */
    GSP_ERROR_NO_DRIVER,     /* the GPU's driver is missing */
    GSP_ERROR_NO_DEVICE,     /* there is no such device */
    GSP_ERROR_DEVICE,        /* the GPU runtime or the vendor's library failed */
    GSP_ERROR_FILE,          /* a file cannot be opened, read or written */
    GSP_ERROR_SYNTAX,        /* a file is not valid Matrix Market */
    GSP_ERROR_UNSUPPORTED,   /* valid, but beyond this library: complex values */
    GSP_ERROR_SINGULAR,      /* a block of a preconditioner or of a well cannot be factored */
    GSP_ERROR_NOT_CONVERGED, /* a solve ended above its tolerance: its result says why */
    GSP_ERROR_CALLBACK,      /* a callback of a solve failed, or the solve failed on another rank */
} gsp_status;

typedef enum gsp_type {
    GSP_DOUBLE = 0,
    GSP_FLOAT,
} gsp_type;

typedef enum gsp_op {
    GSP_NORMAL = 0,
    GSP_TRANSPOSE,
} gsp_op;

/* Where an array lives. On the cpu back end both mean ordinary memory. */
typedef enum gsp_memory {
    GSP_HOST = 0,
    GSP_DEVICE,
} gsp_memory;

/* The version of the library that is loaded, as "major.minor.patch". */
GSP_API const char *gsp_version(void);

/* How it was built, as words of the form name=value: "hip=gfx90a,gfx1030 cuda=no nvtx=no compiler=GNU-12.2.0 ...". */
GSP_API const char *gsp_build_options(void);

/* A few words for a status, such as "out of memory". */
GSP_API const char *gsp_status_name(gsp_status status);

/* The message of this thread's latest failed call; "" if there was none. The next failure overwrites it. */
GSP_API const char *gsp_last_error(void);

typedef struct gsp_device_info {
    char backend[16]; /* "cpu", "hip" or "cuda" */
    char name[128];   /* the maker's name for it */
    char chip[32];    /* "gfx90a", "sm_90", or the CPU's SIMD level: "avx512", "avx2", "portable" */
    int32_t index;    /* the N of "hip:N" */
    int32_t units;    /* compute units, or OpenMP threads */
    int64_t memory_bytes;
    uint64_t reserved[4];
} gsp_device_info;

/* Counts the devices of "cpu", "hip" or "cuda". Where there is none, the status says why. */
GSP_API gsp_status gsp_device_count(const char *backend, int *count);
GSP_API gsp_status gsp_device_get_info(const char *backend, int index, gsp_device_info *info);

/* A device with a stream, an allocator and a log callback. Use a context and its objects from one thread at a time.
 * Contexts are independent of each other, and no call changes the thread's current device. */
typedef struct gsp_context gsp_context;

/* `device` is one of:
 *   "auto"                                      hip if there is an AMD GPU, else cuda, else cpu
 *   "hip", "cuda"                               the thread's current device, on its null stream
 *   "hip:N", "cuda:N"                           device N
 *   "cpu"                                       the best SIMD level that this processor has
 *   "cpu:avx512", "cpu:avx2", "cpu:portable"    that level */
GSP_API gsp_status gsp_context_create(const char *device, gsp_context **context);

/* Objects made from the context keep it alive, so they may be destroyed before or after it. NULL is ignored. */
GSP_API void gsp_context_destroy(gsp_context *context);

GSP_API gsp_status gsp_context_get_info(const gsp_context *context, gsp_device_info *info);

/* Queues later work on `stream`, a hipStream_t or cudaStream_t, after the work queued so far. Does not wait.
 * Set it before a graph capture begins.
 * The stream must live until it is replaced or no more work is queued. The cpu back end takes only NULL. */
GSP_API gsp_status gsp_context_set_stream(gsp_context *context, void *stream);
GSP_API gsp_status gsp_context_get_stream(const gsp_context *context, void **stream);

enum {
    GSP_MAX_THREADS = 1024
};

/* The most threads that later calls use on the host: for everything on the cpu back end, and for files, copies and
 * analyses on a GPU. 0, the default, follows omp_get_max_threads() from call to call. Fewer run while other processes
 * crowd the cores, and one in the forked child of a process that had threads; neither changes a result. */
GSP_API gsp_status gsp_context_set_threads(gsp_context *context, int32_t threads);

/* Waits for all queued work, and reports its errors. */
GSP_API gsp_status gsp_context_wait(gsp_context *context);

/* Supplies device memory (on the cpu back end, the memory of matrices and vectors). `allocate` returns memory aligned
 * to 64 bytes, or NULL. `release` is called once no queued work uses the memory. A GPU's context asks for chunks of
 * some MiB, which several objects may share, and gives one back as soon as none does. */
typedef struct gsp_allocator {
    void *(*allocate)(size_t bytes, void *user);
    void (*release)(void *memory, size_t bytes, void *user);
    void *user;
    uint64_t reserved[2];
} gsp_allocator;

/* Applies to later allocations; earlier ones go back to where they came from. NULL restores the default. */
GSP_API gsp_status gsp_context_set_allocator(gsp_context *context, const gsp_allocator *allocator);

/* Receives each error's message with its status, and with GSP_OK the choices that gsp_matrix_optimize makes. */
typedef void gsp_log_callback(gsp_status status, const char *message, void *user);
GSP_API gsp_status gsp_context_set_log(gsp_context *context, gsp_log_callback *callback, void *user);

#ifdef __cplusplus
}
#endif
#endif
