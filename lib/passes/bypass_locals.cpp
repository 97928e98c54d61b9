// A GPU has so many threads that their own tensors fit in no cache. The gradient of a rollout would pass through one
// four times: it is cleared, added to, and copied to its row. Here it is stored once, in that row.
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "functions.h"
#include "scalyc/ir/affine.h"
#include "scalyc/transform/outline.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// A tensor of fixed size, with the instructions of its own region that use it.
struct Local {
  ValueId buffer;
  int64_t size = 0;
  std::vector<InstructionId> users;
};

std::optional<Local> local_of(const Function& function, const Instruction& alloc) {
  if (alloc.op != Op::Alloc || !function.integer(alloc.operands[0])) return std::nullopt;
  Local local{alloc.result(), *function.integer(alloc.operands[0])};
  const Region& region = function[alloc.parent];
  if (llvm::is_contained(region.results, local.buffer)) return std::nullopt;
  for (InstructionId id : region.body)
    if (llvm::is_contained(transform::free_values(function, id), local.buffer)) local.users.push_back(id);
  return local.users.size() < 2 ? std::nullopt : std::optional(local);
}

ValueId index_of(const Function& function, const Instruction& loop) { return function[loop.regions[0]].parameters[0]; }

// The one store of a loop over a tensor's indices that does nothing else.
const Instruction* only_store(const Function& function, const Instruction& loop, int64_t size) {
  if (loop.op != Op::For || !loop.results.empty() || function.integer(loop.operands[0]) != 0 || loop.attribute != 1 ||
      function.trip_count(loop) != size || function[loop.regions[0]].body.empty())
    return nullptr;
  llvm::ArrayRef<InstructionId> body = function[loop.regions[0]].body;
  bool is_alone =
      llvm::none_of(body.drop_back(), [&](InstructionId id) { return info(function[id].op).effect == Effect::Writes; });
  return is_alone && function[body.back()].op == Op::Store ? &function[body.back()] : nullptr;
}

// Visits the instructions that name the buffer, in or under `outer`, and gives whether all passed.
bool all_uses(const Function& function, const Instruction& outer, ValueId buffer,
              llvm::function_ref<bool(const Instruction&)> passes) {
  bool holds = true;
  auto visit = [&](const Instruction& instruction) {
    if (llvm::is_contained(instruction.operands, buffer)) holds &= passes(instruction);
    for (RegionId region : instruction.regions) holds &= !llvm::is_contained(function[region].results, buffer);
  };
  visit(outer);
  for (RegionId region : outer.regions) function.walk(region, visit);
  return holds;
}

class OverlapFolder : public transform::Rewriter {
 public:
  OverlapFolder(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into), aliases_(from, summaries) {}

 private:
  void rewrite(const Instruction& test) override {
    if (test.op == Op::Overlaps && source.definition(test.operands[2], Op::Alloc) &&
        !aliases_.may_alias(test.operands[0], test.operands[2]))
      bind(test.result(), builder.boolean(false));
    else
      copy(test);
  }

  analysis::Aliases aliases_;
};

// Where a tensor is filled, and the next loop gives each iteration elements of its own, those read the fill's value.
class FillForwarder : public transform::Rewriter {
  using Rewriter::Rewriter;

  // Gives what each load reads, if the loop stores every element.
  std::optional<llvm::DenseMap<const Instruction*, ValueId>> trace(const Local& local, const Instruction& loop,
                                                                   ValueId filler) const {
    std::optional<int64_t> trips = loop.op == Op::For && loop.attribute == 1 ? source.trip_count(loop) : std::nullopt;
    if (!trips || *trips == 0 || local.size % *trips != 0) return std::nullopt;
    int64_t width = local.size / *trips;
    std::set<int64_t> strides;
    std::map<int64_t, ValueId> stored;
    llvm::DenseMap<const Instruction*, ValueId> loaded;
    bool is_regular = all_uses(source, loop, local.buffer, [&](const Instruction& access) {
      if ((access.op != Op::Load && access.op != Op::Store) || access.parent != loop.regions[0]) return false;
      Affine place = affine_form(source, access.operands[1]);
      int64_t stride = *strides.insert(place.coefficient(index_of(source, loop))).first;
      if (place.terms.size() != 1 || (stride != width && stride != -width)) return false;
      int64_t offset = place.constant + stride * (*source.integer(loop.operands[0]) + (stride < 0 ? *trips - 1 : 0));
      if (access.op == Op::Store)
        stored[offset] = access.operands[2];
      else
        loaded[&access] = stored.contains(offset) ? stored[offset] : filler;
      return offset >= 0 && offset < width;
    });
    return is_regular && strides.size() == 1 && std::ssize(stored) == width ? std::optional(loaded) : std::nullopt;
  }

  void plan(const Local& local) {
    const Instruction& fill = source[local.users[0]];
    const Instruction* store = only_store(source, fill, local.size);
    if (!store || store->operands[0] != local.buffer || store->operands[1] != index_of(source, fill) ||
        !source.bits(store->operands[2]))
      return;
    if (auto loaded = trace(local, source[local.users[1]], store->operands[2])) {
      loaded_.insert_range(*loaded);
      dropped_.insert(&fill);
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (std::optional<Local> local = local_of(source, instruction)) plan(*local);
    if (ValueId value = loaded_.lookup(&instruction))
      bind(instruction.result(), map(value));
    else if (!dropped_.contains(&instruction))
      copy(instruction);
  }

  llvm::DenseMap<const Instruction*, ValueId> loaded_;
  llvm::DenseSet<const Instruction*> dropped_;
};

// A tensor that is only written, and then copied into a parameter, is written there.
class CopyForwarder : public transform::Rewriter {
 public:
  CopyForwarder(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into), summaries_(summaries), aliases_(from, summaries) {}

 private:
  // Neither may anything see the target early, nor a check come too late to guard it.
  bool is_undisturbed(const Local& local, ValueId target) const {
    bool holds = true;
    auto visit = [&](const Instruction& instruction) {
      holds &= instruction.op != Op::Check &&
               (instruction.op != Op::Call || !summaries_[instruction.callee()].may_fail) &&
               llvm::none_of(instruction.operands, [&](ValueId used) { return aliases_.may_alias(used, target); });
    };
    const auto& body = source[source[local.users[0]].parent].body;
    for (InstructionId id :
         llvm::make_range(llvm::find(body, local.users.front()), llvm::find(body, local.users.back()))) {
      visit(source[id]);
      for (RegionId region : source[id].regions) source.walk(region, visit);
    }
    return holds;
  }

  ValueId target_of(const Local& local) {
    const Instruction& loop = source[local.users.back()];
    const Instruction* store = only_store(source, loop, local.size);
    const Instruction* load = store ? source.definition(store->operands[2], Op::Load) : nullptr;
    if (!load || load->operands != Values{local.buffer, index_of(source, loop)} ||
        !aliases_.is_parameter(store->operands[0]))
      return {};
    Affine start = affine_form(source, store->operands[1]);
    start.add({.terms = {{index_of(source, loop), 1}}}, -1);
    auto is_only_written = [&](InstructionId id) {
      return all_uses(source, source[id], local.buffer, [](const Instruction& use) { return use.op == Op::Store; });
    };
    // A value that comes before the tensor in the text is in scope there too.
    if (llvm::any_of(start.terms, [&](Affine::Term term) { return local.buffer < term.value; }) ||
        !llvm::all_of(llvm::drop_end(local.users), is_only_written) || !is_undisturbed(local, store->operands[0]))
      return {};
    ValueId offset = builder.integer(start.constant);
    for (auto [value, coefficient] : start.terms)
      offset = builder.add(offset, builder.multiply(map(value), coefficient));
    return builder.view(map(store->operands[0]), offset);
  }

  void rewrite(const Instruction& instruction) override {
    std::optional<Local> local = local_of(source, instruction);
    if (ValueId target = local ? target_of(*local) : ValueId()) {
      bind(instruction.result(), target);
      dropped_.insert(&source[local->users.back()]);
    } else if (!dropped_.contains(&instruction)) {
      copy(instruction);
    }
  }

  analysis::Summaries& summaries_;
  analysis::Aliases aliases_;
  llvm::DenseSet<const Instruction*> dropped_;
};

}  // namespace

void bypass_locals(Module& module, const Options& /*options*/) {
  analysis::Summaries summaries(module);
  for (const Kernel& kernel : module.kernels) {
    Function& function = module[kernel.function];
    transform::rebuild<OverlapFolder>(module, function, summaries);
    transform::remove_dead_code(module, function);
    transform::rebuild<FillForwarder>(module, function);
    transform::rebuild<CopyForwarder>(module, function, summaries);
  }
}

}  // namespace scalyc::passes
