#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "loop_tests.h"
#include "scalyc/ir/affine.h"
#include "scalyc/transform/outline.h"
#include "vector_unit.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr int64_t most_copies = 8;
constexpr size_t most_instructions = 1024;  // of all the copies
constexpr int64_t least_inner_trips = 8;

// Stores that the next copy will overwrite, by buffer and index.
using Held = llvm::MapVector<std::pair<ValueId, ValueId>, ValueId>;

// One iteration of the outer loop.
class Copy : public transform::Rewriter {
 public:
  Copy(const Function& from, Builder& into, Rewriter& outside) : Rewriter(from, into, &outside) {}

  using Rewriter::bind;
  using Rewriter::map;

  // The copies share one map of values, so each keeps what it has put there.
  void resume() {
    for (auto [value, own] : own_) bind(value, own);
  }
  void keep(ValueId value, ValueId own) { bind(value, own_.emplace_back(value, own).second); }
  void run(const Instruction& instruction, Held* held = nullptr) {
    enter(instruction);
    bool is_access = held && (instruction.op == Op::Load || instruction.op == Op::Store);
    auto place = is_access ? std::pair(map(instruction.operands[0]), map(instruction.operands[1])) : Held::key_type();
    if (is_access && instruction.op == Op::Store)
      (*held)[place] = map(instruction.operands[2]);
    else if (is_access && held->contains(place))
      bind(instruction.result(), (*held)[place]);
    else
      copy(instruction);
    for (ValueId result : instruction.results) keep(result, map(result));
  }

 private:
  std::vector<std::pair<ValueId, ValueId>> own_;
};

class Jammer : public transform::Rewriter {
 public:
  Jammer(const Function& from, Builder& into, const Options& options, analysis::Summaries& summaries)
      : Rewriter(from, into), options_(options), aliases_(from, summaries), order_(from) {}

 private:
  // The body's only loop, if it has no loop in it and runs alike each time.
  const Instruction* inner_loop(const Instruction& outer) const {
    const Instruction* found = nullptr;
    bool is_simple = true;
    source.walk(outer.regions[0], [&](const Instruction& part) {
      if (part.is_loop())
        is_simple &= !std::exchange(found, &part) && (part.op == Op::For || part.flags.independent) &&
                     part.parent == outer.regions[0];
      is_simple &= (outer.flags.independent || (part.op != Op::LoadWhere && part.op != Op::StoreWhere)) &&
                   part.op != Op::Alloc && (part.op != Op::Call || builder.module()[part.callee()].is_pure);
    });
    if (found && found->op == Op::Repeat) return is_simple && outer.flags.independent ? found : nullptr;
    if (!found || !is_simple || order_.contains(outer, found->operands[0]) ||
        order_.contains(outer, found->operands[1]))
      return nullptr;
    return source.trip_count(*found).value_or(least_inner_trips) >= least_inner_trips ? found : nullptr;
  }

  // Whether each buffer that is written is touched only at one element, which moves with the inner loop alone.
  bool accumulates(const Instruction& outer, const Instruction& inner) const {
    std::vector<const Instruction*> accesses;
    source.walk(outer.regions[0], [&](const Instruction& part) {
      if (part.op == Op::Load || part.op == Op::Store) accesses.push_back(&part);
    });
    ValueId index = source[inner.regions[0]].parameters[0];
    return llvm::all_of(accesses, [&](const Instruction* store) {
      if (store->op != Op::Store) return true;
      Affine place = affine_form(source, store->operands[1]);
      bool moves = std::abs(place.coefficient(index) * inner.attribute) >= source.type(store->operands[2]).lanes;
      return moves && !order_.contains(outer, store->operands[0]) &&
             llvm::none_of(
                 place.terms,
                 [&](const Affine::Term& term) { return term.value != index && order_.contains(outer, term.value); }) &&
             llvm::all_of(accesses, [&](const Instruction* other) {
               return !aliases_.may_alias(other->operands[0], store->operands[0]) ||
                      (other->parent == inner.regions[0] &&
                       ValueSpan(other->operands).take_front(2) == ValueSpan(store->operands).take_front(2) &&
                       source.type(other->op == Op::Load ? other->result() : other->operands[2]) ==
                           source.type(store->operands[2]));
             });
    });
  }

  // As many as leave the running sums in registers.
  int64_t copies_for(const Instruction& outer, const Instruction& inner, bool is_accumulation) const {
    int64_t sums = 0;
    auto registers = [&](ValueId value) {
      Type type = source.type(value);
      return type.is_vector() || type.is_float()
                 ? llvm::divideCeilSigned(type.lanes * size_in_bytes(type.scalar), options_.lanes * 8)
                 : 0;
    };
    for (ValueId sum : inner.results) sums += registers(sum);
    // What each copy brings into the loop stays in registers too, though it may be read from the stack.
    int64_t brought = 0;
    for (ValueId value : transform::free_values(source, source[inner.regions[0]].body))
      if (order_.contains(outer, value) && !order_.contains(inner, value)) brought += registers(value);
    if (sums > 0) sums += brought / 2;
    size_t size = 0;
    source.walk(outer.regions[0], [&](const Instruction& part) {
      sums += is_accumulation && part.op == Op::Store ? 1 : 0;
      ++size;
    });
    if (sums == 0) return 1;
    int64_t copies = std::min(
        {most_copies, vector_registers(options_) * 3 / 4 / sums, static_cast<int64_t>(most_instructions / size)});
    std::optional<int64_t> trips = source.trip_count(outer);
    for (int64_t exact = copies; trips && exact > copies / 2; --exact)
      if (*trips % exact == 0) return exact;
    return std::min(copies, trips.value_or(copies));
  }

  void jam_inner(const Instruction& inner, std::deque<Copy>& copies, bool is_accumulation) {
    Values initial;
    for (Copy& one : copies) {
      one.resume();
      initial.append(one.map(inner.initial()));
    }
    size_t count = inner.results.size();
    auto iterate = [&](ValueId index, ValueSpan carried) {
      for (Copy& one : copies) {
        if (index) one.keep(source[inner.regions[0]].parameters[0], index);
        for (ValueId parameter : source.carried(inner)) one.keep(parameter, carried.consume_front());
      }
      // What the copies share is used up at once if there is more of that than of their own.
      llvm::ArrayRef<InstructionId> body = source[inner.regions[0]].body;
      size_t stride = !is_accumulation && count > copies.size() ? 1 : body.size();
      Held held;
      for (size_t first = 0; first < body.size(); first += stride)
        for (Copy& one : copies) {
          one.resume();
          for (InstructionId id : body.slice(first, stride)) one.run(source[id], is_accumulation ? &held : nullptr);
        }
      Values next;
      ValueId again = builder.boolean(false);
      for (Copy& one : copies) {
        one.resume();
        next.append(one.map(source.yielded(inner)));
        if (!index) again = builder.either(again, one.map(source[inner.regions[0]].results[0]));
      }
      for (auto [place, value] : held) builder.store(place.first, place.second, value);
      if (!index) next.insert(next.begin(), again);
      return next;
    };
    Values results =
        inner.op == Op::Repeat
            ? builder.repeat(initial, [&](ValueSpan carried) { return iterate({}, carried); })
            : builder.loop(map(inner.operands[0]), map(inner.operands[1]), initial, iterate, inner.attribute);
    ValueSpan rest = results;
    for (Copy& one : copies)
      for (ValueId result : inner.results) one.keep(result, rest.consume_front());
  }

  Values jam_body(const Instruction& outer, const Instruction& inner, int64_t count, ValueId first, ValueSpan initial,
                  bool is_accumulation) {
    const Region& body = source[outer.regions[0]];
    llvm::ArrayRef<InstructionId> before =
        llvm::ArrayRef(body.body).take_until([&](InstructionId id) { return &source[id] == &inner; });
    std::deque<Copy> copies;
    while (std::ssize(copies) < count) {
      Copy& one = copies.emplace_back(source, builder, *this);
      one.keep(body.parameters[0], builder.add(first, (std::ssize(copies) - 1) * outer.attribute));
      for (InstructionId id : before) one.run(source[id]);
    }
    jam_inner(inner, copies, is_accumulation);
    Values carried(initial);
    for (Copy& one : copies) {
      one.resume();
      one.bind(source.carried(outer), carried);
      for (InstructionId id : llvm::drop_begin(body.body, before.size() + 1)) one.run(source[id]);
      carried = one.map(source.yielded(outer));
    }
    return carried;
  }

  // The outer loop's carried values pass from copy to copy after the inner loop, so nothing may need them sooner.
  bool carries_late(const Instruction& outer, const Instruction& inner) const {
    bool is_late = true;
    auto note = [&](ValueSpan values) {
      is_late &= llvm::none_of(values, [&](ValueId value) { return llvm::is_contained(source.carried(outer), value); });
    };
    source.walk(outer.regions[0], [&](const Instruction& part) {
      if (order_.precedes(inner, part)) return;
      note(part.operands);
      for (RegionId region : part.regions) note(source[region].results);
    });
    return is_late;
  }

  bool jam(const Instruction& outer) {
    const Instruction* inner = inner_loop(outer);
    if (!inner || !carries_late(outer, *inner)) return false;
    bool is_accumulation = !outer.flags.independent && accumulates(outer, *inner);
    analysis::Dependences dependences(builder.module(), source, aliases_, order_, outer);
    if (!outer.flags.independent && !is_accumulation)
      dependences.separate_by(source[outer.regions[0]].parameters[0],
                              dependences.accesses(source[outer.regions[0]].body));
    int64_t count = copies_for(outer, *inner, is_accumulation);
    if (count < 2 || !dependences.independence.is_possible) return false;
    ValueId low = map(outer.operands[0]);
    ValueId high = builder.max(map(outer.operands[1]), low);
    if (!exact_range(Op::Subtract, builder.range(high), builder.range(low))) return false;
    remark(builder.module(), options_, outer,
           fmt::format("tiled: {} iterations share each pass through the loop within", count));
    int64_t step = count * outer.attribute;
    ValueId reach = builder.add(builder.subtract(high, low), outer.attribute - 1);
    ValueId end = builder.add(low, builder.multiply(builder.apply(Op::Quotient, reach, builder.integer(step)), step));
    end = builder.select(LoopTests(builder, [&](ValueId value) { return map(value); }).holds(dependences.independence),
                         end, low);
    Values carried = builder.loop(
        low, end, map(outer.initial()),
        [&](ValueId first, ValueSpan values) { return jam_body(outer, *inner, count, first, values, is_accumulation); },
        step);
    auto single = [&](ValueId index, ValueSpan values) {
      Values arguments{index};
      llvm::append_range(arguments, values);
      return rewrite_region(outer.regions[0], arguments);
    };
    bind(outer.results, builder.loop(end, high, carried, single, outer.attribute, {.unlikely = true}));
    return true;
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::For || instruction.flags.unlikely || is_cold(order_, instruction) || !jam(instruction))
      copy(instruction);
  }

  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
};

}  // namespace

void jam_loops(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module))
    if (has_loop_nest(module[id])) transform::rebuild<Jammer>(module, module[id], options, summaries);
}

}  // namespace scalyc::passes
