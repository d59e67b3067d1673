// The part of device.h that kernels written in Go need: shuffles, the other atomics, and more functions.
#define memcpy __builtin_memcpy
#define memset __builtin_memset

UNARY(erfc) UNARY(tgamma) UNARY(round) BINARY(remainder)
inline float fmaf(float x, float y, float z) { return fma(x, y, z); }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

template <class T> T atomicExch(T *p, T x) { T old = *p; *p = x; return old; }
template <class T> T atomicCAS(T *p, T expected, T x) { T old = *p; if (old == expected) *p = x; return old; }

// Each lane leaves its value, and then takes another's, with the warp meeting after each step.
template <class T> T __shfl_sync(unsigned, T x, int lane) {
  static T values[32];
  values[((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32] = x;
  machine->barrier(warp_meeting);
  T found = values[lane & 31];
  machine->barrier(warp_meeting);
  return found;
}
template <class T> T __shfl_down_sync(unsigned mask, T x, unsigned by) {
  unsigned lane = ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
  return __shfl_sync(mask, x, lane + by < 32 ? lane + by : lane);
}
