// The queries by which CasADi's `external` and acados learn of a function's buffers.
#include "casadi.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "c_buffer.h"
#include "scalyc/interface/bindings.h"
#include "scalyc/interface/c_text.h"
#include "suffixes.h"

namespace scalyc::interface {
namespace {

constexpr std::string_view integer_macro = "\n#ifndef casadi_int\n#define casadi_int long long int\n#endif\n";

constexpr std::string_view integer_guard =
    "/* The object was compiled for this casadi_int. For another, such as the int of acados, build C source. */\n"
    "typedef char scaly_casadi_int_of_{}[sizeof(casadi_int) == sizeof(long long) ? 1 : -1];\n";

// In the order of casadi_suffixes.
constexpr std::array<std::string_view, casadi_suffixes.size()> query_heads = {
    "casadi_int {}(void)",
    "casadi_int {}(void)",
    "const char* {}(casadi_int i)",
    "const char* {}(casadi_int i)",
    "const casadi_int* {}(casadi_int i)",
    "const casadi_int* {}(casadi_int i)",
    "int {}(casadi_int* sz_arg, casadi_int* sz_res, casadi_int* sz_iw, casadi_int* sz_w)",
    "int {}(void)",
    "void {}(int mem)",
};

std::string query_head(const Entry& entry, size_t query) {
  return fmt::format(fmt::runtime(query_heads[query]), entry.name + std::string(casadi_suffixes[query]));
}

std::string obstacle(const ir::Port& port) {
  if (port.element != ir::Scalar::F64) return "holds something other than f64";
  if (port.pattern && port.pattern->layout != ir::Layout::Csc) return R"(is sparse with a layout other than "csc")";
  if (!port.is_record() && port.leaves.front().shape.size() > (port.pattern ? 1 : 2)) return "has more than two axes";
  return "";
}

// The sizes, and then either a 1 for a dense matrix or the two tables of a sparse one.
std::vector<int32_t> compressed_sparsity(const ir::Port& port) {
  if (!port.pattern) {
    std::vector<int64_t> shape = port.is_record() ? std::vector{port.size} : port.leaves.front().shape;
    shape.resize(2, 1);
    return {static_cast<int32_t>(shape[0]), static_cast<int32_t>(shape[1]), 1};
  }
  std::vector<int32_t> numbers;
  for (const IndexTable& table : index_tables(*port.pattern)) llvm::append_range(numbers, table.values);
  return numbers;
}

std::string choose_by_index(llvm::ArrayRef<std::string> answers) {
  std::string cases;
  for (auto [index, answer] : llvm::enumerate(answers))
    cases += fmt::format("    case {}: return {};\n", index, answer);
  return fmt::format("  switch (i) {{\n{}    default: return NULL;\n  }}\n", cases);
}

std::string name_query(llvm::ArrayRef<Buffer> buffers, llvm::ArrayRef<Buffer> inputs = {}) {
  std::vector<std::string> names;
  for (const Buffer& buffer : buffers) {
    // CasADi refuses a function that has one name for an input and an output.
    bool is_repeated = llvm::any_of(inputs, [&](const Buffer& input) { return input.port.name == buffer.port.name; });
    names.push_back(string_literal(is_repeated ? buffer.name : buffer.port.name));
  }
  return choose_by_index(names);
}

std::string sparsity_query(llvm::ArrayRef<Buffer> buffers) {
  std::string tables;
  std::vector<std::string> names;
  for (const Buffer& buffer : buffers)
    tables += fmt::format("  static const casadi_int {}[] = {};\n", names.emplace_back("scaly_of_" + buffer.name),
                          braced_list(compressed_sparsity(buffer.port)));
  return tables + choose_by_index(names);
}

std::array<std::string, casadi_suffixes.size()> query_bodies(const Entry& entry, const CompiledExport& compiled) {
  return {
      fmt::format("  return {};\n", entry.inputs.size()),
      fmt::format("  return {};\n", entry.outputs.size()),
      name_query(entry.inputs),
      name_query(entry.outputs, entry.inputs),
      sparsity_query(entry.inputs),
      sparsity_query(entry.outputs),
      fmt::format("  if (sz_arg) *sz_arg = {};\n  if (sz_res) *sz_res = {};\n  if (sz_iw) *sz_iw = 0;\n"
                  "  if (sz_w) *sz_w = {};\n  return 0;\n",
                  entry.inputs.size(), entry.outputs.size(),
                  llvm::divideCeil(compiled.workspace_bytes, sizeof(double))),
      "  return 0;\n",
      "  (void)mem;\n",
  };
}

}  // namespace

void require_fit_for_casadi(const ir::Export& exported) {
  auto refusal = [&](std::string reason) {
    return ModelError(
        error(ErrorKind::Export, exported.span, fmt::format("CasADi cannot call {}: {}", exported.name, reason))
            .hint("to leave it out, name the other exports, as in model.apsi:f,g"));
  };
  if (exported.is_direct()) throw refusal("it has run-time sizes");
  for (const ir::Port& port : llvm::concat<const ir::Port>(exported.inputs, exported.outputs))
    if (std::string reason = obstacle(port); !reason.empty()) throw refusal(fmt::format("'{}' {}", port.name, reason));
}

std::string declare_casadi_queries(const Interface& interface, bool is_for_source) {
  std::string text(integer_macro);
  if (!is_for_source) text += fmt::format(integer_guard, interface.entries.front().name);
  for (const Entry& entry : interface.entries)
    for (size_t query = 0; query < query_heads.size(); ++query) text += query_head(entry, query) + ";\n";
  return text;
}

Companion casadi_queries(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled) {
  Companion companion{.after = std::string(integer_macro)};
  for (auto [entry, facts] : llvm::zip_equal(interface.entries, compiled)) {
    auto bodies = query_bodies(entry, facts);
    for (auto [query, body] : llvm::enumerate(bodies)) {
      companion.after += fmt::format("\nSCALY_EXTERN {0};\n{0} {{\n{1}}}\n", query_head(entry, query), body);
      companion.exposes.push_back(entry.name + std::string(casadi_suffixes[query]));
    }
  }
  return companion;
}

}  // namespace scalyc::interface
