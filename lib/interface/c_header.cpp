#include "scalyc/interface/c_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <cmath>

#include "c_buffer.h"
#include "scalyc/interface/c_text.h"
#include "statuses.h"

namespace scalyc::interface {
namespace {

constexpr std::string_view alignment_macro = R"(#ifndef SCALY_ALIGNAS
#if defined(__cplusplus) && __cplusplus >= 201103L
#define SCALY_ALIGNAS(bytes) alignas(bytes)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define SCALY_ALIGNAS(bytes) _Alignas(bytes)
#else
#define SCALY_ALIGNAS(bytes)
#endif
#endif
)";

std::string describe_frame(const Frame& frame) {
  std::string text = frame.is_exact ? "the most stack that a call uses" : "an estimate of the stack that a call uses";
  if (!frame.left_out.empty()) text += fmt::format(", not counting {}", fmt::join(frame.left_out, ", "));
  return comment_text(text);
}

std::string size_macros(const Entry& entry, const CompiledExport& compiled) {
  std::string unit = ir::is_float(entry.element) ? fmt::format("{}s", c_type(entry.element)) : "bytes, aligned to 8";
  return fmt::format(
      "#define {0}_SZ_ARG {1}\n"
      "#define {0}_SZ_RES {2}\n"
      "#define {0}_SZ_IW 0\n"
      "#define {0}_SZ_W {3} /* {4}; w may be null if this is 0 */\n"
      "#define {0}_FRAME_BYTES {5} /* {6} */\n",
      entry.name, entry.inputs.size(), entry.outputs.size(),
      llvm::divideCeil(compiled.workspace_bytes, ir::size_in_bytes(entry.element)), unit, compiled.frame.bytes,
      describe_frame(compiled.frame));
}

std::string buffer_types(const Entry& entry) {
  std::string text;
  for (auto [index, buffer] : llvm::enumerate(entry.inputs))
    text += declare_buffer(buffer, fmt::format("arg[{}]", index));
  for (auto [index, buffer] : llvm::enumerate(entry.outputs))
    text += declare_buffer(buffer, fmt::format("res[{}]", index));
  return text + storage_struct(entry.name + "_workspace_t",
                               ir::is_float(entry.element) ? c_type(entry.element) : "unsigned char",
                               fmt::format("{0}_SZ_W > 0 ? {0}_SZ_W : 1", entry.name));
}

// Its variables begin with scaly_, because a model's own names may be keywords or macros.
std::string call_function(const Entry& entry) {
  std::string parameters;
  auto pass = [&](llvm::ArrayRef<Buffer> buffers, std::string_view qualifier, std::string_view direction) {
    std::vector<std::string> pointers;
    for (const Buffer& buffer : buffers) {
      std::string name = fmt::format("scaly_{}_{}", direction, buffer.name);
      parameters += fmt::format("{}{}* {}, ", qualifier, buffer.type(), name);
      pointers.push_back(fmt::format("{0} ? {0}->data : NULL", name));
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

std::string constant_value(const ir::ExportedConstant& constant) {
  if (has_literal(constant.type, constant.bits)) {
    std::string literal = c_literal(constant.type, constant.bits);
    return literal.starts_with('-') ? fmt::format("({})", literal) : literal;
  }
  double value = ir::float_value(constant.type, constant.bits);
  return fmt::format("({}({}){})", value < 0 ? "-" : "", c_type(constant.type), std::isnan(value) ? "NAN" : "INFINITY");
}

std::string constant_macros(llvm::ArrayRef<ir::ExportedConstant> constants) {
  std::string text = constants.empty() ? "" : "\n";
  if (!llvm::all_of(constants, [](const auto& constant) { return has_literal(constant.type, constant.bits); }))
    text += "#include <math.h>\n";
  for (const ir::ExportedConstant& constant : constants) {
    std::string unit = constant.unit.empty() ? "" : fmt::format(" /* in {} */", comment_text(constant.unit));
    text += fmt::format("#define {} {}{}\n", constant.name, constant_value(constant), unit);
  }
  return text;
}

}  // namespace

Frame estimate_frame(int64_t frame_array_bytes) {
  constexpr int64_t scalar_allowance = 4096;
  return {.bytes = frame_array_bytes + scalar_allowance};
}

std::string c_header(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled, const ir::Module& module,
                     const Sources& sources, const Recipe& recipe) {
  std::string body = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n";
  body += fmt::format("#ifndef SCALY_STATUS_KIND\n{}#endif\n\n{}", status_macros(), alignment_macro);
  body += "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  for (auto [entry, facts] : llvm::zip_equal(interface.entries, compiled)) {
    body += fmt::format("\n{};\n{}\n{}\n{}\n{}", entry_signature(entry.name, entry.element), size_macros(entry, facts),
                        buffer_types(entry), call_function(entry),
                        error_message_function(entry.name, facts.failures, module, sources));
  }
  body += "\n#ifdef __cplusplus\n}\n#endif\n";
  // These come last, so that a macro with a short name cannot rewrite the declarations.
  body += constant_macros(interface.constants);
  // Two models may have one file name, so the guard is made from the contents.
  return fmt::format("{0}#ifndef SCALY_HEADER_{1:016X}\n#define SCALY_HEADER_{1:016X}\n\n{2}\n#endif\n",
                     recipe_comment(recipe), llvm::xxh3_64bits(body), body);
}

}  // namespace scalyc::interface
