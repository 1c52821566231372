#pragma once
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

/** A system call's number on this processor, and for 32-bit x86 programs. */
struct Call {
  uint32_t native, x86;
};

/**
 * Parts of the kernel that have had many flaws, or that only an administrator has a use for. Docker's default
 * profile denies them all too. Debuggers need ptrace and personality, and CUDA the calls for NUMA, so those stay.
 */
constexpr Call deniedCalls[] = {
    {SYS_add_key, 286},     {SYS_request_key, 287},  {SYS_keyctl, 288},        {SYS_bpf, 357},
    {SYS_userfaultfd, 374}, {SYS_syslog, 103},       {SYS_kexec_load, 283},    {SYS_open_by_handle_at, 342},
    {SYS_init_module, 128}, {SYS_finit_module, 350}, {SYS_delete_module, 129},
    // The three calls of io_uring have the same numbers everywhere, and old headers lack their names.
    {425, 425},             {426, 426},              {427, 427},
};

#if defined(__x86_64__)
constexpr uint32_t nativeArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t nativeArchitecture = AUDIT_ARCH_AARCH64;
#elif defined(__powerpc64__)
constexpr uint32_t nativeArchitecture = AUDIT_ARCH_PPC64LE;
#endif

/** Makes the denied calls fail for this process and its descendants, as on a kernel that lacks them. */
inline bool filterSystemCalls() {
  constexpr uint32_t x32Bit = 1 << 30;
  constexpr sock_filter deny = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
  std::vector<sock_filter> program = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch))};
  const auto addRules = [&](uint32_t architecture, uint32_t Call::*number) {
    std::vector<sock_filter> rules = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, x32Bit, 0, 1), deny};
    for (const Call& call : deniedCalls) {
      rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call.*number, 0, 1));
      rules.push_back(deny);
    }
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 0, static_cast<uint8_t>(rules.size())));
    for (const sock_filter& rule : rules) program.push_back(rule);
  };
  addRules(nativeArchitecture, &Call::native);
  addRules(AUDIT_ARCH_I386, &Call::x86);
  program.push_back(deny);

  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  // Before Linux 5.16, a filter would otherwise turn on a guard against speculation that slows what is timed.
  if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0) return true;
  // gVisor, under which GPUs are often rented, does not know that flag. Nor does Linux before 4.17.
  return errno == EINVAL && syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0;
}
