/* The oil field: a flat layer of square cells, and its wells. Units are metres, days, bar, centipoise and millidarcy.
 * Volumes of fluid are measured at the initial pressure, so they stand for masses. */
#ifndef RESERVOIR_FIELD_H
#define RESERVOIR_FIELD_H

#include "system.h"

#include <stdbool.h>

enum {
    WELLS = 5,
    INJECTOR = 0,
    FEWEST_COLUMNS = 8,
    MOST_COLUMNS = 2000
};

typedef struct well {
    bool injects;
    double target; /* an injector's rate of water, or a producer's pressure */
} well;

typedef struct field {
    int32_t columns, rows, cells;
    double *permeability, *pore_volume; /* by cell */
    double *transmissibility;           /* by block of A; zero on the diagonal */
    double *well_index;                 /* by connection */
    well wells[WELLS];
} field;

/* Also lays out the system, whose patterns say which cells touch each other and which touch a well. */
field field_create(int32_t columns, uint64_t seed, linear_system *system);
void field_destroy(field *f, linear_system *system);

#endif
