/* Sums over more threads than a team has. Each adds in an order that is fixed, whichever thread comes first. */
#ifndef GSP_KERNELS_HIP_SUMS_H
#define GSP_KERNELS_HIP_SUMS_H

#include "hip/launch.h"
#include "hip/ordering.h"

namespace GSP_GPU {

/* `ways` neighbouring teams of 32 may share the work of one, each taking some of its steps. A group has
 * GROUP_THREADS, or as many more as one set of ways needs. */
constexpr int MOST_WAYS = 16, MOST_GROUP_THREADS = MOST_WAYS * WIDEST_TEAM;

struct way {
    int bits;

    __host__ __device__ int count() const {
        return 1 << bits;
    }
    __device__ int own() const {
        return static_cast<int>(threadIdx.x / WIDEST_TEAM) & (count() - 1);
    }
    __host__ __device__ int group_threads() const {
        return count() * WIDEST_TEAM > GROUP_THREADS ? count() * WIDEST_TEAM : GROUP_THREADS;
    }
    __host__ __device__ int sets_a_group() const {
        return group_threads() / WIDEST_TEAM >> bits;
    }
    __device__ int set_in_group() const {
        return static_cast<int>(threadIdx.x / WIDEST_TEAM) >> bits;
    }

    /* For a launch whose threads have that many sums. */
    size_t shared_bytes(int sums, size_t bytes_each) const {
        return bits ? group_threads() * sums * bytes_each : 0;
    }

    /* Adds the other ways' sums to those of way 0. The whole group calls it. */
    template <typename T, int Count>
    __device__ __forceinline__ void join(T *sum) const {
        extern __shared__ double shared[];
        if (bits == 0) return;
        T *own_sums = reinterpret_cast<T *>(shared) + threadIdx.x;
        GSP_UNROLL
        for (int n = 0; n < Count; n++)
            own_sums[n * group_threads()] = sum[n];
        __syncthreads();
        if (own() != 0) return;
        if (bits == 1)
            add_ways<T, Count, 1>(own_sums, 1, sum);
        else if (Count <= 2 && bits >= 3)
            add_ways<T, Count, 8>(own_sums, 0, sum);
        else
            add_ways<T, Count, 4>(own_sums, 0, sum);
    }

  private:
    /* `Batch` at a time, so that their loads overlap. */
    template <typename T, int Count, int Batch>
    __device__ __forceinline__ void add_ways(const T *sums, int first, T *sum) const {
        GSP_UNROLL
        for (int n = 0; n < Count; n++)
            sum[n] = first ? sum[n] : 0;
#pragma unroll 1
        for (; first < count(); first += Batch) {
            GSP_UNROLL
            for (int n = 0; n < Count * Batch; n++)
                sum[n % Count] += sums[n % Count * group_threads() + (first + n / Count) * WIDEST_TEAM];
        }
    }
};

/* A team of 32 adds up `count` values that others have published or are about to, and withdraws them. */
template <typename T>
__device__ __forceinline__ T collect(T *parts, int64_t count, int64_t stride) {
    constexpr int BATCH = 8;
    T sum = 0;
    for (int64_t first = threadIdx.x % WIDEST_TEAM; first < count; first += BATCH * WIDEST_TEAM) {
        const T *place[BATCH];
        T part[BATCH];
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            place[n] = parts + (first + n * WIDEST_TEAM < count ? first + n * WIDEST_TEAM : first) * stride;
        await_all<BRIEFLY>(place, part);
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            if (first + n * WIDEST_TEAM < count) sum += part[n], withdraw(parts + (first + n * WIDEST_TEAM) * stride);
    }
    return sum_over_team(sum, WIDEST_TEAM);
}

/* Whether this team of 32 is the last of `count` to call it. The counter ends at 0 again. */
__device__ __forceinline__ bool arrives_last(uint32_t *counter, uint32_t count) {
    uint32_t earlier = 0;
    if (threadIdx.x % WIDEST_TEAM == 0) earlier = atomicInc(counter, count - 1);
    return broadcast_in_team(earlier, 0, WIDEST_TEAM) == count - 1;
}

} // namespace GSP_GPU
#endif
