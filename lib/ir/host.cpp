#include "scalyc/ir/host.h"

#include <fmt/format.h>

#include <array>

#include "gpu/protocol.h"
#include "scalyc/support/limits.h"

namespace scalyc::ir {
namespace {

struct HostFunction {
  std::string_view name;
  std::optional<Type> result;
};

// In the order of Host.
constexpr auto functions = std::to_array<HostFunction>({
    {"scaly_print_text"},
    {"scaly_print_int"},
    {"scaly_print_float"},
    {"scaly_int_argument", Scalar::Bool},
    {"scaly_float_argument", Scalar::Bool},
    {"scaly_bool_argument", Scalar::Bool},
    {"scaly_clock", Scalar::F64},
    {"scaly_report_error"},
    {"scaly_report_int"},
    {"scaly_report_float"},
    {"scaly_report_callers"},
    {"scaly_spread", Scalar::I32},
    {"scaly_set_threads"},
    {"scaly_thread_count", Scalar::I64},
    {"scaly_gpu_count", Scalar::I64},
    {"scaly_gpu_room", Scalar::I64},
    {"scaly_gpu_keep", Scalar::I32},
    {"scaly_gpu_fetch", Scalar::I32},
    {"scaly_gpu_note"},
    {"scaly_gpu_open"},
    {"scaly_gpu_argument"},
    {"scaly_gpu_begin", Scalar::I32},
    {"scaly_gpu_host_address", Type::buffer(Scalar::U8)},
    {"scaly_gpu_end", Scalar::I32},
    {"scaly_gpu_abandon"},
    {"scaly_gpu_temporary"},
    {"scaly_gpu_touch", Scalar::I32},
    {"scaly_gpu_holds", Scalar::Bool},
    {"scaly_gpu_pass_word"},
    {"scaly_gpu_pass_buffer"},
    {"scaly_gpu_launch", Scalar::I32},
    {"scaly_allocate", Type::buffer(Scalar::U8)},
    {"scaly_free"},
    {"scaly_heap_mark", Scalar::I64},
    {"scaly_heap_keep"},
    {"scaly_heap_sweep"},
});

}  // namespace

ValueId call_host(Builder& builder, Host function, ValueSpan arguments) {
  const HostFunction& host = functions[static_cast<size_t>(function)];
  Values passed(arguments);
  for (ValueId& argument : passed)
    if (is_gpu(function) && builder.type(argument).is_buffer)
      argument = builder.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {argument});
  llvm::SmallVector<Type> parameters;
  for (ValueId argument : passed) parameters.push_back(builder.type(argument));
  llvm::ArrayRef<Type> results = host.result ? llvm::ArrayRef(*host.result) : llvm::ArrayRef<Type>();
  FunctionId callee = builder.module().external(host.name, parameters, results);
  // The GPU runtime only ever brings a buffer up to date.
  if (is_print(function) || is_gpu(function)) builder.module()[callee].only_reads.assign(passed.size(), true);
  Values values = builder.call(callee, passed);
  return values.empty() ? ValueId() : values[0];
}

ValueId call_gpu(Builder& builder, Host function, ValueSpan arguments, Span span, std::string_view failure) {
  ValueId outcome = call_host(builder, function, arguments);
  auto refuse = [&](int64_t bad, ErrorKind kind, std::string_view message) {
    builder.check(builder.not_equal(outcome, builder.integer(bad, Scalar::I32)),
                  [&] { return builder.module().failures.add({kind, span, std::string(message)}); });
  };
  refuse(SCALY_GPU_FULL, ErrorKind::Memory, "the tensors do not fit in the GPU's memory");
  refuse(SCALY_GPU_FAILED, ErrorKind::Gpu, failure);
  return outcome;
}

std::optional<Host> find_host(const Function& function) {
  if (function.linkage != Linkage::External) return std::nullopt;
  for (size_t i = 0; i < functions.size(); ++i)
    if (functions[i].name == function.name) return static_cast<Host>(i);
  return std::nullopt;
}

Failure out_of_memory(Span span) { return {ErrorKind::Memory, span, "the tensor does not fit in memory"}; }

Failure too_deep(Span span) {
  return {ErrorKind::Recursion, span, fmt::format("recursion is more than {} calls deep", limits::recursion)};
}

}  // namespace scalyc::ir
