// With no argument, lists the GPUs. With a GPU's UUID, holds a context on it, which makes CUDA start ten
// times as fast for others, and answers each letter on standard input with a line until that is closed.
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>

#include <optional>

#include "health.hpp"
#include "watch.hpp"

namespace {

constexpr int sampleMilliseconds = 50;

void say(const Json& answer) { writeAll(STDOUT_FILENO, answer.line()); }

void describe(const Device& device, const nvml::Nvml& nvml) {
  const cuda::Driver& driver = device.driver;
  int version = 0;
  check(driver, driver.cuDriverGetVersion(&version));
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(driver.cuInit), &library);

  size_t memoryBytes = 0;
  check(driver, driver.cuDeviceTotalMem_v2(&memoryBytes, device.ordinal));

  Json facts;
  char release[96] = "unknown";
  if (cuda::Handle handle = nvml.find(device.uuid())) {
    nvml.nvmlSystemGetDriverVersion(release, sizeof release);
    if (unsigned minor; nvml.nvmlDeviceGetMinorNumber(handle, &minor) == 0) facts.add("minor", minor);
  }
  int capability = device.attribute(cuda::capabilityMajor) * 10 + device.attribute(cuda::capabilityMinor);
  say(facts.add("uuid", device.uuid()).add("model", device.model()).add("arch", "sm_" + std::to_string(capability))
          .add("driver", release).add("cuda", std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10))
          .add("library", library.dli_fname).add("memoryBytes", memoryBytes));
}

void keep(const Device& device) {
  // In exclusive mode a context here would lock every run out.
  std::optional<Context> context;
  if (device.attribute(cuda::computeMode) == 0) context.emplace(device);
  Watch watch(device);

  for (pollfd input{STDIN_FILENO, POLLIN, 0};;) {
    if (poll(&input, 1, watch.active() ? sampleMilliseconds : -1) <= 0) {
      if (watch.active()) watch.sample();
      continue;
    }
    char request;
    if (read(STDIN_FILENO, &request, 1) != 1) return;
    if (request == 'b') watch.begin();
    if (request == 'h') checkHealth(device);
    say(request == 'e' ? watch.end() : Json());
  }
}

}  // namespace

int main(int count, char** arguments) {
  // A keeper that is stuck in the driver would never see its input close.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, keeperName);
  if (count > 1) setenv("CUDA_VISIBLE_DEVICES", arguments[1], 1);
  try {
    const cuda::Driver driver;
    if (!driver) throw std::runtime_error("libcuda.so.1 could not be loaded");
    check(driver, driver.cuInit(0));
    if (count > 1) return keep(Device{driver, 0}), 0;

    const nvml::Nvml nvml;
    int devices = 0;
    check(driver, driver.cuDeviceGetCount(&devices));
    for (int ordinal = 0; ordinal < devices; ++ordinal) describe(Device{driver, ordinal}, nvml);
  } catch (const std::exception& error) {
    writeAll(STDERR_FILENO, std::string(error.what()) + "\n");
    return 1;
  }
}
