// Two of models.apsi in plain CUDA C, with the same arithmetic in the same order. REAL is float or double.
#include <cstdint>

using real = REAL;
constexpr int block = 256;

__global__ void gravity(int n, const real* __restrict__ bodies, real* __restrict__ pulls) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  real pull[3] = {};
  for (int j = 0; j < n; ++j) {
    real d[3];
    for (int k = 0; k < 3; ++k) d[k] = bodies[4 * j + k] - bodies[4 * i + k];
    real square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + real(0.01);
    real scale = bodies[4 * j + 3] / (square * sqrt(square));
    for (int k = 0; k < 3; ++k) pull[k] += scale * d[k];
  }
  for (int k = 0; k < 3; ++k) pulls[3 * i + k] = pull[k];
}

__global__ void rollouts(int n, const real* __restrict__ controls, real* __restrict__ costs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  real x = 0, y = 0.5, heading = 0.1, speed = 4, total = 0;
  for (int t = 0; t < 50; ++t) {
    real push = controls[100 * i + 2 * t], steer = controls[100 * i + 2 * t + 1];
    x += real(0.05) * speed * cos(heading);
    y += real(0.05) * speed * sin(heading);
    heading += real(0.02) * speed * tan(steer);
    speed += real(0.05) * push;
    total += y * y + (speed - 5) * (speed - 5) + real(0.1) * (push * push + steer * steer);
  }
  costs[i] = total - x;
}

extern "C" int gravity_device(int64_t n, const real* bodies, real* pulls, cudaStream_t stream) {
  gravity<<<(n + block - 1) / block, block, 0, stream>>>(n, bodies, pulls);
  return cudaGetLastError();
}

extern "C" int rollouts_device(int64_t n, const real* controls, real* costs, cudaStream_t stream) {
  rollouts<<<(n + block - 1) / block, block, 0, stream>>>(n, controls, costs);
  return cudaGetLastError();
}

// Calls saxpy_device many times, with no Python in between.
extern "C" int repeat(int (*saxpy)(int64_t, real, const real*, real*, void*), int64_t times, int64_t waits, real* x,
                      real* y, cudaStream_t stream) {
  int status = 0;
  while (times-- > 0) status |= saxpy(1000, 1, x, y, stream) | (waits ? cudaStreamSynchronize(stream) : 0);
  return status | cudaStreamSynchronize(stream);
}
