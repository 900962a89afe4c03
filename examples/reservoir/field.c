#include "field.h"

#include "../example.h"
#include "rock.h"

static const double WIDTH = 1200, THICKNESS = 10, WELL_LENGTH = 60, WELL_RADIUS = 0.1;
static const double DARCY = 0.008527; /* turns mD m bar / cP into m^3 a day */

/* The wells are horizontal, and run along x. Their centres are given as fractions of the field's sides. */
static const struct {
    double x, y;
    well control;
} WELL_PLAN[WELLS] = {
    [INJECTOR] = {0.5, 0.5, {.injects = true, .target = 300}},
    {0.07, 0.07, {.target = 150}},
    {0.93, 0.07, {.target = 150}},
    {0.07, 0.93, {.target = 150}},
    {0.93, 0.93, {.target = 150}},
};

static void fill_with_rock(field *f, uint64_t seed) {
    rock r = rock_generate(seed);
    double side = WIDTH / f->columns;
    f->permeability = zeros(f->cells, sizeof *f->permeability);
    f->pore_volume = zeros(f->cells, sizeof *f->pore_volume);
    for (int32_t cell = 0; cell < f->cells; cell++) {
        int32_t row = cell / f->columns, column = cell % f->columns;
        f->permeability[cell] = rock_permeability(&r, (column + 0.5) * side, (row + 0.5) * side);
        f->pore_volume[cell] = rock_porosity(f->permeability[cell]) * side * side * THICKNESS;
    }
}

/* The five-point stencil, with each row's diagonal block first. Two half cells conduct in series. */
static void connect_cells(field *f, linear_system *system) {
    system->row_ptr = zeros(f->cells + 1, sizeof *system->row_ptr);
    system->col_index = zeros(5 * f->cells, sizeof *system->col_index);
    f->transmissibility = zeros(5 * f->cells, sizeof *f->transmissibility);
    int32_t blocks = 0;
    for (int32_t cell = 0; cell < f->cells; cell++) {
        int32_t row = cell / f->columns, column = cell % f->columns;
        const int32_t neighbours[] = {cell - f->columns, cell - 1, cell + 1, cell + f->columns};
        const bool inside[] = {row > 0, column > 0, column + 1 < f->columns, row + 1 < f->rows};
        system->col_index[blocks++] = cell;
        for (int n = 0; n < 4; n++) {
            if (!inside[n]) continue;
            double resistance = 0.5 / f->permeability[cell] + 0.5 / f->permeability[neighbours[n]];
            f->transmissibility[blocks] = DARCY * THICKNESS / resistance;
            system->col_index[blocks++] = neighbours[n];
        }
        system->row_ptr[cell + 1] = blocks;
    }
}

/* Peaceman's well index, for a bore along x. */
static void drill_wells(field *f, linear_system *system) {
    double side = WIDTH / f->columns, equivalent_radius = 0.14 * hypot(side, THICKNESS);
    int32_t length = (int32_t)fmax(2, round(WELL_LENGTH / side));
    system->connection_ptr = zeros(WELLS + 1, sizeof *system->connection_ptr);
    system->cell_index = zeros(WELLS * length, sizeof *system->cell_index);
    f->well_index = zeros(WELLS * length, sizeof *f->well_index);
    for (int32_t w = 0; w < WELLS; w++) {
        int32_t row = (int32_t)(WELL_PLAN[w].y * f->rows);
        int32_t heel = (int32_t)(WELL_PLAN[w].x * (f->columns - length + 1));
        for (int32_t along = 0; along < length; along++) {
            int32_t connection = w * length + along, cell = row * f->columns + heel + along;
            system->cell_index[connection] = cell;
            f->well_index[connection] =
                DARCY * 2 * M_PI * f->permeability[cell] * side / log(equivalent_radius / WELL_RADIUS);
        }
        system->connection_ptr[w + 1] = (w + 1) * length;
        f->wells[w] = WELL_PLAN[w].control;
    }
}

field field_create(int32_t columns, uint64_t seed, linear_system *system) {
    field f = {.columns = columns, .rows = columns * 3 / 4};
    f.cells = f.columns * f.rows;
    *system = (linear_system){.cells = f.cells, .wells = WELLS};
    fill_with_rock(&f, seed);
    connect_cells(&f, system);
    drill_wells(&f, system);
    system->A = zeros(system->row_ptr[f.cells], sizeof(block));
    system->B = zeros(system->connection_ptr[WELLS], sizeof(block));
    system->C = zeros(system->connection_ptr[WELLS], sizeof(block));
    system->D = zeros(WELLS, sizeof(block));
    system->b = zeros(f.cells, sizeof(pair));
    system->x = zeros(f.cells, sizeof(pair));
    system->bw = zeros(WELLS, sizeof(pair));
    system->xw = zeros(WELLS, sizeof(pair));
    return f;
}

void field_destroy(field *f, linear_system *system) {
    void *arrays[] = {f->permeability,
                      f->pore_volume,
                      f->transmissibility,
                      f->well_index,
                      system->row_ptr,
                      system->col_index,
                      system->connection_ptr,
                      system->cell_index,
                      system->A,
                      system->B,
                      system->C,
                      system->D,
                      system->b,
                      system->x,
                      system->bw,
                      system->xw};
    for (size_t a = 0; a < sizeof arrays / sizeof *arrays; a++)
        free(arrays[a]);
}
