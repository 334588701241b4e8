// What the CUDA source needs in order to compile as plain C++. Each thread of a launch is then one call.

#include <math.h>
#include <string.h>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)

struct alignas(16) uint4 { unsigned x, y, z, w; };
struct Index { unsigned x; };
static thread_local Index blockIdx, threadIdx;

template <class T> T __ldg(const T *address) { return *address; }
inline unsigned __umulhi(unsigned one, unsigned other) { return (unsigned long long)one * other >> 32; }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

#include SOURCE

extern "C" const size_t job_bytes = sizeof(Job_);

extern "C" void run(void (*kernel)(Job_, const uint4 *, uint4 *), unsigned blocks, unsigned threads, const void *job, const uint4 *heap, uint4 *own) {
    Job_ copy;
    memcpy(&copy, job, sizeof copy);
    // Backward, since a kernel must not count on any order.
    for (blockIdx.x = blocks; blockIdx.x--;)
        for (threadIdx.x = threads; threadIdx.x--;) kernel(copy, heap, own);
}
