// Elementwise functions, casts, gather and random numbers.

// Integers wrap around, which only unsigned arithmetic promises.
template <class T> INLINE auto ring(T x) { if constexpr (same<T, i64>) return (u64)x; else return x; }

namespace fn {
#define FUNCTION(name, parameters, ...) \
  struct name##_ { template <class T> static INLINE auto of parameters { __VA_ARGS__; } };
#define NAMESAKE(name) FUNCTION(name, (T x), return name(x))
NAMESAKE(conj) NAMESAKE(sqrt) NAMESAKE(exp) NAMESAKE(log) NAMESAKE(log1p) NAMESAKE(log2) NAMESAKE(log10)
NAMESAKE(expm1) NAMESAKE(sin) NAMESAKE(cos) NAMESAKE(tan) NAMESAKE(asin) NAMESAKE(acos) NAMESAKE(atan)
NAMESAKE(sinh) NAMESAKE(cosh) NAMESAKE(tanh) NAMESAKE(asinh) NAMESAKE(erf) NAMESAKE(floor) NAMESAKE(ceil)
FUNCTION(copy, (T x), return x)
FUNCTION(round, (T x), return rint(x))
FUNCTION(roundtf32, (T x), return isnan(x) ? x : __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1FFFu))
FUNCTION(roundhalf, (T x), return widen(narrow(x)))
FUNCTION(neg, (T x), return T(-ring(x)))
FUNCTION(abs, (T x), if constexpr (same<T, i64>) return x < 0 ? T(-ring(x)) : x; else return modulus(x))
FUNCTION(sign, (T x),
  if constexpr (is_complex<T>) {
    if (isinf(x.re) && !isinf(x.im)) return T{copysign(Real<T>(1), x.re), 0};
    if (isinf(x.im) && !isinf(x.re)) return T{0, copysign(Real<T>(1), x.im)};
    if (x == T{}) return T{};
    if (finite(x)) x = shifted(x, -ilogb(larger_part(x)));
    return T{x.re / modulus(x), x.im / modulus(x)};
  } else return x != x ? x : T((x > 0) - (x < 0)))

FUNCTION(add, (T x, T y), return T(ring(x) + ring(y)))
FUNCTION(sub, (T x, T y), return T(ring(x) - ring(y)))
FUNCTION(mul, (T x, T y), return T(ring(x) * ring(y)))
FUNCTION(div, (T x, T y), return x / y)
FUNCTION(pow, (T x, T y), return pow(x, y))
FUNCTION(atan2, (T x, T y), return atan2(x, y))
FUNCTION(mod, (T x, T y),
  T r;
  if constexpr (same<T, i64>) r = y == 0 || y == -1 ? 0 : x % y;
  else if (r = fmod(x, y); r == 0) return copysign(r, y);
  return r != 0 && (r < 0) != (y < 0) ? r + y : r)
FUNCTION(maximum, (T x, T y), return x >= y || x != x ? x : y)
FUNCTION(minimum, (T x, T y), return x <= y || x != x ? x : y)
FUNCTION(equal, (T x, T y), return x == y)
FUNCTION(notequal, (T x, T y), return !(x == y))
FUNCTION(less, (T x, T y), return x < y)
FUNCTION(lessequal, (T x, T y), return x <= y)
FUNCTION(muladd, (T x, T y, T z), return x * y + z)
FUNCTION(where, (bool c, T x, T y), return c ? x : y)
}  // namespace fn

template <class Fn, int Rank, class Out, class... In>
__global__ void map(Loops<Rank> loops, Strided<Out, Rank> out, Input<In, Rank>... in) {
  EACH(i, loops.count) {
    Place<Rank> place(loops, i);
    *out.at(place) = convert<Out>(Fn::of(in[place]...));
  }
}

// in does not move along the indexed axis, which has the given length and stride.
template <int Rank, class T>
__global__ void gather(Loops<Rank> loops, Strided<T, Rank> out, Strided<T, Rank> in, Strided<i64, Rank> indices,
                       i64 length, i64 stride) {
  EACH(i, loops.count) {
    Place<Rank> place(loops, i);
    i64 k = *indices.at(place);
    *out.at(place) = k >= 0 && k < length ? in.at(place)[k * stride] : T{};
  }
}

template <class T> __global__ void triangle(Stack<T> a, Part part, i64 diagonal) {
  EACH(e, a.size()) {
    i64 b, i, j;
    a.split(e, b, i, j);
    if (!within(part, j - i - diagonal)) a(b, i, j) = T{};
  }
}

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw.
template <class R> __global__ void random_numbers(R *out, i64 count, u64 seed, u64 counter, i64 normal) {
  EACH(i, count) {
    unsigned k0 = seed, k1 = seed >> 32, x0 = counter + i, x1 = counter + i >> 32, x2 = 0, x3 = 0;
    UNROLLED(turn, 0, 10) {
      u64 p = 0xD2511F53ull * x0, q = 0xCD9E8D57ull * x2;
      x0 = q >> 32 ^ x1 ^ k0, x1 = q, x2 = p >> 32 ^ x3 ^ k1, x3 = p;
      k0 += 0x9E3779B9, k1 += 0xBB67AE85;
    }
    double u = (((u64)x0 << 32 | x1) >> 11) * 0x1p-53, v = (((u64)x2 << 32 | x3) >> 11) * 0x1p-53;
    if (normal) out[i] = sqrt(-2 * log(1 - u)) * cos(6.283185307179586 * v);
    else if constexpr (same<R, float>) out[i] = (x0 >> 8) * 0x1p-24f;
    else out[i] = u;
  }
}

// Writes a few bytes that came as a parameter. Unlike an upload, it need not wait for the stream.
template <int Words> struct Bytes { u64 word[Words]; };
template <int Words> __global__ void poke(unsigned char *to, i64 count, Bytes<Words> from) {
  EACH(i, count) to[i] = from.word[i / 8] >> i % 8 * 8;
}
