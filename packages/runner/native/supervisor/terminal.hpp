#pragma once
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>

#include <cstdlib>

#include "../posix/descriptor.hpp"

/** Passes keys on as they are typed, Ctrl-C among them, until it is destroyed. */
class RawMode {
 public:
  explicit RawMode(const termios& settings) : before_(settings) {
    termios raw = settings;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawMode(const RawMode&) = delete;
  ~RawMode() { tcsetattr(STDIN_FILENO, TCSADRAIN, &before_); }

 private:
  termios before_;
};

/** The caller's terminal is not this session's own, so no signal says when its size has changed. */
inline void copySize(const Descriptor& inner) {
  winsize size{};
  if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0) ioctl(inner.get(), TIOCSWINSZ, &size);
}

/** Copies between the caller's terminal and the command's until the command ends. Gives its status as a shell would. */
inline int relay(const Descriptor& inner, pid_t command) {
  std::string typed;
  for (int status = 0;; copySize(inner)) {
    const bool hasEnded = waitpid(command, &status, WNOHANG) == command;
    std::string shown;
    while (shown.size() < (1 << 20) && readSome(inner.get(), shown) > 0) continue;
    writeAll(STDOUT_FILENO, shown);
    if (hasEnded) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

    // A long paste waits here, so that the command's output is still read while it takes no input.
    if (ssize_t taken = write(inner.get(), typed.data(), typed.size()); taken > 0) typed.erase(0, taken);
    const short wanted = typed.empty() ? POLLIN : POLLIN | POLLOUT;
    pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {inner.get(), wanted, 0}};
    poll(events, std::size(events), 50);
    if (events[0].revents && readSome(STDIN_FILENO, typed) <= 0) return 128 + SIGHUP;
  }
}

/**
 * Gives the calling process a terminal of its own, so that job control works without the caller's terminal being
 * handed over. It returns in a new process. The old one stays behind to copy between the two terminals.
 */
inline void enterOwnTerminal() {
  termios settings{};
  const Descriptor inner(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  if (!inner || unlockpt(inner.get()) != 0 || tcgetattr(STDIN_FILENO, &settings) != 0) return;
  const Descriptor own(open(ptsname(inner.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!own) return;
  tcsetattr(own.get(), TCSANOW, &settings);
  copySize(inner);

  const pid_t command = fork();
  if (command < 0) return;
  if (command > 0) {
    int status;
    {
      const RawMode raw(settings);
      status = relay(inner, command);
    }
    _exit(status);
  }
  setsid();
  ioctl(own.get(), TIOCSCTTY, 0);
  for (int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (isatty(number)) dup2(own.get(), number);
  }
}

/** Makes the three descriptors from `first` on the standard streams. */
inline void attachStreams(int first) {
  for (int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(first + number, number);
    close(first + number);
    // Node leaves its pipes non-blocking, which few programs expect.
    fcntl(number, F_SETFL, fcntl(number, F_GETFL) & ~O_NONBLOCK);
  }
  if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) enterOwnTerminal();
}
