#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "host.h"
#include "scalyc/ir/host.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// A function that cannot fail has no status.
ValueId call_for_status(Builder& builder, FunctionId function, ValueSpan arguments) {
  Values results = builder.call(function, arguments);
  return results.empty() ? builder.integer(0, Scalar::I32) : results[0];
}

class PointerEntry {
 public:
  PointerEntry(Builder& builder, const Export& exported) : builder_(builder), export_(exported) {}

  void build() {
    ValueId arg = parameter("arg", Type::buffer(Scalar::Address));
    ValueId res = parameter("res", Type::buffer(Scalar::Address));
    parameter("iw", Type::buffer(Scalar::I32));
    ValueId workspace = parameter("w", Type::buffer(export_.common_element()));
    parameter("mem", Scalar::I32);

    refuse_if(builder_.either(is_null(arg), is_null(res)), Status::NullAbi);
    if (export_.workspace_bytes > 0) refuse_if(is_null(workspace), Status::NullWork);
    Values outputs = buffers(res, export_.outputs, Status::NullResult);
    Values arguments = buffers(arg, export_.inputs, Status::NullInput);
    refuse_if(any_overlap(arguments, outputs), Status::Overlap);
    arguments.append(outputs);
    if (export_.workspace_bytes > 0)
      arguments.push_back(builder_.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {workspace}));
    builder_.finish(call_for_status(builder_, export_.function, arguments));
  }

 private:
  ValueId parameter(std::string_view name, Type type) {
    ValueId value = builder_.parameter(type);
    builder_.function().values[value].name = name;
    return value;
  }

  ValueId is_null(ValueId buffer) { return builder_.emit(Op::IsNull, Scalar::Bool, {buffer}); }

  void refuse_if(ValueId condition, Status status) {
    builder_.when(condition, [&] { builder_.exit(builder_.integer(static_cast<int64_t>(status), Scalar::I32)); },
                  {.unlikely = true});
  }

  Values buffers(ValueId pointers, const std::vector<Port>& ports, Status if_null) {
    Values found;
    ValueId any_null = builder_.boolean(false);
    for (const Port& port : ports) {
      found.push_back(
          builder_.emit(Op::Load, Type::buffer(port.element), {pointers, builder_.integer(std::ssize(found))}));
      if (port.size > 0) any_null = builder_.either(any_null, is_null(found.back()));
    }
    refuse_if(any_null, if_null);
    return found;
  }

  ValueId any_overlap(ValueSpan inputs, ValueSpan outputs) {
    ValueId found = builder_.boolean(false);
    for (auto [position, output, port] : llvm::enumerate(outputs, export_.outputs)) {
      auto compare = [&](ValueId other, const Port& other_port) {
        if (port.size > 0 && other_port.size > 0)
          found = builder_.either(
              found, builder_.emit(Op::Overlaps, Scalar::Bool,
                                   {output, builder_.integer(port.size), other, builder_.integer(other_port.size)}));
      };
      for (auto [input, input_port] : llvm::zip_equal(inputs, export_.inputs))
        if (!export_.is_state(input_port)) compare(input, input_port);
      for (size_t earlier = 0; earlier < position; ++earlier) compare(outputs[earlier], export_.outputs[earlier]);
    }
    return found;
  }

  Builder& builder_;
  const Export& export_;
};

void build_program_entry(Builder& builder, FunctionId program) {
  if (builder.module()[program].parameters().empty()) {
    builder.finish(call_for_status(builder, program, {}));
    return;
  }
  ValueId heap = builder.alloc(Scalar::I64, SCALY_HEAP_WORDS);
  for (int64_t word = 0; word < SCALY_HEAP_WORDS; ++word)
    builder.store(heap, builder.integer(word), builder.integer(0));
  ValueId status = call_for_status(builder, program, heap);
  call_host(builder, Host::HeapSweep, {heap, builder.integer(0)});
  builder.finish(status);
}

FunctionId add_entry(Module& module, std::string name, llvm::function_ref<void(Builder&)> build) {
  Function entry({.name = std::move(name), .linkage = Linkage::Entry});
  Builder builder(module, entry);
  build(builder);
  return module.functions.add(std::move(entry));
}

}  // namespace

void add_entries(Module& module, const Options& /*options*/) {
  for (Export& exported : module.exports) {
    module[exported.function].name = exported.name + "_body";
    exported.function =
        add_entry(module, exported.name, [&](Builder& builder) { PointerEntry(builder, exported).build(); });
  }
  for (Program& program : module.programs)
    program.function =
        add_entry(module, "entry", [&](Builder& builder) { build_program_entry(builder, program.function); });
}

}  // namespace scalyc::passes
