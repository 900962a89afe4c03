/* Includes the file that GSP_TEMPLATE names once per scalar type, with `scalar` and SCALAR_BYTES defined. */
#define scalar double
#define SCALAR_BYTES 8
#include GSP_TEMPLATE
#undef scalar
#undef SCALAR_BYTES

#define scalar float
#define SCALAR_BYTES 4
#include GSP_TEMPLATE
#undef scalar
#undef SCALAR_BYTES

#undef GSP_TEMPLATE
