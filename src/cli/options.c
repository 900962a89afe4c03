/* The command line. */
#include "cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    char letter;
    const char *name, *argument, *help;
} known[] = {
    {'x', "x", "X.mtx", "x, with one column or several (default: ones)"},
    {'R', "rhs", "B.mtx", "b, with one column or several (default: ones)"},
    {'o', "output", "FILE", "where to write the result, or - for standard output; also -o"},
    {'b', "backend", "NAME", "cpu, hip or cuda, or a device such as hip:1 (default: a GPU if there is one)"},
    {'f', "format", "NAME", "csr, coo, bsr, dia or dense (default: bsr if the file declares blocks)"},
    {'k', "block", "N", "use BSR with blocks of N x N"},
    {'t', "transpose", NULL, "use the transpose of A"},
    {'F', "float", NULL, "use single precision"},
    {'n', "no-optimize", NULL, "multiply the matrix as uploaded, without packing it"},
    {'r', "repeat", "N", "run the product N times, and show the mean time (default: 1)"},
    {'s', "size", "N", "pixels along the longer side, up to 8192 (default: 800)"},
    {'m', "method", "NAME", "cg, bicgstab or gmres (default: bicgstab)"},
    {'p', "precond", "NAME", "none, jacobi, ilu0, dilu, spai or fsai (default: dilu or ilu0, by the pattern)"},
    {'T', "tol", "T", "the relative residual to reach (default: 1e-6, or 1e-4 with --float)"},
    {'P', "plain-residual", NULL, "stop on |b - A x| / |b| alone, even where some rows hide the others"},
    {'i', "max-iterations", "N", "give up after N iterations (default: 1000)"},
    {'h', "help", NULL, "show this help"},
};
enum {
    KNOWN_COUNT = sizeof known / sizeof *known,

    LARGEST_PICTURE = 8192,
    DEFAULT_PICTURE = 800
};

void print_command_help(const command *c) {
    printf("gpusparse %s%s%s\n  %s\n", c->name, *c->usage ? " " : "", c->usage, c->summary);
    for (int i = 0; i < KNOWN_COUNT; i++)
        if (strchr(c->letters, known[i].letter))
            printf("    --%s %-*s %s\n", known[i].name, 16 - (int)strlen(known[i].name),
                   known[i].argument ? known[i].argument : "", known[i].help);
}

void exit_with_usage(const command *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gpusparse: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (c) fprintf(stderr, "\nusage: gpusparse %s %s", c->name, c->usage);
    fputs("\nSee gpusparse --help.\n", stderr);
    exit(EXIT_USAGE);
}

static int parse_count(const command *c, const char *name, const char *text, int most) {
    char *end;
    errno = 0;
    long count = strtol(text, &end, 10);
    if (errno || end == text || *end || count < 1 || count > most)
        exit_with_usage(c, "--%s takes a whole number from 1 to %d, not \"%s\"", name, most, text);
    return (int)count;
}

static gsp_format parse_format(const command *c, const char *text) {
    for (gsp_format format = GSP_FORMAT_CSR; is_known(gsp_format_name(format)); format++)
        if (strcmp(text, gsp_format_name(format)) == 0) return format;
    exit_with_usage(c, "--format takes csr, coo, bsr, dia or dense, not \"%s\"", text);
}

static gsp_method parse_method(const command *c, const char *text) {
    for (gsp_method method = GSP_BICGSTAB; is_known(gsp_method_name(method)); method++)
        if (strcmp(text, gsp_method_name(method)) == 0) return method;
    exit_with_usage(c, "--method takes cg, bicgstab or gmres, not \"%s\"", text);
}

static gsp_preconditioner_kind parse_preconditioner(const command *c, const char *text) {
    for (gsp_preconditioner_kind kind = GSP_PRECONDITIONER_NONE; is_known(gsp_preconditioner_name(kind)); kind++)
        if (strcmp(text, gsp_preconditioner_name(kind)) == 0) return kind;
    exit_with_usage(c, "--precond takes none, jacobi, ilu0, dilu, spai or fsai, not \"%s\"", text);
}

static double parse_tolerance(const command *c, const char *text) {
    char *end;
    double tolerance = strtod(text, &end);
    if (*end || !(tolerance > 0) || isinf(tolerance))
        exit_with_usage(c, "--tol takes a number above 0, not \"%s\"", text);
    return tolerance;
}

static const char *parse_input(const command *c, const char *text, options *o) {
    if (strcmp(text, "-") != 0) return text;
    if (o->reads_standard_input) exit_with_usage(c, "only one input can be -, the standard input");
    o->reads_standard_input = true;
    return "/dev/stdin";
}

static void take_option(const command *c, int letter, const char *argument, options *o) {
    if (letter == 'x') o->x = parse_input(c, argument, o);
    if (letter == 'o') o->output = strcmp(argument, "-") == 0 ? "/dev/stdout" : argument;
    if (letter == 'R') o->rhs = parse_input(c, argument, o);
    if (letter == 'm') o->solver.method = parse_method(c, argument);
    if (letter == 'p') o->solver.preconditioner.kind = parse_preconditioner(c, argument);
    if (letter == 'T') o->solver.tolerance = parse_tolerance(c, argument);
    if (letter == 'i') o->solver.max_iterations = parse_count(c, "max-iterations", argument, INT_MAX);
    if (letter == 'b') o->backend = argument;
    if (letter == 'f') o->format = parse_format(c, argument);
    if (letter == 'k') o->block = parse_count(c, "block", argument, GSP_MAX_BLOCK_SIZE);
    if (letter == 'r') o->repeat = parse_count(c, "repeat", argument, INT_MAX);
    if (letter == 's') o->size = parse_count(c, "size", argument, LARGEST_PICTURE);
    o->transpose |= letter == 't';
    o->solver.plain_residual |= letter == 'P';
    o->use_float |= letter == 'F';
    o->no_optimize |= letter == 'n';
}

options parse_options(const command *c, int argc, char **argv) {
    struct option taken[KNOWN_COUNT + 1] = {{0}};
    for (int i = 0, count = 0; i < KNOWN_COUNT; i++)
        if (known[i].letter == 'h' || strchr(c->letters, known[i].letter))
            taken[count++] = (struct option){known[i].name, known[i].argument ? required_argument : no_argument, NULL,
                                             known[i].letter};
    options o = {.backend = "auto", .repeat = 1, .size = DEFAULT_PICTURE};
    for (int letter; (letter = getopt_long(argc, argv, strchr(c->letters, 'o') ? ":ho:" : ":h", taken, NULL)) != -1;) {
        if (letter == ':') exit_with_usage(c, "%s needs a value", argv[optind - 1]);
        if (letter == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
            exit_with_usage(c, "%s takes no option -%c", c->name, optopt);
        if (letter == '?') exit_with_usage(c, "%s takes no option %s", c->name, argv[optind - 1]);
        if (letter == 'h') print_command_help(c), exit(EXIT_SUCCESS);
        take_option(c, letter, optarg, &o);
    }
    if (optind + c->inputs > argc) exit_with_usage(c, "%s matrix file is missing", c->inputs == 1 ? "the" : "a");
    if (c->inputs > 0) o.input = parse_input(c, argv[optind++], &o);
    if (c->inputs > 1) o.second_input = parse_input(c, argv[optind++], &o);
    if (optind < argc) exit_with_usage(c, "unexpected argument \"%s\"", argv[optind]);
    if (c->needs_output && !o.output) exit_with_usage(c, "%s needs -o FILE", c->name);
    if (o.block && o.format && o.format != GSP_FORMAT_BSR) exit_with_usage(c, "--block goes only with --format bsr");
    return o;
}
