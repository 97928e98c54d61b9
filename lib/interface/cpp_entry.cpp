// An entry's namespace. The entry is declared inside it, since the two have one name.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "c_buffer.h"
#include "entry_declarations.h"
#include "local_names.h"

namespace scalyc::interface {
namespace {

std::string buffer_type(const Buffer& buffer) {
  const ir::Port& port = buffer.port;
  if (port.is_struct) return "::" + buffer.type();
  std::string arguments(c_type(port.element));
  for (int64_t size : port.is_record() ? std::vector{port.size} : port.leaves.front().shape)
    arguments += fmt::format(", {}", size);
  return fmt::format("::scaly::{}<{}>", port.column_major ? "ColumnMajorBuffer" : "Buffer", arguments);
}

class NamespaceWriter {
 public:
  explicit NamespaceWriter(const Entry& entry) : entry_(entry) {
    names_.add(entry.name);
    call_ = names_.add("call");
    error_message_ = names_.add("error_message");
    workspace_type_ = names_.add("workspace_t");
  }

  std::string run() && {
    std::string inputs = pass(entry_.inputs, "const ", "in");
    std::string outputs = pass(entry_.outputs, "", "out");
    text_ += fmt::format("inline const char* {}(int scaly_status) {{ return ::{}_error_message(scaly_status); }}\n",
                         error_message_, entry_.name);
    text_ += entry_.is_direct() ? fmt::format("inline constexpr auto& {} = {};\n", call_, entry_.name)
                                : call_function(inputs, outputs);
    return fmt::format("namespace {0} {{\n{1}{2}}}  // namespace {0}\n", entry_.name,
                       prototype(entry_, "extern \"C\" "), names_.shield(text_));
  }

 private:
  // Declares the buffers, and gives the pointers to them.
  std::string pass(llvm::ArrayRef<Buffer> buffers, std::string_view qualifier, std::string_view direction) {
    std::vector<std::string> pointers;
    for (const Buffer& buffer : buffers) {
      if (buffer.port.pattern) add_tables(buffer);
      if (entry_.is_direct() && !buffer.port.is_struct) continue;
      std::string alias = names_.add(buffer.name + "_t");
      std::string name = fmt::format("scaly_{}_{}", direction, buffer.name);
      text_ += fmt::format("using {} = {};\n", alias, buffer_type(buffer));
      parameters_ += fmt::format("{}{}& {}, ", qualifier, alias, name);
      pointers.push_back(buffer.port.is_struct ? '&' + name : name + ".data");
    }
    if (pointers.empty()) pointers.emplace_back("nullptr");
    return fmt::to_string(fmt::join(pointers, ", "));
  }

  void add_tables(const Buffer& buffer) {
    const ir::Pattern& pattern = *buffer.port.pattern;
    text_ += fmt::format("namespace {} {{\ninline constexpr int nrow = {}, ncol = {}, nnz = {};\n",
                         names_.add(buffer.name), pattern.row_count, pattern.column_count, pattern.rows.size());
    for (const auto& [suffix, values] : index_tables(pattern))
      text_ += fmt::format("inline constexpr ::std::array<int, {}> {} = {};\n", values.size(), suffix.substr(1),
                           braced_list(values));
    text_ += "}\n";
  }

  std::string call_function(std::string_view inputs, std::string_view outputs) const {
    return fmt::format(
        "using {0} = ::scaly::Buffer<{1}, {2}_SZ_W>;\n"
        "inline int {3}({4}{0}& scaly_workspace) {{\n"
        "  const {5}* scaly_arg[] = {{{6}}};\n"
        "  {5}* scaly_res[] = {{{7}}};\n"
        "  return {2}(scaly_arg, scaly_res, nullptr, scaly_workspace.data, 0);\n"
        "}}\n",
        workspace_type_, workspace_element(entry_), entry_.name, call_, parameters_, c_pointee(entry_.element), inputs,
        outputs);
  }

  const Entry& entry_;
  LocalNames names_;
  std::string call_;
  std::string error_message_;
  std::string workspace_type_;
  std::string parameters_;  // of the call
  std::string text_;
};

}  // namespace

std::string declare_in_cpp(const Entry& entry) {
  return declare_buffers(entry, [](const Buffer&) { return ""; }) + NamespaceWriter(entry).run();
}

}  // namespace scalyc::interface
