// The kernels of GpuOperator. A thread has one column (x) of one row (y) at a time. The grid is
// fixed by the problem, and each block writes its own partial sums, so results do not vary by run.

typedef long long Index;

#define FOR_EACH_ROW(i) \
    for (Index i = (Index)blockIdx.x * blockDim.y + threadIdx.y; i < n; i += gridDim.x * blockDim.y)
#define AT(i, stride) ((Index)(i) * (stride) + threadIdx.x)

// Write the sum or the maximum down each column of the block's threads.
template <bool maximum>
__device__ void report(double value, double* partials) {
    __shared__ double values[256];
    values[AT(threadIdx.y, blockDim.x)] = value;
    __syncthreads();
    if (threadIdx.y) return;
    for (int y = 1; y < blockDim.y; y++) {
        double other = values[AT(y, blockDim.x)];
        value = maximum ? fmax(value, other) : value + other;
    }
    partials[AT(blockIdx.x, blockDim.x)] = value;
}

// Fetching neighbours' rows is nearly all the time, and rows differ widely in degree. So the whole
// block fetches the next THREADS edges into shared memory, Piece by Piece, with every load in
// flight at once. Then each row sums its own.
template <typename T, typename Piece, typename Test, int WIDTH, int STRIDE>
__global__ void __launch_bounds__(256) product(
    Index n, const int* __restrict__ indptr, const int* __restrict__ indices,
    const double* __restrict__ data, const double* shift, const double* inverse, const double* mass,
    const T* __restrict__ P, double* Q, const Test* test, Index test_stride, double* sums
) {
    constexpr int ROWS = 256 / WIDTH, THREADS = ROWS * WIDTH, PER_PIECE = sizeof(Piece) / sizeof(T);
    constexpr int PIECES = (WIDTH + PER_PIECE - 1) / PER_PIECE;
    __shared__ Piece fetched[THREADS * PIECES];
    __shared__ double weights[THREADS];
    int me = AT(threadIdx.y, WIDTH);
    double total = 0;
    for (Index first = (Index)blockIdx.x * ROWS; first < n; first += gridDim.x * ROWS) {
        Index i = min(first + threadIdx.y, n - 1);
        int start = indptr[i], end = indptr[i + 1], last = indptr[min(first + ROWS, n)];
        double own = P[AT(i, STRIDE)], scale = inverse[i], flow = scale * shift[i] * own;
        for (int edge = indptr[first], count; edge < last; edge += count) {
            count = min(THREADS, last - edge);
            Piece pieces[PIECES];
#pragma unroll
            for (int k = 0; k < PIECES; k++) {
                int slot = k * THREADS + me;
                Index neighbour = indices[edge + min(slot / PIECES, count - 1)];
                pieces[k] = ((const Piece*)(P + neighbour * STRIDE))[slot % PIECES];
            }
            double weight = data[edge + min(me, count - 1)];
            __syncthreads();
#pragma unroll
            for (int k = 0; k < PIECES; k++) fetched[k * THREADS + me] = pieces[k];
            weights[me] = weight;
            __syncthreads();
            for (int e = max(start - edge, 0); e < min(end - edge, count); e++)
                flow += scale * weights[e] * (own - ((T*)(fetched + e * PIECES))[threadIdx.x]);
        }
        if (first + threadIdx.y < n) {
            Q[AT(i, WIDTH)] = flow;
            total += mass[i] * test[AT(i, test_stride)] * flow;
        }
    }
    report<false>(total, sums);
}

__global__ void subtract(
    Index n, const double* mass, const double* gain, double* R, const double* a, const double* Q,
    double* sums, double* peaks
) {
    double total = 0, worst = 0, step = a[threadIdx.x];
    FOR_EACH_ROW(i) {
        double rest = R[AT(i, blockDim.x)] - step * Q[AT(i, blockDim.x)];
        R[AT(i, blockDim.x)] = rest;
        total += mass[i] * rest * rest;
        worst = fmax(worst, fabs(gain[i] * rest));
    }
    report<false>(total, sums);
    report<true>(worst, peaks);
}

template <typename T>
__global__ void advance(
    Index n, double* X, const double* a, T* P, Index stride, const double* b, const double* R
) {
    double step = a[threadIdx.x], keep = b[threadIdx.x];
    FOR_EACH_ROW(i) {
        double direction = P[AT(i, stride)];
        X[AT(i, blockDim.x)] += step * direction;
        P[AT(i, stride)] = T(R[AT(i, blockDim.x)] + keep * direction);
    }
}

__global__ void dot(Index n, const double* mass, const double* X, const double* Y, double* sums) {
    double total = 0;
    FOR_EACH_ROW(i) total += mass[i] * X[AT(i, blockDim.x)] * Y[AT(i, blockDim.x)];
    report<false>(total, sums);
}
