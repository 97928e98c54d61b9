#include "exports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "calls.h"
#include "constants.h"
#include "derivatives.h"
#include "extents.h"
#include "gpu.h"
#include "modules.h"
#include "ports.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/ir/host.h"
#include "specialise.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

class ExportChecker {
 public:
  ExportChecker(Frame& frame, const syntax::Name& name, const Closure& closure, Known callee)
      : frame_(frame),
        module_(frame.checker.module),
        function_(*closure.function),
        callee_(std::move(callee)),
        is_derivative_(std::holds_alternative<Derivative>(*callee_)),
        scope_(frame, closure.scope),
        export_{std::string(name.text), name.span} {}

  ir::Export run() && {
    export_.checks_overlap = !mode_of(frame_, function_).fast;
    read_size_names();
    std::vector<Value> inputs;
    inputs.reserve(function_.parameters.size());
    for (const syntax::Parameter& parameter : function_.parameters) inputs.push_back(read_parameter(parameter));
    frame_.at(export_.span);
    llvm::SaveAndRestore has_heap(frame_.checker.has_heap, export_.is_direct());
    inputs = add_seed_arguments(frame_, callee_, std::move(inputs),
                                [&](std::string_view name, const Value& like) { return read_seed(name, like); });
    if (!is_derivative_) frame_.function.gpu_call = gpu_call_of(function_);
    frame_.mode.is_within_gpu = frame_.function.gpu_call.has_value();
    write_results(call(frame_, callee_, inputs));
    finish();
    forbid_what_c_cannot_have();
    return std::move(export_);
  }

 private:
  // A port whose sizes are known only at run time.
  struct OpenShape {
    std::vector<ir::Port>* ports;
    size_t position;
    Span span;
  };

  void read_size_names() {
    for (const syntax::Name& name : function_.sizes) {
      ValueId size = frame_.builder.parameter(Scalar::I64);
      frame_.function.values[size].range = {0, limits::named_size};
      declare_let(frame_, name, int_number(size), "size name");
      export_.size_names.emplace_back(name.text);
    }
  }

  ir::Port& add_port(std::vector<ir::Port>& ports, std::string_view name, const Form& form, bool column_major,
                     ValueSpan sizes) {
    if (llvm::is_contained(form.sizes, std::nullopt)) {
      if (!export_.is_direct())
        frame_.fail(ErrorKind::Export, "the shape of '{}' must be known at compile time, but it is {}", name,
                    describe_shape(form.sizes));
      if (llvm::is_contained(sizes, ValueId()))
        frame_.fail(ErrorKind::Export, "each size of '{}' must be a constant or follow from the size names", name);
      open_shapes_.push_back({&ports, ports.size(), frame_.span});
      llvm::append_range(open_sizes_, sizes);
    }
    return ports.emplace_back(make_port(frame_, name, form, column_major));
  }

  void name_last_parameter(const ir::Port& port, std::string_view name) {
    if (!port.is_struct) frame_.function.values[frame_.function.parameters().back()].name = name;
  }

  Value read_parameter(const syntax::Parameter& parameter) {
    TypeSpec type = parameter.type ? resolve_type(frame_, *parameter.type, Unstated::PlainFloats) : TypeSpec();
    frame_.at(parameter.name.span);
    if (!is_complete(type))
      frame_.fail(ErrorKind::Export, "'{}' needs a type, since {} is exported", parameter.name.text, export_.name);
    Value value = read_port(parameter.name.text, form_of(frame_, type), type.column_major, type.sizes);
    name_last_parameter(export_.inputs.back(), parameter.name.text);
    return value;
  }

  Value read_port(std::string_view name, const Form& form, bool column_major, ValueSpan sizes) {
    ir::Port& port = add_port(export_.inputs, name, form, column_major, sizes);
    port.is_by_value = export_.is_direct() && form.kind == Form::Kind::Number;
    return read_input(frame_, port, form, sizes);
  }

  // The direction of a jvp, or the weights of a vjp.
  Value read_seed(std::string_view name, const Value& like) {
    Form form = form_of(frame_, like);
    form.for_each([](Form& part) { part.constant.reset(); });
    return read_port(name, form, false, like.as<Tensor>() ? ValueSpan(like.as<Tensor>()->sizes) : ValueSpan());
  }

  // The gradients of a value_and_grad may be a tuple of their own.
  void append_results(const Value& result, std::vector<Value>& results) const {
    const Group* several = result.as_group(Group::Kind::Tuple);
    if (!several || (!is_derivative_ && function_.named_results.size() == 1)) {
      if (!result.as<Nothing>()) results.push_back(result);
    } else if (is_derivative_) {
      for (const Value& item : several->items) append_results(item, results);
    } else {
      results = several->items;
    }
  }

  void write_results(const Value& result) {
    std::vector<Value> results;
    append_results(result, results);
    std::vector<std::string> names = result_names(*callee_, results.size());
    for (auto [position, value] : llvm::enumerate(results)) {
      const syntax::Parameter* named =
          is_derivative_ || function_.named_results.empty() ? nullptr : &function_.named_results[position];
      TypeSpec type;
      if (const syntax::Type* written = named ? named->type : function_.result; written && !is_derivative_)
        type = resolve_type(frame_, *written);
      if (!named && type.kind == TypeSpec::Kind::Tuple) type = TypeSpec(type.items[position]);
      frame_.at(named ? named->name.span : export_.span);
      const ir::Port& port = write_result(names[position], value, type);
      if (named) name_last_parameter(port, named->name.text);
    }
  }

  const ir::Port& write_result(std::string_view name, Value value, const TypeSpec& type) {
    // That gives it its declared sizes, which even a recursive function's result then has.
    if (export_.is_direct() && value.as<Tensor>()) value = coerce(frame_, {value, frame_.span}, type, "the result");
    const auto* tensor = value.as<Tensor>();
    const ir::Port& port = add_port(export_.outputs, name, form_of(frame_, value), type.column_major,
                                    tensor ? ValueSpan(tensor->sizes) : ValueSpan());
    write_output(frame_, port, value);
    return port;
  }

  void finish() {
    finish_function(frame_, open_sizes_);
    if (!open_shapes_.empty()) set_extents();
    ir::Function& function = frame_.function;
    function.regions[function.body].results.clear();
    function.result_types.clear();
    function.name = export_.name;
    export_.function = module_.functions.add(function);
  }

  void set_extents() {
    auto extents = find_extents(module_, frame_.function, export_.size_names.size());
    auto next = extents.begin();
    for (const auto& [ports, position, span] : open_shapes_) {
      ir::Port& port = (*ports)[position];
      for (int64_t& size : port.leaves.front().shape) {
        if (!*next)
          throw ModelError(error(ErrorKind::Export, span,
                                 fmt::format("the shape of '{}' does not follow from the size names", port.name))
                               .hint(fmt::format("declare it, as in Tensor[{}]", export_.size_names.front())));
        note_least_size(port.extents.emplace_back(**next++));
        size = 0;
      }
    }
  }

  // The entry refuses a negative extent, so N - 1 shows that N is at least 1.
  void note_least_size(const ir::Extent& extent) {
    if (extent.kind != ir::Extent::Kind::Operation || extent.op != Op::Add) return;
    const ir::Extent& name = extent.operands[0];
    const ir::Extent& offset = extent.operands[1];
    if (name.kind != ir::Extent::Kind::Name || offset.kind != ir::Extent::Kind::Constant) return;
    ir::Range& range = frame_.function.values[frame_.function.parameters()[name.value]].range;
    range.low = std::max(range.low, -std::max(offset.value, -range.high));
  }

  void forbid_call(const ir::Function& caller, const ir::Instruction& call) const {
    const ir::Function& callee = module_[call.callee()];
    auto refusal = [&](const char* message) { return error(ErrorKind::Export, module_.span_of(call), message); };
    if (!export_.is_direct() && caller.is_recursive && callee.is_recursive)
      throw ModelError(refusal("an export of fixed size cannot recurse to a depth that is not known at compile time")
                           .hint("write it as a loop")
                           .note(export_.span, "exported here"));
    if (std::optional<ir::Host> host = ir::find_host(callee); host && !ir::is_print(*host))
      throw ModelError(refusal(*host <= ir::Host::Clock
                                   ? "only a program has `arg` and `clock`, and not an export"
                                   : "only a program can ask for threads and GPUs, and not an export")
                           .hint("pass the value as a parameter")
                           .note(export_.span, "exported here"));
  }

  void note_writes() {
    analysis::Summaries summaries(module_);
    auto writes = llvm::ArrayRef(summaries[export_.function].parameter_writes).drop_front(export_.size_names.size());
    for (ir::Port& port : export_.inputs) {
      for (size_t parts = port.parts().size(); parts > 0; --parts) {
        std::optional<ir::LocationId> write = writes.consume_front();
        port.is_written |= write.has_value();
        if (write && !export_.is_direct())
          throw ModelError(error(ErrorKind::Export, module_.locations[*write].span,
                                 fmt::format("an export cannot write to its parameter '{}'", port.name))
                               .hint("write to a copy(...) of it, and return that"));
      }
    }
  }

  void forbid_what_c_cannot_have() {
    for (ir::FunctionId id : module_.reachable(export_.function))
      module_[id].walk([&](const ir::Instruction& instruction) {
        if (instruction.op == Op::Call) forbid_call(module_[id], instruction);
      });
    note_writes();
    forbid_table_writes(frame_, export_.function, ErrorKind::Export);
  }

  Frame& frame_;
  ir::Module& module_;
  const syntax::Function& function_;
  Known callee_;
  bool is_derivative_;
  Nested scope_;
  ir::Export export_;
  std::vector<OpenShape> open_shapes_;
  Values open_sizes_;  // of all of those, in turn
};

}  // namespace

ir::Export check_export(Frame& frame, const syntax::Name& name, const Value& function) {
  frame.at(name.span);
  Value callee = unbundle(frame, function);
  const auto* known_callee = std::get_if<Known>(&callee);
  const Closure* closure = known_callee ? closure_of(**known_callee) : nullptr;
  if (!closure) frame.fail(ErrorKind::Export, "only a function can be exported, not {}", describe(frame, function));
  return ExportChecker(frame, name, *closure, *known_callee).run();
}

}  // namespace scalyc::check
