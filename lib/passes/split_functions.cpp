// LLVM and C compilers take more than linear time over one function. So a very long region is cut where few values are
// live, and its pieces become functions.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/transform/outline.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t heaviest_region = 6000;
constexpr size_t piece_weight = 1000;
constexpr int most_live_values = 48;

struct Piece {
  llvm::ArrayRef<InstructionId> instructions;
  Values results;
};

class FunctionSplitter : public transform::Rewriter {
  using Rewriter::Rewriter;

  // A check becomes blocks of its own, and a loop several.
  size_t weight(const Instruction& instruction) {
    if (auto known = weights_.find(&instruction); known != weights_.end()) return known->second;
    size_t total = instruction.op == Op::Check || !instruction.regions.empty() ? 8 : 1;
    for (RegionId region : instruction.regions)
      for (InstructionId id : source[region].body) total += weight(source[id]);
    return instruction.regions.empty() ? total : weights_[&instruction] = total;
  }

  void start_region(RegionId region) override {
    llvm::ArrayRef<InstructionId> body = source[region].body;
    size_t total = 0;
    // What is heavy by itself is cut within.
    for (InstructionId id : body) total += weight(source[id]) <= heaviest_region ? weight(source[id]) : 0;
    if (total > heaviest_region) plan(body, source[region].results);
  }

  void plan(llvm::ArrayRef<InstructionId> body, ValueSpan results) {
    llvm::DenseMap<ValueId, size_t> last_uses;
    for (auto [position, id] : llvm::enumerate(body))
      for (ValueId value : transform::free_values(source, id)) last_uses[value] = position;
    for (ValueId value : results) last_uses[value] = body.size();
    std::vector<int> endings(body.size() + 1);
    int live = 0;
    size_t first = 0;
    size_t held = 0;
    auto close = [&](size_t end) {
      Piece piece{body.slice(first, end - first)};
      for (InstructionId id : piece.instructions)
        for (ValueId result : source[id].results)
          if (last_uses.lookup(result) >= end) piece.results.push_back(result);
      if (held >= piece_weight / 4 && held <= heaviest_region && live <= most_live_values)
        pieces_[&source[body[first]]] = std::move(piece);
      held = 0;
    };
    for (auto [position, id] : llvm::enumerate(body)) {
      // An array lasts only as long as the function that makes it.
      bool stays = source[id].op == Op::Alloc || weight(source[id]) > heaviest_region;
      if (stays || (held >= piece_weight && live <= most_live_values)) {
        close(position);
        first = stays ? position + 1 : position;
      }
      held += stays ? 0 : weight(source[id]);
      for (ValueId result : source[id].results)
        if (!stays && last_uses.contains(result)) {
          ++live;
          ++endings[last_uses[result]];
        }
      live -= endings[position];
    }
  }

  void outline(const Piece& piece) {
    Function function({.name = source.name + "_part"});
    Builder inside(builder.module(), function);
    transform::Outliner outliner(source, inside);
    Values arguments = transform::free_values(source, piece.instructions);
    outliner.receive(arguments);
    outliner.run(piece.instructions);
    inside.finish(outliner.map(piece.results));
    builder.location = {};  // its own instructions have the call chain
    bind(piece.results, builder.call(builder.module().functions.add(std::move(function)), map(arguments)));
  }

  void rewrite(const Instruction& instruction) override {
    if (auto piece = pieces_.find(&instruction); piece != pieces_.end()) {
      outline(piece->second);
      skipped_ = piece->second.instructions.size();
    }
    if (skipped_ > 0)
      --skipped_;
    else
      copy(instruction);
  }

  llvm::DenseMap<const Instruction*, size_t> weights_;
  llvm::DenseMap<const Instruction*, Piece> pieces_;  // by their first instructions
  size_t skipped_ = 0;
};

}  // namespace

void split_functions(Module& module, const Options& /*options*/) {
  for (FunctionId id : bodies(module))
    if (size_of(module[id]) > piece_weight && !module[id].is_recursive)
      transform::rebuild<FunctionSplitter>(module, module[id]);
}

}  // namespace scalyc::passes
