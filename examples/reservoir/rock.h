/* Generated rock: winding sand channels in a correlated log-normal background. */
#ifndef RESERVOIR_ROCK_H
#define RESERVOIR_ROCK_H

#include <stdint.h>

enum {
    ROCK_WAVES = 48
};

/* A sum of plane waves: nearly Gaussian with mean 0 and variance 1, and the same whatever grid samples it. */
typedef struct random_field {
    struct {
        double along_x, along_y, phase;
    } waves[ROCK_WAVES];
} random_field;

typedef struct rock {
    random_field background, wide_channels, narrow_channels;
} rock;

rock rock_generate(uint64_t seed);

/* In millidarcy, at a point given in metres. */
double rock_permeability(const rock *r, double x, double y);

double rock_porosity(double permeability);

#endif
