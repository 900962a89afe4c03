/* Two panels, each over its colour scale, in one palette. */
#include "picture.h"

#include "../example.h"

#include <png.h>

enum {
    PANEL_WIDTH = 480, /* at least; a cell takes a whole number of pixels */
    GAP = 8,
    SCALE_HEIGHT = 10,
    WELL_PIXELS = 4,
    SHADES = 120
};

/* The palette. */
enum {
    ROCK_SHADES = 0,
    WATER_SHADES = SHADES,
    CLEAR = 2 * SHADES,
    OUTLINE,
    INJECTOR_COLOUR,
    PRODUCER_COLOUR,
    COLOURS
};

static const double LEAST_PERMEABILITY = 2, MOST_PERMEABILITY = 2000;

typedef struct colour {
    png_byte red, green, blue, alpha;
} colour;

typedef struct canvas {
    int width, height, cell_pixels;
    png_byte *pixels;
} canvas;

static png_byte encode_srgb(double linear) {
    double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (png_byte)lround(255 * fmin(1, fmax(0, encoded)));
}

/* From the Oklab colour space, in which equal distances look about equally different. */
static colour from_oklab(double lightness, double chroma, double hue_degrees) {
    double a = chroma * cos(hue_degrees * M_PI / 180), b = chroma * sin(hue_degrees * M_PI / 180);
    double l = pow(lightness + 0.39634 * a + 0.21580 * b, 3);
    double m = pow(lightness - 0.10556 * a - 0.06385 * b, 3);
    double s = pow(lightness - 0.08948 * a - 1.29149 * b, 3);
    return (colour){encode_srgb(4.07674 * l - 3.30771 * m + 0.23097 * s),
                    encode_srgb(-1.26844 * l + 2.60976 * m - 0.34132 * s),
                    encode_srgb(-0.00420 * l - 0.70342 * m + 1.70761 * s), 255};
}

/* Lightness rises evenly along both scales, so they show no false edges, and still read without colour. */
static void mix_palette(colour palette[COLOURS]) {
    for (int shade = 0; shade < SHADES; shade++) {
        double t = shade / (SHADES - 1.0), lightness = 0.18 + 0.79 * t, vividness = sin(M_PI * t);
        palette[ROCK_SHADES + shade] = from_oklab(lightness, 0.025 + 0.06 * vividness, 25 + 70 * t);
        palette[WATER_SHADES + shade] = from_oklab(lightness, 0.04 + 0.07 * vividness, 300 - 125 * t);
    }
    palette[CLEAR] = (colour){255, 255, 255, 0};
    palette[OUTLINE] = (colour){0, 0, 0, 255};
    palette[INJECTOR_COLOUR] = (colour){255, 255, 255, 255};
    palette[PRODUCER_COLOUR] = (colour){255, 90, 60, 255};
}

static int shade_of(double value, double darkest, double lightest) {
    return (int)lround((SHADES - 1) * fmin(1, fmax(0, (value - darkest) / (lightest - darkest))));
}

static void fill(canvas *c, int left, int top, int width, int height, int index) {
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            c->pixels[y * c->width + x] = (png_byte)index;
}

/* A bar from the middle of the first connected cell to that of the last. */
static void draw_well(canvas *c, int left, const field *f, const linear_system *system, int w) {
    int32_t heel = system->cell_index[system->connection_ptr[w]];
    int length = (system->connection_ptr[w + 1] - system->connection_ptr[w] - 1) * c->cell_pixels;
    int x = left + heel % f->columns * c->cell_pixels + c->cell_pixels / 2;
    int y = heel / f->columns * c->cell_pixels + c->cell_pixels / 2 - WELL_PIXELS / 2;
    fill(c, x - 2, y - 2, length + 4, WELL_PIXELS + 4, OUTLINE);
    fill(c, x, y, length, WELL_PIXELS, f->wells[w].injects ? INJECTOR_COLOUR : PRODUCER_COLOUR);
}

static void draw_panel(canvas *c, int left, int shades, const field *f, const linear_system *system,
                       const flow *state) {
    int size = c->cell_pixels, width = f->columns * size;
    for (int32_t cell = 0; cell < f->cells; cell++) {
        int shade = shades == WATER_SHADES
                        ? shade_of(state->cells[cell][SATURATION], LEAST_SATURATION, MOST_SATURATION)
                        : shade_of(log(f->permeability[cell]), log(LEAST_PERMEABILITY), log(MOST_PERMEABILITY));
        fill(c, left + cell % f->columns * size, cell / f->columns * size, size, size, shades + shade);
    }
    for (int w = 0; w < WELLS; w++)
        draw_well(c, left, f, system, w);
    for (int x = 0; x < width; x++)
        fill(c, left + x, c->height - SCALE_HEIGHT, 1, SCALE_HEIGHT, shades + shade_of(x, 0, width - 1));
}

bool picture_write(const char *path, const field *f, const linear_system *system, const flow *state) {
    int cell_pixels = (PANEL_WIDTH + f->columns - 1) / f->columns, panel_width = f->columns * cell_pixels;
    canvas c = {.width = 2 * panel_width + GAP,
                .height = f->rows * cell_pixels + GAP + SCALE_HEIGHT,
                .cell_pixels = cell_pixels};
    c.pixels = zeros((int64_t)c.width * c.height, sizeof *c.pixels);
    fill(&c, 0, 0, c.width, c.height, CLEAR);
    draw_panel(&c, 0, ROCK_SHADES, f, system, state);
    draw_panel(&c, panel_width + GAP, WATER_SHADES, f, system, state);

    colour palette[COLOURS];
    mix_palette(palette);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = c.width,
                       .height = c.height,
                       .format = PNG_FORMAT_RGBA_COLORMAP,
                       .colormap_entries = COLOURS};
    bool written = png_image_write_to_file(&image, path, 0, c.pixels, 0, palette);
    if (!written) fprintf(stderr, "%s: %s\n", path, image.message);
    free(c.pixels);
    return written;
}
