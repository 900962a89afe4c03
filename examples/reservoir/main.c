/* A fully implicit simulator of a water flood. The library's calls are in linear.c, and the physics is in flow.c.
 * Usage: reservoir [DEVICE [COLUMNS [PICTURE [SEED]]]] */
#include "../example.h"
#include "picture.h"
#include "simulation.h"

enum {
    DEFAULT_COLUMNS = 160,
    DEFAULT_SEED = 1,
    REPORTS = 8,
    DAYS_BETWEEN_REPORTS = 100
};

static int32_t parse_number(const char *name, const char *text, int32_t least, int32_t most) {
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end != text && *end == '\0' && number >= least && number <= most) return (int32_t)number;
    fprintf(stderr, "%s goes from %d to %d\nusage: reservoir [DEVICE [COLUMNS [PICTURE [SEED]]]]\n", name, least, most);
    exit(EXIT_FAILURE);
}

static void print_progress(const simulation *s) {
    const double *rates = s->state.production;
    printf("%5.0f %6d %5d %7d %11d %9.0f bar %9.1f%% %12.1f%%\n", s->day, s->steps, s->cuts, s->newton_steps,
           s->linear.iterations, s->state.wells[INJECTOR][BORE_PRESSURE],
           100 * rates[WATER] / (rates[WATER] + rates[OIL]), 100 * s->produced[OIL] / s->initial_mass[OIL]);
    fflush(stdout);
}

static void print_times(const simulation *s, double seconds) {
    const struct {
        const char *name;
        double seconds;
    } parts[] = {{"assembly", s->assembly_seconds},
                 {"update", s->linear.update_seconds},
                 {"factorisation", s->linear.factor_seconds},
                 {"iterations", s->linear.iteration_seconds}};
    double rest = seconds;
    printf("time: %.2f s = ", seconds);
    for (size_t p = 0; p < sizeof parts / sizeof *parts; p++) {
        printf("%s %.2f + ", parts[p].name, parts[p].seconds);
        rest -= parts[p].seconds;
    }
    printf("other %.2f\n", rest);
}

static bool flood(simulation *s) {
    printf("field: %d x %d cells, %d wells with %d connections\n", s->field.columns, s->field.rows, WELLS,
           s->system.connection_ptr[WELLS]);
    puts("  day  steps  cuts  Newton  iterations      injector  water cut  oil produced");
    double start = milliseconds();
    for (int report = 1; report <= REPORTS; report++) {
        if (!simulation_advance(s, report * DAYS_BETWEEN_REPORTS)) {
            fprintf(stderr, "day %g: no time step converges, however short\n", s->day);
            return false;
        }
        print_progress(s);
    }
    print_times(s, (milliseconds() - start) / 1e3);
    return true;
}

static int check_mass_balance(const simulation *s) {
    double water = simulation_imbalance(s, WATER), oil = simulation_imbalance(s, OIL);
    printf("mass balance, as a fraction of the water injected: water %.1e, oil %.1e\n", water, oil);
    return conclude(worse(water, oil), MASS_TOLERANCE);
}

int main(int argc, char **argv) {
    int32_t columns = argc > 2 ? parse_number("COLUMNS", argv[2], FEWEST_COLUMNS, MOST_COLUMNS) : DEFAULT_COLUMNS;
    const char *picture = argc > 3 ? argv[3] : "reservoir.png";
    int32_t seed = argc > 4 ? parse_number("SEED", argv[4], 0, INT32_MAX) : DEFAULT_SEED;
    gsp_context *context = open_device(argc, argv);
    simulation s = simulation_create(context, columns, seed);

    int status = EXIT_FAILURE;
    if (flood(&s) && picture_write(picture, &s.field, &s.system, &s.state)) {
        printf("picture: %s\n", picture);
        status = check_mass_balance(&s);
    }

    simulation_destroy(&s);
    gsp_context_destroy(context);
    return status;
}
