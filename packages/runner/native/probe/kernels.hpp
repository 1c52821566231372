#pragma once
#include <cxxabi.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "../cuda/cupti.hpp"
#include "log.hpp"

inline std::string demangled(const std::string& symbol) {
  // A plain name such as `f` would be read as the code of a type.
  if (!symbol.starts_with("_Z")) return symbol;
  std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), free);
  return name ? name.get() : symbol;
}

/** A kernel's first launch is a warm-up only if it is repeated. With another grid or block it does other work. */
class WarmUp {
 public:
  void add(const cupti::KernelRecord& launch) {
    if (!first_) {
      first_ = launch;
    } else if (launch.grid == first_->grid && launch.block == first_->block) {
      repeats_ += 1;
      repeatNanoseconds_ += launch.end - launch.start;
    }
  }

  /** The total as it would be had the first launch taken the mean of its repeats. */
  uint64_t leaveOut(uint64_t total) const {
    return repeats_ == 0 ? total : total - (first_->end - first_->start) + repeatNanoseconds_ / repeats_;
  }

 private:
  std::optional<cupti::KernelRecord> first_;
  uint64_t repeats_ = 0, repeatNanoseconds_ = 0;
};

/** A copy or a set as if it were a kernel, named by its direction. Its size stands for the grid. */
inline cupti::KernelRecord asLaunch(const cupti::TransferRecord& transfer) {
  const auto goes = [&](auto... directions) { return ((transfer.direction == directions) || ...); };
  cupti::KernelRecord launch{};
  launch.start = transfer.start;
  launch.end = transfer.end;
  launch.grid = {static_cast<int32_t>(transfer.bytes), static_cast<int32_t>(transfer.bytes >> 32), 0};
  launch.name = transfer.kind == cupti::set                  ? "(memset)"
                : goes(cupti::toDevice, cupti::hostToArray) ? "(memcpy to the GPU)"
                : goes(cupti::toHost, cupti::arrayToHost)   ? "(memcpy from the GPU)"
                : goes(cupti::withinHost)                   ? "(memcpy on the host)"
                                                            : "(memcpy on the GPU)";
  return launch;
}

/** Times by kernel, in memory that does not grow with the number of launches. */
class Kernels {
 public:
  void add(const cupti::KernelRecord& launch) {
    const std::string_view symbol = launch.name ? launch.name : "(unnamed)";
    const uint64_t nanoseconds = launch.end - launch.start;
    auto found = bySymbol_.find(symbol);
    if (found == bySymbol_.end()) {
      found = bySymbol_.try_emplace(std::string(bySymbol_.size() < mostKernels ? symbol : "(others)")).first;
    }
    Times& times = found->second;
    times.launches += 1;
    times.nanoseconds += nanoseconds;
    times.registers = std::max(times.registers, launch.registers);
    times.warmUp.add(launch);
    // Each launch has the same chance of being in the sample.
    if (times.sample.size() < sampleSize) times.sample.push_back(nanoseconds);
    else if (uint64_t place = random() % times.launches; place < sampleSize) times.sample[place] = nanoseconds;
  }

  /** The log's lines for all that was added since the last call. */
  std::string drain(std::string_view kind) {
    std::string lines;
    for (auto& [symbol, times] : std::exchange(bySymbol_, {})) {
      auto middle = times.sample.begin() + (times.sample.size() - 1) / 2;
      std::nth_element(times.sample.begin(), middle, times.sample.end());
      lines += event(kind).add("name", demangled(symbol)).add("launches", times.launches)
                   .add("nanoseconds", times.nanoseconds).add("warm", times.warmUp.leaveOut(times.nanoseconds))
                   .add("median", *middle).add("registers", times.registers).line();
    }
    return lines;
  }

 private:
  static constexpr size_t mostKernels = 4096, sampleSize = 1024;

  struct Times {
    uint64_t launches = 0, nanoseconds = 0;
    uint16_t registers = 0;
    WarmUp warmUp;
    std::vector<uint64_t> sample;
  };

  /** A generator of its own, since the C library's belongs to the program. */
  uint64_t random() { return (seed_ = seed_ * 6364136223846793005u + 1442695040888963407u) >> 16; }

  std::map<std::string, Times, std::less<>> bySymbol_;
  uint64_t seed_ = 1;
};
