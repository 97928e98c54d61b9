// A call of a @gpu function tells the runtime which memory its arguments take, and learns whether it has a GPU.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "gpu/protocol.h"
#include "port_sizes.h"
#include "scalyc/ir/host.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr std::string_view missing_gpu = "this needs a GPU, and none is usable or has its tensors";

struct Argument {
  size_t position;
  Run run;
  int64_t access;
};

bool is_gpu_loop(const Instruction& instruction) { return instruction.flags.gpu; }

// So that the function itself holds every loop for the GPU, and makes every tensor that one may use.
void flatten(Module& module, Function& function) {
  FunctionSet holders = with_callers(module, [&](FunctionId id, const Instruction& instruction) {
    return is_gpu_loop(instruction) || module[id].gpu_call.has_value();
  });
  transform::inline_calls(module, function, [&](FunctionId id) {
    const Function& callee = module[id];
    return callee.linkage == Linkage::Internal && !callee.is_recursive &&
           (holders.contains(id) || llvm::any_of(callee.result_types, std::mem_fn(&Type::is_buffer)));
  });
  transform::remove_dead_code(module, function);
}

class CallOpener {
 public:
  CallOpener(Builder& builder, const Function& body, const Export* exported, const Sources& sources)
      : builder_(builder), module_(builder.module()), body_(body), export_(exported), sources_(sources) {
    for (ValueId parameter : body.parameters()) {
      parameters_.push_back(builder.parameter(body.type(parameter)));
      builder.function().values[parameters_.back()].range = body[parameter].range;
    }
  }

  void build() {
    FunctionId on_host = add_copy("_on_host");
    FunctionId on_gpu = add_copy("_on_gpu");
    std::vector<Argument> arguments = export_ ? ports() : extents(on_host);
    // An export with state copies what overlaps, and its loops test the rest for themselves.
    bool has_state = export_ && llvm::any_of(export_->inputs, [&](const Port& in) { return export_->is_state(in); });
    module_[on_gpu].has_gpu = true;
    module_[on_gpu].distinct_buffers = !has_state;

    call_host(builder_, Host::GpuOpen, {});
    for (const auto& [position, run, access] : arguments)
      call_host(builder_, Host::GpuArgument,
                {run.buffer, builder_.multiply(run.count, size_in_bytes(builder_.type(run.buffer).scalar)),
                 builder_.integer(access)});
    ValueId outcome =
        begin(on_host, has_state || body_.distinct_buffers ? builder_.boolean(false) : any_overlap(arguments));
    if (export_)
      for (const auto& [position, run, access] : arguments)
        parameters_[position] = builder_.emit(Op::Reinterpret, builder_.type(run.buffer),
                                              {call_host(builder_, Host::GpuHostAddress, run.buffer)});
    Values results = builder_.branch(
        builder_.equal(outcome, builder_.integer(SCALY_GPU_DONE, Scalar::I32)),
        [&] { return builder_.call(on_gpu, parameters_); }, [&] { return builder_.call(on_host, parameters_); });
    call_gpu(builder_, Host::GpuEnd, {}, body_.gpu_call->span);
    builder_.finish(results);
  }

 private:
  FunctionId add_copy(std::string_view suffix) {
    FunctionId id = module_.functions.add(body_);
    module_[id].name += suffix;
    module_[id].gpu_call.reset();
    return id;
  }

  std::vector<Argument> ports() {
    std::vector<Argument> found;
    size_t position = export_->size_names.size();
    for (const Port& port : llvm::concat<const Port>(export_->inputs, export_->outputs))
      for (const Part& part : port.parts()) {
        int64_t access = position >= export_->first_output_position()
                             ? SCALY_GPU_WRITES
                             : SCALY_GPU_READS | (port.is_written ? SCALY_GPU_WRITES : 0);
        ValueId count = port.is_struct ? builder_.integer(part.size) : element_count(builder_, port, parameters_);
        if (!port.is_by_value) found.push_back({position, {parameters_[position], count}, access});
        ++position;
      }
    return found;
  }

  std::vector<Argument> extents(FunctionId body) {
    analysis::Summaries summaries(module_);
    auto is_buffer = [&](ValueId value) { return builder_.type(value).is_buffer; };
    ValueSpan given = ValueSpan(parameters_).take_back(2 * llvm::count_if(parameters_, is_buffer));
    std::vector<Argument> found;
    for (auto [position, parameter, write] : llvm::enumerate(parameters_, summaries[body].parameter_writes)) {
      if (!is_buffer(parameter)) continue;
      ValueId lowest = builder_.view(parameter, given.consume_front());
      found.push_back({position, {lowest, given.consume_front()}, SCALY_GPU_READS | (write ? SCALY_GPU_WRITES : 0)});
    }
    return found;
  }

  ValueId any_overlap(llvm::ArrayRef<Argument> arguments) {
    ValueId found = builder_.boolean(false);
    for (auto [index, a] : llvm::enumerate(arguments))
      for (const Argument& b : arguments.take_front(index))
        if (((a.access | b.access) & SCALY_GPU_WRITES) != 0)
          found = builder_.either(found, overlap(builder_, a.run, b.run));
    return found;
  }

  ValueId begin(FunctionId body, ValueId overlaps) {
    auto [span, is_required] = *body_.gpu_call;
    bool has_loop =
        llvm::any_of(module_.reachable(body), [&](FunctionId id) { return any_instruction(module_[id], is_gpu_loop); });
    if (!module_.ptx) module_.ptx = module_.tables.add({Scalar::U8, std::string(1, '\0'), "ptx"});
    return call_gpu(builder_, Host::GpuBegin,
                    {builder_.table(module_.ptx), builder_.text(has_loop ? sources_.describe(span) : ""),
                     builder_.boolean(is_required), overlaps},
                    span, missing_gpu);
  }

  Builder& builder_;
  Module& module_;
  const Function& body_;
  const Export* export_;
  const Sources& sources_;
  Values parameters_;
};

class GpuDemander : public transform::Rewriter {
  using Rewriter::Rewriter;

  void start_region(RegionId region) override {
    if (region != source.body) return;
    builder.check(builder.boolean(false), [&] {
      return builder.module().failures.add({ErrorKind::Gpu, source.gpu_call->span, std::string(missing_gpu)});
    });
  }
};

}  // namespace

void open_gpu_calls(Module& module, const Options& options) {
  // Callers go first, and take in the calls within them as they were.
  std::vector<FunctionId> functions = bodies(module);
  for (FunctionId id : llvm::reverse(functions)) {
    Function& body = module[id];
    if (!body.gpu_call) continue;
    if (!options.has_threads) {
      if (body.gpu_call->is_required) transform::rebuild<GpuDemander>(module, body);
      continue;
    }
    flatten(module, body);
    auto exported = std::ranges::find(module.exports, id, &Export::function);
    Function opened(static_cast<const Signature&>(body));
    Builder builder(module, opened);
    CallOpener(builder, body, exported == module.exports.end() ? nullptr : &*exported, *options.sources).build();
    body = std::move(opened);
  }
}

}  // namespace scalyc::passes
