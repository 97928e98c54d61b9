#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <array>

#include "functions.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr auto libm_functions =
    std::to_array<std::string_view>({"exp", "expm1", "log", "log1p", "log2", "log10", "pow", "cbrt", "hypot", "tan",
                                     "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf"});
constexpr auto libmvec_functions = std::to_array<std::string_view>({"sin", "cos", "tan", "exp", "log", "pow", "tanh"});

// Nothing reads the errno that it may set, so it counts as pure.
ValueId call_pure(Builder& builder, const std::string& name, ValueSpan arguments) {
  Type type = builder.type(arguments.front());
  FunctionId callee = builder.module().external(name, llvm::SmallVector<Type>(arguments.size(), type), type);
  builder.module()[callee].is_pure = true;
  return builder.call(callee, arguments)[0];
}

// A function of libm's for each result of the call, or none.
llvm::SmallVector<std::string_view, 2> replacements(const Module& module, const Instruction& instruction) {
  if (instruction.op != Op::Call || !module[instruction.callee()].is_primitive) return {};
  std::string_view name = module[instruction.callee()].name;
  if (name == "sincos") return {"sin", "cos"};
  if (llvm::is_contained(libm_functions, name)) return {name};
  return {};
}

class LibmCaller : public transform::Rewriter {
  using Rewriter::Rewriter;

  void rewrite(const Instruction& instruction) override {
    auto names = replacements(builder.module(), instruction);
    if (names.empty()) copy(instruction);
    for (auto [name, result] : llvm::zip_first(names, instruction.results))
      bind(result, call_pure(builder, fmt::format("{}{}", name, source.type(result) == Scalar::F32 ? "f" : ""),
                             map(instruction.operands)));
  }
};

// Of a function that widening made to call libm lane by lane, by the x86-64 vector function ABI.
std::optional<std::string> libmvec_name(const Module& module, const Function& wide, unsigned widest_bytes) {
  if (!wide.is_pure || wide.result_types.size() != 1) return std::nullopt;
  Type type = wide.result_types.front();
  int64_t bytes = type.lanes * size_in_bytes(type.scalar);
  const Instruction* pack = wide.definition(wide.results().front(), Op::Pack);
  const Instruction* call = pack ? wide.definition(pack->operands[0], Op::Call) : nullptr;
  if (!call || module[call->callee()].linkage != Linkage::External || bytes < 16 ||
      std::cmp_greater(bytes, widest_bytes))
    return std::nullopt;
  llvm::StringRef scalar = module[call->callee()].name;
  if (!llvm::is_contained(libmvec_functions, std::string_view(scalar.drop_back(type.scalar == Scalar::F32 ? 1 : 0))))
    return std::nullopt;
  char registers = bytes == 16 ? 'b' : bytes == 32 ? 'd' : 'e';
  return fmt::format("_ZGV{}N{}{}_{}", registers, type.lanes, std::string(wide.parameters().size(), 'v'), scalar.str());
}

}  // namespace

void call_libm(Module& module, const Options& options) {
  if (options.libm == Libm::Builtin) return;
  // The maths functions that libm lacks keep their own parts, on whose accuracy they rely.
  for (FunctionId id : bodies(module))
    if (!module[id].is_pure) transform::rebuild<LibmCaller>(module, module[id]);
}

void call_libmvec(Module& module, const Options& options) {
  if (options.libm != Libm::Glibc) return;
  for (FunctionId id : bodies(module)) {
    std::optional<std::string> name = libmvec_name(module, module[id], options.libmvec_bytes);
    if (!name) continue;
    Function whole(static_cast<const Signature&>(module[id]));
    Builder builder(module, whole);
    Values arguments;
    for (ValueId parameter : module[id].parameters())
      arguments.push_back(builder.parameter(module[id].type(parameter)));
    builder.finish(call_pure(builder, *name, arguments));
    module[id] = std::move(whole);
  }
}

}  // namespace scalyc::passes
