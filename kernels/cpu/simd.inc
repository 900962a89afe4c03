/* Vectors of one scalar type, in the compiler's vector extension. A line of the packed form is PARTS vectors. */
#undef vector
#undef WIDTH
#undef LANES
#undef PARTS
#define vector GSP_TYPED(simd)
#define WIDTH (GSP_VECTOR_BYTES / SCALAR_BYTES)
#define LANES (GSP_LINE_BYTES / SCALAR_BYTES)
#define PARTS (GSP_LINE_BYTES / GSP_VECTOR_BYTES)

typedef scalar vector __attribute__((vector_size(GSP_VECTOR_BYTES)));

GSP_INLINE vector GSP_TYPED(load)(const scalar *from) {
    vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

GSP_INLINE vector GSP_TYPED(load_floats)(const void *from) {
#if defined(__AVX2__) && GSP_VECTOR_BYTES == 32 && SCALAR_BYTES == 8
    return _mm256_cvtps_pd(_mm_loadu_ps(from)); /* GCC would convert each half apart */
#elif defined(__AVX512F__) && SCALAR_BYTES == 8
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#else
    float __attribute__((vector_size(WIDTH * sizeof(float)))) floats;
    memcpy(&floats, from, sizeof floats);
    return __builtin_convertvector(floats, vector);
#endif
}

GSP_INLINE void GSP_TYPED(store)(scalar *to, vector v) {
    memcpy(to, &v, sizeof v);
}

/* y = alpha sum + beta y, where beta == 0 does not read y. */
GSP_INLINE void GSP_TYPED(store_product)(scalar *y, vector sum, scalar alpha, scalar beta) {
    GSP_TYPED(store)(y, beta == 0 ? alpha * sum : alpha * sum + beta * GSP_TYPED(load)(y));
}

/* x[at[0]], x[at[1]], ... by scalar loads: gather instructions are slower on most processors. */
GSP_INLINE vector GSP_TYPED(gather)(const scalar *x, const size_t *at) {
#if WIDTH == 2
    return (vector){x[at[0]], x[at[1]]};
#elif WIDTH == 4
    return (vector){x[at[0]], x[at[1]], x[at[2]], x[at[3]]};
#elif WIDTH == 8
    return (vector){x[at[0]], x[at[1]], x[at[2]], x[at[3]], x[at[4]], x[at[5]], x[at[6]], x[at[7]]};
#else
    return (vector){x[at[0]], x[at[1]], x[at[2]],  x[at[3]],  x[at[4]],  x[at[5]],  x[at[6]],  x[at[7]],
                    x[at[8]], x[at[9]], x[at[10]], x[at[11]], x[at[12]], x[at[13]], x[at[14]], x[at[15]]};
#endif
}

/* Element e of each lane's array, and the next, with one load for both where that is known to be faster. */
GSP_INLINE void GSP_TYPED(load_pairs)(const scalar *const from[WIDTH], ptrdiff_t e, vector *first, vector *second) {
#if defined(__AVX512F__) && SCALAR_BYTES == 8
    __m512d pairs[2];
    GSP_UNROLL
    for (int n = 0; n < 2; n++)
        pairs[n] = _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu2_m128d(from[2 + n] + e, from[n] + e)),
                                      _mm256_loadu2_m128d(from[6 + n] + e, from[4 + n] + e), 1);
    *first = _mm512_unpacklo_pd(pairs[0], pairs[1]);
    *second = _mm512_unpackhi_pd(pairs[0], pairs[1]);
#elif defined(__AVX2__) && GSP_VECTOR_BYTES == 32 && SCALAR_BYTES == 8
    __m256d even = _mm256_loadu2_m128d(from[2] + e, from[0] + e), odd = _mm256_loadu2_m128d(from[3] + e, from[1] + e);
    *first = _mm256_unpacklo_pd(even, odd);
    *second = _mm256_unpackhi_pd(even, odd);
#elif defined(GSP_X86)
    double p[WIDTH]; /* a pair of floats each */
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        memcpy(p + lane, from[lane] + e, sizeof *p);
#if WIDTH == 8
    __m256d low = {p[0], p[1], p[4], p[5]}, high = {p[2], p[3], p[6], p[7]};
#else
    __m512d low = {p[0], p[1], p[4], p[5], p[8], p[9], p[12], p[13]},
            high = {p[2], p[3], p[6], p[7], p[10], p[11], p[14], p[15]};
#endif
    *first = GSP_X86(shuffle_ps)((vector)low, (vector)high, _MM_SHUFFLE(2, 0, 2, 0));
    *second = GSP_X86(shuffle_ps)((vector)low, (vector)high, _MM_SHUFFLE(3, 1, 3, 1));
#else
    vector left = {0}, right = {0};
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        left[lane] = from[lane][e], right[lane] = from[lane][e + 1];
    *first = left, *second = right;
#endif
}

/* Gathers from x and from x + 1. */
GSP_INLINE void GSP_TYPED(gather_pair)(const scalar *x, const size_t *at, vector *first, vector *second) {
    const scalar *from[WIDTH];
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        from[lane] = x + at[lane];
    GSP_TYPED(load_pairs)(from, 0, first, second);
}

/* The reverse of gather_pair. */
GSP_INLINE void GSP_TYPED(scatter_pair)(scalar *x, const size_t *at, vector first, vector second) {
#if defined(__AVX2__) && GSP_VECTOR_BYTES == 32 && SCALAR_BYTES == 8
    _mm256_storeu2_m128d(x + at[2], x + at[0], _mm256_unpacklo_pd(first, second));
    _mm256_storeu2_m128d(x + at[3], x + at[1], _mm256_unpackhi_pd(first, second));
#elif defined(__AVX512F__) && SCALAR_BYTES == 8
    __m512d pairs[] = {_mm512_unpacklo_pd(first, second), _mm512_unpackhi_pd(first, second)};
    GSP_UNROLL
    for (int n = 0; n < 2; n++) {
        _mm256_storeu2_m128d(x + at[2 + n], x + at[n], _mm512_castpd512_pd256(pairs[n]));
        _mm256_storeu2_m128d(x + at[6 + n], x + at[4 + n], _mm512_extractf64x4_pd(pairs[n], 1));
    }
#else
    GSP_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        x[at[lane]] = first[lane], x[at[lane] + 1] = second[lane];
#endif
}

GSP_INLINE void GSP_TYPED(prefetch_block)(const scalar *values, int block) {
    for (int e = 0; e < block * block - 1; e += LANES)
        __builtin_prefetch(values + e);
    __builtin_prefetch(values + block * block - 1);
}

/* Whether a comparison holds in any lane. */
typedef int32_t GSP_TYPED(truths) __attribute__((vector_size(GSP_VECTOR_BYTES)));
GSP_INLINE bool GSP_TYPED(any)(GSP_TYPED(truths) truths) {
#if defined(__AVX2__) && GSP_VECTOR_BYTES == 32
    return _mm256_movemask_ps((__m256)truths) != 0;
#elif defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)truths) != 0;
#else
    uint64_t words[GSP_VECTOR_BYTES / 8], any = 0;
    memcpy(words, &truths, sizeof words);
    GSP_UNROLL
    for (int i = 0; i < GSP_VECTOR_BYTES / 8; i++)
        any |= words[i];
    return any != 0;
#endif
}

GSP_INLINE bool GSP_TYPED(has_nan)(vector v) {
    return GSP_TYPED(any)((GSP_TYPED(truths))(v != v)); // NOLINT(misc-redundant-expression)
}

/* Adds up all the lanes of a line, in a tree. */
GSP_INLINE scalar GSP_TYPED(sum_of_line)(const vector line[PARTS]) {
    vector v = line[0];
    GSP_UNROLL
    for (int part = 1; part < PARTS; part++)
        v += line[part];
    scalar lanes[WIDTH];
    GSP_TYPED(store)(lanes, v);
    GSP_UNROLL
    for (int i = WIDTH - 1; i > 0; i--)
        lanes[i / 2] += lanes[i];
    return lanes[0];
}
