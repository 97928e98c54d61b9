#include "scalyc/driver/execute.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <cstdlib>

#include "host.h"
#include "scalyc/interp/interpret.h"
#include "scalyc/ir/builder.h"

namespace scalyc::driver {
namespace {

bool interpret(const Compilation& checked, ir::FunctionId function, llvm::ArrayRef<interp::Datum> arguments) {
  try {
    interp::interpret(checked.module(), function, arguments);
    return true;
  } catch (const interp::RunError& stop) {
    scaly_report_error(ir::describe(stop.failure, checked.sources()).c_str());
    scaly_report_callers(ir::describe_chain(stop.call_chain).c_str());
    return false;
  }
}

const ir::Failure& failure_with_status(const ir::Module& module, int32_t status) {
  for (ir::FailureId failure : module.exports.front().failures)
    if (module.status_of(failure) == status) return module.failures[failure];
  throw CompilerBug(fmt::format("an entry returned the status {}", status));
}

// Takes (sizes, buffers) and calls a direct entry, whose own parameters depend on the export.
ir::FunctionId add_adapter(ir::Module& module, const ir::Export& exported) {
  using ir::Type;
  ir::Function adapter({.name = "scaly_adapter", .linkage = ir::Linkage::Entry});
  ir::Builder builder(module, adapter);
  ir::ValueId sizes = builder.parameter(Type::buffer(ir::Scalar::I64));
  ir::ValueId buffers = builder.parameter(Type::buffer(ir::Scalar::Address));
  ir::Values arguments;
  while (arguments.size() < exported.size_names.size())
    arguments.push_back(builder.load(sizes, builder.integer(std::ssize(arguments))));
  int64_t position = 0;
  for (const ir::Port& port : llvm::concat<const ir::Port>(exported.inputs, exported.outputs)) {
    ir::ValueId buffer = builder.emit(ir::Op::Load, Type::buffer(port.element), {buffers, builder.integer(position++)});
    arguments.push_back(port.is_by_value ? builder.load(buffer, builder.integer(0)) : buffer);
  }
  builder.finish(builder.call(exported.function, arguments));
  return module.functions.add(std::move(adapter));
}

int32_t enter(const ir::Export& exported, const std::string& symbol, const emit_llvm::LoadedObject& code,
              ExportCall call) {
  if (exported.is_direct())
    return code.entry<int32_t(int64_t*, void**)>(symbol)(call.sizes.data(), call.buffers.data());
  // Left untouched, a large workspace costs only the pages that the call uses.
  std::unique_ptr<void, void (*)(void*)> workspace(std::malloc(exported.workspace_bytes + 1), std::free);
  if (!workspace) throw std::bad_alloc();
  // An export with no ports must still be given its two arrays.
  call.buffers.push_back(nullptr);
  auto* entry = code.entry<int32_t(void**, void**, int32_t*, void*, int32_t)>(symbol);
  return entry(call.buffers.data(), &call.buffers[exported.inputs.size()], nullptr, workspace.get(), 0);
}

}  // namespace

bool run_program(const emit_llvm::LoadedObject& code, size_t index) {
  return code.entry<int32_t()>(program_symbol(index))() == 0;
}

bool interpret_program(const Compilation& checked, size_t index) {
  return interpret(checked, checked.module().programs[index].function, {});
}

bool run_export(Compilation& compilation, const ExportCall& call) {
  ir::Module& module = compilation.module();
  ir::Export& exported = module.exports.front();
  emit_llvm::LoadedObject code(compilation.compile_to_run([&] {
    if (exported.is_direct()) exported.function = add_adapter(module, exported);
  }));
  compilation.accept();
  int32_t status = enter(exported, module[exported.function].name, code, call);
  if (status != 0) scaly_report_error(ir::describe(failure_with_status(module, status), compilation.sources()).c_str());
  return status == 0;
}

bool interpret_export(Compilation& compilation, const ExportCall& call) {
  compilation.require_interpretable();
  compilation.accept();
  const ir::Export& exported = compilation.module().exports.front();
  std::vector<interp::Datum> arguments(call.sizes.size());
  for (auto [argument, size] : llvm::zip_equal(arguments, call.sizes)) argument.bits = size;
  for (auto [port, buffer] :
       llvm::zip_equal(llvm::concat<const ir::Port>(exported.inputs, exported.outputs), call.buffers))
    for (const ir::Part& part : port.parts())
      arguments.push_back(port.is_by_value ? interp::Datum{ir::read_element(port.element, buffer, 0)}
                                           : interp::Datum::at(static_cast<char*>(buffer) + part.offset));
  return interpret(compilation, exported.function, arguments);
}

}  // namespace scalyc::driver
