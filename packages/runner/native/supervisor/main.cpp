// Runs one command under limits. The plan comes on standard input, and closing that ends the command.
// Afterwards the command's output goes to standard output and error, and the report to descriptor 3.
#include <sys/prctl.h>

#include "filter.hpp"
#include "forwarder.hpp"
#include "supervision.hpp"
#include "traps.hpp"

namespace {

constexpr int reportDescriptor = 3;
constexpr size_t longestCudaLog = 64 << 20;

/**
 * As the sandbox's first process, the supervisor gets no signal from the command. This keeps the command
 * out of its memory and descriptors too.
 */
void shield() {
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  forEachEntry(AT_FDCWD, "/proc/self/fd", [](int, const char* name) {
    if (int number = std::atoi(name); number > STDERR_FILENO) fcntl(number, F_SETFD, FD_CLOEXEC);
  });
  fcntl(reportDescriptor, F_SETFD, FD_CLOEXEC);
}

[[noreturn]] void supervise(const Plan& plan) {
  if (plan.filtered && !filterSystemCalls()) {
    throw std::runtime_error("cannot filter system calls: set CUBISECT_SYSCALL_FILTER=off to do without");
  }
  if (plan.proxyPort) startForwarder(plan.proxyPort, plan.proxySocket);
  Descriptor cudaLog;
  if (!plan.cudaLog.empty()) {
    cudaLog = Descriptor(open(plan.cudaLog.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
    if (!cudaLog) throw std::runtime_error("cannot make " + plan.cudaLog);
  }
  Traps traps(plan.traps);
  Supervision supervision(plan, cudaLog);
  supervision.run();
  writeAll(STDOUT_FILENO, supervision.out());
  writeAll(STDERR_FILENO, supervision.err());
  // The command can write to the log, so the log goes inside the report and never beside it.
  std::string log = cudaLog ? readAll(cudaLog.get(), longestCudaLog) : "";
  writeAll(reportDescriptor, supervision.report().add("cudaLog", log).add("trap", traps.opened()).line());
  _exit(0);
}

}  // namespace

int main() {
  try {
    shield();
    supervise(readPlan(STDIN_FILENO));
  } catch (const std::exception& error) {
    writeAll(STDERR_FILENO, std::string("supervisor: ") + error.what() + "\n");
    endTree();
    _exit(1);
  }
}
