#include "gpu.h"

#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "parts.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/ir/host.h"

namespace scalyc::check {
namespace {

using ir::Host;

ValueId bytes_of(Frame& frame, const Tensor& tensor) {
  return frame.builder.multiply(element_count(frame, tensor.sizes), size_in_bytes(tensor.element));
}

Value to_gpu(Frame& frame, const BuiltinCall& call) {
  const Tensor& given = expect_tensor(frame, call[0], call.role());
  if (frame.mode.is_within_gpu) return copy_of(frame, given);
  ValueId room = call_host(frame.builder, Host::GpuRoom, checked_count(frame, given.sizes));
  Tensor kept{given.element, given.unit, given.sizes, frame.builder.alloc(given.element, room)};
  write_elements(frame, kept, given);
  call_gpu(frame.builder, Host::GpuKeep, {kept.buffer, bytes_of(frame, kept)}, frame.span);
  return Group{Group::Kind::Resident, {kept}};
}

Value to_host(Frame& frame, const BuiltinCall& call) {
  if (frame.mode.is_within_gpu) return copy_of(frame, expect_tensor(frame, call[0], call.role()));
  const Group* resident = call[0].value.as_group(Group::Kind::Resident);
  if (!resident) fail_expected(frame, call[0], call.role(), "a tensor from to_gpu");
  const Tensor& kept = *resident->items[0].as<Tensor>();
  call_gpu(frame.builder, Host::GpuFetch, kept.buffer, frame.span);
  return copy_of(frame, kept);
}

Value gpu_info(Frame& frame, const BuiltinCall& /*call*/) {
  return Group{Group::Kind::Record, {int_number(call_host(frame.builder, Host::GpuCount, {}))}, make_labels({"count"})};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"to_gpu", "tensor", to_gpu},
    {"to_host", "tensor", to_host},
    {"gpu_info", "", gpu_info},
});

ir::FunctionId add_gpu_call(Frame& frame, const PreparedCall& call, ir::GpuCall gpu, size_t extent_count) {
  ir::Module& module = frame.checker.module;
  const ir::Function& callee = module[call.callee->function];
  ir::Function function({.name = callee.name, .is_recursive = callee.is_recursive, .gpu_call = gpu});
  ir::Builder builder(module, function);
  Values arguments;
  for (ValueId argument : call.arguments) arguments.push_back(builder.parameter(frame.builder.type(argument)));
  while (extent_count-- > 0) builder.parameter(Scalar::I64);
  builder.finish(builder.call(call.callee->function, arguments));
  return module.functions.add(std::move(function));
}

// The host must never see a resident tensor's own memory, which is out of date.
void forbid_host_views(Frame& frame, const PreparedCall& call, ValueSpan residents) {
  analysis::Summaries summaries(frame.checker.module);
  for (ValueId resident : residents) {
    if (!llvm::is_contained(call.arguments, resident))
      throw ModelError(frame.error(ErrorKind::Type, "a tensor on the GPU cannot be converted for a call")
                           .hint("give it the parameter's element type before to_gpu"));
    if (call.callee->is_active) continue;
    for (auto [argument, is_returned] : llvm::zip(call.arguments, summaries[call.callee->function].returns_parameter))
      if (argument == resident && is_returned)
        throw ModelError(frame.error(ErrorKind::Type, "this call may return a view of a tensor on the GPU")
                             .hint("return a copy(...) of it, or nothing: the caller sees what is written to it"));
  }
}

}  // namespace

llvm::ArrayRef<Builtin> gpu_builtins() { return builtins; }

Value without_residence(Value value, Values* found) {
  auto* group = std::get_if<Group>(&value);
  if (!group) return value;
  if (group->kind == Group::Kind::Resident) {
    if (found) found->push_back(group->items[0].as<Tensor>()->buffer);
    return group->items[0];
  }
  for (Value& item : group->items) item = without_residence(std::move(item), found);
  return value;
}

std::vector<Form> all_forms(const PreparedCall& call) {
  std::vector<Form> forms = call.forms;
  for (const Binding* binding : call.callee->lessons.captures) forms.push_back(captured_form(*binding));
  return forms;
}

void keep_off_the_gpu(Frame& frame, const PreparedCall& source) {
  for (Form& form : all_forms(source))
    form.for_each([&](const Form& part) {
      if (part.kind == Form::Kind::Group && part.group == Group::Kind::Resident && !frame.mode.is_within_gpu)
        throw ModelError(
            frame.error(ErrorKind::Type, "only within a @gpu function can a derivative use a tensor on the GPU"));
    });
  bool has_loop = false;
  for (ir::FunctionId id : frame.checker.module.reachable(source.callee->function))
    frame.checker.module[id].walk([&](const ir::Instruction& loop) { has_loop |= loop.flags.gpu; });
  if (has_loop)
    frame.note("this derivative runs its `parallel for` on the CPU; take it inside the loop to use the GPU");
}

Value emit_gpu_call(Frame& frame, const PreparedCall& call, ir::GpuCall gpu, Values residents) {
  // A leaf may be a view that only promises its size.
  PreparedCall plain = call;
  for (ValueId& leaf : plain.arguments)
    if (const ir::Instruction* view = frame.function.definition(leaf, Op::View);
        view && llvm::is_contained(residents, view->operands[0]))
      leaf = view->operands[0];
  ValueSpan leaves = plain.arguments;
  Values extents;
  for (const Form& form : all_forms(call)) {
    Value given = instantiate(frame, form, [&](ir::Type) { return leaves.consume_front(); });
    for (const Value& part : parts_of(without_residence(given, &residents)))
      if (const auto* tensor = part.as<Tensor>()) {
        auto [lowest, count] = reach_of(frame, *tensor);
        ValueId is_empty = frame.builder.equal(element_count(frame, tensor->sizes), frame.integer(0));
        extents.append({lowest, frame.builder.select(is_empty, frame.integer(0), count)});
      }
  }
  forbid_host_views(frame, plain, residents);

  ir::FunctionId& function = frame.checker.gpu_calls[call.callee->function];
  // What a recursive function takes and gives may yet change.
  if (!function || frame.checker.module[function].is_recursive)
    function = add_gpu_call(frame, call, gpu, extents.size());
  note_writes(frame, call);
  llvm::append_range(plain.arguments, extents);
  return instantiate(frame, call.result, frame.builder.call(function, plain.arguments));
}

}  // namespace scalyc::check
