__device__ inline void store(scalar *y, scalar sum, double alpha, double beta) {
    GSP_TYPED(gsp_store)(y, sum, static_cast<scalar>(alpha), static_cast<scalar>(beta));
}

__device__ inline void store_on_diagonal(const gsp_tile_product &p, int64_t k, int64_t i, scalar dot) {
    GSP_TYPED(gsp_store_on_diagonal)(&p, k, i, dot);
}

__device__ inline scalar sum_without_zeros(const gsp_packed &p, int s, int lane, int i, const scalar *x) {
    return GSP_TYPED(gsp_sum_without_zeros)(&p, s, lane, i, x);
}

__device__ __forceinline__ void fetch_block(const gsp_pack_source &source, gsp_band_walk &band, int64_t k, int size,
                                            scalar *to) {
    GSP_TYPED(gsp_fetch_block)(&source, &band, k, size, to, 1);
}
