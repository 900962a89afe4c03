/* Repeats a valid call with each of its marked arguments wrong in turn, in each of several ways. Every such call must
 * be refused with a message that has the argument's name in it. */
#ifndef TESTS_SUPPORT_SPOIL_H
#define TESTS_SUPPORT_SPOIL_H

#include "support/harness.h"

/* Which of `ways` this argument is to be wrong in, or -1. */
int spoils(const char *name, int ways);

enum {
    ANY_SHAPE = 1, /* the view decides the shape, */
    ANY_TYPE = 2,  /* or the type */
    WRITTEN = 4,
};

gsp_dense spoil_view(const char *name, gsp_dense view, unsigned traits);

/* Memory of another device, to be refused in views; or NULL. */
extern void *other_devices_memory;

#define GIVEN(name, pointer) (spoils(name, 1) < 0 ? (pointer) : NULL)
#define SIZE(name, count) ((const int64_t[]){count, -1, INT64_MIN, INT64_MAX}[1 + spoils(name, 3)])
#define SMALL(name, number) ((const int32_t[]){number, -1, INT32_MIN}[1 + spoils(name, 2)])
#define CHOICE(name, value) ((const int[]){value, -1, 99}[1 + spoils(name, 2)])
#define RESERVED .reserved = {spoils("reserved", 1) == 0}
#define IN(name, view) spoil_view(name, view, 0)
#define OUT(name, view) spoil_view(name, view, WRITTEN)

bool next_spoiling(bool is_first);
void judge_spoiling(gsp_status status, const char *file, int line);

/* The valid call comes last. */
#define REFUSES(call)                                                                                                  \
    for (bool goes_on = next_spoiling(true); goes_on; goes_on = next_spoiling(false))                                  \
    judge_spoiling(call, __FILE__, __LINE__)

#endif
