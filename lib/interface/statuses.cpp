#include "statuses.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "scalyc/interface/c_text.h"

namespace scalyc::interface {
namespace {

using ir::Status;

struct StatusName {
  Status status;
  std::string_view macro;
  std::string_view meaning;
};

constexpr auto statuses = std::to_array<StatusName>({
    {Status::Success, "SCALY_SUCCESS", "success"},
    {Status::NullAbi, "SCALY_ERR_NULL_ABI", "arg or res is null"},
    {Status::NullWork, "SCALY_ERR_NULL_WORK", "the workspace is null"},
    {Status::NullResult, "SCALY_ERR_NULL_RESULT", "an output is null"},
    {Status::NullInput, "SCALY_ERR_NULL_INPUT", "an input is null"},
    {Status::Overlap, "SCALY_ERR_OVERLAP", "an output overlaps another buffer"},
    {Status::Index, "SCALY_ERR_INDEX", "IndexError"},
    {Status::Overflow, "SCALY_ERR_OVERFLOW", "OverflowError"},
    {Status::ZeroDivision, "SCALY_ERR_ZERO_DIVISION", "ZeroDivisionError"},
    {Status::Value, "SCALY_ERR_VALUE", "ValueError"},
    {Status::Shape, "SCALY_ERR_SHAPE", "ShapeError"},
    {Status::Assert, "SCALY_ERR_ASSERT", "AssertionError"},
    {Status::Memory, "SCALY_ERR_MEMORY", "MemoryError"},
    {Status::Gpu, "SCALY_ERR_GPU", "the GPU failed"},
    {Status::NotSolved, "SCALY_ERR_NOT_SOLVED", "the solver found no solution"},
    {Status::Option, "SCALY_ERR_OPTION", "a solver option is unknown or of the wrong kind"},
    {Status::Recursion, "SCALY_ERR_RECURSION", "RecursionError"},
});

std::string message_of(const ir::Failure& failure, const Sources& sources) {
  std::string message = fmt::format("{}: {}", name_of(failure.kind), failure.message);
  if (!failure.span.file) return message;
  return fmt::format("{}:{}: {}", file_and_line(failure.span, sources), sources.position(failure.span).column, message);
}

}  // namespace

std::string status_macros() {
  std::string text;
  for (const StatusName& name : statuses)
    text += fmt::format("#define {} {} /* {} */\n", name.macro, static_cast<int>(name.status), name.meaning);
  return text +
         "/* Which of the above a status is. Its higher bits tell the model's checks apart. */\n"
         "#define SCALY_STATUS_KIND(status) ((status) & 0xff)\n";
}

std::map<int32_t, std::string> status_messages(const Entry& entry, llvm::ArrayRef<ir::FailureId> failures,
                                               const ir::Module& module, const Sources& sources) {
  std::map<int32_t, std::string> messages;
  for (const StatusName& name : statuses)
    if (name.status != Status::Success && name.status <= Status::Overlap)
      messages.emplace(static_cast<int32_t>(name.status), name.meaning);
  if (entry.is_direct())
    messages.emplace(static_cast<int32_t>(Status::Shape), "ShapeError: a size is negative or too large");
  // Statuses repeat once their numbers run out.
  for (ir::FailureId failure : failures)
    messages.emplace(module.status_of(failure), message_of(module.failures[failure], sources));
  return messages;
}

std::string error_message_function(const Entry& entry, llvm::ArrayRef<ir::FailureId> failures, const ir::Module& module,
                                   const Sources& sources) {
  std::string cases = "    case SCALY_SUCCESS: return \"success\";\n";
  for (const auto& [status, message] : status_messages(entry, failures, module, sources))
    cases += fmt::format("    case {:#x}: return {};\n", status, string_literal(message));
  return fmt::format(
      "static inline const char* {}_error_message(int scaly_status) {{\n"
      "  switch (scaly_status) {{\n"
      "{}"
      "    default: return \"unknown status\";\n"
      "  }}\n"
      "}}\n",
      entry.name, cases);
}

}  // namespace scalyc::interface
