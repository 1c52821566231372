#pragma once
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <chrono>
#include <optional>
#include <thread>

#include "../posix/json.hpp"
#include "command.hpp"
#include "gate.hpp"
#include "gauges.hpp"

/** One command, from its start to its report. It must live until the process exits: its threads never end. */
class Supervision {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::milliseconds;

 public:
  Supervision(const Plan& plan, const Descriptor& cudaLog) : plan_(plan), gauges_(plan), gate_(cudaLog, plan.gated) {}

  /** Returns when the command ends or passes a limit, or when the caller hangs up. */
  void run() {
    Descriptor children = childEvents();
    const Clock::time_point start = Clock::now(), deadline = start + Milliseconds(plan_.milliseconds);
    command_ = startCommand(plan_, out_, err_);
    // Measuring can be slow, and must not delay the clock's stop. It takes its time from the builds beside
    // it, so it is frequent only where the driver's start must not be missed.
    repeat(Milliseconds(plan_.cudaLog.empty() ? 50 : 10), [this] { return gauges_.checkProcesses(); });
    repeat(Milliseconds(100), [this] { return gauges_.checkDisk(); });

    while (!status_ && !limit_) {
      pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {children.get(), POLLIN, 0}, {alarm_.get(), POLLIN, 0},
                         {out_.reading.get(), POLLIN, 0}, {err_.reading.get(), POLLIN, 0}};
      const int64_t longest = gate_.expectsProbe() ? 5 : 60'000;
      int64_t left = std::chrono::ceil<Milliseconds>(deadline + gate_.waited() - Clock::now()).count();
      if (poll(events, std::size(events), static_cast<int>(std::clamp<int64_t>(left, 0, longest))) < 0) {
        if (errno != EINTR) throw std::runtime_error("cannot wait for the command");
      }
      if (events[0].revents) {
        if (std::string turn; readSome(STDIN_FILENO, turn) <= 0) break;
        gate_.open();
      }
      if (events[1].revents) reap(children);
      collectOutput();
      if (!status_ && left <= 0) pass("time");
    }
    waited_ = gate_.waited();
    elapsed_ = Clock::now() - start - waited_;
    endTree();
    while (collectOutput()) continue;
    if (status_ && WIFSIGNALED(*status_) && WTERMSIG(*status_) == SIGXFSZ) pass("disk");
    if (status_ && !limit_) pass(gauges_.checkDiskAtEnd());
  }

  Json report() const {
    Json report;
    if (const char* limit = limit_) report.add("limit", limit);
    else if (status_ && WIFEXITED(*status_)) report.add("code", WEXITSTATUS(*status_));
    else report.add("signal", status_ ? WTERMSIG(*status_) : SIGKILL);
    // The kernel knows the peak of the largest process, even of one too brief to be measured.
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
    return report.add("nanoseconds", std::chrono::nanoseconds(elapsed_).count())
        .add("cpuMicroseconds", microseconds(usage.ru_utime) + microseconds(usage.ru_stime))
        .add("waitedNanoseconds", std::chrono::nanoseconds(waited_).count())
        .add("peakMemoryBytes", std::max<uint64_t>(gauges_.peakMemoryBytes(), usage.ru_maxrss * 1024))
        .add("sawDriver", gauges_.sawDriver());
  }

  std::string_view out() const { return std::string_view(out_.text).substr(0, roomBeside(err_)); }
  std::string_view err() const { return std::string_view(err_.text).substr(0, roomBeside(out_)); }

 private:
  static Descriptor childEvents() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  /** A check takes at most a tenth of a core, unless that would leave the command long unwatched. */
  template <typename Check>
  void repeat(Clock::duration interval, Check check) {
    std::thread([=, this] {
      for (Clock::duration cost{};;) {
        std::this_thread::sleep_for(std::clamp(9 * cost, interval, 20 * interval));
        Clock::time_point start = Clock::now();
        pass(check());
        cost = Clock::now() - start;
      }
    }).detach();
  }

  /** The first limit passed is the one reported. */
  void pass(const char* limit) {
    const char* none = nullptr;
    if (limit && limit_.compare_exchange_strong(none, limit)) eventfd_write(alarm_.get(), 1);
  }

  void reap(const Descriptor& children) {
    std::string notices;
    readSome(children.get(), notices);
    int status;
    // Bounded, so that an endless supply of orphans cannot hold off the deadline.
    for (uint64_t count = 0; count <= plan_.processes; ++count) {
      pid_t pid = waitpid(-1, &status, WNOHANG);
      if (pid <= 0) return;
      if (pid == command_) status_ = status;
    }
    raise(SIGCHLD);
  }

  bool collectOutput() {
    bool moreOut = out_.collect(), moreErr = err_.collect();
    if (out_.text.size() + err_.text.size() > plan_.outputBytes) pass("output");
    return moreOut || moreErr;
  }

  /** A flood on one stream does not push out the other. */
  uint64_t roomBeside(const Stream& other) const {
    return plan_.outputBytes - std::min<uint64_t>(other.text.size(), plan_.outputBytes / 2);
  }

  const Plan& plan_;
  Gauges gauges_;
  Gate gate_;
  Stream out_, err_;
  Descriptor alarm_{eventfd(0, EFD_CLOEXEC)};
  pid_t command_ = 0;
  std::optional<int> status_;
  std::atomic<const char*> limit_ = nullptr;
  Clock::duration elapsed_{}, waited_{};
};
