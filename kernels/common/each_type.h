/* Includes the file that GSP_TEMPLATE names once per scalar type, with `scalar` and its macros defined. */
#define scalar double
#define SCALAR_BYTES 8
#define SCALAR_PREFIX DBL
#include GSP_TEMPLATE
#undef scalar
#undef SCALAR_BYTES
#undef SCALAR_PREFIX

#define scalar float
#define SCALAR_BYTES 4
#define SCALAR_PREFIX FLT
#include GSP_TEMPLATE
#undef scalar
#undef SCALAR_BYTES
#undef SCALAR_PREFIX

#undef GSP_TEMPLATE
