#pragma once
#include <sys/inotify.h>

#include <map>
#include <string>
#include <vector>

#include "../posix/descriptor.hpp"

/** Notices when the command reads a placeholder. One that it first overwrites is no longer a placeholder. */
class Traps {
 public:
  explicit Traps(const std::vector<std::string>& paths) {
    if (paths.empty()) return;
    events_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    for (const std::string& path : paths) {
      int watch = inotify_add_watch(events_.get(), path.c_str(), IN_CLOSE | IN_ONESHOT | IN_DONT_FOLLOW);
      if (watch >= 0) paths_[watch] = path;
      // A file that cannot be watched may have been read. One that is gone cannot.
      else if (errno != ENOENT && errno != ENOTDIR) unwatched_ = path;
    }
  }

  /** The first that was read, or nothing. Call it once every process has ended, and so has closed its files. */
  std::string opened() const {
    inotify_event event{};
    while (events_ && read(events_.get(), &event, sizeof event) == sizeof event) {
      if ((event.mask & IN_CLOSE_NOWRITE) && paths_.contains(event.wd)) return paths_.at(event.wd);
    }
    return unwatched_;
  }

 private:
  Descriptor events_;
  std::map<int, std::string> paths_;
  std::string unwatched_;
};
