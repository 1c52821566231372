// Compiles only if the runner's declarations agree with NVIDIA's headers.
#include "../../native/cuda/cupti.hpp"
#include "../../native/cuda/nvml.hpp"

#include <cuda.h>
#include <cupti.h>
#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

#include <array>
#include <type_traits>

template <typename Type>
constexpr size_t passedAs = sizeof(Type) + (std::is_pointer_v<Type> ? 100 : 0);
template <>
constexpr size_t passedAs<void> = 0;

template <typename Result, typename... Parameters>
constexpr std::array<size_t, 16> shapeOf(Result (*)(Parameters...)) {
  return {passedAs<Result>, passedAs<Parameters>...};
}

#define SAME_CALL(Ours, name) static_assert(shapeOf(decltype(Ours::name){}) == shapeOf(decltype(&name){}))
#define SAME_VALUE(ours, theirs) static_assert(uint64_t(ours) == uint64_t(theirs))
#define SAME_FIELD(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && sizeof(Ours::ours) == sizeof(Theirs::theirs))

// The header would have this name mean its second version, which differs only for MIG.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid*, CUdevice);
SAME_CALL(cuda::Driver, cuInit);
SAME_CALL(cuda::Driver, cuDriverGetVersion);
SAME_CALL(cuda::Driver, cuGetErrorName);
SAME_CALL(cuda::Driver, cuDeviceGetCount);
SAME_CALL(cuda::Driver, cuDeviceGetName);
SAME_CALL(cuda::Driver, cuDeviceGetUuid);
SAME_CALL(cuda::Driver, cuDeviceGetAttribute);
SAME_CALL(cuda::Driver, cuDeviceTotalMem_v2);
SAME_CALL(cuda::Driver, cuFuncGetAttribute);
SAME_CALL(cuda::Driver12, cuKernelGetAttribute);
SAME_CALL(cuda::Driver, cuDevicePrimaryCtxRetain);
SAME_CALL(cuda::Driver, cuDevicePrimaryCtxRelease_v2);
SAME_CALL(cuda::Driver, cuCtxPushCurrent_v2);
SAME_CALL(cuda::Driver, cuCtxPopCurrent_v2);
SAME_CALL(cuda::Driver, cuCtxSynchronize);
SAME_CALL(cuda::Driver, cuModuleLoadData);
SAME_CALL(cuda::Driver, cuModuleUnload);
SAME_CALL(cuda::Driver, cuModuleGetFunction);
SAME_CALL(cuda::Driver, cuModuleGetGlobal_v2);
SAME_CALL(cuda::Driver, cuMemcpyDtoH_v2);
SAME_CALL(cuda::Driver, cuLaunchKernel);
SAME_VALUE(cuda::mostThreads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME_VALUE(cuda::mostBlockX + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
SAME_VALUE(cuda::mostGridX + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
SAME_VALUE(cuda::mostSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME_VALUE(cuda::kernelThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME_VALUE(cuda::staticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_VALUE(cuda::kernelSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME_VALUE(cuda::clockKilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
SAME_VALUE(cuda::computeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
SAME_VALUE(cuda::capabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(cuda::capabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

SAME_CALL(cupti::Cupti, cuptiGetResultString);
SAME_CALL(cupti::Cupti, cuptiSubscribe);
SAME_CALL(cupti::Cupti, cuptiEnableDomain);
SAME_CALL(cupti::Cupti, cuptiEnableCallback);
SAME_CALL(cupti::Cupti, cuptiActivityRegisterCallbacks);
SAME_CALL(cupti::Cupti, cuptiActivityEnable);
SAME_CALL(cupti::Cupti, cuptiActivityGetNextRecord);
SAME_CALL(cupti::Cupti, cuptiActivityGetNumDroppedRecords);
SAME_CALL(cupti::Cupti, cuptiActivityFlushAll);
SAME_VALUE(cupti::driverApi, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(cupti::runtimeApi, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME_VALUE(cupti::resource, CUPTI_CB_DOMAIN_RESOURCE);
SAME_VALUE(cupti::contextCreated, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
SAME_VALUE(cupti::contextEnding, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME_VALUE(cupti::entering, CUPTI_API_ENTER);
SAME_VALUE(cupti::concurrentKernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_VALUE(cupti::copy, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_VALUE(cupti::set, CUPTI_ACTIVITY_KIND_MEMSET);
SAME_VALUE(cupti::toDevice, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
SAME_VALUE(cupti::toHost, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
SAME_VALUE(cupti::hostToArray, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA);
SAME_VALUE(cupti::arrayToHost, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
SAME_VALUE(cupti::withinHost, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
SAME_VALUE(cupti::forced, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
static_assert(shapeOf(std::add_pointer_t<cupti::Callback>{}) == shapeOf(CUpti_CallbackFunc{}));
static_assert(shapeOf(std::add_pointer_t<cupti::BufferWanted>{}) == shapeOf(CUpti_BuffersCallbackRequestFunc{}));
static_assert(shapeOf(std::add_pointer_t<cupti::BufferFilled>{}) == shapeOf(CUpti_BuffersCallbackCompleteFunc{}));
SAME_FIELD(cupti::Call, site, CUpti_CallbackData, callbackSite);
SAME_FIELD(cupti::Call, function, CUpti_CallbackData, functionName);
SAME_FIELD(cupti::Call, result, CUpti_CallbackData, functionReturnValue);
SAME_FIELD(cupti::Call, symbol, CUpti_CallbackData, symbolName);
SAME_FIELD(cupti::Resource, context, CUpti_ResourceData, context);
SAME_FIELD(cupti::Call, parameters, CUpti_CallbackData, functionParams);
SAME_FIELD(cupti::TransferRecord, direction, CUpti_ActivityMemcpy5, copyKind);
SAME_FIELD(cupti::TransferRecord, bytes, CUpti_ActivityMemcpy5, bytes);
SAME_FIELD(cupti::TransferRecord, end, CUpti_ActivityMemcpy5, end);
SAME_FIELD(cupti::TransferRecord, bytes, CUpti_ActivityMemset4, bytes);
SAME_FIELD(cupti::TransferRecord, end, CUpti_ActivityMemset4, end);
SAME_FIELD(cupti::Allocation, bytes, cuMemAlloc_v2_params, bytesize);
SAME_FIELD(cupti::Allocation, bytes, cuMemAllocManaged_params, bytesize);
SAME_FIELD(cupti::Allocation, bytes, cuMemAllocAsync_params, bytesize);
SAME_FIELD(cupti::Allocation, bytes, cuMemAllocFromPoolAsync_params, bytesize);
SAME_FIELD(cupti::PitchedAllocation, height, cuMemAllocPitch_v2_params, Height);
SAME_FIELD(cupti::Mapping, bytes, cuMemMap_params, size);
SAME_FIELD(cupti::Mapping, bytes, cuMemUnmap_params, size);
SAME_FIELD(cupti::LaunchConfig, sharedBytes, CUlaunchConfig, sharedMemBytes);
SAME_VALUE(offsetof(cupti::LaunchConfig, sharedBytes), offsetof(cudaLaunchConfig_t, dynamicSmemBytes));
SAME_FIELD(cupti::DriverLaunch, config.sharedBytes, cuLaunchKernel_params, sharedMemBytes);
SAME_FIELD(cupti::RuntimeLaunch, sharedBytes, cudaLaunchKernel_v7000_params, sharedMem);
SAME_FIELD(cupti::ConfiguredLaunch, kernel, cuLaunchKernelEx_params, f);

template <typename Record>
constexpr bool startsAlike() {
  SAME_FIELD(cupti::KernelRecord, kind, Record, kind);
  SAME_FIELD(cupti::KernelRecord, registers, Record, registersPerThread);
  SAME_FIELD(cupti::KernelRecord, start, Record, start);
  SAME_FIELD(cupti::KernelRecord, end, Record, end);
  SAME_VALUE(offsetof(cupti::KernelRecord, grid), offsetof(Record, gridX));
  SAME_VALUE(offsetof(cupti::KernelRecord, block), offsetof(Record, blockX));
  SAME_FIELD(cupti::KernelRecord, name, Record, name);
  return true;
}
static_assert(startsAlike<CUpti_ActivityKernel4>() && startsAlike<CUpti_ActivityKernel8>());
static_assert(startsAlike<CUpti_ActivityKernel9>());
#if CUPTI_API_VERSION >= 130000
static_assert(startsAlike<CUpti_ActivityKernel10>());
#endif

#ifdef NVML_API_VERSION
SAME_CALL(nvml::Nvml, nvmlInit_v2);
SAME_CALL(nvml::Nvml, nvmlSystemGetDriverVersion);
SAME_CALL(nvml::Nvml, nvmlDeviceGetHandleByUUID);
SAME_CALL(nvml::Nvml, nvmlDeviceGetMinorNumber);
SAME_CALL(nvml::Nvml, nvmlDeviceGetClockInfo);
SAME_CALL(nvml::Nvml, nvmlDeviceGetCurrentClocksThrottleReasons);
SAME_CALL(nvml::Nvml, nvmlDeviceGetComputeRunningProcesses_v3);
SAME_VALUE(nvml::multiprocessors, NVML_CLOCK_SM);
SAME_VALUE(nvml::idle, nvmlClocksThrottleReasonGpuIdle);
SAME_VALUE(nvml::powerCap, nvmlClocksThrottleReasonSwPowerCap);
SAME_VALUE(nvml::hardware, nvmlClocksThrottleReasonHwSlowdown);
SAME_VALUE(nvml::hot, nvmlClocksThrottleReasonSwThermalSlowdown);
SAME_VALUE(nvml::tooHot, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME_VALUE(nvml::powerBrake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME_FIELD(nvml::Process, pid, nvmlProcessInfo_t, pid);
SAME_VALUE(sizeof(nvml::Process), sizeof(nvmlProcessInfo_t));
#endif
