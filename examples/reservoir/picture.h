#ifndef RESERVOIR_PICTURE_H
#define RESERVOIR_PICTURE_H

#include "flow.h"

/* Writes a PNG of the permeability beside the water saturation, with the wells marked. Prints why if it fails. */
bool picture_write(const char *path, const field *f, const linear_system *system, const flow *state);

#endif
