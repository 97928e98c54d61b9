// Describes the entries to runtime/python: to bridge.c in C, and to support.py in Python.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "extent_text.h"
#include "python_module.h"
#include "scalyc/interface/bindings.h"
#include "scalyc/interface/c_text.h"
#include "scalyc/support/files.h"
#include "statuses.h"

namespace scalyc::interface {
namespace {

using ir::Scalar;

auto buffers_of(const Entry& entry) { return llvm::concat<const Buffer>(entry.inputs, entry.outputs); }

// The letters of Python's struct module that may stand for it. NumPy knows the first too.
std::string_view formats_of(Scalar element) {
  constexpr auto formats = std::to_array<std::string_view>({"?", "b", "h", "il", "ql", "B", "H", "IL", "f", "d"});
  return formats.at(static_cast<size_t>(element));
}

size_t rank_of(const ir::Port& port) { return port.is_record() ? 1 : port.leaves.front().shape.size(); }

bool is_plain(const ir::Port& port) {
  if (port.is_struct || port.pattern || port.column_major) return false;
  return rank_of(port) > 0 || llvm::is_contained({Scalar::F64, Scalar::I64, Scalar::Bool}, port.element);
}

std::string describe_layout(const ir::Port& port) {
  std::vector<std::string> fields;
  for (const ir::Leaf& leaf : port.leaves) {
    std::vector<std::string> path = leaf.path;
    for (std::string& name : path) name = python_string(name);
    fields.push_back(fmt::format("Field([{}], '{}', [{}], {})", fmt::join(path, ", "),
                                 formats_of(port.element_of(leaf)).front(), fmt::join(leaf.shape, ", "),
                                 leaf.offset * size_in_bytes(port.element)));
  }
  return fmt::format("layout_of([{}], {})", fmt::join(fields, ", "), port.size * size_in_bytes(port.element));
}

std::string describe_pattern(const ir::Pattern& pattern) {
  constexpr auto layouts = std::to_array<std::string_view>({"csc", "csr", "coo"});
  return fmt::format("Pattern('{}', ({}, {}), np.array([{}], np.int32), np.array([{}], np.int32))",
                     layouts.at(static_cast<size_t>(pattern.layout)), pattern.row_count, pattern.column_count,
                     fmt::join(pattern.rows, ","), fmt::join(pattern.columns, ","));
}

std::string describe_to_python(const Entry& entry, const std::map<int32_t, std::string>& messages) {
  std::string ports;
  for (const Buffer& buffer : buffers_of(entry)) {
    const ir::Port& port = buffer.port;
    ports += fmt::format("Port({}, np.dtype('{}'), {}, {:d}, {:d}, {}, {}), ", python_string(port.name),
                         formats_of(port.element).front(), rank_of(port), port.is_written, port.column_major,
                         port.is_record() ? describe_layout(port) : "None",
                         port.pattern ? describe_pattern(*port.pattern) : "None");
  }
  std::string errors;
  for (const auto& [status, message] : messages) errors += fmt::format("{}: {}, ", status, python_string(message));
  return fmt::format("EXPORTS.append(Export({}, [{}], {{{}}}))\n", python_string(entry.name), ports, errors);
}

// The sizes of all buffers in turn, each in the order of its memory.
std::vector<std::string> axes_of(const Entry& entry, llvm::ArrayRef<std::string> sizes) {
  std::vector<std::string> axes;
  for (const Buffer& buffer : buffers_of(entry)) {
    const ir::Port& port = buffer.port;
    llvm::append_range(
        axes, port.is_record() ? std::vector{fmt::to_string(port.size)} : shape_text(port, port.leaves.front(), sizes));
    if (port.column_major) std::swap(axes.back(), axes[axes.size() - 2]);
  }
  return axes;
}

std::vector<std::string> size_expressions(const Entry& entry) {
  std::vector<std::string> sizes(entry.size_names.size());
  for (auto [position, size] : llvm::enumerate(sizes)) size = fmt::format("scaly_sizes[{}]", position);
  return sizes;
}

std::string enter_head(size_t index) {
  return fmt::format("int scaly_enter_{}(const int64_t* scaly_sizes, void** scaly_buffers, void* scaly_w)", index);
}

std::string describe_to_c(const Entry& entry, const CompiledExport& compiled, size_t index) {
  std::string ports;
  for (const Buffer& buffer : buffers_of(entry))
    ports +=
        fmt::format("{{\"{}\", {}, {}, {}, {}}}, ", formats_of(buffer.port.element), size_in_bytes(buffer.port.element),
                    rank_of(buffer.port), buffer.port.is_written, is_plain(buffer.port));
  std::vector<std::string> sizes = size_expressions(entry);
  std::vector<std::string> axes = axes_of(entry, sizes);
  std::string size_axes;
  for (const std::string& size : sizes) size_axes += fmt::format("{}, ", llvm::find(axes, size) - axes.begin());
  std::string assignments;
  for (auto [position, axis] : llvm::enumerate(axes)) assignments += fmt::format("  axes[{}] = {};\n", position, axis);
  return fmt::format(
      "{1};\n"
      "static void shapes_{0}(const int64_t* scaly_sizes, int64_t* axes) {{\n{2}}}\n"
      "static const Port ports_{0}[] = {{{3}}};\n"
      "static const int size_axes_{0}[] = {{{4}}};\n"
      "static const Export export_{0} = {{{5}, {6}, {7}, {8}, ports_{0}, size_axes_{0}, {9}, shapes_{0}, "
      "scaly_enter_{0}}};\n",
      index, enter_head(index), assignments, ports, size_axes, sizes.size(), entry.inputs.size(), entry.outputs.size(),
      axes.size(), compiled.workspace_bytes);
}

// This is compiled apart from bridge.c, whose own names an export may have.
std::string define_enter(const Entry& entry, size_t index) {
  std::vector<std::string> arguments = size_expressions(entry);
  for (auto [position, buffer] : llvm::enumerate(buffers_of(entry)))
    arguments.push_back(fmt::format("{}scaly_buffers[{}]",
                                    buffer.port.is_by_value ? fmt::format("*({}*)", c_type(buffer.port.element)) : "",
                                    position));
  if (!entry.is_direct())
    arguments = {"(void*)scaly_buffers", fmt::format("(void*)(scaly_buffers + {})", entry.inputs.size()), "NULL",
                 "scaly_w", "0"};
  return fmt::format("{};\n{} {{ return {}({}); }}\n",
                     entry.is_direct() ? direct_signature(entry, {}) : entry_signature(entry.name, entry.element),
                     enter_head(index), entry.name, fmt::join(arguments, ", "));
}

std::string long_literal(std::string_view text) {
  std::string pieces;
  for (size_t start = 0; start < text.size(); start += longest_literal)
    pieces += string_literal(text.substr(start, longest_literal)) + '\n';
  return pieces;
}

}  // namespace

PythonBinding bind_python(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled, const ir::Module& module,
                          const Sources& sources, const Recipe& recipe, const std::string& stem, uint64_t build) {
  std::string build_name = fmt::format("{:016x}", build);
  std::string support = fmt::format("{}\nBUILD = '{}'\n", *embedded_file("python/support.py"), build_name);
  Companion bridge{.after = std::string(*embedded_file("python/bridge.c")), .exposes = {"scaly_python_open"}};
  Companion calls;
  std::string exports;
  for (auto [index, entry, facts] : llvm::enumerate(interface.entries, compiled)) {
    support += describe_to_python(entry, status_messages(entry, facts.failures, module, sources));
    bridge.after += describe_to_c(entry, facts, index);
    calls.after += define_enter(entry, index);
    exports += fmt::format("&export_{}, ", index);
  }
  bridge.after += fmt::format(
      "static const Export* const exports[] = {{{}}};\n"
      "static const Export* export_at(int64_t index) {{ return exports[index]; }}\n"
      "static const char* support_source(void) {{ return {}; }}\n",
      exports, long_literal(support));
  if (llvm::all_of(stem, [](char c) { return llvm::isAlnum(c) || c == '_'; })) {
    bridge.after += fmt::format("Object* PyInit_{0}(void) {{ return define_module(\"{0}\"); }}\n", stem);
    bridge.exposes.push_back("PyInit_" + stem);
  }
  return {python_module(interface, recipe, stem + ".so", build_name), {bridge, calls}};
}

}  // namespace scalyc::interface
