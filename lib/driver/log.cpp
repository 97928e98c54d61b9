#include "scalyc/driver/log.h"

#include <llvm/ADT/StringRef.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

namespace scalyc::driver {
namespace {

std::shared_ptr<spdlog::logger> make_logger(const char* name, bool is_enabled) {
  auto logger = std::make_shared<spdlog::logger>(name, std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern("%n: %v");
  logger->set_level(is_enabled ? spdlog::level::info : spdlog::level::off);
  return logger;
}

bool wants_progress(const MessageOptions& options) {
  bool shows_other_text = options.is_verbose || options.times_passes || options.is_json;
  return !shows_other_text && !options.is_quiet && isatty(STDERR_FILENO) != 0 &&
         llvm::StringRef(std::getenv("TERM")) != "dumb";
}

constexpr const char* erase_line = "\x1b[K";

}  // namespace

Log::Log(const MessageOptions& options)
    : notes_(make_logger("scalyc", options.is_verbose)),
      times_(make_logger("time", options.times_passes)),
      may_show_progress_(wants_progress(options)) {}

void Log::note(std::string_view text) const { notes_->info("{}", text); }

void Log::finished(std::string_view stage) {
  auto now = std::chrono::steady_clock::now();
  std::chrono::duration<double, std::milli> elapsed = now - std::exchange(stage_start_, now);
  times_->info("{:9.2f} ms  {}", elapsed.count(), stage);
  auto seconds = std::chrono::floor<std::chrono::seconds>(now - start_).count();
  shows_progress_ = may_show_progress_ && seconds > 0;
  if (shows_progress_) std::fputs(fmt::format("{}scalyc: {} s, past {}\r", erase_line, seconds, stage).c_str(), stderr);
}

void Log::clear_progress() const {
  if (shows_progress_) std::fputs(erase_line, stderr);
}

}  // namespace scalyc::driver
