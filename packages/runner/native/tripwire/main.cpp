// Stands where libcuda.so.1 would on a machine with no GPU. It offers no driver, so CUDA calls fail as they
// would without it; it only records that a program wanted one. Loading it is not wanting one: calling it is.
#include <dlfcn.h>

#include <algorithm>

#include "../probe/log.hpp"

namespace {

constexpr int stubLibrary = 34;  // CUDA_ERROR_STUB_LIBRARY

/** Compilers and build tools ask the driver about the machine, and carry on without an answer. */
bool isBuildTool(void* caller) {
  Dl_info info{};
  std::string_view library = dladdr(caller, &info) && info.dli_fname ? info.dli_fname : "";
  char path[4096];
  std::string_view program(path, std::max<ssize_t>(readlink("/proc/self/exe", path, sizeof path), 0));
  auto has = [](std::string_view text, std::string_view part) { return text.find(part) != text.npos; };
  return has(library, "/libnvrtc") || has(library, "/libnvJitLink") || has(program, "/CMakeFiles/") ||
         program.ends_with("/__nvcc_device_query");
}

int refuse(void* caller) {
  if (!isBuildTool(caller)) appendToLog(event("wanted").line());
  return stubLibrary;
}

}  // namespace

// Every use of the driver starts with one of these.
#define ENTRY_POINT(name) \
  extern "C" [[gnu::visibility("default")]] int name() { return refuse(__builtin_return_address(0)); }

ENTRY_POINT(cuInit)
ENTRY_POINT(cuDriverGetVersion)
ENTRY_POINT(cuGetProcAddress)
ENTRY_POINT(cuGetProcAddress_v2)
ENTRY_POINT(cuGetExportTable)
