// Regions to basic blocks, and buffers to pointers.
#include "translate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Verifier.h>

#include "arithmetic.h"
#include "declarations.h"
#include "line_tables.h"

namespace scalyc::emit_llvm {
namespace {

using ir::Op;
using Values = llvm::SmallVector<llvm::Value*, 4>;
using ValueSpan = llvm::ArrayRef<llvm::Value*>;

class FunctionTranslator {
 public:
  FunctionTranslator(const ir::Function& source, llvm::Function& output, Declarations& declarations,
                     const Target& target)
      : source_(source),
        output_(output),
        declarations_(declarations),
        builder_(output.getContext()),
        arithmetic_(source, builder_, target),
        values_(source.values.size()) {}

  void run(ir::FunctionId id, LineTables* lines) {
    lines_ = lines;
    if (lines != nullptr) builder_.SetCurrentDebugLocation(lines->enter(id, output_));
    entry_ = new_block("entry");
    builder_.SetInsertPoint(entry_);
    for (auto [parameter, argument] : llvm::zip_equal(source_.parameters(), output_.args()))
      values_[parameter] = &argument;
    emit_return(emit_region(source_.body));
  }

 private:
  llvm::Value* value(ir::ValueId id) {
    const ir::Value& value = source_[id];
    if (value.kind == ir::Value::Kind::Table) return declarations_.table(value.table());
    if (value.kind != ir::Value::Kind::Constant) return values_[id];
    llvm::Type* type = declarations_.type(value.type);
    if (value.type.is_buffer) return llvm::Constant::getNullValue(type);
    llvm::APInt bits = llvm::APInt(64, value.payload).trunc(type->getScalarSizeInBits());
    if (!value.type.is_float()) return llvm::ConstantInt::get(type, bits);
    return llvm::ConstantFP::get(type, llvm::APFloat(type->getScalarType()->getFltSemantics(), bits));
  }

  Values values(ir::ValueSpan ids) {
    Values found;
    for (ir::ValueId id : ids) found.push_back(value(id));
    return found;
  }

  void define(ir::ValueSpan ids, ValueSpan definitions) {
    for (auto [id, definition] : llvm::zip_equal(ids, definitions)) values_[id] = definition;
  }

  // Gives what the region yields.
  Values emit_region(ir::RegionId region) {
    Values arrays;
    for (ir::InstructionId id : source_[region].body) {
      const ir::Instruction& instruction = source_[id];
      if (llvm::DILocation* place = lines_ != nullptr ? lines_->locate(instruction.location) : nullptr)
        builder_.SetCurrentDebugLocation(place);
      Values results = emit(instruction, values(instruction.operands));
      define(instruction.results, results);
      if (instruction.op == Op::Alloc) arrays.append(results);
    }
    for (llvm::Value* array : arrays) builder_.CreateLifetimeEnd(array);
    return values(source_[region].results);
  }

  Values emit(const ir::Instruction& instruction, ValueSpan in) {
    switch (instruction.op) {
      case Op::Alloc: return {emit_alloc(instruction)};
      case Op::View: return {address(instruction.operands[0], in[1])};
      case Op::Reinterpret: return {in[0]};
      case Op::Load: return {emit_load(instruction, in[1])};
      case Op::Store: emit_store(instruction, in[1], in[2]); return {};
      case Op::LoadWhere:
        return {builder_.CreateMaskedLoad(result_type(instruction), address(instruction.operands[0], in[1]),
                                          alignment_of(instruction), in[2],
                                          llvm::Constant::getNullValue(result_type(instruction)))};
      case Op::StoreWhere:
        builder_.CreateMaskedStore(in[2], address(instruction.operands[0], in[1]), alignment_of(instruction), in[3]);
        return {};
      case Op::Callback: return {declarations_.function(instruction.callee())};
      case Op::Padding:
        return {builder_.CreateAnd(builder_.CreateNeg(builder_.CreatePtrToInt(in[0], builder_.getInt64Ty())),
                                   ir::cache_line_bytes - 1)};
      case Op::IsNull: return {builder_.CreateIsNull(in[0])};
      case Op::Overlaps: return {emit_overlaps(instruction, in)};
      case Op::If: return emit_if(instruction, in[0]);
      case Op::For: return emit_for(instruction, in[0], in[1], in.drop_front(2));
      case Op::Repeat: return emit_repeat(instruction, in);
      case Op::Call: return emit_call(instruction, in);
      case Op::Exit: emit_exit(in); return {};
      case Op::Copy:
      case Op::Check: throw CompilerBug("emit_llvm: " + source_.name + " is not lowered");
      default: return {arithmetic_.emit(instruction, in, result_type(instruction))};
    }
  }

  llvm::Type* result_type(const ir::Instruction& instruction) const {
    return declarations_.type(source_.type(instruction.result()));
  }

  // Memory.

  llvm::Value* emit_alloc(const ir::Instruction& alloc) {
    ir::Scalar element = source_.type(alloc.result()).scalar;
    std::optional<int64_t> count = source_.integer(alloc.operands[0]);
    if (!count) throw CompilerBug("emit_llvm: the memory of " + source_.name + " is not planned");
    llvm::AllocaInst* array = llvm::IRBuilder<>(entry_, entry_->begin())
                                  .CreateAlloca(llvm::ArrayType::get(declarations_.element_type(element), *count));
    array->setAlignment(declarations_.array_alignment(element, *count));
    builder_.CreateLifetimeStart(array);
    return array;
  }

  llvm::Value* address(ir::ValueId buffer, llvm::Value* index) {
    return builder_.CreateGEP(declarations_.element_type(source_.type(buffer).scalar), value(buffer), index);
  }

  llvm::Align alignment_of(const ir::Instruction& access) const {
    return declarations_.element_alignment(source_.type(access.operands[0]).scalar);
  }

  llvm::Value* load_narrow_entry(const ir::Instruction& load, ir::Scalar stored, llvm::Value* index) {
    llvm::Type* type = declarations_.element_type(stored);
    llvm::Value* entry = builder_.CreateLoad(type, builder_.CreateGEP(type, value(load.operands[0]), index));
    return builder_.CreateIntCast(entry, result_type(load), is_signed(stored));
  }

  llvm::Value* emit_load(const ir::Instruction& load, llvm::Value* index) {
    const ir::Value& buffer = source_[load.operands[0]];
    ir::Scalar element = buffer.type.scalar;
    if (buffer.kind == ir::Value::Kind::Table)
      if (ir::Scalar stored = declarations_.contents(buffer.table()).element; stored != element)
        return load_narrow_entry(load, stored, index);
    bool is_bool = element == ir::Scalar::Bool;
    llvm::Value* loaded = builder_.CreateAlignedLoad(is_bool ? builder_.getInt8Ty() : result_type(load),
                                                     address(load.operands[0], index), alignment_of(load));
    return is_bool ? builder_.CreateIsNotNull(loaded) : loaded;
  }

  void emit_store(const ir::Instruction& store, llvm::Value* index, llvm::Value* stored) {
    ir::Scalar element = source_.type(store.operands[0]).scalar;
    if (element == ir::Scalar::Bool) stored = builder_.CreateZExt(stored, builder_.getInt8Ty());
    builder_.CreateAlignedStore(stored, address(store.operands[0], index), alignment_of(store));
  }

  llvm::Value* emit_overlaps(const ir::Instruction& overlaps, ValueSpan in) {
    llvm::Value* second_starts_in_time = builder_.CreateICmpULT(in[2], address(overlaps.operands[0], in[1]));
    llvm::Value* first_starts_in_time = builder_.CreateICmpULT(in[0], address(overlaps.operands[2], in[3]));
    return builder_.CreateAnd(first_starts_in_time, second_starts_in_time);
  }

  // Control. A block joins the function when it is entered, so that blocks stand in the model's order.

  llvm::BasicBlock* new_block(const char* name) {
    return llvm::BasicBlock::Create(output_.getContext(), name, &output_);
  }

  void enter(llvm::BasicBlock* block) {
    block->moveAfter(builder_.GetInsertBlock());
    builder_.SetInsertPoint(block);
  }

  // Values as they leave a block.
  struct Edge {
    llvm::BasicBlock* from;
    Values values;
  };

  Edge edge(ValueSpan leaving) const { return {builder_.GetInsertBlock(), Values(leaving)}; }

  // Enters the block with a phi for each value of its first edge.
  Values enter(llvm::BasicBlock* block, const Edge& first) {
    enter(block);
    Values phis;
    for (llvm::Value* incoming : first.values) phis.push_back(builder_.CreatePHI(incoming->getType(), 2));
    add_edge(phis, first);
    return phis;
  }

  static void add_edge(ValueSpan phis, const Edge& edge) {
    for (auto [phi, incoming] : llvm::zip_equal(phis, edge.values))
      llvm::cast<llvm::PHINode>(phi)->addIncoming(incoming, edge.from);
  }

  bool exits(ir::RegionId region) const {
    const auto& body = source_[region].body;
    return !body.empty() && source_[body.back()].op == Op::Exit;
  }

  llvm::MDNode* branch_weights(const ir::Instruction& branch) const {
    llvm::MDBuilder metadata(output_.getContext());
    if (branch.flags.unlikely || exits(branch.regions[0])) return metadata.createUnlikelyBranchWeights();
    return exits(branch.regions[1]) ? metadata.createLikelyBranchWeights() : nullptr;
  }

  Values emit_if(const ir::Instruction& branch, llvm::Value* condition) {
    llvm::BasicBlock* then_block = new_block("then");
    llvm::BasicBlock* else_block = new_block("else");
    llvm::BasicBlock* join = new_block("join");
    builder_.CreateCondBr(condition, then_block, else_block, branch_weights(branch));
    auto emit_arm = [&](llvm::BasicBlock* block, ir::RegionId region) {
      enter(block);
      Edge leaving = edge(emit_region(region));
      builder_.CreateBr(join);
      return leaving;
    };
    Edge from_then = emit_arm(then_block, branch.regions[0]);
    Edge from_else = emit_arm(else_block, branch.regions[1]);
    Values results = enter(join, from_then);
    add_edge(results, from_else);
    return results;
  }

  // It also holds the value that ends the loop.
  llvm::IntegerType* counter_type(const ir::Instruction& loop) const {
    ir::Range low = source_[loop.operands[0]].range;
    ir::Range high = source_[loop.operands[1]].range;
    int64_t past = std::min(high.high, INT64_MAX - loop.attribute) + (loop.attribute - 1);
    return arithmetic_.integer_type({std::min(low.low, high.low), std::max({low.high, past, loop.attribute})});
  }

  // Tests once before the loop and then at its end, the form that LLVM would otherwise have to rotate it into.
  Values emit_for(const ir::Instruction& loop, llvm::Value* low, llvm::Value* high, ValueSpan initial) {
    llvm::IntegerType* counter = counter_type(loop);
    low = builder_.CreateTrunc(low, counter);
    high = builder_.CreateTrunc(high, counter);
    llvm::BasicBlock* body = new_block("for");
    llvm::BasicBlock* done = new_block("done");
    builder_.CreateCondBr(builder_.CreateICmpSLT(low, high), body, done);
    Edge skipped = edge(initial);
    Edge entering = edge(initial);
    entering.values.insert(entering.values.begin(), low);
    Values parameters = enter(body, entering);
    Values widened = parameters;
    widened[0] = builder_.CreateSExt(parameters[0], builder_.getInt64Ty());
    define(source_[loop.regions[0]].parameters, widened);

    Values yielded = emit_region(loop.regions[0]);
    llvm::Value* next = builder_.CreateNSWAdd(parameters[0], llvm::ConstantInt::get(counter, loop.attribute));
    builder_.CreateCondBr(builder_.CreateICmpSLT(next, high), body, done);
    Edge finished = edge(yielded);
    yielded.insert(yielded.begin(), next);
    add_edge(parameters, edge(yielded));

    Values results = enter(done, skipped);
    add_edge(results, finished);
    return results;
  }

  Values emit_repeat(const ir::Instruction& loop, ValueSpan initial) {
    llvm::BasicBlock* body = new_block("repeat");
    llvm::BasicBlock* done = new_block("done");
    builder_.CreateBr(body);
    Values carried = enter(body, edge(initial));
    define(source_[loop.regions[0]].parameters, carried);

    Values yielded = emit_region(loop.regions[0]);
    builder_.CreateCondBr(yielded[0], body, done);
    Edge leaving = edge(ValueSpan(yielded).drop_front());
    add_edge(carried, leaving);
    enter(done);
    return leaving.values;
  }

  Values emit_call(const ir::Instruction& instruction, ValueSpan arguments) {
    llvm::Function* callee = declarations_.function(instruction.callee());
    llvm::CallInst* call = builder_.CreateCall(callee, arguments);
    call->setCallingConv(callee->getCallingConv());
    call->setAttributes(callee->getAttributes().removeFnAttributes(output_.getContext()));
    if (instruction.results.size() == 1) return {call};
    Values results;
    for (unsigned i = 0; i < instruction.results.size(); ++i) results.push_back(builder_.CreateExtractValue(call, i));
    return results;
  }

  void emit_return(ValueSpan results) {
    if (results.empty()) {
      builder_.CreateRetVoid();
    } else if (results.size() == 1) {
      builder_.CreateRet(results[0]);
    } else {
      builder_.CreateAggregateRet(results.data(), results.size());
    }
  }

  // The rest of the region goes into a block that nothing reaches, which spares every other case a test for it.
  void emit_exit(ValueSpan results) {
    emit_return(results);
    enter(new_block("unreached"));
  }

  const ir::Function& source_;
  llvm::Function& output_;
  Declarations& declarations_;
  llvm::IRBuilder<> builder_;
  Arithmetic arithmetic_;
  LineTables* lines_ = nullptr;
  llvm::BasicBlock* entry_ = nullptr;
  IdVector<ir::ValueId, llvm::Value*> values_;
};

}  // namespace

void translate(const ir::Module& module, const Target& target, passes::Effort effort, const Sources* sources,
               llvm::Module& output) {
  std::vector<ir::FunctionId> functions = module.reachable();
  Declarations declarations(module, functions, target, effort, output);
  auto lines = sources != nullptr ? std::make_unique<LineTables>(module, *sources, output) : nullptr;
  for (ir::FunctionId id : functions)
    if (module[id].linkage != ir::Linkage::External)
      FunctionTranslator(module[id], *declarations.function(id), declarations, target).run(id, lines.get());
  if (lines) lines->finish();

  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(output, &stream)) throw CompilerBug("emit_llvm: " + problems);
}

}  // namespace scalyc::emit_llvm
