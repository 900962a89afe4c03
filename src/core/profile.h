/* Named ranges for a profiler, through NVTX. Without a profiler attached, one costs two calls that return at once. */
#ifndef GSP_CORE_PROFILE_H
#define GSP_CORE_PROFILE_H

char gsp_range_begin(const char *name);
void gsp_range_end(const char *range);

/* A range from here to the end of the enclosing block. */
#define GSP_RANGE(name) __attribute__((cleanup(gsp_range_end), unused)) const char range_ = gsp_range_begin(name)

#endif
