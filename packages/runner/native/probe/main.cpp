// The driver loads this into any program that starts CUDA, by way of CUDA_INJECTION64_PATH.
#include <link.h>

#include "probe.hpp"

namespace {

/** Never destroyed: callbacks keep coming while the process exits. */
Probe* probe;

void finish() { probe->finish(); }

void onEvent(void*, cupti::Domain domain, uint32_t id, const void* data) {
  if (domain == cupti::resource) {
    probe->track(static_cast<const cupti::Resource*>(data)->context, id == cupti::contextCreated);
    // Exit handlers run last to first, and this one must run before those that the driver has added since.
    if (id == cupti::contextCreated) std::atexit(finish);
    return;
  }
  const auto& call = *static_cast<const cupti::Call*>(data);
  if (!call.function) return;
  if (call.site == cupti::entering) probe->enter(call);
  else probe->leave(call);
}

void lendBuffer(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  *bytes = 1 << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(*bytes));
  *mostRecords = 0;
}

void takeBuffer(cuda::Handle context, uint32_t stream, uint8_t* buffer, size_t, size_t filled) {
  std::unique_ptr<uint8_t, void (*)(void*)> owned(buffer, std::free);
  size_t dropped = 0;
  probe->cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  probe->count(buffer, filled, dropped);
}

/** PyTorch brings a CUPTI of its own, and two in one process get in each other's way. */
const char* findCupti() {
  const char* path = std::getenv("CUBISECT_CUPTI");
  auto look = [](dl_phdr_info* library, size_t, void* found) -> int {
    std::string_view name = library->dlpi_name;
    if (!startsWithAny(name.substr(name.rfind('/') + 1), {"libcupti.", "libcupti-"})) return 0;
    *static_cast<const char**>(found) = library->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(look, &path);
  return path;
}

int watchCalls(const cupti::Cupti& api) {
  cuda::Handle subscriber;
  if (int status = api.cuptiSubscribe(&subscriber, onEvent, nullptr)) return status;
  for (uint32_t id : {cupti::contextCreated, cupti::contextEnding}) {
    if (int status = api.cuptiEnableCallback(1, subscriber, cupti::resource, id)) return status;
  }
  // The runtime refuses some launches without asking the driver.
  if (int status = api.cuptiEnableDomain(1, subscriber, cupti::runtimeApi)) return status;
  return api.cuptiEnableDomain(1, subscriber, cupti::driverApi);
}

int timeKernels(const cupti::Cupti& api) {
  if (int status = api.cuptiActivityRegisterCallbacks(lendBuffer, takeBuffer)) return status;
  for (auto kind : {cupti::concurrentKernel, cupti::copy, cupti::set}) {
    if (int status = api.cuptiActivityEnable(kind)) return status;
  }
  return 0;
}

void logRefusal(std::string_view name, int status) {
  const char* reason = "an unknown error";
  probe->cupti.cuptiGetResultString(status, &reason);
  appendToLog(probe->own(name).add("reason", reason).line());
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  if (probe) return 1;
  probe = new Probe(findCupti());
  appendToLog(probe->own("started").line());
  waitForTurn();
  if (!probe->cupti || !probe->driver) {
    appendToLog(probe->own("blind").add("reason", "CUPTI could not be loaded").line());
  } else if (int status = watchCalls(probe->cupti)) {
    logRefusal("blind", status);
  } else {
    if (int refusal = timeKernels(probe->cupti)) logRefusal("untimed", refusal);
    std::atexit(finish);
  }
  return 1;
}
