/* unload DEVICE LIBRARY: loads the library as a plug-in, has it start threads, and closes it. The threads live on, so
 * its code and OpenMP's must too. This program links neither. */
#include <gpusparse/gpusparse.h>

#include <dlfcn.h>

#define CALL(function, ...) (__extension__(__typeof__(function) *) dlsym(library, #function))(__VA_ARGS__)

int main(int argc, char **argv) {
    void *library = argc > 2 ? dlopen(argv[2], RTLD_NOW) : NULL;
    gsp_context *context;
    gsp_dense zeros;
    if (!library || CALL(gsp_context_create, argv[1], &context) || CALL(gsp_context_set_threads, context, 2) ||
        CALL(gsp_dense_create, context, GSP_DOUBLE, GSP_HOST, 1 << 20, 1, &zeros))
        return 2;
    CALL(gsp_dense_destroy, &zeros);
    CALL(gsp_context_destroy, context);
    return dlclose(library) != 0 || !dlopen(argv[2], RTLD_NOW | RTLD_NOLOAD);
}
