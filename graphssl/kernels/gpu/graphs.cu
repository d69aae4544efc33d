typedef long long Index;
typedef unsigned long long Bits;

__device__ Index thread() { return (Index)blockIdx.x * blockDim.x + threadIdx.x; }

__device__ Bits mix(Bits x) {
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    return x ^ (x >> 32);
}

// Each edge adds a hash of its ends and weight, which its mirror image takes away. 8 threads a row.
__global__ void imbalance(Index n, const int* indptr, const int* indices, const Bits* data, Bits* sums) {
    Bits i = thread() / 8, total = 0;
    if (i < n)
        for (Index edge = indptr[i] + thread() % 8; edge < indptr[i + 1]; edge += 8) {
            Bits j = indices[edge], hash = mix(mix(min(i, j) << 32 | max(i, j)) + data[edge]);
            total += i < j ? hash : i > j ? -hash : 0;
        }
    for (int gap = 16; gap; gap /= 2) total += __shfl_down_sync(~0u, total, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(sums + thread() / 32 % 1024, total);
}

// Union-find: hang the larger root under the smaller, along the edges first to last of each row
// that is not skipped.
__global__ void join(
    Index n, const int* indptr, const int* indices, Index first, Index last, const bool* skip,
    volatile int* parent
) {
    Index i = thread();
    if (i >= n || skip[i]) return;
    Index end = min((Index)indptr[i + 1], indptr[i] + last);
    for (Index edge = indptr[i] + first; edge < end; edge++) {
        int a = parent[i], b = parent[indices[edge]];
        while (a != b) {
            int high = max(a, b), low = min(a, b);
            int was = parent[high];
            if (was == high) was = atomicCAS((int*)parent + high, high, low);
            if (was == high) break;
            a = parent[was], b = parent[low];
        }
    }
}

__global__ void flatten(Index n, volatile int* parent) {
    Index i = thread();
    if (i < n)
        while (parent[i] != parent[parent[i]]) parent[i] = parent[parent[i]];
}
