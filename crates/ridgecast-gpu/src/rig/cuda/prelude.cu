// WGSL's vectors and built-in functions in CUDA C++, and the functions through which the kernels reach memory.
// `translate.rs` puts the kernels after this. A name of theirs ends in an underscore.

#define INLINE __device__ __forceinline__
// Written out, since unrolling thousands of loops would take the compiler several times as long.
#define LANE(N, index, ...) if constexpr (index < N) { constexpr int lane = index; __VA_ARGS__; }
#define EACH(N, ...) LANE(N, 0, __VA_ARGS__) LANE(N, 1, __VA_ARGS__) LANE(N, 2, __VA_ARGS__) LANE(N, 3, __VA_ARGS__)

typedef unsigned int u32;
typedef unsigned long long u64;

// It also serves for a matrix's columns, and for arrays.
template <class T, int N> struct Vector {
    T lanes[N];
    INLINE T &operator[](u32 index) { return lanes[index]; }
    INLINE const T &operator[](u32 index) const { return lanes[index]; }
};

typedef Vector<float, 3> Column;
struct Matrix : Vector<Column, 3> {};

// A computed index would move the vector from registers to memory.
template <class T, int N> INLINE T pick(Vector<T, N> vector, u32 index) {
    T picked = vector[0];
    EACH(N, picked = index == u32(lane) ? vector[lane] : picked)
    return picked;
}

template <int N, class T> INLINE Vector<T, N> splat(T value) {
    Vector<T, N> result;
    EACH(N, result[lane] = value)
    return result;
}

#define UNARY(name) \
    template <class T, int N> INLINE Vector<T, N> name(Vector<T, N> one) { \
        EACH(N, one[lane] = name(one[lane])) \
        return one; \
    }

#define PREFIX(sign) \
    template <class T, int N> INLINE Vector<T, N> operator sign(Vector<T, N> one) { \
        EACH(N, one[lane] = sign one[lane]) \
        return one; \
    }

#define BINARY(name, Result, value) \
    template <class T, int N> INLINE Vector<Result, N> name(Vector<T, N> one, Vector<T, N> other) { \
        Vector<Result, N> result; \
        EACH(N, result[lane] = value) \
        return result; \
    }

#define INFIX(sign, Result) \
    BINARY(operator sign, Result, one[lane] sign other[lane]) \
    template <class T, int N> INLINE Vector<Result, N> operator sign(Vector<T, N> one, T other) { return one sign splat<N>(other); } \
    template <class T, int N> INLINE Vector<Result, N> operator sign(T one, Vector<T, N> other) { return splat<N>(one) sign other; }

PREFIX(-) PREFIX(~) PREFIX(!)
INFIX(+, T) INFIX(-, T) INFIX(*, T) INFIX(/, T) INFIX(&, T) INFIX(|, T) INFIX(^, T) INFIX(<<, T) INFIX(>>, T)
INFIX(==, bool) INFIX(!=, bool) INFIX(<, bool) INFIX(<=, bool) INFIX(>, bool) INFIX(>=, bool)

INLINE float Abs(float value) { return fabsf(value); }
INLINE float Floor(float value) { return floorf(value); }
INLINE float Sqrt(float value) { return sqrtf(value); }
INLINE float Sign(float value) { return float(value > 0.0f) - float(value < 0.0f); }
INLINE float Min(float one, float other) { return fminf(one, other); }
INLINE float Max(float one, float other) { return fmaxf(one, other); }
template <class T> INLINE T Min(T one, T other) { return one < other ? one : other; }
template <class T> INLINE T Max(T one, T other) { return one > other ? one : other; }
UNARY(Abs) UNARY(Floor)
BINARY(Min, T, Min(one[lane], other[lane]))
BINARY(Max, T, Max(one[lane], other[lane]))

template <class T> INLINE T Clamp(T value, T low, T high) { return Min(Max(value, low), high); }

template <class T> INLINE T Select(T rejected, T accepted, bool condition) { return condition ? accepted : rejected; }

template <class T, int N> INLINE Vector<T, N> Select(Vector<T, N> rejected, Vector<T, N> accepted, Vector<bool, N> condition) {
    EACH(N, rejected[lane] = condition[lane] ? accepted[lane] : rejected[lane])
    return rejected;
}

template <int N> INLINE bool Any(Vector<bool, N> conditions) {
    bool result = false;
    EACH(N, result |= conditions[lane])
    return result;
}

template <int N> INLINE bool All(Vector<bool, N> conditions) { return !Any(!conditions); }

template <int N> INLINE float Dot(Vector<float, N> one, Vector<float, N> other) {
    float sum = one[0] * other[0];
    EACH(N - 1, sum += one[lane + 1] * other[lane + 1])
    return sum;
}

template <int N> INLINE float Length(Vector<float, N> vector) { return sqrtf(Dot(vector, vector)); }

INLINE Column Cross(Column a, Column b) {
    return Column{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

INLINE Matrix matrix(Column x, Column y, Column z) { return Matrix{{{x, y, z}}}; }
INLINE Column times(Matrix axes, Column vector) { return axes[0] * vector[0] + axes[1] * vector[1] + axes[2] * vector[2]; }
INLINE Column times(Column vector, Matrix axes) { return Column{Dot(vector, axes[0]), Dot(vector, axes[1]), Dot(vector, axes[2])}; }
INLINE Matrix times(Matrix one, Matrix other) { return matrix(times(one, other[0]), times(one, other[1]), times(one, other[2])); }

INLINE u32 bits_of(float value) { return __float_as_uint(value); }
INLINE u32 bits_of(u32 value) { return value; }
INLINE u32 bits_of(int value) { return u32(value); }
template <class To> INLINE To from_bits(u32 bits) { return To(bits); }
template <> INLINE float from_bits<float>(u32 bits) { return __uint_as_float(bits); }

#define CAST(name, value) \
    template <class To, class T> INLINE To name(T one) { return value; } \
    template <class To, class T, int N> INLINE Vector<To, N> name(Vector<T, N> one) { \
        Vector<To, N> result; \
        EACH(N, result[lane] = name<To>(one[lane])) \
        return result; \
    }

CAST(convert, To(one))
CAST(bitcast, from_bits<To>(bits_of(one)))

typedef Vector<u32, 2> Pair;
typedef Vector<u32, 4> Quad;

// Each function here takes the place of the one with its name in the WGSL.
struct Bindings {
    const uint4 *heap;
    uint4 *own_quads;

    static INLINE Quad quad_of(uint4 words) { return Quad{words.x, words.y, words.z, words.w}; }
    INLINE Quad load_(u32 address) { return quad_of(__ldg(heap + address)); }
    INLINE u32 word_(u32 address, u32 index) { return __ldg((const u32 *)(heap + address) + index); }
    INLINE Quad own_(u32 address) { return quad_of(own_quads[address]); }
    INLINE void set_own_(u32 address, Quad quad) { own_quads[address] = uint4{quad[0], quad[1], quad[2], quad[3]}; }

    template <class Rows> INLINE u64 offset_of_(Rows rows, Pair place) {
        return (u64(rows.place_[1]) << 32 | rows.place_[0]) + u64(place[0]) * rows.place_[2] + u64(place[1]) * rows.place_[3];
    }
    template <class Rows> INLINE u32 read_byte_(Rows rows, Pair place) { return *(const unsigned char *)offset_of_(rows, place); }
    template <class Rows> INLINE u32 read_word_(Rows rows, Pair place, u32 index) { return ((const u32 *)offset_of_(rows, place))[index]; }
    template <class Rows> INLINE void write_word_(Rows rows, Pair place, u32 index, u32 bits) { ((u32 *)offset_of_(rows, place))[index] = bits; }

    // CUDA fuses products into sums, but reorders nothing.
    INLINE Column opaque_(Column value) { return value; }
    INLINE u32 anew_(u32 address) { asm volatile("" : "+r"(address)); return address; }
    INLINE u32 high_product_(u32 one, u32 other) { return __umulhi(one, other); }
    INLINE void report_ended_loops_() {}
};
