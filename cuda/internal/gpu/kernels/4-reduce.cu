// Reductions and sorting.

// A reducer lifts elements into states, merges states in any order, and finishes one.
namespace fn {
template <class State, class Merge> struct Folding {
  static INLINE State merge(State a, State b) { return Merge::of(a, b); }
  static INLINE State finish(State s) { return s; }
};
#define FOLDING(name, State, Merge, lifted) \
  template <class T> struct name##_ : Folding<State, Merge> { static INLINE State lift(T x, i64) { return lifted; } };
FOLDING(sum, T, add_, x) FOLDING(prod, T, mul_, x) FOLDING(max, T, maximum_, x) FOLDING(min, T, minimum_, x)
FOLDING(sumabs, Real<T>, add_, modulus(x))
FOLDING(maxabs, Real<T>, maximum_, modulus(x))

template <class T, bool largest> struct Extreme {
  struct State { T value; i64 index; };
  static INLINE State lift(T x, i64 index) { return {x, index}; }
  static INLINE bool beats(T x, T y) { return y == y && (x != x || (largest ? x > y : x < y)); }
  static INLINE State merge(State a, State b) {
    if (beats(a.value, b.value)) return a;
    if (beats(b.value, a.value)) return b;
    return a.index < b.index ? a : b;  // a tie goes to the first
  }
  static INLINE i64 finish(State s) { return s.index; }
};
template <class T> using argmax_ = Extreme<T, true>;
template <class T> using argmin_ = Extreme<T, false>;

// Blue's algorithm: small and large numbers are scaled, and summed apart.
template <class T> struct norm2_ {
  struct State { double small, middle, large; };
  static INLINE State square(double x) {
    if (fabs(x) > 0x1p480) return {0, 0, abs2(x * 0x1p-600)};
    if (fabs(x) < 0x1p-480) return {abs2(x * 0x1p600), 0, 0};
    return {0, x * x, 0};
  }
  static INLINE State lift(T x, i64) {
    if constexpr (same<Real<T>, float>) return {0, abs2(convert<Complex<double>>(x)), 0};
    else return merge(square(re(x)), square(im(x)));
  }
  static INLINE State merge(State a, State b) { return {a.small + b.small, a.middle + b.middle, a.large + b.large}; }
  static INLINE Real<T> finish(State s) {
    if (isnan(s.middle)) return s.middle;
    return hypot(hypot(sqrt(s.large) * 0x1p600, sqrt(s.middle)), sqrt(s.small) * 0x1p-600);
  }
};
}  // namespace fn

constexpr int reduce_threads = 256;

// One pass over every row of `length` items, which are element(row, k) or,
// if there is `from`, an earlier pass's states. A team of `lanes` threads folds
// `span` items, and leaves a state in `to` or, in the last pass, the result.
// No thread sums a long run by itself, which keeps the error small.
struct Pass {
  i64 length, span, lanes, lanes_adjacent;
  const void *from;
  void *to;
};

template <class F, int Rank, class Out, class Element>
INLINE void fold_rows(const Loops<Rank> &rows, const Strided<Out, Rank> &out, const Pass &pass, Element element) {
  using State = decltype(F::lift({}, 0));
  const i64 length = pass.length, span = pass.span, lanes = pass.lanes, lanes_adjacent = pass.lanes_adjacent;
  static_assert(sizeof(State) <= 32);
  __shared__ State states[reduce_threads];
  int teams = reduce_threads / lanes, me = threadIdx.x;
  int lane = lanes_adjacent ? me % (int)lanes : me / teams, team = lanes_adjacent ? me / (int)lanes : me % teams;
  i64 parts = (length + span - 1) / span, pieces = rows.count * parts;
  for (i64 base = (i64)blockIdx.x * teams; base < pieces; base += (i64)gridDim.x * teams) {
    i64 piece = base + team, part = piece / rows.count, row = piece - part * rows.count;
    i64 start = part * span, items = piece < pieces ? min(span, length - start) : 0;
    Place<Rank> place(rows, row);
    if (lane < items) {
      const State *earlier = (const State *)pass.from;  // the states that the pass before left, if there was one
      auto item = [&](i64 k) { return earlier ? earlier[k * rows.count + row] : F::lift(element(place, k), k); };
      State state = item(start + lane);
      for (i64 k = lane + lanes; k < items; k += lanes) state = F::merge(state, item(start + k));
      states[me] = state;
    }
    for (int gap = lanes / 2; gap > 0; gap /= 2) {
      __syncthreads();
      int partner = me + gap * (lanes_adjacent ? 1 : teams);
      if (lane < gap && lane + gap < items) states[me] = F::merge(states[me], states[partner]);
    }
    if (lane == 0 && items > 0) {
      if (pass.to) ((State *)pass.to)[piece] = states[me];
      else *out.at(place) = F::finish(states[me]);
    }
    __syncthreads();
  }
}

template <template <class> class Fn, int Rank, class Out, class T>
__global__ void reduce(Loops<Rank> rows, Strided<Out, Rank> out, Strided<T, Rank> in, i64 stride, Pass pass) {
  fold_rows<Fn<T>>(rows, out, pass, [&](const Place<Rank> &row, i64 k) { return in.at(row)[k * stride]; });
}

// An integer that orders as x does, with the zeros equal and NaN last.
template <class T> INLINE u64 sort_key(T x, bool descending) {
  u64 key;
  if constexpr (same<T, i64> || same<T, bool>) {
    key = (u64)x ^ 1ull << 63;
  } else {
    if (isnan(x)) return ~0ull;
    key = __double_as_longlong(x == 0 ? 0.0 : (double)x);
    key = key >> 63 ? ~key : key | 1ull << 63;
  }
  return descending ? ~key : key;
}

// A stable merge sort in which every element works out its own place. This sorts
// runs of `width` by counting; `in` is one matrix.
template <class T> __global__ void sort_runs(Stack<T> in, i64 width, i64 descending, u64 *keys, i64 *indices) {
  EACH(e, in.size()) {
    i64 row = e / in.n, j = e - row * in.n, start = j - j % width, place = e - j + start;
    u64 key = sort_key(in(0, row, j), descending);
    for (i64 k = start; k < min(start + width, in.n); k++) {
      u64 other = sort_key(in(0, row, k), descending);
      place += other < key || (other == key && k < j);
    }
    keys[place] = key, indices[place] = j;
  }
}

// Merges neighbouring runs of `width`, in rows of n, by binary search.
template <class Key>
__global__ void merge_runs(i64 count, i64 n, i64 width, const Key *keys, const i64 *indices,
                           Key *merged_keys, i64 *merged_indices) {
  EACH(e, count) {
    i64 j = e % n, start = j - j % (2 * width);
    bool second = j - start >= width;
    const Key *row = keys + (e - j), key = row[j];
    i64 sibling = second ? start : min(start + width, n), low = sibling, high = min(sibling + width, n);
    while (low < high) {
      i64 middle = (low + high) / 2;
      if (row[middle] < key || (second && row[middle] == key)) low = middle + 1;
      else high = middle;
    }
    i64 place = e - (second ? width : 0) + (low - sibling);
    merged_keys[place] = key, merged_indices[place] = indices[e];
  }
}
