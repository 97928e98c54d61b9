#include "lane_accesses.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

namespace scalyc::passes {

using namespace ir;

LaneAccesses::LaneAccesses(const Function& function, const Instruction& loop, const LaneShapes& shapes,
                           const analysis::Aliases& aliases, const analysis::Order& order)
    : function_(function), loop_(loop), shapes_(shapes), aliases_(aliases), order_(order) {
  size_t checks = 0;
  function.walk(loop.regions[0], [&](const Instruction& instruction) {
    if (instruction.op == Op::Check) ++checks;
    if ((instruction.op != Op::Load && instruction.op != Op::Store) || !shapes[instruction.operands[0]].is_uniform())
      return;
    const Access& access =
        accesses_.emplace_back(Access{&instruction, affine_form(function, instruction.operands[1]), checks});
    if (access.is_store() && !llvm::is_contained(written_, access.buffer())) written_.push_back(access.buffer());
  });
}

bool LaneAccesses::is_written(ValueId buffer) const {
  return llvm::any_of(written_, [&](ValueId other) { return aliases_.may_alias(buffer, other); });
}

bool LaneAccesses::are_repeatable() const {
  return llvm::none_of(accesses_,
                       [&](const Access& access) { return !access.is_store() && is_written(access.buffer()); });
}

analysis::Independence LaneAccesses::independence(const Module& module, unsigned lanes) const {
  if (loop_.flags.independent) return {};
  analysis::Dependences dependences(module, function_, aliases_, order_, loop_);
  std::vector<analysis::Access> touched = dependences.accesses(function_[loop_.regions[0]].body);
  for (ValueId buffer : written_) {
    Accesses sharing;
    for (const Access& access : accesses_)
      if (aliases_.may_alias(buffer, access.buffer())) sharing.push_back(&access);
    if (interleave(sharing))
      std::erase_if(touched, [&](const analysis::Access& access) { return access.buffer == buffer; });
  }
  bool is_innermost = true;
  function_.walk(loop_.regions[0], [&](const Instruction& part) { is_innermost &= !part.is_loop(); });
  if (is_innermost)
    dependences.allow_within_lanes(lanes, [&](ValueId buffer) {
      auto is_own = [&](const Access& access) { return access.buffer() == buffer; };
      auto store = llvm::find_if(accesses_, [&](const Access& access) { return is_own(access) && access.is_store(); });
      return std::none_of(std::next(store), accesses_.end(), is_own);
    });
  dependences.separate_by(index(), touched);
  return dependences.independence;
}

// Whether all move by one stride from one base, and none is a whole number of strides from a store.
bool LaneAccesses::interleave(const Accesses& accesses) const {
  constexpr Range moderate{INT32_MIN, INT32_MAX};
  const Access& first = *accesses[0];
  int64_t stride = first.index.coefficient(index());
  auto is_alike = [&](const Access* access) {
    return access->buffer() == first.buffer() && access->index.terms == first.index.terms &&
           moderate.contains({access->index.constant, access->index.constant});
  };
  auto is_steady = [&](const Affine::Term& term) {
    return term.value == index() || !order_.contains(loop_, term.value);
  };
  if (stride == 0 || !moderate.contains({stride, stride}) || order_.contains(loop_, first.buffer()) ||
      !llvm::all_of(accesses, is_alike) || !llvm::all_of(first.index.terms, is_steady))
    return false;
  std::map<int64_t, int64_t> stored;  // by remainder
  auto remainder = [&](const Access* access) { return llvm::mod(access->index.constant, std::abs(stride)); };
  for (const Access* access : accesses)
    if (access->is_store()) stored[remainder(access)] = access->index.constant;
  return llvm::all_of(accesses, [&](const Access* access) {
    return !stored.contains(remainder(access)) || stored[remainder(access)] == access->index.constant;
  });
}

std::optional<int64_t> LaneAccesses::column_stride(const Instruction& load) const {
  int64_t stride = shapes_[load.operands[1]].stride;
  if (function_[load.operands[0]].kind != Value::Kind::Table || stride <= 1 ||
      !function_.type(load.result()).is_float() || function_[index()].range.low < 0)
    return std::nullopt;
  Affine place = exact_affine_form(function_, load.operands[1]);
  std::optional<Range> column = Range{place.constant, place.constant};
  for (const auto& [value, coefficient] : place.terms) {
    std::optional<Range> part =
        value == index() ? Range{0, 0} : exact_range(Op::Multiply, function_[value].range, {coefficient, coefficient});
    column = column && part ? exact_range(Op::Add, *column, *part) : std::nullopt;
  }
  return place.coefficient(index()) == stride && column && Range{0, stride - 1}.contains(*column)
             ? std::optional(stride)
             : std::nullopt;
}

std::optional<std::pair<ValueId, analysis::Polynomial>> LaneAccesses::steady_store() const {
  analysis::LoopBounds bounds(function_, order_, loop_);
  for (const Access& access : accesses_) {
    if (!access.is_store() || access.instruction->parent != loop_.regions[0] || bounds.varies(access.buffer()))
      continue;
    analysis::Polynomial start = bounds.expand(access.instruction->operands[1]) - analysis::Polynomial(index());
    if (!bounds.varies(start)) return std::pair(access.buffer(), start);
  }
  return std::nullopt;
}

void LaneAccesses::form_blocks(unsigned lanes) {
  // A block of loads happens at its first member, and a block of stores at its last. Neither may pass a check, nor
  // an access that might be to the same element.
  using Key = std::tuple<bool, ValueId, RegionId, size_t, llvm::SmallVector<Affine::Term, 2>>;
  std::map<Key, Accesses> open;
  for (const Access& access : accesses_) {
    Key key{access.is_store(), access.buffer(), access.instruction->parent, access.checks_before, access.index.terms};
    bool repeats = access.is_store() && open.contains(key) && llvm::any_of(open[key], [&](const Access* earlier) {
                     return earlier->index.constant == access.index.constant;
                   });
    if (is_written(access.buffer()))
      for (auto& [other, row] : open)
        if ((other != key || repeats) && aliases_.may_alias(std::get<ValueId>(other), access.buffer()))
          split_into_blocks(std::exchange(row, {}), lanes);
    Shape shape = shapes_[access.instruction->operands[1]];
    if (!shape.is_uniform() && std::abs(shape.stride) != 1 && !shapes_.is_masked(*access.instruction) &&
        (access.is_store() || !column_stride(*access.instruction)) &&
        function_.type(access.buffer()).scalar != Scalar::Bool)
      open[key].push_back(&access);
  }
  for (auto& [key, row] : open) split_into_blocks(std::move(row), lanes);
}

void LaneAccesses::split_into_blocks(Accesses row, unsigned lanes) {
  std::ranges::sort(row, {}, [](const Access* access) { return std::pair(access->index.constant, access); });
  for (llvm::ArrayRef rest(row); !rest.empty();) {
    int64_t start = rest[0]->index.constant;
    auto within = [&](int64_t width) {
      return rest.take_while([&](const Access* access) { return access->index.constant - start < width; });
    };
    auto is_worth = [&](int64_t width) {
      if (rest[0]->is_store()) return std::ssize(within(width)) == width;
      return row.back()->index.constant - start >= width - 1 &&
             within(width).back()->index.constant - start >= width / 2;
    };
    int64_t width = lanes;
    while (width > 1 && !is_worth(width)) width /= 2;
    llvm::ArrayRef members = within(width);
    rest = rest.drop_front(members.size());
    Block& block =
        blocks_.emplace_back(Block{decltype(Block::members)(width), (*std::ranges::max_element(members))->instruction});
    for (const Access* access : members) {
      block.members[access->index.constant - start] = access->instruction;
      places_[access->instruction] = {&block, access->index.constant - start};
    }
  }
}

}  // namespace scalyc::passes
