/* Writing numbers as text, whatever the locale. Call gsp_prepare_decimals first. */
#ifndef GSP_IO_FORMAT_H
#define GSP_IO_FORMAT_H

#include "io/decimal.h"

enum {
    GSP_NUMBER_TEXT_BYTES = 48
};

/* These return the end of the number, and may use all of GSP_NUMBER_TEXT_BYTES on the way. */
char *gsp_format_integer(char *text, uint32_t value);

/* Like %g: with 15 digits (6 in float) where those read back as the same value, and else with 17 (9). */
char *gsp_format_real(char *text, double value, gsp_type type);

#endif
