#pragma once
#include <signal.h>
#include <sys/resource.h>

#include <cstring>

#include "plan.hpp"
#include "signals.hpp"
#include "terminal.hpp"

/** One of the command's output streams. A real pipe, so that `> /dev/stderr` works. */
struct Stream {
  Descriptor reading, writing;
  std::string text;

  Stream() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
    fcntl(reading.get(), F_SETFL, O_NONBLOCK);
  }

  /** Whether there may be more at once. */
  bool collect() {
    ssize_t count = reading ? readSome(reading.get(), text) : 0;
    if (count == 0) reading = Descriptor();
    return count > 0;
  }
};

inline std::vector<char*> pointers(const std::vector<std::string>& words) {
  std::vector<char*> list;
  for (const std::string& word : words) list.push_back(const_cast<char*>(word.c_str()));
  list.push_back(nullptr);
  return list;
}

[[noreturn]] inline void cannot(const std::string& what) {
  writeAll(STDERR_FILENO, "Cannot " + what + ": " + std::strerror(errno) + "\n");
  _exit(127);
}

[[noreturn]] inline void becomeCommand(const Plan& plan, const Stream& out, const Stream& err) {
  dup2(out.writing.get(), STDOUT_FILENO);
  dup2(err.writing.get(), STDERR_FILENO);
  const Descriptor input(open(plan.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) cannot("read " + plan.input);
  dup2(input.get(), STDIN_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  confineSignals();
  if (plan.streams) attachStreams(plan.streams);

  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // One call can claim a whole disk between two measurements.
  const rlimit largestFile{plan.diskBytes + 1, plan.diskBytes + 1};
  setrlimit(RLIMIT_FSIZE, &largestFile);

  if (chdir(plan.cwd.c_str()) != 0) cannot("enter " + plan.cwd);
  std::vector<char*> argv = pointers(plan.argv), env = pointers(plan.env);
  environ = env.data();
  execvp(argv[0], argv.data());
  cannot("start " + plan.argv[0]);
}

inline pid_t startCommand(const Plan& plan, Stream& out, Stream& err) {
  pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot fork");
  if (pid == 0) becomeCommand(plan, out, err);
  out.writing = Descriptor();
  err.writing = Descriptor();
  return pid;
}
