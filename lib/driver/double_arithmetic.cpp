#include "double_arithmetic.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "scalyc/ir/model_span.h"

namespace scalyc::driver {
namespace {

using namespace ir;

bool computes_with_doubles(const Module& module, const Function& function, const Instruction& instruction) {
  bool computes = instruction.op == Op::Call ? module[instruction.callee()].is_pure
                                             : info(instruction.op).is_lanewise && instruction.op != Op::Select &&
                                                   instruction.op != Op::Bitcast;
  return computes && llvm::any_of(llvm::concat<const ValueId>(instruction.operands, instruction.results),
                                  [&](ValueId value) { return function.type(value) == Scalar::F64; });
}

}  // namespace

std::vector<Span> find_double_arithmetic(const Module& module, const Sources& sources) {
  std::map<Span, Span> by_line;
  auto add = [&](Span span) { by_line.try_emplace(sources.line(span), span); };
  // The functions whose arithmetic is on no line of the model's, such as the standard library's. Their callers answer.
  llvm::DenseSet<FunctionId> unplaced;
  for (FunctionId id : module.reachable())
    module[id].walk([&](const Instruction& instruction) {
      bool calls_unplaced = instruction.op == Op::Call && unplaced.contains(instruction.callee());
      if (!calls_unplaced && !computes_with_doubles(module, module[id], instruction)) return;
      if (Span span = span_in_model(module, instruction.location, sources); span.file)
        add(span);
      else
        unplaced.insert(id);
    });
  for (const Export& exported : module.exports)
    if (unplaced.contains(exported.function)) add(exported.span);
  return {llvm::make_second_range(by_line).begin(), llvm::make_second_range(by_line).end()};
}

}  // namespace scalyc::driver
