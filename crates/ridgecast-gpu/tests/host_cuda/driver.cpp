// A stand-in for CUDA's driver and NVRTC, which compiles the real kernels for the host and runs them there.
//
// It has two cards, whose memory is the host's. It refuses what a real driver would: a call without a context, a copy
// outside an allocation, and a wait, a copy or an allocation while a graph is captured. `build` compiles it.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <unistd.h>
#include <vector>

typedef unsigned long long Address;
enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, INVALID_CONTEXT = 201, NOT_FOUND = 500, CAPTURE_UNSUPPORTED = 900 };

struct Allocation { size_t bytes; int card; };
struct Function { void *module, *kernel; };
typedef std::vector<std::function<void()>> Graph;

static std::mutex lock;
static std::map<Address, Allocation> allocations;
static thread_local std::vector<size_t> contexts;
static thread_local Graph *capture;
static thread_local size_t captured_stream;
static std::atomic<size_t> last_stream, slow_calls, most_bytes{size_t(-1)};

static const Allocation *holder(Address address, size_t bytes) {
    std::lock_guard guard(lock);
    auto found = allocations.upper_bound(address);
    if (found == allocations.begin()) return nullptr;
    --found;
    return address + bytes <= found->first + found->second.bytes ? &found->second : nullptr;
}

static Address allocate(size_t bytes, int card) {
    void *memory = aligned_alloc(256, (bytes + 255) / 256 * 256);
    memset(memory, 0xcd, bytes);
    std::lock_guard guard(lock);
    allocations[(Address)memory] = {bytes, card};
    return (Address)memory;
}

// Every call that waits, copies or allocates.
static int slow() {
    slow_calls++;
    return contexts.empty() ? INVALID_CONTEXT : capture ? CAPTURE_UNSUPPORTED : 0;
}

static int copy(void *target, const void *source, size_t bytes, bool is_valid) {
    if (int status = slow()) return status;
    if (is_valid) memcpy(target, source, bytes);
    return is_valid ? 0 : INVALID_VALUE;
}

extern "C" {

// For the tests.
size_t mock_slow_calls() { return slow_calls; }
size_t mock_last_stream() { return last_stream; }
void mock_limit_allocations(size_t bytes) { most_bytes = bytes; }

int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuGetErrorString(int status, const char **text) { return *text = status == CAPTURE_UNSUPPORTED ? "operation not permitted when stream is capturing" : nullptr, 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDeviceGetName(char *name, int room, int) { return snprintf(name, room, "host"), 0; }
int cuDeviceGetAttribute(int *value, int attribute, int) { return *value = attribute == 75 ? 9 : 0, 0; }
int cuDevicePrimaryCtxRetain(size_t *context, int device) { return *context = device + 1, 0; }
int cuCtxPushCurrent_v2(size_t context) { return contexts.push_back(context), 0; }
int cuCtxPopCurrent_v2(size_t *context) { return *context = contexts.back(), contexts.pop_back(), 0; }
int cuCtxSynchronize() { return slow(); }
int cuThreadExchangeStreamCaptureMode(int *) { return 0; }
int cuStreamIsCapturing(size_t stream, int *state) { return *state = capture && stream == captured_stream, 0; }
int cuStreamCreate(size_t *stream, unsigned) { return *stream = (size_t) new char, 0; }
int cuStreamBeginCapture_v2(size_t stream, int) { return capture = new Graph, captured_stream = stream, 0; }
int cuStreamEndCapture(size_t, Graph **graph) { return *graph = capture, capture = nullptr, 0; }
int cuGraphInstantiateWithFlags(Graph **ready, Graph *graph, unsigned long long) { return *ready = graph, 0; }

int cuGraphLaunch(Graph *graph, size_t) {
    for (auto &launch : *graph) launch();
    return 0;
}

int cuMemAlloc_v2(Address *address, size_t bytes) {
    if (int status = slow()) return status;
    if (bytes == 0 || bytes > most_bytes) return bytes ? OUT_OF_MEMORY : INVALID_VALUE;
    return *address = allocate(bytes, contexts.back() - 1), 0;
}

int cuMemFree_v2(Address address) {
    slow_calls++;
    std::lock_guard guard(lock);
    // So that a graph that still reads it goes wrong.
    explicit_bzero((void *)address, allocations.at(address).bytes);
    allocations.erase(address);
    return free((void *)address), 0;
}

int cuMemcpyHtoD_v2(Address target, const void *source, size_t bytes) { return copy((void *)target, source, bytes, holder(target, bytes)); }
int cuMemcpyDtoH_v2(void *target, Address source, size_t bytes) { return copy(target, (void *)source, bytes, holder(source, bytes)); }
int cuMemcpyDtoD_v2(Address target, Address source, size_t bytes) { return copy((void *)target, (void *)source, bytes, holder(target, bytes) && holder(source, bytes)); }

int cuPointerGetAttribute(void *value, int attribute, Address address) {
    const Allocation *found = holder(address, 1);
    return found && attribute == 9 ? (*(int *)value = found->card, 0) : INVALID_VALUE;
}

// The image is the source itself. Products are fused into sums, as on a card. The result is kept beside this library.
int cuModuleLoadData(void **module, const void *image) {
    if (int status = slow()) return status;
    Dl_info own;
    dladdr((void *)cuInit, &own);
    std::string source = (const char *)image, folder = std::filesystem::path(own.dli_fname).parent_path();
    std::string name = folder + "/" + std::to_string(std::hash<std::string>()(source)), draft = name + "-" + std::to_string(gettid());
    if (!std::filesystem::exists(name + ".so")) {
        std::ofstream(draft + ".cu") << source;
        std::string command = "c++ -x c++ -std=c++17 -O1 -march=native -ffp-contract=fast -fexpensive-optimizations -fPIC -shared '-DSOURCE=\"" +
            draft + ".cu\"' '" + folder + "/kernel.h' -o '" + draft + "'";
        if (system(command.c_str())) return INVALID_IMAGE;
        std::filesystem::rename(draft + ".cu", name + ".cu");
        std::filesystem::rename(draft, name + ".so");
    }
    return (*module = dlopen((name + ".so").c_str(), RTLD_NOW)) ? 0 : INVALID_IMAGE;
}

int cuModuleGetFunction(Function **function, void *module, const char *name) {
    *function = new Function{module, dlsym(module, name)};
    return (*function)->kernel ? 0 : NOT_FOUND;
}

int cuLaunchKernel(Function *function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned, size_t stream, void **arguments, void **) {
    if (contexts.empty() || blocks == 0) return INVALID_VALUE;
    if (capture && stream != captured_stream) return CAPTURE_UNSUPPORTED;
    auto run = (void (*)(void *, unsigned, unsigned, const void *, Address, Address))dlsym(function->module, "run");
    std::string job((char *)arguments[0], *(size_t *)dlsym(function->module, "job_bytes"));
    auto launch = [=, heap = *(Address *)arguments[1], own = *(Address *)arguments[2]] { run(function->kernel, blocks, threads, job.data(), heap, own); };
    last_stream = stream;
    capture ? capture->push_back(launch) : launch();
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int *known) { return *known = 90, 0; }
int nvrtcCreateProgram(std::string **program, const char *source, const char *, int, const char *const *, const char *const *) { return *program = new std::string(source), 0; }
int nvrtcCompileProgram(std::string *, int, const char *const *) { return 0; }
int nvrtcGetCUBINSize(std::string *program, size_t *bytes) { return *bytes = program->size() + 1, 0; }
int nvrtcGetCUBIN(std::string *program, char *image) { return strcpy(image, program->c_str()), 0; }
int nvrtcGetPTXSize(std::string *, size_t *) { return 1; }
int nvrtcGetPTX(std::string *, char *) { return 1; }
int nvrtcGetProgramLogSize(std::string *, size_t *) { return 1; }
int nvrtcGetProgramLog(std::string *, char *) { return 1; }
int nvrtcDestroyProgram(std::string **program) { return delete *program, 0; }
}
