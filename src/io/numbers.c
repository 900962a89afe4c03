#include "io/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gsp_decimal value;
    int64_t exponent; /* as written */
    const char *mantissa_end, *end;
    bool is_fortran;
} spelling;

static bool split_decimal(const char *text, spelling *s) {
    const char *first = gsp_skip_sign(text), *at = first;
    /* Mostly a single digit comes first, and then what follows need not wait for a count. */
    if (*at >= '0' && *at <= '9' && at[1] == '.')
        s->value.digits = (uint64_t)(*at++ - '0');
    else
        at = gsp_take_digits(at, &s->value.digits);
    bool has_point = *at == '.';
    if (has_point) {
        const char *fraction = at + 1;
        at = gsp_take_digits(fraction, &s->value.digits);
        s->value.power = fraction - at;
    }
    if (at - first == has_point) return false;
    s->mantissa_end = s->end = at;
    if (gsp_ends_word(*at)) return true;
    char letter = (char)(*at | 0x20);
    s->is_fortran = letter != 'e';
    bool has_letter = letter == 'e' || letter == 'd' || letter == 'q';
    const char *sign = at + has_letter, *digits = gsp_skip_sign(sign);
    uint64_t magnitude = 0;
    s->end = gsp_take_digits(digits, &magnitude);
    s->exponent = (*sign == '-' ? -1 : 1) * (magnitude < INT32_MAX ? (int64_t)magnitude : INT32_MAX);
    s->value.power += s->exponent;
    /* Fortran drops the letter only to make room for a third digit. */
    bool dropped_letter = has_point && digits > sign && s->end - digits == 3;
    return s->end > digits && gsp_ends_word(*s->end) && (has_letter || dropped_letter);
}

static gsp_number_result convert_by_library(const char *text, gsp_type type, locale_t c_locale, double *value,
                                            const char **end) {
    char *stop = (char *)text;
    errno = 0;
    switch (type) {
    case GSP_DOUBLE:
        *value = strtod_l(text, &stop, c_locale);
        break;
    case GSP_FLOAT:
        *value = strtof_l(text, &stop, c_locale);
    }
    *end = stop;
    if (stop == text || !gsp_ends_word(*stop)) return GSP_NUMBER_INVALID;
    return errno == ERANGE && isinf(*value) ? GSP_NUMBER_TOO_LARGE : GSP_NUMBER_OK;
}

static __attribute__((noinline)) gsp_number_result convert_fortran(const char *text, spelling s, gsp_type type,
                                                                   locale_t c_locale, double *value) {
    char respelt[128];
    int length = snprintf(respelt, sizeof respelt, "%.*se%d", (int)(s.mantissa_end - text), text, (int)s.exponent);
    return length < (int)sizeof respelt ? convert_by_library(respelt, type, c_locale, value, &text)
                                        : GSP_NUMBER_INVALID;
}

gsp_number_result gsp_parse_real(const char **text, gsp_type type, locale_t c_locale, double *value) {
    spelling s = {0};
    gsp_number_result result = GSP_NUMBER_OK;
    bool is_decimal = split_decimal(*text, &s);
    const char *end = s.end;
    if (is_decimal && s.value.digits < UINT64_MAX && gsp_decimal_to_binary(s.value, type, value))
        *value *= 1 - 2 * (**text == '-'); /* signs are too random for a branch */
    else if (is_decimal && s.is_fortran)
        result = convert_fortran(*text, s, type, c_locale, value);
    else
        result = convert_by_library(*text, type, c_locale, value, &end);
    if (result == GSP_NUMBER_OK) *text = end;
    return result;
}
