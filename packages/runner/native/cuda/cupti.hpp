#pragma once
#include <array>

#include "driver.hpp"

namespace cupti {

enum Domain { driverApi = 1, runtimeApi = 2, resource = 3 };
enum ResourceEvent : uint32_t { contextCreated = 1, contextEnding = 2 };
enum Site { entering = 0, leaving = 1 };
enum ActivityKind { copy = 1, set = 2, concurrentKernel = 10 };
enum Direction : uint8_t { toDevice = 1, toHost = 2, hostToArray = 3, arrayToHost = 4, withinHost = 9 };
enum Flush : uint32_t { forced = 1 };

// Each record is only the start of CUPTI's. Its versions grow at the end, so this part is the same in all.
struct Call {
  Site site;
  const char* function;
  const void* parameters;
  const int* result;
  /** For a launch, the kernel. */
  const char* symbol;
};

struct Resource {
  cuda::Handle context;
};

struct KernelRecord {
  ActivityKind kind;
  uint16_t cacheSettings;
  uint16_t registers;
  uint32_t partitionSettings[2];
  uint64_t start, end;
  uint32_t completionAndIds[5];
  std::array<int32_t, 3> grid, block;
  uint32_t memoryAndIds[7];
  const char* name;
};

/** A copy or a set. */
struct TransferRecord {
  ActivityKind kind;
  /** Only a copy has one. */
  Direction direction;
  uint64_t bytes, start, end;
};

// The start of some calls' parameters.

/** Of cuMemAlloc and its like. */
struct Allocation {
  const uint64_t* address;
  size_t bytes;
};

struct PitchedAllocation {
  const uint64_t* address;
  const size_t* pitch;
  size_t width, height;
};

/** Of cuMemMap and cuMemUnmap. Those of cuMemFree hold only the address. */
struct Mapping {
  uint64_t address;
  size_t bytes;
};

struct Dimensions {
  std::array<uint32_t, 3> grid, block;
};

/** The driver's and the runtime's start alike. */
struct LaunchConfig {
  Dimensions dimensions;
  uint32_t sharedBytes;
};

struct DriverLaunch {
  cuda::Handle kernel;
  LaunchConfig config;
};

struct RuntimeLaunch {
  const void* function;
  Dimensions dimensions;
  void** arguments;
  size_t sharedBytes;
};

/** Of cuLaunchKernelEx and cudaLaunchKernelExC. */
struct ConfiguredLaunch {
  const LaunchConfig* config;
  cuda::Handle kernel;
};

using Callback = void(void*, Domain, uint32_t, const void*);
using BufferWanted = void(uint8_t**, size_t*, size_t*);
using BufferFilled = void(cuda::Handle, uint32_t, uint8_t*, size_t, size_t);

struct Cupti : Library {
  explicit Cupti(const char* path) : Library(path) {}

  ENTRY_POINT(cuptiGetResultString, int, const char**);
  ENTRY_POINT(cuptiSubscribe, cuda::Handle*, Callback*, void*);
  ENTRY_POINT(cuptiEnableDomain, uint32_t, cuda::Handle, Domain);
  ENTRY_POINT(cuptiEnableCallback, uint32_t, cuda::Handle, Domain, uint32_t);
  ENTRY_POINT(cuptiActivityRegisterCallbacks, BufferWanted*, BufferFilled*);
  ENTRY_POINT(cuptiActivityEnable, ActivityKind);
  ENTRY_POINT(cuptiActivityGetNextRecord, uint8_t*, size_t, KernelRecord**);
  ENTRY_POINT(cuptiActivityGetNumDroppedRecords, cuda::Handle, uint32_t, size_t*);
  ENTRY_POINT(cuptiActivityFlushAll, uint32_t);
};

}  // namespace cupti
