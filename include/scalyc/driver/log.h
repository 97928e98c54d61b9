#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "scalyc/driver/options.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace scalyc::driver {

// What -v and --time-passes show, on standard error. Without them, a terminal sees the progress of a long build.
class Log {
 public:
  explicit Log(const MessageOptions& options);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log() { clear_progress(); }

  void note(std::string_view text) const;
  // Gives the stage all the time since the one before it.
  void finished(std::string_view stage);
  void clear_progress() const;

 private:
  std::shared_ptr<spdlog::logger> notes_;
  std::shared_ptr<spdlog::logger> times_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point stage_start_ = start_;
  bool may_show_progress_;
  bool shows_progress_ = false;
};

}  // namespace scalyc::driver
