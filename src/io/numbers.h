/* Reading numbers from text, whatever the locale. The text must be followed by GSP_TEXT_PADDING readable bytes. */
#ifndef GSP_IO_NUMBERS_H
#define GSP_IO_NUMBERS_H

#include "io/decimal.h"

#include <endian.h>
#include <locale.h>
#include <string.h>

typedef enum gsp_number_result {
    GSP_NUMBER_OK,
    GSP_NUMBER_INVALID,
    GSP_NUMBER_TOO_LARGE,
} gsp_number_result;

enum {
    GSP_TEXT_PADDING = 8
};

static inline bool gsp_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool gsp_ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static inline bool gsp_ends_word(char c) {
    return gsp_is_blank(c) || gsp_ends_line(c);
}

static inline const char *gsp_skip_blanks(const char *text) {
    while (gsp_is_blank(*text))
        text++;
    return text;
}

static inline const char *gsp_skip_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

/* Appends digits to *number, which sticks at UINT64_MAX. It takes eight at a time, with no branch on how many. */
static inline const char *gsp_take_digits(const char *at, uint64_t *number) {
    const uint64_t each = UINT64_MAX / 0xff;
    for (int count = 8; count == 8; at += count) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ '0' * each;
        uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
        count = others ? __builtin_ctzll(others) / 8 : 8;
        word = word << (32 - 4 * count) << (32 - 4 * count);
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        word = (word * 10000 + (word >> 32)) & 0xffffffff;
        if (__builtin_mul_overflow(*number, gsp_ten_to(count), number) || __builtin_add_overflow(*number, word, number))
            *number = UINT64_MAX;
    }
    return at;
}

/* This and the next read the whole word at *text, and on success move past it. */
static inline gsp_number_result gsp_parse_integer(const char **text, int64_t *value) {
    uint64_t magnitude = 0;
    const char *digits = gsp_skip_sign(*text), *end = gsp_take_digits(digits, &magnitude);
    if (end == digits || !gsp_ends_word(*end)) return GSP_NUMBER_INVALID;
    if (magnitude >= INT64_MAX) return GSP_NUMBER_TOO_LARGE;
    *value = **text == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    *text = end;
    return GSP_NUMBER_OK;
}

/* Rounds correctly to `type`. Takes Fortran's exponents, 1.5D+03 and 1.5+103, as well as inf and nan. */
gsp_number_result gsp_parse_real(const char **text, gsp_type type, locale_t c_locale, double *value);

#endif
