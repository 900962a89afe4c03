/* Working together within a wave, which HIP and CUDA spell differently. */
#ifndef GSP_KERNELS_HIP_TEAM_H
#define GSP_KERNELS_HIP_TEAM_H

#include "hip/portability.h"

namespace GSP_GPU {

constexpr int WIDEST_TEAM_BITS = 5, WIDEST_TEAM = 1 << WIDEST_TEAM_BITS;

/* A team is `width` neighbouring threads, a power of two up to 32, so it lies within a wave of either size. All its
 * threads must make the call; other teams of the wave need not. */
#ifdef GSP_FOR_CUDA
__device__ inline unsigned team_lanes(unsigned width) {
    return (0xffffffffU >> (32 - width)) << (threadIdx.x & 31U & ~(width - 1U));
}

template <typename T>
__device__ inline T exchange_in_team(T value, unsigned distance, unsigned width) {
    return __shfl_xor_sync(team_lanes(width), value, static_cast<int>(distance), static_cast<int>(width));
}

template <typename T>
__device__ inline T broadcast_in_team(T value, unsigned member, unsigned width) {
    return __shfl_sync(team_lanes(width), value, static_cast<int>(member), static_cast<int>(width));
}

/* A bit for each thread of a team of 32. */
__device__ inline unsigned vote_in_full_team(bool yes) {
    return __ballot_sync(team_lanes(32), yes);
}

__device__ inline void synchronize_team(unsigned width) {
    __syncwarp(team_lanes(width));
}
#else
template <typename T>
__device__ inline T exchange_in_team(T value, unsigned distance, unsigned width) {
    return __shfl_xor(value, static_cast<int>(distance), static_cast<int>(width));
}

template <typename T>
__device__ inline T broadcast_in_team(T value, unsigned member, unsigned width) {
    return __shfl(value, static_cast<int>(member), static_cast<int>(width));
}

__device__ inline unsigned vote_in_full_team(bool yes) {
    return static_cast<unsigned>(__ballot(yes) >> (__lane_id() & 32));
}

/* HIP has __syncwarp only from ROCm 7. */
__device__ inline void synchronize_team(unsigned /*width*/) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif

} // namespace GSP_GPU
#endif
