#include "exports.h"

#include <llvm/ADT/STLExtras.h>

#include "calls.h"
#include "constants.h"
#include "derivatives.h"
#include "operators.h"
#include "scalyc/analysis/memory.h"
#include "specialise.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

[[noreturn]] void fail_unbuildable(Span span, std::string_view what) {
  throw Unbuildable(error(ErrorKind::Export, span, fmt::format("this version cannot export {}", what)));
}

void add_leaves(Frame& frame, const Form& form, std::vector<std::string>& path, ir::Port& port) {
  if (form.kind == Form::Kind::Group && form.group == Group::Kind::Record) {
    for (auto [name, field] : llvm::zip_equal(*form.labels, form.items)) {
      path.emplace_back(name);
      add_leaves(frame, field, path, port);
      path.pop_back();
    }
    return;
  }
  if (form.kind != Form::Kind::Number && form.kind != Form::Kind::Tensor)
    frame.fail(ErrorKind::Export, "'{}' is {}, but C can pass only numbers, tensors and records", port.name,
               describe(frame, form));
  if (llvm::is_contained(form.sizes, std::nullopt))
    frame.fail(ErrorKind::Export, "the shape of '{}' must be known at compile time, but it is {}", port.name,
               describe_shape(form.sizes));
  Scalar element = form.is_weak ? frame.float_type() : form.element;
  if (!path.empty() && (!ir::is_float(element) || (!port.leaves.empty() && element != port.element)))
    fail_unbuildable(frame.span, "a record whose fields are not all Floats of one width");
  port.element = element;
  ir::Leaf leaf{.path = path, .unit = units::si_unit(frame.units().dimension(form.unit)), .offset = port.size};
  for (auto size : form.sizes) leaf.shape.push_back(*size);
  port.size += flat_size(frame, form);
  port.leaves.push_back(std::move(leaf));
}

ir::Port make_port(Frame& frame, std::string_view name, const Form& form, bool column_major) {
  ir::Port port{
      .name = std::string(name), .pattern = form.pattern, .column_major = column_major && form.sizes.size() >= 2};
  std::vector<std::string> path;
  add_leaves(frame, form.pattern ? form.items[0] : form, path, port);
  return port;
}

// The port's buffer as the tensor that it holds, or as a vector if it holds anything else.
Tensor view_of(Frame& frame, const ir::Port& port, ValueId buffer) {
  Tensor tensor{.element = port.element, .sizes = {frame.integer(port.size)}, .buffer = buffer};
  if (port.leaves.size() != 1 || !port.leaves[0].path.empty() || port.leaves[0].shape.empty()) return tensor;
  tensor.sizes.clear();
  for (int64_t size : port.leaves[0].shape) tensor.sizes.push_back(frame.integer(size));
  if (!port.column_major) return tensor;
  Values strides = strides_of(frame, tensor);
  strides.back() = tensor.sizes[tensor.rank() - 2];
  strides[tensor.rank() - 2] = frame.integer(1);
  return make_view(frame, tensor, frame.integer(0), tensor.sizes, strides);
}

Value read_input(Frame& frame, const ir::Port& port, const Form& form, ValueId buffer) {
  Tensor view = view_of(frame, port, buffer);
  if (form.kind != Form::Kind::Tensor) return unflatten_record(frame, form, view);
  view.unit = form.unit;
  return view;
}

void write_output(Frame& frame, const ir::Port& port, const Value& result) {
  Tensor target = view_of(frame, port, frame.builder.parameter(ir::Type::buffer(port.element)));
  const auto* matrix = result.as<Sparse>();
  Tensor source = matrix                ? matrix->values
                  : result.as<Tensor>() ? *result.as<Tensor>()
                                        : flatten_record(frame, {result, frame.span});
  if (source.strides.empty() && target.strides.empty())
    frame.builder.copy(target.buffer, source.buffer, frame.integer(port.size));
  else
    write_elements(frame, target, source);
}

std::vector<Value> read_inputs(Frame& frame, const Closure& closure, ir::Export& exported) {
  const syntax::Function& function = *closure.function;
  if (!function.sizes.empty()) fail_unbuildable(function.sizes[0].span, "a function with size names");
  Nested scope(frame, closure.scope);
  std::vector<Value> inputs;
  for (const syntax::Parameter& parameter : function.parameters) {
    TypeSpec type = parameter.type ? resolve_type(frame, *parameter.type, Unstated::PlainFloats) : TypeSpec();
    frame.at(parameter.name.span);
    if (!is_complete(type))
      frame.fail(ErrorKind::Export, "'{}' needs a type, since {} is exported", parameter.name.text, exported.name);
    Form form = form_of(frame, type);
    const ir::Port& port = exported.inputs.emplace_back(make_port(frame, parameter.name.text, form, type.column_major));
    ValueId buffer = frame.builder.parameter(ir::Type::buffer(port.element));
    frame.function.values[buffer].name = parameter.name.text;
    inputs.push_back(read_input(frame, port, form, buffer));
  }
  return inputs;
}

void write_outputs(Frame& frame, const Closure& closure, const Derivative* derivative, const Value& result,
                   ir::Export& exported) {
  const syntax::Function& function = *closure.function;
  const Group* several = function.named_results.size() == 1 ? nullptr : result.as_group(Group::Kind::Tuple);
  llvm::ArrayRef<Value> results = several                ? llvm::ArrayRef(several->items)
                                  : result.as<Nothing>() ? llvm::ArrayRef<Value>()
                                                         : result;
  Nested scope(frame, closure.scope);
  for (auto [position, value] : llvm::enumerate(results)) {
    const syntax::Parameter* named =
        derivative || function.named_results.empty() ? nullptr : &function.named_results[position];
    std::string name = derivative ? output_name(*derivative, function)
                       : named    ? std::string(named->name.text)
                       : several  ? fmt::format("out{}", position)
                                  : "out";
    TypeSpec type;
    if (const syntax::Type* written = named ? named->type : function.result; written && !derivative)
      type = resolve_type(frame, *written);
    if (!named && type.kind == TypeSpec::Kind::Tuple) type = TypeSpec(type.items[position]);
    frame.at(named ? named->name.span : exported.span);
    write_output(frame, exported.outputs.emplace_back(make_port(frame, name, form_of(frame, value), type.column_major)),
                 value);
    if (named) frame.function.values[frame.function.parameters().back()].name = named->name.text;
  }
}

void forbid_what_c_cannot_have(Frame& frame, const ir::Export& exported) {
  const ir::Module& module = frame.checker.module;
  for (ir::FunctionId id : module.reachable(exported.function))
    module[id].walk([&](const ir::Instruction& instruction) {
      if (instruction.op == Op::Call && module[id].is_recursive && module[instruction.callee()].is_recursive)
        throw ModelError(error(ErrorKind::Export, module.span_of(instruction),
                               "an export of fixed size cannot recurse to a depth that is not known at compile time")
                             .hint("write it as a loop")
                             .note(exported.span, "exported here"));
    });
  analysis::Summaries summaries(module);
  for (auto [port, write] : llvm::zip_first(exported.inputs, summaries[exported.function].parameter_writes))
    if (write)
      throw ModelError(error(ErrorKind::Export, module.locations[*write].span,
                             fmt::format("an export cannot write to its parameter '{}'", port.name))
                           .hint("write to a copy(...) of it, and return that"));
  forbid_table_writes(frame, exported.function, ErrorKind::Export);
  if (auto call = find_host_call(module, exported.function))
    fail_unbuildable(*call, "a function that calls print, arg or clock");
}

}  // namespace

ir::Export check_export(Frame& frame, const syntax::Name& name, const Value& function) {
  frame.at(name.span);
  Value callee = unbundle(frame, function);
  const auto* derivative = callee.as<Derivative>();
  const auto* closure = derivative ? std::get_if<Closure>(derivative->function.get()) : callee.as<Closure>();
  if (!closure) frame.fail(ErrorKind::Export, "only a function can be exported, not {}", describe(frame, function));
  ir::Export exported{std::string(name.text), name.span};
  std::vector<Value> inputs = read_inputs(frame, *closure, exported);
  frame.at(name.span);
  write_outputs(frame, *closure, derivative, call(frame, callee, inputs), exported);
  finish_function(frame, {});
  frame.function.name = exported.name;
  exported.function = frame.checker.module.functions.add(frame.function);
  forbid_what_c_cannot_have(frame, exported);
  return exported;
}

}  // namespace scalyc::check
