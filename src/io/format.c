#include "io/format.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <string.h>

static const uint64_t zeros = UINT64_MAX / 0xff * '0';

/* The eight digits of a number below 10^8, a byte each, the leading one lowest. Each step halves all the groups. */
static uint64_t spread_digits(uint64_t number) {
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t upper = fours * 10486 >> 20 & 0x0000007f0000007f, twos = upper | (fours - 100 * upper) << 16;
    upper = twos * 103 >> 10 & 0x000f000f000f000f;
    return upper | (twos - 10 * upper) << 8;
}

static void put_digits(char *text, uint64_t spread) {
    spread = htole64(spread + zeros);
    memcpy(text, &spread, sizeof spread);
}

char *gsp_format_integer(char *text, uint32_t value) {
    bool is_long = value >= gsp_ten_to(8);
    uint64_t spread = spread_digits(is_long ? value / gsp_ten_to(8) : value);
    int leading_zeros = __builtin_ctzll(spread | (uint64_t)1 << 56) / 8;
    put_digits(text, spread >> 8 * leading_zeros);
    text += 8 - leading_zeros;
    if (is_long) put_digits(text, spread_digits(value % gsp_ten_to(8)));
    return text + 8 * is_long;
}

/* `digits` has DBL_DECIMAL_DIG of them. Returns how many remain without the zeros at the end. */
static int spell_digits(char *text, uint64_t digits) {
    uint64_t middle = spread_digits(digits / gsp_ten_to(8) % gsp_ten_to(8)),
             last = spread_digits(digits % gsp_ten_to(8));
    text[0] = (char)('0' + digits / gsp_ten_to(16));
    put_digits(text + 1, middle);
    put_digits(text + 9, last);
    return last ? 17 - __builtin_clzll(last) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

static char *spell(char *text, gsp_decimal decimal, int precision) {
    char digits[2 * DBL_DECIMAL_DIG] = {0};
    int count = spell_digits(digits, decimal.digits * gsp_ten_to(DBL_DECIMAL_DIG - precision));
    int exponent = (int)decimal.power + precision - 1;
    bool is_plain = exponent >= -4 && exponent < precision;
    if (is_plain && exponent < 0) {
        put_digits(text, 0);
        text[1] = '.';
        memcpy(text + 1 - exponent, digits, DBL_DECIMAL_DIG);
        return text + 1 - exponent + count;
    }
    int whole = is_plain ? exponent + 1 : 1;
    memcpy(text, digits, DBL_DECIMAL_DIG);
    text[whole] = '.';
    memcpy(text + whole + 1, digits + whole, DBL_DECIMAL_DIG);
    text += count > whole ? count + 1 : whole;
    if (is_plain) return text;
    uint32_t magnitude = (uint32_t)(exponent < 0 ? -exponent : exponent);
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    *text = '0';
    return gsp_format_integer(text + (magnitude < 10), magnitude);
}

char *gsp_format_real(char *text, double value, gsp_type type) {
    *text = '-';
    text += signbit(value) != 0;
    value = fabs(value);
    if (value == 0 || !isfinite(value)) return stpcpy(text, value == 0 ? "0" : isnan(value) ? "nan" : "inf");
    int few = gsp_traits[type].sure_digits, enough = gsp_traits[type].round_trip_digits;
    gsp_decimal brief = gsp_binary_to_decimal(value, few);
    double read_back;
    if (gsp_decimal_to_binary(brief, type, &read_back) && read_back == value) return spell(text, brief, few);
    return spell(text, gsp_binary_to_decimal(value, enough), enough);
}
