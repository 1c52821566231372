// The judgements of the probe and the keeper that need no GPU.
#include <cassert>

#include "../../native/keeper/watch.hpp"
#include "../../native/probe/calls.hpp"
#include "../../native/probe/kernels.hpp"
#include "../../native/probe/limits.hpp"
#include "../../native/probe/memory.hpp"

struct Launch {
  int blocks;
  uint64_t nanoseconds;
};

uint64_t warmTime(std::initializer_list<Launch> launches) {
  WarmUp warmUp;
  uint64_t total = 0;
  for (auto [blocks, nanoseconds] : launches) {
    cupti::KernelRecord record{};
    record.grid = {blocks, 1, 1};
    record.start = total;
    record.end = total += nanoseconds;
    warmUp.add(record);
  }
  return warmUp.leaveOut(total);
}

std::string passed(cupti::Dimensions dimensions, uint32_t sharedBytes = 0) {
  const LaunchLimits most{{{INT32_MAX, 65535, 65535}, {1024, 1024, 64}}, 1024, 232448, {{512, 1024, 48128}}};
  const auto limit = firstPassed({dimensions, sharedBytes}, most);
  return limit ? limit->name + " " + std::to_string(limit->asked) + ">" + std::to_string(limit->allowed) : "";
}

void checkMemory() {
  Memory memory;
  const auto allocate = [&](uint64_t address, size_t bytes) {
    const cupti::Allocation allocation{&address, bytes};
    memory.add("cuMemAlloc_v2", &allocation);
  };
  const auto call = [&](const char* name, cupti::Mapping mapping) { memory.add(name, &mapping); };
  allocate(1000, 100), allocate(2000, 50), call("cuMemFree_v2", {1000, 0}), allocate(3000, 80);
  assert(memory.peakBytes() == 150);
  call("cuMemMap", {4000, 20}), call("cuMemMap", {4020, 20}), call("cuMemUnmap", {4000, 40}), allocate(1000, 30);
  assert(memory.peakBytes() == 170);
  memory.releaseAll(), allocate(5000, 160);
  assert(memory.peakBytes() == 170);
  assert(!managesMemory("cuMemAllocHost_v2") && !managesMemory("cuMemFreeHost") && !managesMemory("cuMemMapArrayAsync"));
}

int main() {
  checkMemory();
  assert(passed({{1, 1, 1}, {512, 1, 1}}, 48128) == "");
  assert(passed({{1, 1, 1}, {64, 32, 1}}) == "threads 2048>1024");
  assert(passed({{1, 1, 1}, {1, 1, 128}}) == "block-z 128>64");
  assert(passed({{1, 70000, 1}, {1, 1, 1}}) == "grid-y 70000>65535");
  assert(passed({{0, 1, 1}, {1, 1, 1}}) == "empty-grid 0>1");
  assert(passed({{1, 1, 1}, {1024, 1, 1}}) == "kernel-threads 1024>512");
  assert(passed({{1, 1, 1}, {1, 1, 1}}, 65536) == "kernel-shared 65536>48128");
  assert(passed({{1, 1, 1}, {1, 1, 1}}, 232448) == "shared 233472>232448");

  assert(warmTime({{1, 900}}) == 900);
  assert(warmTime({{1, 900}, {1, 90}, {1, 110}}) == 300);
  assert(warmTime({{64, 900}, {1, 10}}) == 910);
  assert(warmTime({{64, 900}, {1, 10}, {64, 500}, {1, 10}}) == 1020);

  assert(!isThrottled(nvml::idle, 0.2) && !isThrottled(0, 0.5));
  assert(!isThrottled(nvml::powerCap, 0.8) && isThrottled(nvml::powerCap, 0.7));
  assert(!isThrottled(nvml::hot, 1.0) && isThrottled(nvml::hot, 0.9));

  assert(severityOf("cuMemFree_v2", 700) == Severity::fault);
  assert(severityOf("cuLaunchKernel_ptsz", 701) == Severity::fault);
  assert(severityOf("cuMemAlloc_v2", 2) == Severity::routine);
  assert(severityOf("cuStreamQuery", 600) == Severity::routine);
  assert(severityOf("cuModuleLoadData", 222) == Severity::unlessRecovered);

  assert(demangled("_Z5storePi") == "store(int*)" && demangled("f") == "f");
}
