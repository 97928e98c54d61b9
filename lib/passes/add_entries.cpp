#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "own_heap.h"
#include "port_sizes.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class ExportEntry {
 public:
  ExportEntry(Builder& builder, const Export& exported, const Options& options)
      : builder_(builder), export_(exported), options_(options) {}

  void build() {
    if (export_.is_direct())
      receive_directly();
    else
      receive_pointers();
    refuse_if(any_null(outputs_), Status::NullResult);
    refuse_if(any_null(inputs_), Status::NullInput);
    if (export_.checks_overlap) refuse_overlaps();
    Values arguments = sizes_;
    for (const Given& given : llvm::concat<Given>(inputs_, outputs_)) pass_parts(given, arguments);
    if (workspace_) arguments.push_back(workspace_->buffer);
    builder_.finish(call_with_own_heap(builder_, export_.function, arguments));
  }

 private:
  struct Given {
    const Port* port;
    Run run;
  };

  ValueId named(ValueId value, std::string_view name) {
    builder_.function().values[value].name = name;
    return value;
  }

  ValueId parameter(std::string_view name, Type type) { return named(builder_.parameter(type), name); }
  ValueId is_null(ValueId buffer) { return builder_.emit(Op::IsNull, Scalar::Bool, {buffer}); }

  void refuse_if(ValueId condition, Status status) {
    builder_.when(condition, [&] { builder_.exit(builder_.integer(static_cast<int64_t>(status), Scalar::I32)); },
                  {.unlikely = true});
  }

  void receive_ports(llvm::function_ref<ValueId(const Port&, bool is_input, int64_t position)> receive) {
    for (const Port& port : export_.inputs)
      inputs_.push_back({&port, {receive(port, true, std::ssize(inputs_)), element_count(builder_, port, sizes_)}});
    for (const Port& port : export_.outputs)
      outputs_.push_back({&port, {receive(port, false, std::ssize(outputs_)), element_count(builder_, port, sizes_)}});
  }

  void receive_pointers() {
    ValueId arg = parameter("arg", Type::buffer(Scalar::Address));
    ValueId res = parameter("res", Type::buffer(Scalar::Address));
    parameter("iw", Type::buffer(Scalar::I32));
    ValueId workspace = parameter("w", Type::buffer(export_.common_element()));
    parameter("mem", Scalar::I32);
    refuse_if(builder_.either(is_null(arg), is_null(res)), Status::NullAbi);
    if (export_.workspace_bytes > 0) {
      refuse_if(is_null(workspace), Status::NullWork);
      workspace_ = {builder_.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {workspace}),
                    builder_.integer(export_.workspace_bytes)};
    }
    receive_ports([&](const Port& port, bool is_input, int64_t position) {
      return named(
          builder_.emit(Op::Load, Type::buffer(port.element), {is_input ? arg : res, builder_.integer(position)}),
          port.name);
    });
  }

  void receive_directly() {
    for (const std::string& name : export_.size_names) sizes_.push_back(parameter(name, Scalar::I64));
    receive_ports([&](const Port& port, bool, int64_t) {
      return parameter(port.name, port.is_by_value ? Type(port.element) : Type::buffer(port.element));
    });
    Values lengths = sizes_;
    for (const Port& port : llvm::concat<const Port>(export_.inputs, export_.outputs))
      for (const Extent& extent : port.extents)
        if (ValueId length = compute(builder_, extent, sizes_); !llvm::is_contained(lengths, length))
          lengths.push_back(length);
    for (ValueId length : lengths)
      refuse_if(builder_.either(builder_.less(length, builder_.integer(0)),
                                builder_.less(builder_.integer(options_.largest_size), length)),
                Status::Shape);
  }

  ValueId any_null(llvm::ArrayRef<Given> ports) {
    ValueId found = builder_.boolean(false);
    for (const auto& [port, run] : ports)
      if (!port->is_by_value && (port->size > 0 || !port->extents.empty()))
        found = builder_.either(found, builder_.both(has_elements(builder_, run), is_null(run.buffer)));
    return found;
  }

  void refuse_overlaps() {
    ValueId found = builder_.boolean(false);
    auto compare = [&](Run a, Run b) {
      if (options_.effort == Effort::Size)  // a branch is shorter than keeping the answer
        refuse_if(overlap(builder_, a, b), Status::Overlap);
      else
        found = builder_.either(found, overlap(builder_, a, b));
    };
    for (auto [position, output] : llvm::enumerate(outputs_)) {
      for (const auto& [port, run] : inputs_)
        if (!port->is_by_value && !export_.is_state(*port)) compare(output.run, run);
      for (const Given& earlier : llvm::ArrayRef(outputs_).take_front(position)) compare(output.run, earlier.run);
    }
    if (workspace_)
      for (const Given& given : llvm::concat<Given>(inputs_, outputs_)) compare(*workspace_, given.run);
    refuse_if(found, Status::Overlap);
  }

  void pass_parts(const Given& given, Values& arguments) {
    if (!given.port->is_struct) {
      arguments.push_back(given.run.buffer);
      return;
    }
    for (const Part& field : given.port->parts())
      arguments.push_back(builder_.emit(Op::Reinterpret, Type::buffer(field.element),
                                        {builder_.view(given.run.buffer, builder_.integer(field.offset))}));
  }

  Builder& builder_;
  const Export& export_;
  const Options& options_;
  Values sizes_;
  std::vector<Given> inputs_;
  std::vector<Given> outputs_;
  std::optional<Run> workspace_;
};

FunctionId add_entry(Module& module, std::string name, llvm::function_ref<void(Builder&)> build) {
  Function entry({.name = std::move(name), .linkage = Linkage::Entry});
  Builder builder(module, entry);
  build(builder);
  return module.functions.add(std::move(entry));
}

}  // namespace

void add_entries(Module& module, const Options& options) {
  for (Export& exported : module.exports) {
    module[exported.function].name = exported.name + "_body";
    // The entry refuses larger sizes, so a loop over one can count in a single register.
    for (ValueId size : module[exported.function].parameters().take_front(exported.size_names.size()))
      module[exported.function].values[size].range.high = options.largest_size;
    exported.function =
        add_entry(module, exported.name, [&](Builder& builder) { ExportEntry(builder, exported, options).build(); });
  }
  for (Program& program : module.programs)
    program.function = add_entry(
        module, "entry", [&](Builder& builder) { builder.finish(call_with_own_heap(builder, program.function, {})); });
}

}  // namespace scalyc::passes
