#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "c_buffer.h"
#include "entry_declarations.h"
#include "local_names.h"

namespace scalyc::interface {
namespace {

std::string buffer_type(const Buffer& buffer) {
  if (!buffer.shared_type.empty()) return fmt::format("typedef {} {};\n", buffer.shared_type, buffer.type());
  // C has no empty arrays.
  return storage_struct(buffer.type(), c_type(buffer.port.element),
                        fmt::to_string(std::max<int64_t>(buffer.port.size, 1)));
}

std::string sparse_tables(const Buffer& buffer) {
  std::string text;
  for (IndexTable& table : index_tables(*buffer.port.pattern)) {
    if (table.values.empty()) table.values = {0};
    text += fmt::format("static const int {}{}[{}] = {};\n", buffer.prefix, table.suffix, table.values.size(),
                        braced_list(table.values));
  }
  return text;
}

// Its variables begin with scaly_, because a model's own names may be keywords or macros.
std::string call_function(const Entry& entry) {
  std::string parameters;
  auto pass = [&](llvm::ArrayRef<Buffer> buffers, std::string_view qualifier, std::string_view direction) {
    std::vector<std::string> pointers;
    for (const Buffer& buffer : buffers) {
      std::string name = fmt::format("scaly_{}_{}", direction, buffer.name);
      parameters += fmt::format("{}{}* {}, ", qualifier, buffer.type(), name);
      pointers.push_back(buffer.port.is_struct ? name : fmt::format("{0} ? {0}->data : NULL", name));
    }
    if (pointers.empty()) pointers.emplace_back("NULL");
    return fmt::to_string(fmt::join(pointers, ", "));
  };
  std::string inputs = pass(entry.inputs, "const ", "in");
  std::string outputs = pass(entry.outputs, "", "out");
  return fmt::format(
      "static inline int {0}_call({1}{0}_workspace_t* scaly_workspace) {{\n"
      "  const {2}* scaly_arg[] = {{{3}}};\n"
      "  {2}* scaly_res[] = {{{4}}};\n"
      "  return {0}(scaly_arg, scaly_res, NULL, scaly_workspace ? scaly_workspace->data : NULL, 0);\n"
      "}}\n",
      entry.name, parameters, c_pointee(entry.element), inputs, outputs);
}

std::string direct_type(const Buffer& buffer, bool is_written) {
  const ir::Port& port = buffer.port;
  std::string element = port.is_struct ? "struct " + buffer.struct_tag() : std::string(c_type(port.element));
  return port.is_by_value ? element : fmt::format("{}{}*", is_written ? "" : "const ", element);
}

}  // namespace

std::string direct_signature(const Entry& entry, llvm::ArrayRef<std::string> names) {
  std::vector<std::string> parameters(entry.size_names.size(), "int64_t");
  for (const Buffer& buffer : entry.inputs) parameters.push_back(direct_type(buffer, buffer.port.is_written));
  for (const Buffer& buffer : entry.outputs) parameters.push_back(direct_type(buffer, true));
  for (auto [name, parameter] : llvm::zip_first(names, parameters)) parameter += ' ' + name;
  return fmt::format("int {}({})", entry.name, fmt::join(parameters, ", "));
}

std::string prototype(const Entry& entry, std::string_view linkage) {
  LocalNames scope;
  auto declare = [&](const std::string& signature) {
    std::string text = fmt::format("{}{};\n", linkage, signature);
    if (entry.has_device_entry)
      text += fmt::format("/* The same for tensors and results in a GPU's memory, on a CUstream. */\n{}{};\n", linkage,
                          with_stream(entry, signature, scope.add("stream")));
    return text;
  };
  if (!entry.is_direct()) return declare(entry_signature(entry.name, entry.element));
  std::vector<std::string> names = entry.size_names;
  for (const Buffer& buffer : llvm::concat<const Buffer>(entry.inputs, entry.outputs)) names.push_back(buffer.name);
  for (std::string& name : names) name = scope.add(name);
  return scope.shield(declare(direct_signature(entry, names)));
}

std::string_view workspace_element(const Entry& entry) {
  return ir::is_float(entry.element) ? c_type(entry.element) : "unsigned char";
}

std::string declare_in_c(const Entry& entry) {
  std::string text = declare_buffers(entry, [&](const Buffer& buffer) {
    return (entry.is_direct() || buffer.port.is_struct ? "" : buffer_type(buffer)) +
           (buffer.port.pattern ? sparse_tables(buffer) : "");
  });
  if (entry.is_direct()) return text + prototype(entry, "");
  text += storage_struct(entry.name + "_workspace_t", workspace_element(entry),
                         fmt::format("{0}_SZ_W > 0 ? {0}_SZ_W : 1", entry.name));
  return fmt::format("{}\n{}\n{}", text, prototype(entry, ""), call_function(entry));
}

}  // namespace scalyc::interface
