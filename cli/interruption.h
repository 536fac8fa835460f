#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace foresail {

// Turns the first Ctrl-C into a request to stop. A second one ends the program. Make it before any other thread.
class Interruption {
 public:
  Interruption() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    watcher_ = std::jthread([this](const std::stop_token& done) {
      constexpr timespec kPause{.tv_nsec = 50'000'000};
      while (!done.stop_requested()) {
        if (sigtimedwait(&signals_, nullptr, &kPause) == SIGINT && !stop_.request_stop()) std::_Exit(kExitCode);
      }
    });
  }

  static constexpr int kExitCode = 128 + SIGINT;

  std::stop_token token() const { return stop_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source stop_;
  std::jthread watcher_;
};

}  // namespace foresail
