typedef long long Index;

// Offer a tile of inner products to each query's sorted list of candidates. One warp a query.
__global__ void offer(
    Index rows, Index columns, const float* __restrict__ G, const float* query_norms,
    const float* __restrict__ norms, Index first_column, Index own_column, Index count,
    volatile float* squares, int* found
) {
    Index row = ((Index)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows) return;
    int lane = threadIdx.x % 32;
    G += row * columns, squares += row * count, found += row * count;
    float norm = query_norms[row], worst = squares[count - 1];
    for (Index start = 0; start < columns; start += 32 * 8) {
        float square[8];
#pragma unroll
        for (int k = 0; k < 8; k++) {
            Index j = start + 32 * k + lane;
            square[k] = j < columns && j != own_column + row ? norm + norms[j] - 2 * G[j] : 3e38f;
        }
#pragma unroll
        for (int k = 0; k < 8; k++)
            while (unsigned hits = __ballot_sync(~0u, square[k] < worst)) {
                if (lane == __ffs(hits) - 1) {
                    int place = count - 1;
                    for (; place > 0 && squares[place - 1] > square[k]; place--)
                        squares[place] = squares[place - 1], found[place] = found[place - 1];
                    squares[place] = square[k], found[place] = first_column + start + 32 * k + lane;
                    square[k] = 3e38f;
                }
                __syncwarp();
                worst = squares[count - 1];
            }
    }
}

template <typename S, typename T>
__global__ void pair_squares(
    Index pairs, Index d, const S* A, const int* a, const T* B, const int* b, double* out
) {
    Index pair = ((Index)blockIdx.x * blockDim.x + threadIdx.x) / 8;  // 8 threads a pair
    double total = 0;
    if (pair < pairs)
        for (Index j = threadIdx.x % 8; j < d; j += 8) {
            double difference = (double)A[a[pair] * d + j] - (double)B[b[pair] * d + j];
            total += difference * difference;
        }
    for (int gap = 4; gap; gap /= 2) total += __shfl_down_sync(~0u, total, gap, 8);
    if (pair < pairs && threadIdx.x % 8 == 0) out[pair] = total;
}
