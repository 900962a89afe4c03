#include "io/decimal.h"

#include <float.h>
#include <pthread.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

/* mantissa * 2^exponent, with the mantissa's top bit set. */
typedef struct {
    wide mantissa;
    int exponent;
} binary;

enum {
    LARGEST_POWER = 350,
    UNCERTAIN = 1 << 20, /* units of a mantissa's last place */
    FRACTION_BITS = DBL_MANT_DIG - 1,
    BIAS = DBL_MAX_EXP - 1
};

static binary powers[2 * LARGEST_POWER + 1];

static binary normalised(wide mantissa, int exponent) {
    int shift = !(mantissa >> 127);
    return (binary){mantissa << shift, exponent - shift};
}

/* Each step loses at most 2^-124 of the value. */
static void fill_powers(void) {
    binary *up = powers + LARGEST_POWER, *down = up;
    *up = (binary){(wide)1 << 127, -127};
    for (; down > powers; up++, down--) {
        up[1] = normalised((up->mantissa >> 1) + (up->mantissa >> 3), up->exponent + 4);
        down[-1] = normalised(down->mantissa / 5 * 4, down->exponent - 3);
    }
}

void gsp_prepare_decimals(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
}

/* number * 10^power, a little too small if anything. */
static inline binary scaled(uint64_t number, int64_t power) {
    binary ten = powers[LARGEST_POWER + power];
    int zeros = __builtin_clzll(number);
    number <<= zeros;
    return normalised((wide)number * (uint64_t)(ten.mantissa >> 64) + ((wide)number * (uint64_t)ten.mantissa >> 64),
                      ten.exponent + 64 - zeros);
}

bool gsp_decimal_to_binary(gsp_decimal decimal, gsp_type type, double *value) {
    *value = 0;
    if (decimal.digits == 0 || decimal.power < -LARGEST_POWER || decimal.power > LARGEST_POWER)
        return decimal.digits == 0;
    const gsp_type_traits *traits = &gsp_traits[type];
    binary exact = scaled(decimal.digits, decimal.power);
    int dropped = 64 - traits->mantissa_bits, exponent = exact.exponent + 127;
    if (exponent < traits->least_exponent || exponent >= traits->greatest_exponent - 1) return false;
    uint64_t top = (uint64_t)(exact.mantissa >> 64), half = (uint64_t)1 << (dropped - 1), rest = top % (2 * half);
    wide above_tie = ((wide)(rest - half) << 64 | (uint64_t)exact.mantissa) + UNCERTAIN;
    if (above_tie < 2 * UNCERTAIN) return false;
    /* The mantissa's leading bit, and any carry of its rounding, add to the exponent. */
    uint64_t mantissa = ((top >> dropped) + (rest >= half)) << (dropped - (64 - DBL_MANT_DIG));
    uint64_t bits = ((uint64_t)(exponent + BIAS - 1) << FRACTION_BITS) + mantissa;
    memcpy(value, &bits, sizeof bits);
    return true;
}

gsp_decimal gsp_binary_to_decimal(double value, int count) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int field = (int)(bits >> FRACTION_BITS), exponent = (field ? field : 1) - BIAS - FRACTION_BITS;
    uint64_t mantissa = bits - ((uint64_t)(field ? field - 1 : 0) << FRACTION_BITS);
    /* The fraction is log10(2) closely enough for every exponent, so `leading` is right or one too small. */
    int64_t leading = (int64_t)(exponent + 63 - __builtin_clzll(mantissa)) * 78913 >> 18;
    for (gsp_decimal decimal = {0, leading + 1 - count};; decimal.power++) {
        binary digits = scaled(mantissa, -decimal.power);
        decimal.digits = (uint64_t)((digits.mantissa >> (-digits.exponent - exponent - 1)) + 1) / 2;
        if (decimal.digits < gsp_ten_to(count)) return decimal;
    }
}
