#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "scalyc/driver/depfile.h"
#include "scalyc/driver/execute.h"
#include "scalyc/driver/options.h"
#include "scalyc/driver/size_report.h"

namespace scalyc::tool {

enum class Exit : uint8_t { Success = 0, WrongModel = 1, WrongCall = 2, OverBudget = 3, Bug = 70 };

// The command line, parsed. Each verb reads the fields that it has options for.
struct Command {
  Exit (*verb)(const Command&) = nullptr;
  driver::Options options;
  std::string output;
  bool is_executable = false;
  driver::DepfileOptions depfile;
  driver::Engine engine = driver::Engine::Native;
  std::vector<const char*> program_arguments;
  std::string input_file;  // empty for standard input
  std::string after_pass;  // empty for the last
  bool shows_llvm = false;
  int64_t threads = 0;  // 0 for one on each core
  bool prints_json = false;
  bool prints_markdown = false;
  bool writes_stack_usage = false;
  driver::SizeBudgets budgets;
  std::optional<std::string> baseline_file;
  std::optional<int64_t> max_growth;
};

// Nothing if the words only asked for the help or the version, which it has then printed. Throws UsageError.
std::optional<Command> parse_command_line(llvm::ArrayRef<const char*> words);

Exit build(const Command& command);
Exit run(const Command& command);
Exit test(const Command& command);
Exit check_model(const Command& command);
Exit eval(const Command& command);
Exit size(const Command& command);
Exit explain(const Command& command);
Exit show_ir(const Command& command);
Exit show_assembly(const Command& command);
Exit info(const Command& command);
Exit clear_cache(const Command& command);

inline Exit exit_for(bool has_succeeded) { return has_succeeded ? Exit::Success : Exit::WrongModel; }

// Shows each as an error.
Exit exit_for_overruns(llvm::ArrayRef<std::string> overruns);

// A write that fails is noticed once, when the verb is done.
inline void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

}  // namespace scalyc::tool
