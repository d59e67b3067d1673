// Fused formulas. fuse.go writes a struct Formula for each, whose members are its
// inputs, and which is called with a row and an item of that row to give one value.

template <class T, int Rows, int Items> struct Operand {
  Strided<T, Rows> rows;
  i64 stride[Items];
  INLINE T operator()(const Place<Rows> &row, const Place<Items> &item) const {
    const T *element = rows.at(row);
    UNROLLED(axis, 0, Items) element += item.index[axis] * stride[axis];
    return *element;
  }
};

// The compiler would join a product and the next step's sum into one instruction, which skips a rounding.
// Then sqrt(x*x - y*y) could be NaN where x equals y. It never does that to these intrinsics.
template <class T> INLINE T add_alone(T x, T y) {
  if constexpr (is_complex<T>) return {add_alone(x.re, y.re), add_alone(x.im, y.im)};
  else if constexpr (same<T, float>) return __fadd_rn(x, y);
  else if constexpr (same<T, double>) return __dadd_rn(x, y);
  else return fn::add_::of(x, y);
}

template <class T> INLINE T sub_alone(T x, T y) { return add_alone(x, fn::neg_::of(y)); }

template <class Formula, int Rows, class Out>
__global__ void fused_map(Loops<Rows> rows, Strided<Out, Rows> out, Formula formula) {
  const Place<1> only_item(Loops<1>{1, 1, {1}}, 0);
  EACH(i, rows.count) {
    Place<Rows> row(rows, i);
    *out.at(row) = formula(row, only_item);
  }
}

template <class Formula, class Fn, int Rows, int Items, class Out>
__global__ void fused_reduce(Loops<Rows> rows, Strided<Out, Rows> out, Formula formula, Loops<Items> items, Pass pass) {
  fold_rows<Fn>(rows, out, pass, [&](const Place<Rows> &row, i64 k) { return formula(row, Place<Items>(items, k)); });
}
