// Structured SSA: a function is a region, a region is a list of instructions, and control instructions hold regions.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/ir/op.h"
#include "scalyc/ir/type.h"
#include "scalyc/support/id.h"
#include "scalyc/support/source.h"

namespace scalyc::ir {

using ValueId = Id<struct Value>;
using InstructionId = Id<struct Instruction>;
using RegionId = Id<struct Region>;
using FunctionId = Id<struct Function>;
using TableId = Id<struct Table>;
using LocationId = Id<struct Location>;
using FailureId = Id<struct Failure>;

using Values = llvm::SmallVector<ValueId, 4>;
using ValueSpan = llvm::ArrayRef<ValueId>;

// The values that an integer may take, ends included.
struct Range {
  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();

  bool contains(Range other) const { return low <= other.low && other.high <= high; }
};

struct Value {
  enum class Kind : uint8_t {
    Result,
    Parameter,
    Constant,  // the same in every lane; a constant buffer is null
    Table,     // the address of one of the module's tables
  };

  Kind kind = Kind::Result;
  Type type;
  uint32_t position = 0;  // among its instruction's results or its region's parameters
  uint64_t payload = 0;   // the InstructionId, RegionId, Bits or TableId that its kind calls for
  Range range;
  std::string_view name;  // the model's name for it, if any; not unique

  RegionId region() const { return RegionId(payload); }
  TableId table() const { return TableId(payload); }
};

struct Instruction {
  Op op = Op::Add;
  Flags flags;
  LocationId location;
  RegionId parent;
  int64_t attribute = 0;
  Values operands;
  llvm::SmallVector<ValueId, 2> results;
  llvm::SmallVector<RegionId, 2> regions;

  ValueId result() const { return results.front(); }
  FunctionId callee() const { return FunctionId(static_cast<size_t>(attribute)); }
  FailureId failure() const { return FailureId(static_cast<size_t>(attribute)); }
  bool names_function() const { return op == Op::Call || op == Op::Callback; }
  bool is_loop() const { return op == Op::For || op == Op::Repeat; }
  // What a loop's carried values start as.
  ValueSpan initial() const { return ValueSpan(operands).take_back(results.size()); }
};

struct Region {
  Values parameters;
  std::vector<InstructionId> body;
  Values results;
};

enum class Linkage : uint8_t {
  Internal,
  Entry,     // defined here and called from C under its exact name; it has at most one result
  External,  // a C function with no body here, and at most one result
};

// Of a function through which the host calls a @gpu one.
struct GpuCall {
  Span span;
  bool is_required = false;  // having no GPU is an error
};

struct Signature {
  std::string name;  // any text; unique only if the linkage is not internal
  Linkage linkage = Linkage::Internal;
  llvm::SmallVector<Type, 2> result_types;
  bool is_pure = false;           // its results depend on its scalar arguments alone, and it returns for all of them
  bool is_primitive = false;      // a maths function, which stays a call until derivatives have been taken
  bool is_cold = false;           // seldom called, and never inlined
  bool is_recursive = false;      // it may be called while it runs
  bool distinct_buffers = false;  // no buffer parameter that it writes overlaps another
  // It takes (low, high, on threads?, ...), and runs those iterations of a loop. If asked, threads share the range.
  bool is_spread = false;
  int64_t least_share = 1;  // of its iterations

  bool is_callback = false;             // C calls it, as (i64, void*) -> i32
  std::optional<size_t> heap_position;  // among its parameters, once memory is planned
  FunctionId derivative;                // its own forward rule, which takes a tangent for each float parameter as well
  std::vector<bool> only_reads;         // for each parameter of an imported C function: whether it points to const

  // Unless it is an export, it takes two more parameters for each buffer, last: the lowest index that it may use, and
  // how many. It is not inlined.
  std::optional<GpuCall> gpu_call;
  bool has_gpu = false;  // the body of such a call, for when a GPU has been found
};

struct Function : Signature {
  IdVector<ValueId, Value> values;
  IdVector<InstructionId, Instruction, std::deque<Instruction>> instructions;  // some may be in no region
  IdVector<RegionId, Region, std::deque<Region>> regions;
  RegionId body = regions.add({});

  Function() = default;
  explicit Function(Signature signature) : Signature(std::move(signature)) {}

  const Value& operator[](ValueId id) const { return values[id]; }
  const Instruction& operator[](InstructionId id) const { return instructions[id]; }
  const Region& operator[](RegionId id) const { return regions[id]; }

  ValueSpan parameters() const { return regions[body].parameters; }
  ValueSpan results() const { return regions[body].results; }
  Type type(ValueId id) const { return values[id].type; }

  // Null unless the value is a result, of an instruction with that op if one is given.
  const Instruction* definition(ValueId id) const;
  const Instruction* definition(ValueId id, Op op) const;

  std::optional<Bits> bits(ValueId id) const;
  std::optional<int64_t> integer(ValueId id) const;  // of a constant integer or Bool
  std::optional<double> real(ValueId id) const;

  // A loop's carried values inside it, and what each iteration yields for them.
  ValueSpan carried(const Instruction& loop) const;
  ValueSpan yielded(const Instruction& loop) const;
  std::optional<int64_t> trip_count(const Instruction& loop) const;

  // Visits instructions in program order, each before those nested in it.
  void walk(RegionId region, llvm::function_ref<void(const Instruction&)> visit) const;
  void walk(llvm::function_ref<void(const Instruction&)> visit) const { walk(body, visit); }

  ValueId add_parameter(RegionId region, Type type);
  ValueId constant(Type type, Bits bits);
  ValueId table(TableId id, Scalar element);
  // Adds the instruction to the end of its parent, with a new result of each type.
  InstructionId append(Instruction instruction, llvm::ArrayRef<Type> types);

 private:
  ValueId intern(Value::Kind kind, Type type, uint64_t payload);

  llvm::DenseMap<std::pair<uint32_t, uint64_t>, ValueId> interned_;
};

}  // namespace scalyc::ir

template <class Tag>
struct llvm::DenseMapInfo<scalyc::Id<Tag>> {  // NOLINTBEGIN(readability-identifier-naming): LLVM's names
  using Key = scalyc::Id<Tag>;
  static Key getEmptyKey() { return Key(Key::none - 1); }
  static Key getTombstoneKey() { return Key(Key::none - 2); }
  static unsigned getHashValue(Key key) { return key.index * 37U; }
  static bool isEqual(Key a, Key b) { return a == b; }
};  // NOLINTEND(readability-identifier-naming)
