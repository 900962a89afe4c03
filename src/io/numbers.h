/* Numbers as text, whatever the locale. */
#ifndef GSP_IO_NUMBERS_H
#define GSP_IO_NUMBERS_H

#include "core/context.h"

#include <locale.h>

typedef enum gsp_number_result {
    GSP_NUMBER_OK,
    GSP_NUMBER_INVALID,
    GSP_NUMBER_TOO_LARGE,
} gsp_number_result;

enum {
    GSP_NUMBER_TEXT_BYTES = 32
};

static inline bool gsp_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline const char *gsp_skip_blanks(const char *text) {
    while (gsp_is_blank(*text))
        text++;
    return text;
}

/* Element k of a host array of either type. */
static inline double gsp_get_value(const void *values, gsp_type type, int64_t k) {
    return type == GSP_FLOAT ? ((const float *)values)[k] : ((const double *)values)[k];
}

static inline void gsp_set_value(void *values, gsp_type type, int64_t k, double value) {
    if (type == GSP_FLOAT)
        ((float *)values)[k] = (float)value;
    else
        ((double *)values)[k] = value;
}

/* The "C" locale that the functions below take. Free it with freelocale. */
gsp_status gsp_make_c_locale(const gsp_context *context, locale_t *locale);

/* These read the whole word at *text, which a blank or the end of the text ends, and on success move past it. */
gsp_number_result gsp_parse_integer(const char **text, int64_t *value);

/* Rounds correctly to `type`. Takes Fortran's exponents, 1.5D+03 and 1.5+103, as well as inf and nan. */
gsp_number_result gsp_parse_real(const char **text, gsp_type type, locale_t c_locale, double *value);

/* These write at most GSP_NUMBER_TEXT_BYTES and return the end of what they wrote. */
char *gsp_format_integer(char *text, uint64_t value);

/* With few digits, but enough to read back the same value. */
char *gsp_format_real(char *text, double value, gsp_type type, locale_t c_locale);

#endif
