#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <utility>

#include "scalyc/ir/module.h"

namespace scalyc::emit_c {

// Whether a table holds a float that C has no literal for, and so is written as integers.
bool is_written_as_bits(const ir::Table& table);

// What C must know about a pointer and the IR does not say. It follows buffers through views, regions, calls and
// memory.
class BufferFacts {
 public:
  BufferFacts(const ir::Module& module, llvm::ArrayRef<ir::FunctionId> functions);

  // Whether anything may be stored through it, or through a buffer made from it.
  bool is_written(ir::FunctionId function, ir::ValueId buffer) const { return written_.contains({function, buffer}); }
  // Whether its memory may have another type than its elements.
  bool is_punned(ir::FunctionId function, ir::ValueId buffer) const { return punned_.contains({function, buffer}); }

 private:
  using Node = std::pair<ir::FunctionId, ir::ValueId>;
  using Edges = llvm::DenseMap<Node, llvm::SmallVector<Node, 2>>;

  // Stands for every address that is kept in memory.
  static constexpr Node memory{};

  void add_function(ir::FunctionId id);
  void add_instruction(ir::FunctionId id, const ir::Instruction& instruction);
  void add_flow(Node from, Node to);
  void add_flows(ir::FunctionId source, ir::ValueSpan from, ir::FunctionId target, ir::ValueSpan to);
  void add_escapes(ir::FunctionId id, ir::ValueSpan values);
  static void spread(llvm::DenseSet<Node>& marked, const Edges& edges);

  const ir::Module& module_;
  Edges successors_;
  Edges predecessors_;
  llvm::DenseSet<Node> written_;
  llvm::DenseSet<Node> punned_;
};

}  // namespace scalyc::emit_c
