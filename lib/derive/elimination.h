// Vertex elimination on a linearised computation. An edge carries a partial derivative. A curvature between two
// vertices carries a second partial, weighted by an adjoint. Eliminating a vertex passes both on to its predecessors;
// once only the fixed vertices are left, the edges are the Jacobian and the curvatures the Hessian.
// Any order gives the right answer, but not at the same cost.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

namespace scalyc::derive {

using Vertex = uint32_t;

// Takes the cheapest vertex for as long as one costs at most `threshold`, and the rest in one sweep.
struct EliminationOrder {
  int64_t threshold = INT64_MAX;
  bool is_reverse = true;      // of the sweep, and of ties
  bool counts_savings = true;  // whether the edges that a vertex takes with it offset its cost
};

// The algebra has a Coefficient, with `product(a, b)`, `add_product(sum, a, b)`, `sum(a, b)` and `is_zero(a)`.
template <class Algebra>
class Eliminator {
 public:
  using Coefficient = Algebra::Coefficient;
  using Row = std::map<Vertex, Coefficient>;

  explicit Eliminator(Algebra& algebra) : algebra_(algebra) {}

  // A vertex's predecessors must come before it.
  Vertex add_vertex(bool is_fixed) {
    vertices_.push_back({.is_fixed = is_fixed});
    return static_cast<Vertex>(vertices_.size() - 1);
  }

  void add_edge(Vertex from, Vertex to, const Coefficient& slope) {
    add_to(vertices_[to].predecessors, from, slope);
    link(from, to);
  }

  // For a second partial with respect to two different operands, which may yet be one vertex, or to one operand twice.
  void add_curvature(Vertex a, Vertex b, const Coefficient& value, bool is_mixed) {
    add_to(vertices_[std::max(a, b)].curvatures, std::min(a, b),
           is_mixed && a == b ? algebra_.sum(value, value) : value);
    link_curvature(a, b);
  }

  void eliminate_all(EliminationOrder order) {
    std::set<std::tuple<int64_t, int64_t, Vertex>> queue;
    std::vector<int64_t> costs(vertices_.size());
    auto entry = [&](Vertex v) { return std::tuple(costs[v], order.is_reverse ? -int64_t{v} : int64_t{v}, v); };
    auto update = [&](Vertex v) {
      if (vertices_[v].is_fixed) return;
      queue.erase(entry(v));
      int64_t own = cost(vertices_[v], v, order.counts_savings);
      costs[v] = own <= order.threshold ? own : INT64_MAX;
      queue.insert(entry(v));
    };
    for (Vertex v = 0; v < vertices_.size(); ++v) update(v);
    while (!queue.empty())
      for (Vertex neighbour : eliminate(std::get<Vertex>(queue.extract(queue.begin()).value()))) update(neighbour);
  }

  const Row& predecessors(Vertex v) const { return vertices_[v].predecessors; }
  // With itself and the vertices before it.
  const Row& curvatures(Vertex v) const { return vertices_[v].curvatures; }

 private:
  struct Node {
    bool is_fixed;
    Row predecessors;
    Row curvatures;
    // Kept only for vertices that will be eliminated.
    std::set<Vertex> successors;
    std::set<Vertex> later_curvatures;
  };

  void link(Vertex from, Vertex to) {
    if (!vertices_[from].is_fixed) vertices_[from].successors.insert(to);
  }

  void link_curvature(Vertex a, Vertex b) {
    if (a != b && !vertices_[std::min(a, b)].is_fixed)
      vertices_[std::min(a, b)].later_curvatures.insert(std::max(a, b));
  }

  void add_to(Row& row, Vertex key, const Coefficient& value) {
    if (auto [entry, is_new] = row.try_emplace(key, value); !is_new) entry->second = algebra_.sum(entry->second, value);
  }

  void add_product_to(Row& row, Vertex key, const Coefficient& a, const Coefficient& b) {
    auto [entry, is_new] = row.try_emplace(key);
    entry->second = is_new ? algebra_.product(a, b) : algebra_.add_product(entry->second, a, b);
  }

  void add_curvature_product(Vertex u, Vertex v, const Coefficient& a, const Coefficient& b) {
    add_product_to(vertices_[std::max(u, v)].curvatures, std::min(u, v), a, b);
    link_curvature(u, v);
  }

  static int64_t cost(const Node& node, Vertex v, bool counts_savings) {
    int64_t in = std::ssize(node.predecessors);
    int64_t out = std::ssize(node.successors) + std::ssize(node.curvatures) + std::ssize(node.later_curvatures);
    if (in == 0 || out == 0) return INT64_MIN;
    return in * out + (node.curvatures.contains(v) ? in * (in - 1) / 2 : 0) - (counts_savings ? in + out : 0);
  }

  // Gives the vertices whose cost may have changed.
  std::vector<Vertex> eliminate(Vertex v) {
    Node node = std::exchange(vertices_[v], {.is_fixed = true});
    std::vector<Vertex> neighbours;
    for (const auto& [predecessor, _] : node.predecessors)
      vertices_[neighbours.emplace_back(predecessor)].successors.erase(v);
    std::erase_if(node.predecessors, [&](const auto& edge) { return algebra_.is_zero(edge.second); });

    for (Vertex successor : node.successors) {
      Row& row = vertices_[neighbours.emplace_back(successor)].predecessors;
      Coefficient outer = row.extract(v).mapped();
      if (algebra_.is_zero(outer)) continue;
      for (const auto& [predecessor, inner] : node.predecessors) {
        add_product_to(row, predecessor, outer, inner);
        link(predecessor, successor);
      }
    }

    for (Vertex later : node.later_curvatures) node.curvatures[later] = vertices_[later].curvatures.extract(v).mapped();
    for (const auto& [other, value] : node.curvatures) {
      vertices_[neighbours.emplace_back(other)].later_curvatures.erase(v);
      if (!algebra_.is_zero(value)) push_curvature(node.predecessors, other, other == v, value);
    }
    return neighbours;
  }

  void push_curvature(const Row& predecessors, Vertex other, bool is_diagonal, const Coefficient& value) {
    for (auto edge = predecessors.begin(); edge != predecessors.end(); ++edge) {
      const auto& [predecessor, slope] = *edge;
      if (is_diagonal) {
        Coefficient half = algebra_.product(value, slope);
        for (auto second = edge; second != predecessors.end(); ++second)
          add_curvature_product(predecessor, second->first, half, second->second);
      } else if (predecessor == other) {
        add_curvature(other, other, algebra_.product(value, slope), true);
      } else {
        add_curvature_product(predecessor, other, value, slope);
      }
    }
  }

  Algebra& algebra_;
  std::vector<Node> vertices_;
};

}  // namespace scalyc::derive
