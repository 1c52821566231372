#pragma once
#include <optional>

#include "../cuda/cupti.hpp"
#include "calls.hpp"

/** What the GPU allows in a launch, and what the kernel does. */
struct LaunchLimits {
  cupti::Dimensions dimensions{};
  uint64_t threads = 0, sharedBytes = 0;
  struct Kernel {
    uint64_t threads, staticSharedBytes, sharedBytes;
  };
  std::optional<Kernel> kernel;
};

struct PassedLimit {
  std::string name;
  uint64_t asked, allowed;
};

/** The GPU's limits come before the kernel's, since no change to the kernel would lift them. */
inline std::optional<PassedLimit> firstPassed(const cupti::LaunchConfig& launch, const LaunchLimits& most) {
  const auto& [grid, block] = launch.dimensions;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (grid[axis] == 0) return PassedLimit{"empty-grid", 0, 1};
    if (block[axis] == 0) return PassedLimit{"empty-block", 0, 1};
  }
  const uint64_t threads = uint64_t{block[0]} * block[1] * block[2];
  if (threads > most.threads) return PassedLimit{"threads", threads, most.threads};
  for (size_t axis = 0; axis < 3; ++axis) {
    const std::string letter(1, "xyz"[axis]);
    const uint32_t inBlock = most.dimensions.block[axis], inGrid = most.dimensions.grid[axis];
    if (block[axis] > inBlock) return PassedLimit{"block-" + letter, block[axis], inBlock};
    if (grid[axis] > inGrid) return PassedLimit{"grid-" + letter, grid[axis], inGrid};
  }
  const uint64_t shared = launch.sharedBytes + (most.kernel ? most.kernel->staticSharedBytes : 0);
  if (shared > most.sharedBytes) return PassedLimit{"shared", shared, most.sharedBytes};
  if (!most.kernel) return std::nullopt;
  if (threads > most.kernel->threads) return PassedLimit{"kernel-threads", threads, most.kernel->threads};
  if (launch.sharedBytes <= most.kernel->sharedBytes) return std::nullopt;
  return PassedLimit{"kernel-shared", launch.sharedBytes, most.kernel->sharedBytes};
}

/** Only the driver's calls give a kernel that the driver can be asked about. */
inline std::optional<cupti::DriverLaunch> launchOf(std::string_view call, const void* parameters) {
  // CUPTI declares no parameters for the runtime's internal call.
  if (!parameters || call.starts_with("__") || call.find("MultiDevice") != call.npos) return std::nullopt;
  const bool ofRuntime = call.starts_with("cuda");
  if (call.find("KernelEx") != call.npos) {
    const auto& [config, kernel] = *static_cast<const cupti::ConfiguredLaunch*>(parameters);
    if (!config) return std::nullopt;
    return cupti::DriverLaunch{ofRuntime ? nullptr : kernel, *config};
  }
  if (!ofRuntime) return *static_cast<const cupti::DriverLaunch*>(parameters);
  const auto& launch = *static_cast<const cupti::RuntimeLaunch*>(parameters);
  const auto sharedBytes = static_cast<uint32_t>(std::min<size_t>(launch.sharedBytes, UINT32_MAX));
  return cupti::DriverLaunch{nullptr, {launch.dimensions, sharedBytes}};
}

/** The limit that a refused launch passed, if it is one of size. A run sees one GPU, whose number is 0. */
inline std::optional<PassedLimit> limitPassedBy(const cupti::Call& call, const cuda::Driver& driver) {
  const auto launch = launchOf(call.function, call.parameters);
  if (!launch || !among(*call.result, {1, 9, 701})) return std::nullopt;
  bool answered = true;
  const auto ofGpu = [&](int attribute) -> uint32_t {
    int value = 0;
    answered &= driver.cuDeviceGetAttribute(&value, static_cast<cuda::Attribute>(attribute), 0) == 0;
    return value;
  };
  const auto ofKernel = [&, newer = cuda::Driver12()](cuda::KernelAttribute attribute) -> uint32_t {
    int value = 0;
    answered &= driver.cuFuncGetAttribute(&value, attribute, launch->kernel) == 0 ||
                (newer && newer.cuKernelGetAttribute(&value, attribute, launch->kernel, 0) == 0);
    return value;
  };
  LaunchLimits most;
  most.threads = ofGpu(cuda::mostThreads);
  most.sharedBytes = ofGpu(cuda::mostSharedBytes);
  for (int axis = 0; axis < 3; ++axis) {
    most.dimensions.block[axis] = ofGpu(cuda::mostBlockX + axis);
    most.dimensions.grid[axis] = ofGpu(cuda::mostGridX + axis);
  }
  if (!answered) return std::nullopt;
  if (launch->kernel) {
    most.kernel = {ofKernel(cuda::kernelThreads), ofKernel(cuda::staticSharedBytes), ofKernel(cuda::kernelSharedBytes)};
    if (!answered) most.kernel.reset();
  }
  return firstPassed(launch->config, most);
}
