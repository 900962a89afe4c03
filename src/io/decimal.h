/* Between binary and decimal floating point, through powers of ten that are good to 112 bits. */
#ifndef GSP_IO_DECIMAL_H
#define GSP_IO_DECIMAL_H

#include "core/context.h"

/* digits * 10^power. */
typedef struct gsp_decimal {
    uint64_t digits;
    int64_t power;
} gsp_decimal;

/* Call it before the functions below. It is cheap after the first time, and safe on any thread. */
void gsp_prepare_decimals(void);

/* Rounds correctly to `type`, or returns false: for a result that is not a normal number, or is too near a tie. */
bool gsp_decimal_to_binary(gsp_decimal decimal, gsp_type type, double *value);

/* A positive finite value to exactly `count` digits, at most 18. A near tie may go either way. */
gsp_decimal gsp_binary_to_decimal(double value, int count);

static inline uint64_t gsp_ten_to(int power) {
    static const uint64_t tens[] = {1,
                                    10,
                                    100,
                                    1000,
                                    10000,
                                    100000,
                                    1000000,
                                    10000000,
                                    100000000,
                                    1000000000,
                                    10000000000,
                                    100000000000,
                                    1000000000000,
                                    10000000000000,
                                    100000000000000,
                                    1000000000000000,
                                    10000000000000000,
                                    100000000000000000,
                                    1000000000000000000};
    return tens[power];
}

#endif
