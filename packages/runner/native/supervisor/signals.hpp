#pragma once
#include <sys/prctl.h>

#include "../posix/descriptor.hpp"

/**
 * Keeps the calling process and its descendants from signalling any other. A sandbox needs this only where it has
 * no process ids of its own. It takes Landlock and Linux 6.12, and does nothing without them.
 */
inline void confineSignals() {
  const bool isInSandbox = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
  if (!isInSandbox || getppid() == 1) return;
  // Declared here, since the headers of most distributions are older than the kernel that they run on.
  constexpr long createRuleset = 444, restrictSelf = 446;
  constexpr uint64_t scopeSignal = 1 << 1;
  const struct { uint64_t files, network, scoped; } rules{0, 0, scopeSignal};
  Descriptor ruleset(static_cast<int>(syscall(createRuleset, &rules, sizeof rules, 0)));
  if (ruleset) syscall(restrictSelf, ruleset.get(), 0);
}
