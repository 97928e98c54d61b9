#include "scalyc/driver/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace scalyc::driver {
namespace {

std::shared_ptr<spdlog::logger> make_logger(const char* name, bool is_enabled) {
  auto logger = std::make_shared<spdlog::logger>(name, std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern("%n: %v");
  logger->set_level(is_enabled ? spdlog::level::info : spdlog::level::off);
  return logger;
}

}  // namespace

Log::Log(const MessageOptions& options)
    : notes_(make_logger("scalyc", options.is_verbose)), times_(make_logger("time", options.times_passes)) {}

void Log::note(std::string_view text) const { notes_->info("{}", text); }

void Log::finished(std::string_view stage) {
  auto now = std::chrono::steady_clock::now();
  std::chrono::duration<double, std::milli> elapsed = now - std::exchange(stage_start_, now);
  times_->info("{:9.2f} ms  {}", elapsed.count(), stage);
}

}  // namespace scalyc::driver
