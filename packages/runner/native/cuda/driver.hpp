// The runner is built where CUDA's headers may be missing, so this folder declares the little that it uses.
// A test compares every declaration with the real headers.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>

#include "../posix/library.hpp"

namespace cuda {

using Handle = void*;

enum Attribute {
  mostThreads = 1,
  /** Each is followed by those for y and z. */
  mostBlockX = 2,
  mostGridX = 5,
  clockKilohertz = 13,
  computeMode = 20,
  capabilityMajor = 75,
  capabilityMinor = 76,
  mostSharedBytes = 97,
};

enum KernelAttribute { kernelThreads = 0, staticSharedBytes = 1, kernelSharedBytes = 8 };

struct Driver : Library {
  Driver() : Library("libcuda.so.1") {}

  ENTRY_POINT(cuInit, unsigned);
  ENTRY_POINT(cuDriverGetVersion, int*);
  ENTRY_POINT(cuGetErrorName, int, const char**);
  ENTRY_POINT(cuDeviceGetCount, int*);
  ENTRY_POINT(cuDeviceGetName, char*, int, int);
  ENTRY_POINT(cuDeviceGetUuid, unsigned char (*)[16], int);
  ENTRY_POINT(cuDeviceGetAttribute, int*, Attribute, int);
  ENTRY_POINT(cuDeviceTotalMem_v2, size_t*, int);
  ENTRY_POINT(cuFuncGetAttribute, int*, KernelAttribute, Handle);
  ENTRY_POINT(cuDevicePrimaryCtxRetain, Handle*, int);
  ENTRY_POINT(cuDevicePrimaryCtxRelease_v2, int);
  ENTRY_POINT(cuCtxPushCurrent_v2, Handle);
  ENTRY_POINT(cuCtxPopCurrent_v2, Handle*);
  ENTRY_POINT(cuCtxSynchronize);
  ENTRY_POINT(cuModuleLoadData, Handle*, const void*);
  ENTRY_POINT(cuModuleUnload, Handle);
  ENTRY_POINT(cuModuleGetFunction, Handle*, Handle, const char*);
  ENTRY_POINT(cuModuleGetGlobal_v2, uint64_t*, size_t*, Handle, const char*);
  ENTRY_POINT(cuMemcpyDtoH_v2, void*, uint64_t, size_t);
  ENTRY_POINT(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
              Handle, void**, void**);

  std::string errorName(int code) const {
    // The runtime shares the driver's codes, and has a few of its own.
    if (code == 9) return "CUDA_ERROR_INVALID_CONFIGURATION";
    if (code == 35) return "CUDA_ERROR_INSUFFICIENT_DRIVER";
    if (code == 98) return "CUDA_ERROR_INVALID_DEVICE_FUNCTION";
    const char* name = nullptr;
    return cuGetErrorName(code, &name) == 0 && name ? name : "CUDA_ERROR_" + std::to_string(code);
  }
};

/** From CUDA 12 on, a launch may name a kernel that belongs to no context. */
struct Driver12 : Library {
  Driver12() : Library("libcuda.so.1") {}

  ENTRY_POINT(cuKernelGetAttribute, int*, KernelAttribute, Handle, int);
};

}  // namespace cuda
