#include "scalyc/ir/gpu_threads.h"

#include <array>

namespace scalyc::ir {
namespace {

constexpr std::string_view barrier = "llvm.nvvm.barrier.cta.sync.all";
// In the order of ThreadIndex.
constexpr auto registers = std::to_array<std::string_view>(
    {"llvm.nvvm.read.ptx.sreg.tid.x", "llvm.nvvm.read.ptx.sreg.ctaid.x", "llvm.nvvm.read.ptx.sreg.ntid.x"});

}  // namespace

ValueId read_thread_index(Builder& builder, ThreadIndex which) {
  FunctionId reader = builder.module().external(registers[static_cast<size_t>(which)], {}, Type(Scalar::I32));
  ValueId index = builder.call(reader, {})[0];
  builder.function().values[index].range = {0, INT32_MAX};
  return builder.convert(index, Scalar::I64);
}

ValueId allocate_shared(Builder& builder, Scalar element, int64_t bytes) {
  FunctionId allocator = builder.module().external(shared_memory_symbol, Type(Scalar::I64), Type::buffer(Scalar::U8));
  return builder.emit(Op::Reinterpret, Type::buffer(element), builder.call(allocator, builder.integer(bytes)));
}

void await_block(Builder& builder) {
  const Function& function = builder.function();
  FunctionId waiter = builder.module().external(barrier, Type(Scalar::I32), {});
  const std::vector<InstructionId>& before = function[builder.current_region()].body;
  bool has_waited =
      !before.empty() && function[before.back()].op == Op::Call && function[before.back()].callee() == waiter;
  if (!has_waited) builder.call(waiter, builder.zero(Scalar::I32));
}

bool is_gpu_primitive(const Function& function) {
  return function.name == shared_memory_symbol || function.name.starts_with("llvm.nvvm.");
}

}  // namespace scalyc::ir
