/* The gpusparse program. It uses only the library's public API. */
#ifndef GSP_CLI_CLI_H
#define GSP_CLI_CLI_H

#include <gpusparse/gpusparse.h>

#include <stdio.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

typedef struct options {
    const char *input, *second_input;
    const char *output, *x, *rhs, *backend;
    gsp_solver_options solver;
    gsp_format format;
    int block, repeat, size;
    bool transpose, use_float, no_optimize, ignore_blocks, reads_standard_input;
} options;

/* What a command holds, for main to free whatever the outcome. */
typedef struct session {
    gsp_context *context;
    gsp_matrix *matrix, *second, *converted;
    gsp_solver *solver;
    gsp_dense x, y;
} session;

/* Commands return whether they succeeded, having said why not. */
typedef bool command_function(const options *o, session *s);
command_function run_devices, run_info, run_spy, run_convert, run_multiply, run_spmv, run_solve;

typedef struct command {
    const char *name;
    command_function *run;
    int inputs;
    bool needs_output;
    const char *letters; /* of the options that it takes */
    const char *usage, *summary;
} command;

/* Exits on wrong usage, and after --help. */
options parse_options(const command *c, int argc, char **argv);
void print_command_help(const command *c);
_Noreturn __attribute__((format(printf, 2, 3))) void exit_with_usage(const command *c, const char *format, ...);

/* Prints "gpusparse: message" and returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* Prints the library's message unless `status` is GSP_OK. */
bool succeeded(gsp_status status);
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        if (!succeeded(call)) return false;                                                                            \
    } while (0)

/* Opens `device` and reads the input into s->matrix, as the options say. */
bool load_matrix(const options *o, const char *device, session *s);
bool load_second_matrix(const options *o, session *s);

/* Reads the columns of `name`, which must have `rows` rows, onto the device; or without a path makes one of ones. */
bool load_columns(const options *o, const char *name, const char *path, int64_t rows, session *s, gsp_dense *dense);

/* Where a command's report goes: standard output, unless its result does. */
FILE *report_stream(const options *o);

/* Prints the lines that name the back end and s->matrix. */
bool report_matrix(const options *o, const session *s);

/* One line on a terminal, rewritten a few times a second at most. */
typedef struct progress {
    double next_time;
    int width;
} progress;
progress begin_progress(void);
__attribute__((format(printf, 2, 3))) void show_progress(progress *p, const char *format, ...);
void end_progress(const progress *p);

double seconds_now(void);

typedef struct quantity {
    char text[32];
} quantity;
quantity format_bytes(double bytes);
quantity format_seconds(double seconds);

/* Of a name that the library gave a number. Counting up to the first that is not finds them all. */
static inline bool is_known(const char *name) {
    return strcmp(name, "unknown") != 0;
}

#endif
