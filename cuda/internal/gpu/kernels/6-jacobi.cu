// The Hermitian eigenproblem for tiny matrices, one to a thread, by the cyclic
// Jacobi method (Golub and Van Loan, section 8.5).
//
// Every index is known when compiling, so the matrices can live in registers.
// The order is round-robin: a round rotates fixed, disjoint pairs of positions
// and then shifts the positions by one. Only one round is unrolled, which keeps
// the code small.

template <class T, int N> struct Hermitian {
  Real<T> diagonal[N];
  T lower[N][N];  // only i > j is used
  INLINE T get(int i, int j) const { return i > j ? lower[i][j] : conj(lower[j][i]); }
  INLINE void set(int i, int j, T x) { if (i > j) lower[i][j] = x; else lower[j][i] = conj(x); }
  INLINE Real<T> off_diagonal() const {
    Real<T> sum = 0;
    UNROLLED(i, 1, N) UNROLLED(j, 0, i) sum += abs2(lower[i][j]);
    return 2 * sum;
  }
};

template <class T, int N, bool Vectors> INLINE void annihilate(Hermitian<T, N> &a, T (&v)[N][N], int p, int q) {
  using R = Real<T>;
  T x = a.get(p, q);
  R square = abs2(x), gap = a.diagonal[q] - a.diagonal[p];
  // The largest entry is about 1, so what is dropped here is far below rounding.
  R negligible = same<R, float> ? 1e-30 : 1e-290;
  R t = square < negligible ? 0 : copysign(R(2), gap) / (fabs(gap) + sqrt(gap * gap + 4 * square));  // the tangent over |x|
  R shift = t * square, c = 1 / sqrt(1 + t * shift);
  T s = (t * c) * x;
  a.diagonal[p] -= shift, a.diagonal[q] += shift;
  a.set(p, q, T{});
  UNROLLED(k, 0, N) {
    if (k != p && k != q) {
      T y = a.get(k, p), z = a.get(k, q);
      a.set(k, p, c * y - conj(s) * z), a.set(k, q, s * y + c * z);
    }
    if (Vectors) {
      T y = v[k][p], z = v[k][q];
      v[k][p] = c * y - conj(s) * z, v[k][q] = s * y + c * z;
    }
  }
}

// `failed` gets the first matrix that does not converge, if that is less than it holds.
template <class T, int N, bool Vectors>
__global__ void __launch_bounds__(64, 1) jacobi(T *matrices, Real<T> *values, i64 count, double tolerance, i64 sweeps, u64 *failed) {
  using R = Real<T>;
  constexpr int ring = N % 2 ? N : N - 1;  // with N even, the last position stays
  EACH(b, count) {
    T *matrix = matrices + b * N * N, v[N][N];
    Hermitian<T, N> a;
    R largest = 0, norm = 0;
    UNROLLED(j, 0, N) UNROLLED(i, j, N) {
      T x = matrix[i + j * N];
      if (i == j) a.diagonal[i] = re(x); else a.lower[i][j] = x;
      largest = fmax(largest, larger_part(x));
    }
    // Two factors, since one power of two cannot span the range of denormals.
    int exponent = largest > 0 ? ilogb(largest) : 0;
    R first = scalbn(R(1), -exponent / 2), second = scalbn(R(1), exponent / 2 - exponent);
    UNROLLED(i, 0, N) {
      a.diagonal[i] = second * (first * a.diagonal[i]);
      norm += abs2(a.diagonal[i]);
      UNROLLED(j, 0, i) a.lower[i][j] = second * (first * a.lower[i][j]);
      UNROLLED(j, 0, N) v[i][j] = make<T>(i == j);
    }
    R target = R(tolerance * tolerance) * (norm + a.off_diagonal());

    for (i64 sweep = 0; sweep < sweeps && a.off_diagonal() > target; sweep++) {
      _Pragma("unroll 1") for (int turn = 0; turn < ring; turn++) {
        if (ring < N) annihilate<T, N, Vectors>(a, v, 0, N - 1);
        UNROLLED(p, 1, (ring + 1) / 2) annihilate<T, N, Vectors>(a, v, p, ring - p);
        auto next = [](int i) { return i < ring ? (i + 1) % ring : i; };
        Hermitian<T, N> old = a;
        UNROLLED(i, 0, N) {
          a.diagonal[i] = old.diagonal[next(i)];
          UNROLLED(j, 0, i) a.lower[i][j] = old.get(next(i), next(j));
          T leaving = v[i][0];
          UNROLLED(j, 1, ring) v[i][j - 1] = v[i][j];
          v[i][ring - 1] = leaving;
        }
      }
    }
    if (!(a.off_diagonal() <= target)) atomicMin(failed, (u64)b);

    UNROLLED(j, 0, N) {
      int rank = 0;
      UNROLLED(k, 0, N) rank += a.diagonal[k] < a.diagonal[j] || (a.diagonal[k] == a.diagonal[j] && k < j);
      values[b * N + rank] = scalbn(a.diagonal[j], exponent);
      if (Vectors) UNROLLED(i, 0, N) matrix[i + rank * N] = v[i][j];
    }
  }
}
