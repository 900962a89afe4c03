/* The command spy: a picture of the pattern, darker where entries lie closer. */
#include "cli/cli.h"
#include "io/whole_file.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int64_t width, height;
    uint32_t *counts;
    uint8_t *gray;
} picture;

/* The pixels along one side that an index covers: at least one. */
static void cover(int64_t index, int64_t extent, int64_t pixels, int64_t *begin, int64_t *end) {
    *begin = index * pixels / extent;
    *end = (index + 1) * pixels / extent;
    if (*end == *begin) ++*end;
}

static void draw(const gsp_matrix_info *info, const gsp_matrix_arrays *coo, const picture *p) {
    enum {
        WHITE = 255,
        FAINTEST = 170
    }; /* a lone entry must still show */
    uint32_t most = 1;
    for (int64_t k = 0; k < info->count; k++) {
        int64_t top, bottom, left, right;
        cover(coo->row_index[k], info->rows, p->height, &top, &bottom);
        cover(coo->col_index[k], info->cols, p->width, &left, &right);
        for (int64_t y = top; y < bottom; y++)
            for (int64_t x = left; x < right; x++)
                if (++p->counts[y * p->width + x] > most) most++;
    }
    for (int64_t i = 0; i < p->width * p->height; i++)
        p->gray[i] = p->counts[i] ? (uint8_t)(FAINTEST * (1 - log1p(p->counts[i]) / log1p(most))) : WHITE;
}

static int write_png(int descriptor, void *user) {
    const picture *p = user;
    FILE *file = fdopen(dup(descriptor), "wb");
    if (!file) return errno;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)p->width,
                       .height = (uint32_t)p->height,
                       .format = PNG_FORMAT_GRAY};
    errno = EIO;
    int error = png_image_write_to_stdio(&image, file, 0, p->gray, 0, NULL) ? 0 : errno;
    return fclose(file) != 0 && !error ? errno : error;
}

static int64_t pixels_along(int64_t extent, const gsp_matrix_info *info, int size) {
    int64_t longer = info->rows > info->cols ? info->rows : info->cols;
    return extent * size > longer ? extent * size / longer : 1;
}

bool run_spy(const options *o, session *s) {
    options as_coo = *o;
    as_coo.format = GSP_FORMAT_COO;
    gsp_matrix_info info;
    gsp_matrix_arrays coo;
    if (!load_matrix(&as_coo, "cpu", s)) return false;
    CHECK(gsp_matrix_get_info(s->matrix, &info));
    CHECK(gsp_matrix_get_arrays(s->matrix, &coo));
    picture p = {.width = pixels_along(info.cols, &info, o->size), .height = pixels_along(info.rows, &info, o->size)};
    p.counts = calloc((size_t)(p.width * p.height), sizeof *p.counts);
    p.gray = malloc((size_t)(p.width * p.height));
    int error = ENOMEM;
    if (p.counts && p.gray) {
        draw(&info, &coo, &p);
        error = gsp_write_whole_file(o->output, write_png, &p);
    }
    free(p.counts);
    free(p.gray);
    return !error || complain("%s: cannot write: %s", o->output, strerror(error));
}
