#include "scalyc/analysis/operation_count.h"

#include <map>

namespace scalyc::analysis {
namespace {

using namespace ir;

void add(OperationCount& total, const OperationCount& part, double times = 1) {
  total.arithmetic += times * part.arithmetic;
  total.maths_calls += times * part.maths_calls;
  total.is_exact &= part.is_exact;
}

class Counter {
 public:
  explicit Counter(const Module& module) : module_(module) {}

  OperationCount of(FunctionId id) {
    const Function& function = module_[id];
    if (function.is_primitive) return {.maths_calls = 1};
    auto [known, is_new] = counts_.try_emplace(id, OperationCount{.is_exact = false});
    if (is_new) known->second = of(function, function.body);
    return known->second;
  }

 private:
  OperationCount of(const Function& function, RegionId region) {
    OperationCount total;
    for (InstructionId id : function[region].body) {
      const Instruction& instruction = function[id];
      if (instruction.op == Op::Call) {
        add(total, of(instruction.callee()));
      } else if (instruction.op == Op::If) {
        OperationCount first = of(function, instruction.regions[0]);
        OperationCount second = of(function, instruction.regions[1]);
        add(total, first.arithmetic < second.arithmetic ? second : first);
      } else if (instruction.is_loop()) {
        std::optional<int64_t> trips = function.trip_count(instruction);
        OperationCount body = of(function, instruction.regions[0]);
        body.is_exact &= trips || body.arithmetic + body.maths_calls == 0;
        add(total, body, static_cast<double>(trips.value_or(1)));
      } else if (instruction.op <= Op::GateBoth && function.type(instruction.result()).is_float()) {
        ++total.arithmetic;
      }
    }
    return total;
  }

  const Module& module_;
  std::map<FunctionId, OperationCount> counts_;
};

}  // namespace

OperationCount count_operations(const Module& module, FunctionId function) { return Counter(module).of(function); }

}  // namespace scalyc::analysis
