#include "scalyc/ir/module.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace scalyc::ir {
namespace {

Status status_kind(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Index: return Status::Index;
    case ErrorKind::Overflow: return Status::Overflow;
    case ErrorKind::ZeroDivision: return Status::ZeroDivision;
    case ErrorKind::Value: return Status::Value;
    case ErrorKind::Shape: return Status::Shape;
    case ErrorKind::Assertion: return Status::Assert;
    case ErrorKind::Memory: return Status::Memory;
    case ErrorKind::Recursion: return Status::Recursion;
    case ErrorKind::Overlap: return Status::Overlap;
    case ErrorKind::Gpu: return Status::Gpu;
    default: throw CompilerBug("a compile-time error has no status");
  }
}

void visit_callees_first(const Module& module, FunctionId id, llvm::DenseSet<FunctionId>& seen,
                         std::vector<FunctionId>& order) {
  if (!seen.insert(id).second) return;
  module[id].walk([&](const Instruction& instruction) {
    if (instruction.names_function()) visit_callees_first(module, instruction.callee(), seen, order);
  });
  order.push_back(id);
}

}  // namespace

std::vector<FunctionId> Module::reachable(llvm::ArrayRef<FunctionId> roots) const {
  llvm::DenseSet<FunctionId> seen;
  std::vector<FunctionId> order;
  for (FunctionId root : roots) visit_callees_first(*this, root, seen, order);
  return order;
}

std::vector<FunctionId> Module::reachable() const {
  std::vector<FunctionId> roots;
  roots.reserve(exports.size() + programs.size());
  for (const Export& exported : exports) roots.push_back(exported.function);
  for (const Program& program : programs) roots.push_back(program.function);
  if (roots.empty())
    for (size_t i = 0; i < functions.size(); ++i) roots.emplace_back(i);
  return reachable(roots);
}

std::vector<FailureId> Module::failures_of(FunctionId function) const {
  std::set<FailureId> found;
  for (FunctionId id : reachable(function))
    functions[id].walk([&](const Instruction& instruction) {
      if (instruction.op == Op::Check) found.insert(instruction.failure());
    });
  return {found.begin(), found.end()};
}

int32_t Module::status_of(FailureId failure) const {
  constexpr uint32_t numbers = 1U << 23U;  // what fits above the low byte of a positive int
  uint32_t number = failure.index + 1 < numbers ? failure.index + 1 : 0;
  return static_cast<int32_t>(static_cast<uint32_t>(status_kind(failures[failure].kind)) | number << 8U);
}

Span Module::span_of(const Instruction& instruction) const {
  return instruction.location ? locations[instruction.location].span : Span();
}

std::vector<std::string_view> Module::call_chain(LocationId location) const {
  std::vector<std::string_view> chain;
  for (; location; location = locations[location].caller)
    if (!locations[location].function.empty()) chain.push_back(locations[location].function);
  return chain;
}

TableId Module::add_text(std::string_view text) { return tables.add({Scalar::U8, std::string(text) + '\0'}); }

FunctionId Module::external(std::string_view name, llvm::ArrayRef<Type> parameters, llvm::ArrayRef<Type> results) {
  for (FunctionId id : externals_)
    if (functions[id].name == name) return id;
  Function declaration({.name = std::string(name), .linkage = Linkage::External});
  declaration.result_types.assign(results.begin(), results.end());
  for (Type type : parameters) declaration.add_parameter(declaration.body, type);
  return externals_.emplace_back(functions.add(std::move(declaration)));
}

std::string describe(const Failure& failure, const Sources& sources) {
  return fmt::format("{}: error: {}: {}\n", sources.describe(failure.span), name_of(failure.kind), failure.message);
}

std::string describe_chain(llvm::ArrayRef<std::string_view> functions) {
  std::string text;
  for (std::string_view function : functions) text += fmt::format("  in {}()\n", function);
  return text;
}

}  // namespace scalyc::ir
