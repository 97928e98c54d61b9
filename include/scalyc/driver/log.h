#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "scalyc/driver/options.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace scalyc::driver {

// What -v and --time-passes show, on standard error.
class Log {
 public:
  explicit Log(const MessageOptions& options);

  void note(std::string_view text) const;
  // Gives the stage all the time since the one before it.
  void finished(std::string_view stage);

 private:
  std::shared_ptr<spdlog::logger> notes_;
  std::shared_ptr<spdlog::logger> times_;
  std::chrono::steady_clock::time_point stage_start_ = std::chrono::steady_clock::now();
};

}  // namespace scalyc::driver
