#pragma once
#include <sys/file.h>

#include <cstdlib>

#include "../posix/descriptor.hpp"
#include "../posix/json.hpp"

inline Descriptor openLog(int flags) {
  const char* path = std::getenv("CUBISECT_CUDA_LOG");
  return Descriptor(open(path ? path : "/dev/cubisect-cuda-log", flags | O_CLOEXEC));
}

/**
 * Adds lines to the file that all of a run's processes share, and that the supervisor hands back.
 * It is opened for each write, because a program may close descriptors that it does not know.
 */
inline void appendToLog(std::string_view lines) {
  if (Descriptor log = openLog(O_WRONLY | O_APPEND)) writeAll(log.get(), lines);
}

/** The supervisor keeps the log locked until it is this run's turn on the GPU. */
inline void waitForTurn() {
  Descriptor log = openLog(O_RDONLY);
  while (log && flock(log.get(), LOCK_SH) != 0 && errno == EINTR) continue;
}

inline Json event(std::string_view name) { return Json().add("event", name); }
