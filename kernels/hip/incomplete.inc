__device__ __forceinline__ void factor_row(scalar /*type*/, int constant, const gsp_factoring &f, int32_t row) {
    GSP_TYPED(gsp_factor_sized_row)(constant, &f, row, nullptr);
}

__device__ __forceinline__ void sweep_row(scalar /*type*/, int constant, const gsp_sweep &s, bool backward,
                                          int32_t row) {
    GSP_TYPED(gsp_sweep_sized_row)(constant, &s, backward, row);
}
