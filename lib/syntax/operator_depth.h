#pragma once

#include <algorithm>
#include <utility>

#include "errors.h"
#include "scalyc/support/limits.h"

namespace scalyc::syntax {

// Applies the nesting limit to operators that deepen the tree without a bracket, so that later stages can recurse on
// it.
class OperatorDepth {
 public:
  // Lives while an operator reads an operand that may start with the same operator: `-x`, `a ** x`, `a if c else x`.
  class Prefix {
   public:
    Prefix(OperatorDepth& depth, Span op) : depth_(depth) {
      check(depth_.current_ + 1, op);
      depth_.deepest_ = std::max(depth_.deepest_, ++depth_.current_);
    }
    Prefix(const Prefix&) = delete;
    Prefix& operator=(const Prefix&) = delete;
    ~Prefix() { --depth_.current_; }

   private:
    OperatorDepth& depth_;
  };

  // Lives while an operand and the operators that follow it are read: `x.a[0](1)`.
  // Each of those pushes everything before it one level down.
  class Suffixes {
   public:
    explicit Suffixes(OperatorDepth& depth) : depth_(depth), outer_(std::exchange(depth.deepest_, depth.current_)) {}
    Suffixes(const Suffixes&) = delete;
    Suffixes& operator=(const Suffixes&) = delete;
    ~Suffixes() { depth_.deepest_ = std::max(depth_.deepest_, outer_); }

    void add(Span op) { check(++depth_.deepest_, op); }

   private:
    OperatorDepth& depth_;
    unsigned outer_;
  };

 private:
  static void check(unsigned depth, Span op) {
    if (depth > limits::nesting) throw ModelError(nested_too_deeply(op, "operators"));
  }

  unsigned current_ = 0;  // operators around the token being read
  unsigned deepest_ = 0;  // operators around the deepest token that the innermost Suffixes has seen
};

}  // namespace scalyc::syntax
