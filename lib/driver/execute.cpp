#include "scalyc/driver/execute.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <cstdlib>

#include "host.h"
#include "scalyc/interp/interpret.h"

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
  for (size_t index = 0; index < module.failures.size(); ++index)
    if (module.status_of(ir::FailureId(index)) == status) return module.failures[ir::FailureId(index)];
  throw CompilerBug(fmt::format("an entry returned the status {}", status));
}

}  // namespace

bool run_program(const emit_llvm::LoadedObject& code, size_t index) {
  return code.entry<int32_t()>(program_symbol(index))() == 0;
}

bool interpret_program(const Compilation& checked, size_t index) {
  return interpret(checked, checked.module().programs[index].function, {});
}

bool run_export(const Compilation& lowered, const emit_llvm::LoadedObject& code, llvm::ArrayRef<void*> buffers) {
  const ir::Export& exported = lowered.module().exports.front();
  // Left untouched, a large workspace costs only the pages that the call uses.
  std::unique_ptr<void, void (*)(void*)> workspace(std::malloc(exported.workspace_bytes + 1), std::free);
  if (!workspace) throw std::bad_alloc();
  // An export with no ports must still be given its two arrays.
  std::vector<void*> pointers = buffers;
  pointers.push_back(nullptr);
  auto* entry = code.entry<int32_t(void**, void**, int32_t*, void*, int32_t)>(lowered.export_symbol(0));
  int32_t status = entry(pointers.data(), &pointers[exported.inputs.size()], nullptr, workspace.get(), 0);
  if (status != 0)
    scaly_report_error(ir::describe(failure_with_status(lowered.module(), status), lowered.sources()).c_str());
  return status == 0;
}

bool interpret_export(const Compilation& checked, llvm::ArrayRef<void*> buffers) {
  return interpret(checked, checked.module().exports.front().function, llvm::map_to_vector(buffers, interp::Datum::at));
}

}  // namespace scalyc::driver
