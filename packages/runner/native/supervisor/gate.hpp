#pragma once
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <optional>
#include <stdexcept>

#include "../posix/descriptor.hpp"

/** Keeps the command off the GPU until its turn. The probe writes to the log, and then waits for the log's lock. */
class Gate {
  using Clock = std::chrono::steady_clock;

 public:
  Gate(const Descriptor& log, bool closed) : log_(log.get()), closed_(closed) {
    if (closed && flock(log_, LOCK_EX) != 0) throw std::runtime_error("cannot lock the log");
  }

  /** Whether the probe has yet to arrive at the closed gate. It is looked for on each call. */
  bool expectsProbe() {
    struct stat status;
    if (closed_ && !arrived_ && fstat(log_, &status) == 0 && status.st_size > 0) arrived_ = Clock::now();
    return closed_ && !arrived_;
  }

  void open() {
    waited_ = waited();
    if (std::exchange(closed_, false)) flock(log_, LOCK_UN);
  }

  Clock::duration waited() const { return closed_ && arrived_ ? Clock::now() - *arrived_ : waited_; }

 private:
  const int log_;
  bool closed_;
  std::optional<Clock::time_point> arrived_;
  Clock::duration waited_{};
};
