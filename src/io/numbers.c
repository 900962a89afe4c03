#include "io/numbers.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gsp_status gsp_make_c_locale(const gsp_context *context, locale_t *locale) {
    *locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return *locale ? GSP_OK : GSP_FAIL(context, GSP_ERROR_MEMORY, "out of host memory for a locale");
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool ends_word(char c) {
    return c == '\0' || gsp_is_blank(c);
}

/* Appends digits to *number, which sticks at `cap` once it gets there. */
static const char *take_digits(const char *at, uint64_t *number, uint64_t cap) {
    uint64_t n = *number;
    for (; is_digit(*at); at++)
        n = n < cap / 10 ? n * 10 + (uint64_t)(*at - '0') : cap;
    *number = n;
    return at;
}

static const char *skip_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

gsp_number_result gsp_parse_integer(const char **text, int64_t *value) {
    uint64_t magnitude = 0;
    const char *digits = skip_sign(*text), *end = take_digits(digits, &magnitude, INT64_MAX);
    if (end == digits || !ends_word(*end)) return GSP_NUMBER_INVALID;
    if (magnitude == INT64_MAX) return GSP_NUMBER_TOO_LARGE;
    *value = **text == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    *text = end;
    return GSP_NUMBER_OK;
}

/* A decimal number: digits * 10^power. */
typedef struct {
    uint64_t digits;
    int64_t power, exponent;
    const char *mantissa_end, *end;
    bool is_fortran;
} decimal;

static bool split_decimal(const char *text, decimal *d) {
    const char *first = skip_sign(text), *at = take_digits(first, &d->digits, INT64_MAX);
    bool has_point = *at == '.';
    if (has_point) {
        const char *fraction = at + 1;
        at = take_digits(fraction, &d->digits, INT64_MAX);
        d->power = fraction - at;
    }
    if (at - first == has_point) return false;
    d->mantissa_end = d->end = at;
    if (ends_word(*at)) return true;
    char letter = (char)(*at | 0x20);
    d->is_fortran = letter != 'e';
    bool has_letter = letter == 'e' || letter == 'd' || letter == 'q';
    const char *sign = at + has_letter, *digits = skip_sign(sign);
    uint64_t magnitude = 0;
    d->end = take_digits(digits, &magnitude, INT32_MAX);
    d->exponent = *sign == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    d->power += d->exponent;
    /* Fortran drops the letter only to make room for a third digit. */
    bool dropped_letter = has_point && digits > sign && d->end - digits == 3;
    return d->end > digits && ends_word(*d->end) && (has_letter || dropped_letter);
}

/* Where the digits and the power of ten are both exact doubles, one operation rounds correctly. */
static bool convert_exactly(const decimal *d, gsp_type type, double *value) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (d->digits > (uint64_t)1 << DBL_MANT_DIG || d->power < -22 || d->power > 22) return false;
    *value = d->power < 0 ? (double)d->digits / tens[-d->power] : (double)d->digits * tens[d->power];
    if (type == GSP_DOUBLE) return true;
    /* Rounding again to float is right too, unless the double lies just half-way between two floats. */
    uint64_t bits, half = (uint64_t)1 << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    memcpy(&bits, value, sizeof bits);
    *value = (float)*value;
    return (bits & (2 * half - 1)) != half;
}

static gsp_number_result convert_by_library(const char *text, gsp_type type, locale_t c_locale, double *value,
                                            const char **end) {
    char *stop;
    errno = 0;
    *value = type == GSP_FLOAT ? strtof_l(text, &stop, c_locale) : strtod_l(text, &stop, c_locale);
    *end = stop;
    if (stop == text || !ends_word(*stop)) return GSP_NUMBER_INVALID;
    return errno == ERANGE && isinf(*value) ? GSP_NUMBER_TOO_LARGE : GSP_NUMBER_OK;
}

gsp_number_result gsp_parse_real(const char **text, gsp_type type, locale_t c_locale, double *value) {
    decimal d = {0};
    const char *end;
    gsp_number_result result = GSP_NUMBER_OK;
    bool is_decimal = split_decimal(*text, &d);
    if (is_decimal && convert_exactly(&d, type, value)) {
        if (**text == '-') *value = -*value;
        if (!isinf(*value)) return *text = d.end, GSP_NUMBER_OK;
    }
    if (is_decimal && d.is_fortran) {
        char respelt[128];
        int length =
            snprintf(respelt, sizeof respelt, "%.*se%d", (int)(d.mantissa_end - *text), *text, (int)d.exponent);
        if (length >= (int)sizeof respelt) return GSP_NUMBER_INVALID;
        result = convert_by_library(respelt, type, c_locale, value, &end);
        end = d.end;
    } else {
        result = convert_by_library(*text, type, c_locale, value, &end);
    }
    if (result == GSP_NUMBER_OK) *text = end;
    return result;
}

char *gsp_format_integer(char *text, uint64_t value) {
    int length = 1;
    for (uint64_t rest = value / 10; rest; rest /= 10)
        length++;
    for (int i = length - 1; i >= 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    return text + length;
}

char *gsp_format_real(char *text, double value, gsp_type type, locale_t c_locale) {
    int few = type == GSP_FLOAT ? FLT_DIG : DBL_DIG, enough = type == GSP_FLOAT ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    locale_t previous = uselocale(c_locale);
    int length = snprintf(text, GSP_NUMBER_TEXT_BYTES, "%.*g", few, value);
    const char *written = text;
    double read_back;
    if (gsp_parse_real(&written, type, c_locale, &read_back) != GSP_NUMBER_OK || read_back != value)
        length = snprintf(text, GSP_NUMBER_TEXT_BYTES, "%.*g", enough, value);
    uselocale(previous);
    return text + length;
}
