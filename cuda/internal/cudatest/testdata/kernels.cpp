// Kernels. Real NVRTC compiles each program, for its verdict and its symbol
// names. The image handed back is the source, which the host's compiler then
// builds, to run with one fibre per thread.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <regex>

#include "double.h"
#include "launch.h"

namespace {
struct Program {
  nvrtcProgram real;
  std::string source;
  std::vector<std::string> names;
};

void *nvrtc(const char *name) {
  static void *library = dlopen(NVRTC, RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library, "the real NVRTC does not load");
  return dlsym(library, name);
}
#define REAL(name, ...) \
  if (int status = ((decltype(&name))nvrtc(#name))(__VA_ARGS__)) throw Status { \
      status \
    }

Program &program(nvrtcProgram handle) { return *(Program *)object(handle, "program")->payload; }

const std::string magic = "// host image:";

std::string host_source(const Program &p) {
  static const std::regex dynamic(
      R"(extern\s+__shared__\s+(?:__align__\(\d+\)\s+)?([\w:<> ]+?)\s+(\w+)\s*\[\s*\]\s*;)");
  std::string text = (p.source.find("extern __shared__") == std::string::npos
                          ? p.source
                          : std::regex_replace(p.source, dynamic, "$1 *$2 = ($1 *)machine->shared;"));
  text += "\nKernel all_kernels[] = {";
  for (auto &name : p.names) text += "describe<" + name + ">(), ";
  return text + "};\n";
}

// The first line lists the symbols, in the order of all_kernels.
std::string image(const Program &p) {
  std::string head = magic;
  for (auto &name : p.names) {
    const char *lowered;
    REAL(nvrtcGetLoweredName, p.real, name.c_str(), &lowered);
    head += std::string(" ") + lowered;
  }
  return head + " \n" + host_source(p);
}

// Returns the path, less its extension, of the library or else of the compiler's log.
std::string build(const std::string &text) {
  std::string stem = BUILD_DIR "/kernel-" + std::to_string(std::hash<std::string>()(text)),
              mine = stem + "-" + std::to_string(getpid());
  if (access((stem + ".so").c_str(), R_OK) == 0) return stem;
  std::ofstream(mine + ".cpp") << text;
  // Undefined behaviour traps: a misaligned load or an overflowing index would not on x86.
  std::string command =
      "g++ -std=c++17 -Og -w -fPIC -shared -nostartfiles -nodefaultlibs -fno-exceptions -fno-threadsafe-statics "
      "-fno-gnu-unique -fno-strict-aliasing"
      " -fsanitize=alignment,signed-integer-overflow,bounds,shift,integer-divide-by-zero "
      "-fsanitize-undefined-trap-on-error"
      " -include '" BUILD_DIR "/device.h' '" +
      mine + ".cpp' -o '" + mine + ".so' -lm -lc -lgcc 2>'" + stem + ".log'";
  if (system(command.c_str()) == 0)
    rename((mine + ".so").c_str(), (stem + ".so").c_str()), unlink((stem + ".log").c_str());
  unlink((mine + ".cpp").c_str());
  return stem;
}

struct Module {
  std::string symbols;
  const Kernel *kernels;
};

// Saves the callee-saved registers and the stack pointer, and resumes another.
extern "C" void switch_stack(void **save, void *resume);
asm(R"(.text
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi); mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret)");

constexpr size_t stack_bytes = 64 << 10, max_shared = 48 << 10, max_threads = 1024;
struct Fibre {
  void *stack;
  int barrier;  // the line it waits at; 0 before the start, -1 after the end
} fibres[max_threads], *running;
void *scheduler;
Machine machine;
const Kernel *launched;
const char *parameters;

void pause_at(int line) {
  running->barrier = line;
  switch_stack(&running->stack, scheduler);
}

void fibre_main() {
  launched->run(&machine, parameters);
  pause_at(-1);
}

char *guarded(size_t bytes) {
  char *p = (char *)mmap(nullptr, bytes + 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
  mprotect(p, bytes, PROT_READ | PROT_WRITE);
  return p;
}

Dim place(size_t i, Dim in) { return {unsigned(i % in.x), unsigned(i / in.x % in.y), unsigned(i / in.x / in.y)}; }

// Runs each thread of a warp to the block's next barrier, through any shuffles on the way.
void run_warp(size_t first, size_t lanes, bool descending) {
  for (bool again = false, meeting = true; meeting; again = true) {
    meeting = false;
    for (size_t i = 0; i < lanes; i++) {
      size_t t = first + (descending ? lanes - 1 - i : i);
      running = &fibres[t];
      if (again && running->barrier != warp_meeting) continue;
      machine.thread = place(t, machine.block_size);
      switch_stack(&scheduler, running->stack);
      meeting |= running->barrier == warp_meeting;
    }
  }
}

// Each thread runs alone from one barrier to the next, in ascending or
// descending order. A missing barrier shows in at least one of the two.
void run_block(size_t threads, bool descending) {
  static char *stacks[max_threads];
  for (size_t t = 0; t < threads; t++) {
    if (!stacks[t]) stacks[t] = guarded(stack_bytes);
    void **top = (void **)(stacks[t] + stack_bytes - t % 64 * 64) - 2;  // staggered, for the cache's sake
    top[0] = (void *)fibre_main;
    fibres[t] = {top - 6, 0};
  }
  do {
    size_t warps = (threads + 31) / 32;
    for (size_t i = 0; i < warps; i++) {
      size_t first = 32 * (descending ? warps - 1 - i : i);
      run_warp(first, std::min<size_t>(32, threads - first), descending);
    }
    for (size_t t = 1; t < threads; t++)
      REQUIRE(fibres[t].barrier == fibres[0].barrier, "the threads of a block do not meet at one barrier");
  } while (fibres[0].barrier != -1);
}
}  // namespace

#define COMPILER(...) ENTRY(Compiler, nvrtcResult, __VA_ARGS__)
#define BOUND(...) ENTRY(Context, CUresult, __VA_ARGS__)

nvrtcResult nvrtcVersion(int *major, int *minor) COMPILER(REAL(nvrtcVersion, major, minor))
nvrtcResult nvrtcGetNumSupportedArchs(int *count) COMPILER(REAL(nvrtcGetNumSupportedArchs, count))
nvrtcResult nvrtcGetSupportedArchs(int *list) COMPILER(REAL(nvrtcGetSupportedArchs, list))

nvrtcResult nvrtcCreateProgram(nvrtcProgram *handle, const char *source, const char *name, int count,
                               const char *const *headers, const char *const *includes) COMPILER(
  nvrtcProgram real;
  REAL(nvrtcCreateProgram, &real, source, name, count, headers, includes);
  Object *o = create("program");
  o->device = -1;
  o->payload = new Program{real, source, {}};
  *handle = (nvrtcProgram)o;
)
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) COMPILER(
  REAL(nvrtcDestroyProgram, &program(*handle).real);
  delete &program(*handle);
  destroy(*handle, "program");
)
nvrtcResult nvrtcAddNameExpression(nvrtcProgram handle, const char *const name) COMPILER(
  REAL(nvrtcAddNameExpression, program(handle).real, name);
  program(handle).names.push_back(name);
)
nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char *const *options) COMPILER(
  auto meanwhile = std::async(std::launch::async, build, host_source(program(handle)));
  REAL(nvrtcCompileProgram, program(handle).real, count, options);
)
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, size_t *size) COMPILER(
  REAL(nvrtcGetProgramLogSize, program(handle).real, size);
)
nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char *log) COMPILER(
  REAL(nvrtcGetProgramLog, program(handle).real, log);
)
nvrtcResult nvrtcGetLoweredName(nvrtcProgram handle, const char *const name, const char **lowered) COMPILER(
  REAL(nvrtcGetLoweredName, program(handle).real, name, lowered);
)

#define IMAGE(form) \
  nvrtcResult nvrtcGet##form##Size(nvrtcProgram handle, size_t *size) COMPILER( \
    REAL(nvrtcGet##form##Size, program(handle).real, size); \
    REQUIRE(*size > 0, "this target makes no " #form); \
    *size = image(program(handle)).size() + 1; \
  ) \
  nvrtcResult nvrtcGet##form(nvrtcProgram handle, char *out) COMPILER(strcpy(out, image(program(handle)).c_str()))
IMAGE(CUBIN)
IMAGE(PTX)

    CUresult cuModuleLoadData(CUmodule *module, const void *code) BOUND(
  if (strncmp((const char *)host(code, "image"), magic.c_str(), magic.size())) throw Status{CUDA_ERROR_INVALID_IMAGE};
  const char *text = strchr((const char *)code, '\n');
  std::string stem = build(text + 1);
  void *library = dlopen((stem + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library, "the host cannot build this kernel: see " + stem + ".log");
  Object *o = create("module");
  o->payload = new Module{{(const char *)code + magic.size(), text}, (Kernel *)dlsym(library, "all_kernels")};
  *host(module, "module") = (CUmodule)o;
)
CUresult cuModuleUnload(CUmodule module) BOUND(destroy(module, "module"))

struct CUfunc_st {
  CUmodule module;
  const Kernel *kernel;
};

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) BOUND(
  auto &[symbols, kernels] = *(Module *)object(module, "module")->payload;
  size_t at = symbols.find(" " + std::string(name) + " ");
  if (at == std::string::npos) throw Status{CUDA_ERROR_NOT_FOUND};
  *host(function, "function") = new CUfunc_st{module, kernels + std::count(symbols.begin(), symbols.begin() + at, ' ')};
)

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, unsigned shared, CUstream stream, void **list, void **extra) BOUND(
  object(function->module, "module");
  launched = function->kernel;
  size_t blocks = (size_t)gx * gy * gz, threads = (size_t)bx * by * bz;
  REQUIRE(!stream && !list, "only the default stream, and packed parameters");
  REQUIRE(blocks > 0 && gx < 1u << 31 && gy < 65536 && gz < 65536, "bad grid");
  REQUIRE(threads > 0 && threads <= max_threads && bz <= 64, "bad block");
  REQUIRE(shared <= max_shared, "too much shared memory");
  REQUIRE(!extra || (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE &&
                     extra[4] == CU_LAUNCH_PARAM_END),
          "bad list of extras");
  size_t bytes = extra ? *(size_t *)extra[3] : 0;
  REQUIRE(bytes == launched->bytes && bytes <= 4096,
          "the parameters take " + std::to_string(launched->bytes) + " bytes, not " + std::to_string(bytes));
  alignas(16) uint64_t words[512] = {};
  if (extra) memcpy(words, extra[1], bytes);
  for (size_t i = 0; i < bytes / 8; i++) untag(&words[i]);
  parameters = (char *)words;

  static char *arena = guarded(max_shared);
  machine = {{}, {}, {bx, by, bz}, {gx, gy, gz}, arena + max_shared - (shared + 15) / 16 * 16, pause_at};
  bool descending = value("descending");
  for (size_t i = 0; i < blocks; i++) {
    machine.block = place(descending ? blocks - 1 - i : i, machine.grid_size);
    memset(machine.shared, 0xFF, shared);
    launched->poison();
    run_block(threads, descending);
  };
)
