#include "scalyc/interface/c_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <cmath>

#include "casadi.h"
#include "entry_declarations.h"
#include "scalyc/interface/c_text.h"
#include "scalyc/support/files.h"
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
  std::string frame = fmt::format("#define {}_FRAME_BYTES {} /* {} */\n", entry.name, compiled.frame.bytes,
                                  describe_frame(compiled.frame));
  if (entry.is_direct()) return frame;
  std::string unit = ir::is_float(entry.element) ? fmt::format("{}s", c_type(entry.element)) : "bytes, aligned to 8";
  return fmt::format(
      "#define {0}_SZ_ARG {1}\n"
      "#define {0}_SZ_RES {2}\n"
      "#define {0}_SZ_IW 0\n"
      "#define {0}_SZ_W {3} /* {4}; w may be null if this is 0 */\n{5}",
      entry.name, entry.inputs.size(), entry.outputs.size(),
      llvm::divideCeil(compiled.workspace_bytes, ir::size_in_bytes(entry.element)), unit, frame);
}

std::string with_c_linkage(std::string_view declarations) {
  return fmt::format("\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif\n",
                     declarations);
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
  bool is_cpp = interface.style.language == Language::Cpp;
  std::string entries;
  for (auto [entry, facts] : llvm::zip_equal(interface.entries, compiled))
    entries += fmt::format("\n{}\n{}\n{}", size_macros(entry, facts),
                           error_message_function(entry, facts.failures, module, sources),
                           is_cpp ? declare_in_cpp(entry) : declare_in_c(entry));
  body += is_cpp ? fmt::format("\n{}{}", *embedded_file("cpp/buffer.hpp"), entries) : with_c_linkage(entries);
  if (interface.style.has_casadi_queries)
    body += with_c_linkage(declare_casadi_queries(interface, recipe.is_for_source()));
  // These come last, so that a macro with a short name cannot rewrite the declarations.
  body += constant_macros(interface.constants);
  // Two models may have one file name, so the guard is made from the contents.
  return fmt::format("{0}#ifndef SCALY_HEADER_{1:016X}\n#define SCALY_HEADER_{1:016X}\n\n{2}\n#endif\n",
                     recipe_comment(recipe), llvm::xxh3_64bits(body), body);
}

}  // namespace scalyc::interface
