#pragma once
#include <stdexcept>
#include <string>
#include <vector>

#include "../posix/descriptor.hpp"

/** What to run, and under which limits. */
struct Plan {
  std::vector<std::string> argv, env;
  std::string cwd, input = "/dev/null";
  /** Where the command can write: on a disk, and in file systems of its own that live in memory. */
  std::vector<std::string> diskPaths, memoryPaths;
  /** Files whose opening is to be reported. */
  std::vector<std::string> traps;
  /** Empty unless this is a run that may use CUDA. */
  std::string cudaLog;
  /** The GPU is not yet the command's. A byte on standard input, after the plan, says that it is. */
  bool gated = false;
  bool filtered = false;
  /** The Unix socket of the worker's proxy, if the command is to have one, and the port that leads there. */
  std::string proxySocket;
  uint16_t proxyPort = 0;
  /** If set, the first of three descriptors that are the command's standard streams, in place of collecting them. */
  int streams = 0;
  uint64_t milliseconds = 0, memoryBytes = 0, processes = 0, outputBytes = 0, diskBytes = 0;

  void set(std::string_view key, const std::string& value) {
    if (key == "arg") argv.push_back(value);
    else if (key == "env") env.push_back(value);
    else if (key == "cwd") cwd = value;
    else if (key == "stdin") input = value;
    else if (key == "diskPath") diskPaths.push_back(value);
    else if (key == "memoryPath") memoryPaths.push_back(value);
    else if (key == "trap") traps.push_back(value);
    else if (key == "cudaLog") cudaLog = value;
    else if (key == "streams") streams = std::stoi(value);
    else if (key == "gated") gated = true;
    else if (key == "filtered") filtered = true;
    else if (key == "proxySocket") proxySocket = value;
    else if (key == "proxyPort") proxyPort = static_cast<uint16_t>(std::stoul(value));
    else if (key == "milliseconds") milliseconds = std::stoull(value);
    else if (key == "memoryBytes") memoryBytes = std::stoull(value);
    else if (key == "processes") processes = std::stoull(value);
    else if (key == "outputBytes") outputBytes = std::stoull(value);
    else if (key == "diskBytes") diskBytes = std::stoull(value);
    else throw std::runtime_error("unknown field " + std::string(key));
  }
};

/**
 * Reads `key=value` fields, each ended by a NUL, up to an empty one. The command's environment comes this
 * way so that its LD_PRELOAD and the like never apply to bubblewrap or the supervisor.
 */
inline Plan readPlan(int descriptor) {
  std::string text;
  constexpr std::string_view end("\0\0", 2);
  while (text.find(end) == text.npos) {
    if (readSome(descriptor, text) <= 0) throw std::runtime_error("the plan was cut short");
  }
  Plan plan;
  for (size_t at = 0; text[at] != '\0'; at = text.find('\0', at) + 1) {
    std::string_view field(&text[at]);
    size_t equals = field.find('=');
    plan.set(field.substr(0, equals), std::string(field.substr(equals + 1)));
  }
  plan.gated &= text.ends_with(end);
  return plan;
}
