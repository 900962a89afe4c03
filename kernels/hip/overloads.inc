__device__ inline void store(scalar *y, scalar sum, const gsp_product &product) {
    GSP_TYPED(gsp_store)(y, sum, static_cast<scalar>(product.alpha), static_cast<scalar>(product.beta));
}

__device__ inline void store_piece(const gsp_packed &p, const gsp_product &product, int s, int block, int i,
                                   scalar sum) {
    GSP_TYPED(gsp_store_piece)(&p, &product, s, block, i, sum);
}

__device__ inline scalar sum_without_zeros(const gsp_packed &p, int s, int lane, int i, const scalar *x) {
    return GSP_TYPED(gsp_sum_without_zeros)(&p, s, lane, i, x);
}

__device__ __forceinline__ void fetch_block(const gsp_pack_source &source, gsp_band_walk &band, int64_t k, int size,
                                            scalar *to) {
    GSP_TYPED(gsp_fetch_block)(&source, &band, k, size, to, 1);
}
