#include "rock.h"

#include <math.h>

static const double SHALE_PERMEABILITY = 12, SAND_PERMEABILITY = 1500;

/* In [0, 1), and unlike rand() the same with every C library. */
static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

/* The wavelengths are spread evenly over the octaves between the two that are given. */
static random_field draw_field(uint64_t *state, double shortest, double longest) {
    random_field field;
    for (int w = 0; w < ROCK_WAVES; w++) {
        double wavelength = shortest * pow(longest / shortest, uniform(state)), direction = M_PI * uniform(state);
        field.waves[w].along_x = 2 * M_PI / wavelength * cos(direction);
        field.waves[w].along_y = 2 * M_PI / wavelength * sin(direction);
        field.waves[w].phase = 2 * M_PI * uniform(state);
    }
    return field;
}

static double sample(const random_field *field, double x, double y) {
    double sum = 0;
    for (int w = 0; w < ROCK_WAVES; w++)
        sum += cos(field->waves[w].along_x * x + field->waves[w].along_y * y + field->waves[w].phase);
    return sum * sqrt(2.0 / ROCK_WAVES);
}

/* Channels follow the lines on which a smooth field is zero: 1 there, and 0 far from them. */
static double channel(const random_field *field, double x, double y, double width) {
    double across = sample(field, x, y) / width;
    return exp(-across * across);
}

rock rock_generate(uint64_t seed) {
    rock r;
    r.background = draw_field(&seed, 25, 300);
    r.wide_channels = draw_field(&seed, 220, 900);
    r.narrow_channels = draw_field(&seed, 130, 450);
    return r;
}

double rock_permeability(const rock *r, double x, double y) {
    double sand = fmax(channel(&r->wide_channels, x, y, 0.22), 0.7 * channel(&r->narrow_channels, x, y, 0.26));
    double mean = SHALE_PERMEABILITY * pow(SAND_PERMEABILITY / SHALE_PERMEABILITY, sand);
    return mean * exp((0.8 - 0.5 * sand) * sample(&r->background, x, y));
}

double rock_porosity(double permeability) {
    return 0.12 * pow(permeability, 0.1);
}
