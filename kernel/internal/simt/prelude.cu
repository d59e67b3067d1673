// Each paragraph defines one name, which is the first with a parenthesis or a brace after it.
// A kernel's source gets the paragraphs that it needs, and each needs only those before it.

struct Pair { double first, second; };

__device__ inline double infinity(i64 sign) { return __longlong_as_double(sign >= 0 ? 0x7ffull << 52 : 0xfffull << 52); }

__device__ inline double not_a_number() { return __longlong_as_double(0x7ff8000000000001); }

__device__ inline bool is_infinite(double x, i64 sign) { return isinf(x) && (sign == 0 || (sign > 0) == (x > 0)); }

__device__ inline bool sign_bit(double x) { return __double_as_longlong(x) < 0; }

template <class T> __device__ T lesser(T x, T y) { return x < y || x != x || (x == y && sign_bit(x)) ? x : y; }

template <class T> __device__ T greater(T x, T y) { return x > y || x != x || (x == y && !sign_bit(x)) ? x : y; }

__device__ inline double math_min(double x, double y) { return is_infinite(x, -1) ? x : is_infinite(y, -1) ? y : lesser(x, y); }

__device__ inline double math_max(double x, double y) { return is_infinite(x, 1) ? x : is_infinite(y, 1) ? y : greater(x, y); }

__device__ inline double times_power(double x, i64 n) { return scalbn(x, int(n < -9999 ? -9999 : n > 9999 ? 9999 : n)); }

__device__ inline Pair sine_cosine(double x) { return {sin(x), cos(x)}; }

__device__ inline i64 bit_length(i64 x) { return 64 - __clzll(x); }

template <class T> __device__ u64 to_int64(T x) { return fabs(x) < T(0x1p63) ? u64(i64(x)) : 1ull << 63; }

template <class T> __device__ u64 to_int32(T x) { return fabs(x) < T(0x1p31) ? u64(int(x)) : ~0ull << 31; }

__device__ inline u64 to_unsigned(double x) { return x < 0x1p64 ? u64(x) : 1ull << 63; }

__device__ inline u64 quotient(u64 x, u64 y) { return i64(y) == -1 ? -x : u64(i64(x) / i64(y)); }

__device__ inline u64 modulus(u64 x, u64 y) { return i64(y) == -1 ? 0 : u64(i64(x) % i64(y)); }

__device__ inline Pair complex_conj(double re, double im) { return {re, -im}; }

__device__ inline double complex_phase(double re, double im) { return atan2(im, re); }

__device__ inline Pair complex_polar(double re, double im) { return {hypot(re, im), atan2(im, re)}; }

__device__ inline Pair complex_rect(double r, double angle) { return {r * cos(angle), r * sin(angle)}; }

__device__ inline Pair complex_exp(double re, double im) { return im == 0 ? Pair{exp(re), im} : complex_rect(exp(re), im); }

__device__ inline Pair complex_log(double re, double im) { return {log(hypot(re, im)), atan2(im, re)}; }

__device__ inline Pair complex_sin(double re, double im) { return {sin(re) * cosh(im), cos(re) * sinh(im)}; }

__device__ inline Pair complex_cos(double re, double im) { return {cos(re) * cosh(im), -sin(re) * sinh(im)}; }

__device__ inline Pair complex_sqrt(double re, double im) {
  if (re == 0 && im == 0) return {0, im};
  if (isinf(im)) return {fabs(im), im};
  // The larger part is t, and the other follows from 2 t u = im. The scaling keeps the sum in range.
  double scale = fmax(fabs(re), fabs(im)) > 1 ? 0.25 : 0x1p108;
  double t = sqrt((fabs(re * scale) + hypot(re * scale, im * scale)) / 2) / sqrt(scale);
  double u = fabs(im) / (2 * t);
  return re >= 0 ? Pair{t, copysign(u, im)} : Pair{u, copysign(t, im)};
}

__device__ inline Pair complex_quotient(double a, double b, double c, double d) {
  // (a + bi) / (c + di) by Smith's method, which does not square c or d.
  if (c == 0 && d == 0) return {a / c, b / c};
  if (fabs(c) >= fabs(d)) {
    double ratio = d / c, size = c + ratio * d;
    return {(a + b * ratio) / size, (b - a * ratio) / size};
  }
  double ratio = c / d, size = d + ratio * c;
  return {(a * ratio + b) / size, (b * ratio - a) / size};
}

template <class T> __device__ T shuffle(T x, i64 lane) { return __shfl_sync(0xffffffff, x, int(lane)); }

template <class T> struct Word {
  // The unsigned integer of T's size, which is what the card compares and swaps.
  template <int size, class = void> struct Of { using type = unsigned; };
  template <class V> struct Of<8, V> { using type = u64; };
  using type = typename Of<sizeof(T)>::type;
  __device__ static type bits(T x) { type w; memcpy(&w, &x, sizeof w); return w; }
  __device__ static T value(type w) { T x; memcpy(&x, &w, sizeof x); return x; }
};

template <class T> constexpr bool is_float{T(0.5) != 0};

template <class T> __device__ T atomic_swap(char *p, T x) {
  return Word<T>::value(atomicExch((typename Word<T>::type *)p, Word<T>::bits(x)));
}

template <class T> __device__ T atomic_cas(char *p, T expected, T x) {
  return Word<T>::value(atomicCAS((typename Word<T>::type *)p, Word<T>::bits(expected), Word<T>::bits(x)));
}

template <class T, class F> __device__ T atomic_retry(char *p, F change) {
  for (T old = *(volatile T *)p;;) {
    T found = atomic_cas<T>(p, old, change(old));
    if (Word<T>::bits(found) == Word<T>::bits(old)) return old;
    old = found;
  }
}

template <class T> __device__ T atomic_add(char *p, T x) {
  if constexpr (is_float<T>) return atomicAdd((T *)p, x);
  else return T(atomicAdd((typename Word<T>::type *)p, Word<T>::bits(x)));
}

template <class T> __device__ T atomic_min(char *p, T x) {
  if constexpr (is_float<T>) return atomic_retry<T>(p, [x](T old) { return lesser(old, x); });
  else return atomicMin((T *)p, x);
}

template <class T> __device__ T atomic_max(char *p, T x) {
  if constexpr (is_float<T>) return atomic_retry<T>(p, [x](T old) { return greater(old, x); });
  else return atomicMax((T *)p, x);
}
