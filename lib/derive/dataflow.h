// A computation with its control flow and memory taken away: a few kernels, each run many times on known sources.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <deque>

#include "scalyc/ir/module.h"

namespace scalyc::derive {

// Where a scalar comes from.
struct Ref {
  enum class Kind : uint8_t {
    Constant,   // index: its bits
    Parameter,  // source: which one; index: its element, if it is a buffer
    Table,      // source: which one; index: its element
    Result,     // source: an instance; index: one of its kernel's results
  };
  Kind kind = Kind::Constant;
  uint32_t source = 0;
  uint64_t index = 0;

  static Ref constant(ir::Bits bits) { return {Kind::Constant, 0, bits}; }
  static Ref result(size_t instance, size_t slot) { return {Kind::Result, static_cast<uint32_t>(instance), slot}; }
  bool is_result() const { return kind == Kind::Result; }
  friend bool operator==(const Ref&, const Ref&) = default;
};

using KernelId = Id<struct Kernel>;

struct Kernel {
  ir::Function function;  // straight-line code from scalars to scalars, which may hold checks
};

struct Instance {
  KernelId kernel;
  size_t first_input;
};

// An instance reads only those before it.
class Dataflow {
 public:
  IdVector<KernelId, Kernel, std::deque<Kernel>> kernels;
  std::vector<Instance> instances;

  size_t add(KernelId kernel, llvm::ArrayRef<Ref> inputs);
  const ir::Function& function_of(size_t instance) const { return kernels[instances[instance].kernel].function; }
  llvm::MutableArrayRef<Ref> inputs(size_t instance) {
    return {inputs_.data() + instances[instance].first_input, function_of(instance).parameters().size()};
  }
  llvm::ArrayRef<Ref> inputs(size_t instance) const {
    return {inputs_.data() + instances[instance].first_input, function_of(instance).parameters().size()};
  }

 private:
  std::vector<Ref> inputs_;
};

// Thrown when a dataflow would outgrow its limit.
struct TooLarge : std::exception {};

std::optional<ir::Bits> known_bits(const ir::Module& module, const Ref& ref);

// What some refs need. A kernel's result or parameter is live for all its instances if it is for one.
struct Liveness {
  enum class Checks : uint8_t { Count, Ignore };
  Liveness(const ir::Module& module, const Dataflow& dataflow, llvm::ArrayRef<Ref> roots, Checks checks);

  llvm::BitVector instances;
  IdVector<KernelId, llvm::BitVector> results;
  IdVector<KernelId, llvm::BitVector> parameters;
};

}  // namespace scalyc::derive
