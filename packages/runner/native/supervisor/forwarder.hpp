#pragma once
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <memory>
#include <stdexcept>

#include "../posix/descriptor.hpp"

/** One connection of the command's, and its counterpart at the worker's proxy. */
struct Forwarded {
  Descriptor command, proxy;

  static void* run(void* given) {
    const std::unique_ptr<Forwarded> self(static_cast<Forwarded*>(given));
    const int ends[] = {self->command.get(), self->proxy.get()};
    pollfd events[] = {{ends[0], POLLIN, 0}, {ends[1], POLLIN, 0}};
    while ((events[0].fd >= 0 || events[1].fd >= 0) && poll(events, 2, -1) > 0) {
      for (int side : {0, 1}) {
        if (!events[side].revents) continue;
        if (std::string text; readSome(ends[side], text) > 0) {
          writeAll(ends[1 - side], text);
        } else {
          shutdown(ends[1 - side], SHUT_WR);
          events[side].fd = -1;
        }
      }
    }
    return nullptr;
  }
};

/**
 * Leads a port on the sandbox's own loopback to a Unix socket of the worker's, since installers reach a proxy only
 * by TCP. A process of its own does so, which counts towards the command's caps and ends with it.
 */
inline void startForwarder(uint16_t port, const std::string& path) {
  const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in inside{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&inside), sizeof inside) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw std::runtime_error("cannot listen for the proxy");
  }
  const pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot fork");
  if (pid > 0) return;

  signal(SIGPIPE, SIG_IGN);
  // The worker waits for the supervisor's streams and its report to close.
  for (int inherited = 0; inherited <= 3; inherited++) close(inherited);
  sockaddr_un outside{AF_UNIX, {}};
  path.copy(outside.sun_path, sizeof outside.sun_path - 1);
  for (;;) {
    auto connection = std::make_unique<Forwarded>();
    connection->command = Descriptor(accept(listener.get(), nullptr, nullptr));
    connection->proxy = Descriptor(socket(AF_UNIX, SOCK_STREAM, 0));
    pthread_t thread;
    if (connection->command &&
        connect(connection->proxy.get(), reinterpret_cast<const sockaddr*>(&outside), sizeof outside) == 0 &&
        pthread_create(&thread, nullptr, Forwarded::run, connection.get()) == 0) {
      connection.release();
      pthread_detach(thread);
    } else {
      usleep(10'000);
    }
  }
}
