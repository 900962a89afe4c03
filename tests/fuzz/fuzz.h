/* What the libFuzzer harnesses share. A broken promise aborts. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <gpusparse/gpusparse.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition, const char *promise) {
    if (condition) return;
    fprintf(stderr, "broken: %s (%s)\n", promise, gsp_last_error());
    abort();
}

#define MUST(call) require((call) == GSP_OK, #call)

static inline gsp_context *fuzzing_context(void) {
    static gsp_context *context;
    if (!context) MUST(gsp_context_create("cpu", &context));
    return context;
}

#endif
