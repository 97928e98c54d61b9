#include "schedule.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

namespace scalyc::derive {
namespace {

struct KernelNode {
  KernelLoop loop;
  llvm::SetVector<KernelNode*> sources;
  size_t phase = 0;
};

}  // namespace
}  // namespace scalyc::derive

template <>
struct llvm::GraphTraits<scalyc::derive::KernelNode*> {  // NOLINTBEGIN(readability-identifier-naming): LLVM's names
  using NodeRef = scalyc::derive::KernelNode*;
  using ChildIteratorType = SetVector<NodeRef>::iterator;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->sources.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->sources.end(); }
};  // NOLINTEND(readability-identifier-naming)

namespace scalyc::derive {

std::vector<Phase> schedule(const Dataflow& dataflow, const Liveness& live) {
  IdVector<KernelId, KernelNode> nodes(dataflow.kernels.size());
  auto node_of = [&](size_t instance) { return &nodes[dataflow.instances[instance].kernel]; };
  auto for_each_source = [&](size_t instance, llvm::function_ref<void(size_t)> visit) {
    for (unsigned slot : live.parameters[dataflow.instances[instance].kernel].set_bits())
      if (const Ref& ref = dataflow.inputs(instance)[slot]; ref.is_result()) visit(ref.source);
  };

  KernelNode root;
  for (size_t instance : live.instances.set_bits()) {
    KernelNode* node = node_of(instance);
    root.sources.insert(node);
    node->loop.kernel = dataflow.instances[instance].kernel;
    node->loop.instances.push_back(instance);
    for_each_source(instance, [&](size_t source) { node->sources.insert(node_of(source)); });
  }
  std::vector<std::vector<KernelNode*>> components;
  for (auto component = llvm::scc_begin(&root); !component.isAtEnd(); ++component) components.push_back(*component);
  components.pop_back();  // the root
  for (auto [phase, members] : llvm::enumerate(components))
    for (KernelNode* node : members) node->phase = phase;

  // Within a round the kernels run in the order of their ids.
  std::vector<int64_t> rounds(dataflow.instances.size());
  std::vector<int64_t> last_rounds(components.size());
  for (size_t instance : live.instances.set_bits()) {
    KernelNode* node = node_of(instance);
    for_each_source(instance, [&](size_t source) {
      if (node_of(source)->phase == node->phase)
        rounds[instance] =
            std::max(rounds[instance], rounds[source] + (node_of(source)->loop.kernel > node->loop.kernel ? 1 : 0));
    });
    for_each_source(instance, [&](size_t source) {
      node->loop.is_independent &= node_of(source) != node || rounds[source] != rounds[instance];
    });
    last_rounds[node->phase] = std::max(last_rounds[node->phase], rounds[instance]);
  }

  std::vector<Phase> phases;
  for (auto [members, last_round] : llvm::zip_equal(components, last_rounds)) {
    Phase& phase = phases.emplace_back();
    for (KernelNode* node : members) {
      KernelLoop& loop = phase.emplace_back(std::move(node->loop));
      auto round_of = [&](size_t instance) { return rounds[instance]; };
      std::ranges::sort(loop.instances, {}, [&](size_t instance) { return std::pair(rounds[instance], instance); });
      for (int64_t round = 0; round <= last_round + 1; ++round)
        loop.round_starts.push_back(std::ranges::lower_bound(loop.instances, round, {}, round_of) -
                                    loop.instances.begin());
    }
    std::ranges::sort(phase, {}, &KernelLoop::kernel);
  }
  return phases;
}

}  // namespace scalyc::derive
