
// This follows a user's source. It spells a kernel's parameter types as numbers
// in the name of a template instance, where the Go side can read them:
// 100 * kind + size, plus 1000 for a pointer to const or 2000 for another pointer.
#line 1 "signature"
namespace eigenpad {
template <class T> constexpr int code = sizeof(T) < 100 ? sizeof(T) : 0;
#define EIGENPAD_KIND(kind, T) template <> constexpr int code<T> = 100 * kind + sizeof(T);
#define EIGENPAD_INTEGER(T) EIGENPAD_KIND(2, signed T) EIGENPAD_KIND(3, unsigned T)
EIGENPAD_KIND(1, bool)
EIGENPAD_INTEGER(char) EIGENPAD_INTEGER(short) EIGENPAD_INTEGER(int) EIGENPAD_INTEGER(long) EIGENPAD_INTEGER(long long)
EIGENPAD_KIND(4, float) EIGENPAD_KIND(4, double) EIGENPAD_KIND(5, float2) EIGENPAD_KIND(5, double2)
template <> constexpr int code<void> = 600;
template <class T> constexpr int code<const T *> = 1000 + code<T> * (code<T> < 1000);
template <class T> constexpr int code<T *> = 2000 + code<T> * (code<T> < 1000);

template <int... Codes> struct List {};
template <class... A> __device__ List<code<A>...> parameters(void (*)(A...));
template <class List> __global__ void signature() {}
}  // namespace eigenpad
