#pragma once
#include <algorithm>
#include <initializer_list>
#include <string_view>

/** Calls are told apart by name, because each release adds versions (`_v2`, `_ptsz`) with new ids. */
inline bool startsWithAny(std::string_view call, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](auto start) { return call.starts_with(start); });
}

inline bool launchesKernel(std::string_view call) {
  return startsWithAny(call, {"cuLaunchKernel", "cuLaunchCooperative", "cudaLaunchKernel", "cudaLaunchCooperative",
                              "__cudaLaunchKernel"});
}

inline bool launchesWork(std::string_view call) {
  return launchesKernel(call) || startsWithAny(call, {"cuGraphLaunch", "cudaGraphLaunch"});
}

inline bool managesMemory(std::string_view call) {
  return call == "cuMemMap" || call == "cuMemUnmap" ||
         startsWithAny(call, {"cuMemAlloc_v2", "cuMemAllocPitch_v2", "cuMemAllocManaged", "cuMemAllocAsync",
                              "cuMemAllocFromPoolAsync", "cuMemFree_v2", "cuMemFreeAsync"});
}

inline bool mayEndContext(std::string_view call) {
  return startsWithAny(call, {"cuCtxDestroy", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset",
                              "cudaDeviceReset"});
}

inline bool among(int code, std::initializer_list<int> codes) {
  return std::find(codes.begin(), codes.end(), code) != codes.end();
}

/** After one of these, every call on the context fails with it. */
inline bool breaksContext(int code) {
  return among(code, {214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721});
}

enum class Severity {
  /** What programs routinely handle: not ready, not found, no memory. */
  routine,
  /** CUDA could not start, or code could not be loaded. Libraries try several ways, so one may yet work. */
  unlessRecovered,
  fault,
};

inline Severity severityOf(std::string_view call, int code) {
  if (breaksContext(code)) return Severity::fault;
  // The process is exiting.
  if (among(code, {0, 4})) return Severity::routine;
  // The runtime launches first, and makes a context if the driver says that there is none.
  if (launchesWork(call)) return among(code, {3, 201, 709}) ? Severity::routine : Severity::fault;
  bool starts = startsWithAny(call, {"cuInit", "cuCtxCreate", "cuDevicePrimaryCtxRetain"});
  bool unusable = among(code, {34, 35, 46, 100, 802, 803, 804});
  bool unloadable = among(code, {200, 209, 218, 221, 222, 223});
  return starts || unusable || unloadable ? Severity::unlessRecovered : Severity::routine;
}
