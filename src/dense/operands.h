/* The views of one call: checked, and brought into a kernel's reach. Take up to two inputs, then one output. */
#ifndef GSP_DENSE_OPERANDS_H
#define GSP_DENSE_OPERANDS_H

#include "dense/view.h"

enum {
    GSP_TIGHT = 1,    /* the kernel needs it by column, without gaps */
    GSP_READ = 2,     /* an output whose old values count */
    GSP_IN_PLACE = 4, /* an input that may be the very same view as the output */
};

/* Start one as {.context = context, .type = type}. */
typedef struct gsp_operands {
    gsp_context *context;
    gsp_type type;
    bool waits;
    int input_count;
    struct {
        const char *name;
        gsp_dense view;
        unsigned flags;
    } inputs[2];
    gsp_dense output, usable_output;
} gsp_operands;

/* Checks *view, where a vector may lie either way. */
gsp_status gsp_check_operand(gsp_operands *o, const char *name, int64_t rows, int64_t cols, gsp_dense *view);

/* These check it, and replace it by a device view. */
gsp_status gsp_take_input(gsp_operands *operands, const char *name, int64_t rows, int64_t cols, unsigned flags,
                          gsp_dense *view);
gsp_status gsp_take_output(gsp_operands *operands, const char *name, int64_t rows, int64_t cols, unsigned flags,
                           gsp_dense *view);

/* Fails if an input overlaps memory that the call writes. gsp_take_output does this for its own. */
gsp_status gsp_check_apart(const gsp_operands *operands, const char *name, gsp_dense written);

/* Returns the output to where it belongs, and waits if a view was on the host. */
gsp_status gsp_operands_finish(const gsp_operands *operands);

#endif
