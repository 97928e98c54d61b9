#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "port_sizes.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class StateCopier : public transform::Rewriter {
 public:
  StateCopier(const Function& from, Builder& into, const Export& exported) : Rewriter(from, into), export_(exported) {}

  void rewrite_function() override {
    Values arguments = copy_parameters();
    sizes_ = Values(ValueSpan(arguments).take_front(export_.size_names.size()));
    outputs_ = Values(ValueSpan(arguments).drop_front(export_.first_output_position()));
    ValueId* argument = arguments.begin() + sizes_.size();
    for (const Port& input : export_.inputs) {
      for (const Part& part : input.parts()) {
        if (export_.is_state(input) && !input.is_by_value) *argument = separate(input, {*argument, count(input, part)});
        ++argument;
      }
    }
    builder.finish(rewrite_region(source.body, arguments));
  }

 private:
  ValueId count(const Port& port, const Part& part) {
    return port.is_struct ? builder.integer(part.size) : element_count(builder, port, sizes_);
  }

  ValueId separate(const Port& input, Run given) {
    auto copy = [&] {
      ValueId own = builder.alloc(builder.type(given.buffer).scalar, given.count);
      builder.copy(own, given.buffer, given.count);
      return Values{own};
    };
    if (input.extents.empty() && !input.is_written) return copy()[0];
    // This copy would take memory from the heap, or lose what is written to it.
    ValueId is_shared = builder.boolean(false);
    ValueSpan buffers = outputs_;
    for (const Port& output : export_.outputs)
      for (const Part& part : output.parts())
        is_shared = builder.either(is_shared, overlap(builder, given, {buffers.consume_front(), count(output, part)}));
    return builder.branch(is_shared, copy, [&] { return Values{given.buffer}; })[0];
  }

  const Export& export_;
  Values sizes_;
  Values outputs_;
};

}  // namespace

void separate_state(Module& module, const Options& /*options*/) {
  for (const Export& exported : module.exports) {
    Function& function = module[exported.function];
    bool has_state = llvm::any_of(exported.inputs, [&](const Port& input) { return exported.is_state(input); });
    function.distinct_buffers = !has_state && llvm::none_of(exported.inputs, std::mem_fn(&Port::is_written));
    if (has_state) transform::rebuild<StateCopier>(module, function, exported);
  }
}

}  // namespace scalyc::passes
