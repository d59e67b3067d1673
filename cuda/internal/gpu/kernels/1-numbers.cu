// Element types and their arithmetic. These files are compiled as one program,
// in the order of their names, with no headers. Every kernel is a template, so
// that only the instance asked for is built, and every parameter is made of
// 8-byte words, which is how the Go side packs them.

#define INLINE __device__ __forceinline__

using i64 = long long;
using u64 = unsigned long long;

template <class R> struct alignas(2 * sizeof(R)) Complex { R re, im; };
struct Half { unsigned short bits; };

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> struct Parts { using Real = T; };
template <class R> struct Parts<Complex<R>> { using Real = R; };
template <class T> using Real = typename Parts<T>::Real;
template <class T> constexpr bool is_complex = !same<T, Real<T>>;

template <class R> INLINE R infinity() { return __uint_as_float(0x7F800000); }
template <class R> INLINE R not_a_number() { return __uint_as_float(0x7FC00000); }

template <class T> INLINE Real<T> re(T x) { if constexpr (is_complex<T>) return x.re; else return x; }
template <class T> INLINE Real<T> im(T x) { if constexpr (is_complex<T>) return x.im; else return 0; }
template <class T> INLINE T make(Real<T> re, Real<T> im = 0) { if constexpr (is_complex<T>) return {re, im}; else return re; }
template <class T> INLINE T conj(T x) { return make<T>(re(x), -im(x)); }
template <class T> INLINE bool finite(T x) { return isfinite(re(x)) && isfinite(im(x)); }
template <class T> INLINE Real<T> abs2(T x) { if constexpr (is_complex<T>) return x.re * x.re + x.im * x.im; else return x * x; }
template <class T> INLINE Real<T> modulus(T x) { if constexpr (is_complex<T>) return hypot(x.re, x.im); else return fabs(x); }
template <class T> INLINE Real<T> larger_part(T x) { return fmax(fabs(re(x)), fabs(im(x))); }
template <class T> INLINE T shifted(T x, int by) { return make<T>(scalbn(re(x), by), scalbn(im(x), by)); }

#define COMPLEX template <class R> INLINE Complex<R>
COMPLEX operator-(Complex<R> a) { return {-a.re, -a.im}; }
COMPLEX operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
COMPLEX operator-(Complex<R> a, Complex<R> b) { return {a.re - b.re, a.im - b.im}; }
COMPLEX operator*(Complex<R> a, Complex<R> b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
COMPLEX operator*(R a, Complex<R> b) { return {a * b.re, a * b.im}; }
template <class R> INLINE bool operator==(Complex<R> a, Complex<R> b) { return a.re == b.re && a.im == b.im; }

// Smith's division.
COMPLEX operator/(Complex<R> a, Complex<R> b) {
  if (b.re == 0 && b.im == 0) return {a.re / b.re, a.im / b.re};
  if (fabs(b.re) >= fabs(b.im)) {
    R ratio = b.im / b.re, d = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / d, (a.im - a.re * ratio) / d};
  }
  R ratio = b.re / b.im, d = b.im + b.re * ratio;
  return {(a.re * ratio + a.im) / d, (a.im * ratio - a.re) / d};
}

COMPLEX sqrt(Complex<R> z) {
  if (isinf(z.im)) return {infinity<R>(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  int half = finite(z) ? ilogb(larger_part(z)) / 2 : 0;
  Complex<R> scaled = shifted(z, -2 * half);
  R large = scalbn(sqrt((fabs(scaled.re) + modulus(scaled)) / 2), half), small = fabs(z.im) / (2 * large);
  if (z.re >= 0) return {large, copysign(small, z.im)};
  return {small, copysign(large, z.im)};
}

// x·y, in which an exact zero outweighs an overflow.
template <class R> INLINE R times(R x, R y) { return x == 0 ? x * copysign(R(1), y) : y == 0 ? y * copysign(R(1), x) : x * y; }

COMPLEX exp(Complex<R> z) {
  if (z.im == 0) return {exp(z.re), z.im};
  if (isinf(z.re) && !isfinite(z.im)) return z.re < 0 ? Complex<R>{0, 0} : Complex<R>{z.re, not_a_number<R>()};
  R whole = exp(z.re), root = exp(z.re / 2), c = cos(z.im), s = sin(z.im);
  if (isinf(whole)) return {root * c * root, root * s * root};
  return {whole * c, whole * s};
}

COMPLEX log(Complex<R> z) {
  R large = larger_part(z), small = fmin(fabs(z.re), fabs(z.im)), angle = atan2(z.im, z.re);
  if (!finite(z) || large == 0) return {log(modulus(z)), angle};
  if (large > R(0.7) && large < R(1.5)) return {log1p((large - 1) * (large + 1) + small * small) / 2, angle};
  return {log(large) + log1p(abs2(small / large)) / 2, angle};
}

COMPLEX sin(Complex<R> z) { return {times(sin(z.re), cosh(z.im)), times(cos(z.re), sinh(z.im))}; }
COMPLEX cos(Complex<R> z) { return {times(cos(z.re), cosh(z.im)), -times(sin(z.re), sinh(z.im))}; }

// Kahan's form, from "Branch cuts for complex elementary functions".
COMPLEX tanh(Complex<R> z) {
  if (z.im == 0) return {tanh(z.re), z.im};
  if (fabs(z.re) > 20) return {copysign(R(1), z.re), isinf(z.re) && !isfinite(z.im) ? 0 : 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re))};
  R t = tan(z.im), beta = 1 + t * t, s = sinh(z.re), d = 1 + beta * s * s;
  return {beta * sqrt(1 + s * s) * s / d, t / d};
}

INLINE Complex<double> pow(Complex<double> z, Complex<double> w) {
  Complex<double> one = {1, 0}, product = z;
  if (w.re == 0 && w.im == 0) return one;
  if (z.re == 0 && z.im == 0 && w.re > 0) return {0, 0};
  if (w.im != 0 || w.re != rint(w.re) || fabs(w.re) >= 100) return exp(w * log(z));
  for (int n = fabs(w.re), bit = ilogb(w.re) - 1; bit >= 0; bit--) {
    product = product * product;
    if (n >> bit & 1) product = product * z;
  }
  return w.re < 0 ? one / product : product;
}

// A power magnifies rounding errors, and may overflow on the way to a small result.
template <class R> INLINE Complex<R> pow(Complex<R> z, Complex<R> w) {
  Complex<double> wide = pow(Complex<double>{z.re, z.im}, Complex<double>{w.re, w.im});
  return {R(wide.re), R(wide.im)};
}

INLINE float widen(Half h) {
  unsigned exponent = h.bits >> 10 & 31, fraction = h.bits & 1023;
  float size = exponent == 0 ? fraction * 0x1p-24f : __uint_as_float((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return h.bits >> 15 ? -size : size;
}

template <class R> INLINE Half narrow(R x) {
  int sign = copysign(R(1), x) < 0 ? 0x8000 : 0;
  if (!(fabs(x) < 65520)) return {(unsigned short)(sign | (isnan(x) ? 0x7E00 : 0x7C00))};
  int exponent = max(ilogb(x), -14);
  return {(unsigned short)(sign | ((exponent + 14 << 10) + (int)rint(scalbn(fabs(x), 10 - exponent))))};
}

template <class To, class From> INLINE To convert(From x) {
  if constexpr (same<To, From>) return x;
  else if constexpr (same<From, Half>) return convert<To>(widen(x));
  else if constexpr (same<To, bool>) return re(x) != 0 || im(x) != 0;
  else if constexpr (same<To, Half> && same<Real<From>, float>) return narrow(re(x));
  else if constexpr (same<To, Half>) return narrow((double)re(x));
  else if constexpr (same<To, i64> && !same<From, bool> && !same<From, int>)
    return isnan(re(x)) ? 0 : re(x) >= 0x1p63f ? 0x7FFFFFFFFFFFFFFF : re(x) <= -0x1p63f ? -0x7FFFFFFFFFFFFFFF - 1 : (i64)re(x);
  else return make<To>(re(x), im(x));
}
