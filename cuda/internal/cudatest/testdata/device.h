// CUDA C++ for the host's compiler: the keywords, the built-in variables and the
// intrinsics that our kernels and examples use.
#include "launch.h"

static Machine *machine = (Machine *)1;  // initialised, to stay out of what poison fills
#define threadIdx (machine->thread)
#define blockIdx (machine->block)
#define blockDim (machine->block_size)
#define gridDim (machine->grid_size)
#define __syncthreads() machine->barrier(__LINE__)
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define __align__(n) __attribute__((aligned(n)))
using size_t = unsigned long;

struct alignas(8) float2 { float x, y; };
struct alignas(16) double2 { double x, y; };

#define OVERLOADS(name, parameters, arguments) \
  inline double name parameters(double) { return __builtin_##name arguments; } \
  inline float name parameters(float) { return __builtin_##name##f arguments; } \
  inline float name##f parameters(float) { return name arguments; }
#define ONE(T) (T x)
#define TWO(T) (T x, T y)
#define UNARY(name) OVERLOADS(name, ONE, (x))
#define BINARY(name) OVERLOADS(name, TWO, (x, y))
UNARY(sqrt) UNARY(cbrt) UNARY(fabs) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf) UNARY(floor) UNARY(ceil) UNARY(rint) UNARY(trunc)
BINARY(pow) BINARY(hypot) BINARY(atan2) BINARY(fmod) BINARY(fmax) BINARY(fmin) BINARY(copysign)
template <class T> T rsqrt(T x) { return 1 / sqrt(x); }
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> T min(T x, T y) { return x < y ? x : y; }
template <class T> T max(T x, T y) { return x > y ? x : y; }
inline int ilogb(float x) { return __builtin_ilogbf(x); }
inline int ilogb(double x) { return __builtin_ilogb(x); }
inline float scalbn(float x, int n) { return __builtin_scalbnf(x, n); }
inline double scalbn(double x, int n) { return __builtin_scalbn(x, n); }
inline float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
inline float __fadd_rn(float x, float y) { return x + y; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long)x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }

template <class T, class U> T atomicAdd(T *p, U x) { T old = *p; *p += x; return old; }
template <class T, class U> T atomicMin(T *p, U x) { T old = *p; *p = min<T>(old, x); return old; }
template <class T, class U> T atomicMax(T *p, U x) { T old = *p; *p = max<T>(old, x); return old; }

#include "cooperation.h"

extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];
static void poison() { __builtin_memset(__bss_start, 0xFF, _end - __bss_start); }

// Parameters lie one after another, each at its own alignment.
constexpr size_t align(size_t at, size_t to) { return (at + to - 1) / to * to; }

template <auto f, class... A> struct Unpack {
  template <class... Taken> static void run(const char *, size_t, Taken... taken) { f(taken...); }
};
template <auto f, class First, class... Rest> struct Unpack<f, First, Rest...> {
  template <class... Taken> static void run(const char *parameters, size_t at, Taken... taken) {
    at = align(at, alignof(First));
    Unpack<f, Rest...>::run(parameters, at + sizeof(First), taken..., *(const First *)(parameters + at));
  }
};

template <auto f, class... A> constexpr Kernel describe_as(void (*)(A...)) {
  size_t bytes = 0;
  ((bytes = align(bytes, alignof(A)) + sizeof(A)), ...);
  return {[](Machine *m, const char *parameters) { machine = m; Unpack<f, A...>::run(parameters, 0); }, poison, bytes};
}
template <auto f> constexpr Kernel describe() { return describe_as<f>(f); }
