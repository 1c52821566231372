#pragma once
#include <map>

#include "../cuda/cupti.hpp"
#include "calls.hpp"

/** The GPU memory that a process has asked the driver for. The runtime's calls all come down to these. */
class Memory {
 public:
  /** Takes note of a successful call for which `managesMemory` holds. */
  void add(std::string_view call, const void* parameters) {
    if (call.starts_with("cuMemAllocPitch")) {
      const auto& pitched = *static_cast<const cupti::PitchedAllocation*>(parameters);
      take(*pitched.address, *pitched.pitch * pitched.height);
    } else if (call.starts_with("cuMemAlloc")) {
      const auto& allocation = *static_cast<const cupti::Allocation*>(parameters);
      take(*allocation.address, allocation.bytes);
    } else if (call.starts_with("cuMemFree")) {
      release(*static_cast<const uint64_t*>(parameters), 1);
    } else {
      const auto& mapping = *static_cast<const cupti::Mapping*>(parameters);
      if (call == "cuMemMap") take(mapping.address, mapping.bytes);
      else release(mapping.address, mapping.bytes);
    }
  }

  void releaseAll() { release(0, UINT64_MAX); }

  uint64_t peakBytes() const { return peak_; }

 private:
  void take(uint64_t address, uint64_t bytes) {
    release(address, 1);
    blocks_[address] = bytes;
    peak_ = std::max(peak_, held_ += bytes);
  }

  /** Releases the blocks that start in this range. */
  void release(uint64_t address, uint64_t bytes) {
    for (auto block = blocks_.lower_bound(address); block != blocks_.end() && block->first - address < bytes;) {
      held_ -= block->second;
      block = blocks_.erase(block);
    }
  }

  std::map<uint64_t, uint64_t> blocks_;
  uint64_t held_ = 0, peak_ = 0;
};
