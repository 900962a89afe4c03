#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command commands[] = {
    {"devices", run_devices, 0, false, "", "", "List the devices of every back end, or why there are none."},
    {"info", run_info, 1, false, "", "A.mtx",
     "Show the shape, row lengths, natural block size and bytes in each format."},
    {"spy", run_spy, 1, true, "os", "A.mtx -o A.png [--size N]", "Draw where the entries lie."},
    {"convert", run_convert, 1, true, "ofktF", "A.mtx -o B.mtx [OPTION...]",
     "Rewrite a file as plain, sorted, general Matrix Market; gzipped if the name ends in .gz."},
    {"multiply", run_multiply, 2, true, "obfkF", "A.mtx B.mtx -o C.mtx [OPTION...]",
     "Compute the sparse matrix C = A B."},
    {"spmv", run_spmv, 1, false, "xobfktFnr", "A.mtx [OPTION...]",
     "Compute y = A x, and show the path taken, the time and the bandwidth."},
    {"solve", run_solve, 1, false, "RobkFmpTPi", "A.mtx [OPTION...]",
     "Solve A x = b, and show the outcome, the iterations and the time of each phase."},
};
enum {
    COMMAND_COUNT = sizeof commands / sizeof *commands
};

static void print_help(void) {
    puts("gpusparse: sparse matrices on AMD and NVIDIA GPUs and on the CPU\n\n"
         "usage: gpusparse COMMAND [ARGUMENT...]\n"
         "       gpusparse --help | --version\n\n"
         "Files are Matrix Market, gzipped or not; - is the standard input or output.\n"
         "The exit status is 0 for success, 1 for failure, 2 for wrong usage.");
    for (int i = 0; i < COMMAND_COUNT; i++) {
        putchar('\n');
        print_command_help(&commands[i]);
    }
}

static bool run_command(const command *c, int argc, char **argv) {
    options o = parse_options(c, argc, argv);
    session s = {0};
    bool done = c->run(&o, &s);
    gsp_dense_destroy(&s.x);
    gsp_dense_destroy(&s.y);
    gsp_solver_destroy(s.solver);
    gsp_matrix_destroy(s.converted);
    gsp_matrix_destroy(s.second);
    gsp_matrix_destroy(s.matrix);
    gsp_context_destroy(s.context);
    return done;
}

static bool run(int argc, char **argv) {
    if (argc < 2) exit_with_usage(NULL, "a command is missing");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) return print_help(), true;
    if (strcmp(argv[1], "--version") == 0)
        return printf("gpusparse %s\n%s\n", gsp_version(), gsp_build_options()), true;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argv[1], commands[i].name) == 0) return run_command(&commands[i], argc - 1, argv + 1);
    exit_with_usage(NULL, "unknown command \"%s\"", argv[1]);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* so that a file-size limit is a failed write, which cleans up */
    bool done = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) done = complain("cannot write the output: %s", strerror(errno));
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
