// Runs a function on what is known at compile time. Where that does not decide a branch, both sides run; where it does
// not decide a loop, the body runs once, on nodes that stand for every iteration.
#include "dependences.h"

#include <llvm/ADT/STLExtras.h>

#include "activity.h"
#include "dataflow.h"
#include "scalyc/ir/affine.h"
#include "scalyc/ir/evaluate.h"
#include "scalyc/support/limits.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Node = Dependences::Node;

constexpr uint64_t most_elements = uint64_t{1} << 26U;

struct Known {
  std::optional<Bits> bits;
  Range range;  // of an integer, or of a buffer's offset in its block
  std::optional<Node> node;
  std::optional<size_t> block;
  size_t loop = 0;  // in memory: the undecided loop for all of whose iterations the node stands

  static Known exactly(Bits bits) { return {bits, {static_cast<int64_t>(bits), static_cast<int64_t>(bits)}}; }
};

struct Block {
  std::vector<Known> elements;
  size_t depth = 0;  // of undecided control around its allocation
  bool is_read_only = false;
  std::optional<Node> whole;  // stands for all its elements, once they can no longer be told apart
};

class Explorer {
 public:
  Explorer(const Module& module, const Function& function, const Request& request)
      : module_(module),
        function_(function),
        linear_(module, function, function.parameters().back()),
        known_(function.values.size()) {
    int64_t variables = request.column_count();
    found_.sources.resize(variables);
    Block variable{.is_read_only = true};
    for (Node node = 0; std::cmp_less(node, variables); ++node) variable.elements.push_back({.node = node});
    for (size_t index = 0; index < function.values.size(); ++index) {
      const Value& value = function[ValueId(index)];
      Known& known = known_[ValueId(index)];
      if (value.kind == Value::Kind::Constant && !value.type.is_buffer) known = Known::exactly(value.payload);
      if (value.kind != Value::Kind::Table) continue;
      const Table& table = module.tables[value.table()];
      known = add_block({.is_read_only = true});
      for (int64_t i = 0; i < table.size(); ++i) blocks_.back().elements.push_back(Known::exactly(table.at(i)));
    }
    known_[function.parameters().front()] = known_[function.parameters().back()] = add_block(std::move(variable));
  }

  Dependences run(int64_t output_size) {
    run(function_.body);
    for (int64_t i = 0; i < output_size; ++i)
      found_.outputs.push_back(load(known_[function_.results()[0]], {i, i}).node);
    return std::move(found_);
  }

 private:
  struct Scope {
    size_t loop;  // 0 for a branch
    std::vector<std::pair<ValueId, Range>> narrowed;
  };

  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > limits::constant_steps / 8 || found_.sources.size() > most_elements) throw TooLarge();
  }

  Known add_block(Block block) {
    blocks_.push_back(std::move(block));
    return {.range = {0, 0}, .block = blocks_.size() - 1};
  }

  Node add_node(std::optional<Node> source = {}) {
    found_.sources.emplace_back();
    add_edge(source, found_.sources.size() - 1);
    return found_.sources.size() - 1;
  }

  void add_edge(std::optional<Node> from, Node to) {
    if (from && from != to) found_.sources[to].push_back(*from);
  }

  std::optional<Node> either(std::optional<Node> a, std::optional<Node> b) {
    if (!a || !b || a == b) return a ? a : b;
    add_edge(b, add_node(a));
    return found_.sources.size() - 1;
  }

  Node collapse(size_t index) {
    Block& block = blocks_[index];
    if (block.whole) return *block.whole;
    spend(block.elements.size());
    block.whole = add_node();
    for (const Known& element : block.elements) {
      add_edge(element.node, *block.whole);
      if (element.loop != 0) add_edge(block.whole, *element.node);
    }
    return *block.whole;
  }

  // Makes `merge`, which stands for several values, stand for one more.
  void absorb(const Known& merge, const Known& more) {
    if (merge.node) add_edge(more.node, *merge.node);
    if (!merge.block || !more.block) return;
    add_edge(collapse(*more.block), collapse(*merge.block));
    if (!blocks_[*more.block].is_read_only) add_edge(collapse(*merge.block), collapse(*more.block));
  }

  Known open_merge(ValueId value) {
    if (function_.type(value).is_buffer) return add_block({.whole = add_node()});
    return function_.type(value).is_float() ? Known{.node = add_node()} : Known{.range = function_[value].range};
  }

  Known join(const Known& a, const Known& b) {
    if (a.block == b.block)
      return {a.bits == b.bits ? a.bits : std::nullopt,
              {std::min(a.range.low, b.range.low), std::max(a.range.high, b.range.high)},
              either(a.node, b.node),
              a.block};
    Known merge = add_block({.whole = add_node()});
    absorb(merge, a);
    absorb(merge, b);
    return merge;
  }

  // The elements that an access may touch. In an undecided loop each stands for all iterations from now on.
  llvm::MutableArrayRef<Known> reach(const Known& buffer, Range index) {
    Block& block = blocks_[*buffer.block];
    Range span = exact_range(Op::Add, buffer.range, index).value_or(Range());
    int64_t first = std::clamp<int64_t>(span.low, 0, std::ssize(block.elements));
    int64_t last = std::clamp<int64_t>(span.high, first - 1, std::ssize(block.elements) - 1);
    llvm::MutableArrayRef<Known> elements(block.elements.data() + first, last + 1 - first);
    spend(elements.size());
    if (size_t loop = repeating_loop(block))
      for (Known& element : elements)
        if (element.loop != loop) element = {.node = add_node(element.node), .loop = loop};
    return elements;
  }

  size_t repeating_loop(const Block& block) const {
    if (block.is_read_only) return 0;
    for (const Scope& scope : llvm::ArrayRef(scopes_).drop_front(std::min(block.depth, scopes_.size())))
      if (scope.loop != 0) return scope.loop;
    return 0;
  }

  Known load(const Known& buffer, Range index) {
    if (!buffer.block) return {};
    if (std::optional<Node> whole = blocks_[*buffer.block].whole) return {.node = whole};
    std::optional<Known> any;
    for (const Known& element : reach(buffer, index)) any = any ? join(*any, element) : element;
    if (any) any->loop = 0;
    return any.value_or(Known());
  }

  void store(const Known& buffer, Range index, const Known& value) {
    if (!buffer.block) return;
    const Block& block = blocks_[*buffer.block];
    if (block.whole) {
      add_edge(value.node, *block.whole);
      return;
    }
    llvm::MutableArrayRef<Known> elements = reach(buffer, index);
    for (Known& element : elements) {
      if (repeating_loop(block) != 0)
        absorb(element, value);
      else
        element = elements.size() == 1 && block.depth >= scopes_.size() ? value : join(element, value);
    }
  }

  Known allocate(Range count) {
    if (std::cmp_greater(count.high, count.low == count.high ? most_elements : 1U << 16U))
      return add_block({.whole = add_node()});
    spend(std::max<int64_t>(count.high, 0));
    return add_block({std::vector<Known>(std::max<int64_t>(count.high, 0)), scopes_.size()});
  }

  // What a check has shown of an index.
  void assume(ValueId condition) {
    const Instruction* test = function_.definition(condition);
    if (test && test->op == Op::And) llvm::for_each(test->operands, [&](ValueId part) { assume(part); });
    if (!test || (test->op != Op::Less && test->op != Op::LessEqual) || function_.type(test->operands[0]).is_float())
      return;
    Range& low = known_[test->operands[0]].range;
    Range& high = known_[test->operands[1]].range;
    if (low.low >= high.high) return;
    if (!scopes_.empty())
      for (ValueId operand : test->operands) scopes_.back().narrowed.emplace_back(operand, known_[operand].range);
    int64_t gap = test->op == Op::Less ? 1 : 0;
    low.high = std::min(low.high, high.high - gap);
    high.low = std::max(high.low, low.low + gap);
  }

  Known compute(const Instruction& instruction) {
    ValueId result = instruction.result();
    const Known& a = known_[instruction.operands.front()];
    const Known& b = known_[instruction.operands.back()];
    if (a.bits && b.bits && is_arithmetic(instruction.op))
      return Known::exactly(evaluate(instruction.op, function_.type(instruction.operands[0]).scalar,
                                     function_.type(result).scalar, *a.bits, *b.bits));
    if (!function_.type(result).is_float()) {
      bool is_sum_or_product = instruction.op <= Op::Multiply && function_.type(result) == Scalar::I64;
      return {.range = (is_sum_or_product ? exact_range(instruction.op, a.range, b.range) : std::nullopt)
                           .value_or(function_[result].range)};
    }
    if (instruction.op == Op::Detach || !function_.type(instruction.operands[0]).is_float()) return {};
    bool is_product = instruction.op == Op::Multiply || instruction.op == Op::Gate || instruction.op == Op::GateBoth;
    if (!linear_[result] || !is_product) return {.node = either(a.node, b.node)};
    auto [tangent, factor] = linear_[instruction.operands[0]] ? std::tie(a, b) : std::tie(b, a);
    if (factor.bits && float_value(function_.type(result).scalar, *factor.bits) == 0) return {};
    if (!tangent.node || !factor.node) return {.node = tangent.node};
    found_.products.push_back({add_node(tangent.node), *tangent.node, *factor.node});
    return {.node = found_.products.back().result};
  }

  // All that it gives or writes depends on all that it gets.
  void call(const Instruction& instruction) {
    std::array<Known, 2> hubs{add_block({.whole = add_node()}), add_block({.whole = add_node()})};
    for (Known& hub : hubs) hub.node = blocks_[*hub.block].whole;
    bool only_reads = static_cast<bool>(module_[instruction.callee()].derivative);
    for (ValueId operand : instruction.operands)
      absorb(hubs[linear_[operand]],
             only_reads && function_.type(operand).is_buffer ? load(known_[operand], Range()) : known_[operand]);
    for (ValueId result : instruction.results)
      known_[result] = function_.type(result).is_buffer    ? Known{.block = hubs[linear_[result]].block}
                       : function_.type(result).is_float() ? Known{.node = hubs[linear_[result]].node}
                                                           : Known();
  }

  void step(const Instruction& instruction) {
    auto in = [&](size_t position) { return known_[instruction.operands[position]]; };
    auto give = [&](const Known& value) { known_[instruction.result()] = value; };
    switch (instruction.op) {
      case Op::If: run_branch(instruction); break;
      case Op::For:
      case Op::Repeat: run_loop(instruction); break;
      case Op::Call: call(instruction); break;
      case Op::Check: assume(instruction.operands[0]); break;
      case Op::Store: store(in(0), in(1).range, in(2)); break;
      case Op::Load: give(load(in(0), in(1).range)); break;
      case Op::Alloc: give(allocate(in(0).range)); break;
      case Op::View:
        give({.range = exact_range(Op::Add, in(0).range, in(1).range).value_or(Range()), .block = in(0).block});
        break;
      case Op::Select: give(in(0).bits ? in(in(0).bits != 0 ? 1 : 2) : join(in(1), in(2))); break;
      default: give(compute(instruction));
    }
  }

  std::vector<Known> get(ValueSpan values) const {
    std::vector<Known> contents;
    for (ValueId value : values) contents.push_back(known_[value]);
    return contents;
  }

  void set(ValueSpan values, llvm::ArrayRef<Known> contents) {
    for (auto [value, known] : llvm::zip_equal(values, contents)) known_[value] = known;
  }

  std::vector<Known> run(RegionId region) {
    spend(function_[region].body.size() + 1);
    for (InstructionId id : function_[region].body) step(function_[id]);
    return get(function_[region].results);
  }

  std::vector<Known> run_undecided(RegionId region, size_t loop) {
    scopes_.push_back({loop});
    std::vector<Known> results = run(region);
    for (auto [value, range] : llvm::reverse(scopes_.back().narrowed)) known_[value].range = range;
    scopes_.pop_back();
    return results;
  }

  void run_branch(const Instruction& branch) {
    if (std::optional<Bits> condition = known_[branch.operands[0]].bits) {
      set(branch.results, run(branch.regions[*condition != 0 ? 0 : 1]));
      return;
    }
    std::vector<Known> first = run_undecided(branch.regions[0], 0);
    for (auto [result, a, b] : llvm::zip_equal(branch.results, first, run_undecided(branch.regions[1], 0)))
      known_[result] = join(a, b);
  }

  // Gives whether the loop has come to its end.
  bool run_decided_iterations(const Instruction& loop) {
    auto iterate = [&] {
      std::vector<Known> results = run(loop.regions[0]);
      set(function_.carried(loop), llvm::ArrayRef(results).take_back(loop.results.size()));
      return results;
    };
    if (loop.op == Op::Repeat)
      for (;;)
        if (std::optional<Bits> again = iterate()[0].bits; again != 1) return again.has_value();
    Known low = known_[loop.operands[0]];
    Known high = known_[loop.operands[1]];
    Known& index = known_[function_[loop.regions[0]].parameters[0]];
    if (low.range.low >= high.range.high) return true;
    index = {.range = {low.range.low, high.range.high - 1}};
    if (!low.bits || !high.bits) return false;
    for (int64_t i = low.range.low; i < high.range.low; ++i) {
      index = Known::exactly(i);
      iterate();
    }
    return true;
  }

  void run_loop(const Instruction& loop) {
    ValueSpan carried = function_.carried(loop);
    set(carried, get(loop.initial()));
    if (run_decided_iterations(loop)) {
      set(loop.results, get(carried));
      return;
    }
    std::vector<Known> merges;
    for (ValueId value : carried) absorb(merges.emplace_back(open_merge(value)), known_[value]);
    set(carried, merges);
    std::vector<Known> next = run_undecided(loop.regions[0], ++loop_count_);
    for (auto [merge, value] : llvm::zip(llvm::reverse(merges), llvm::reverse(next))) absorb(merge, value);
    set(loop.results, merges);
  }

  const Module& module_;
  const Function& function_;
  Activity linear_;
  IdVector<ValueId, Known> known_;
  std::deque<Block> blocks_;
  std::vector<Scope> scopes_;
  size_t loop_count_ = 0;
  uint64_t steps_ = 0;
  Dependences found_;
};

}  // namespace

Dependences find_dependences(const Module& module, const Function& function, const Request& request) {
  return Explorer(module, function, request).run(request.output_size);
}

}  // namespace scalyc::derive
