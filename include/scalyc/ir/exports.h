// What a model shows to its callers, in the model's own terms.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "scalyc/ir/function.h"
#include "scalyc/support/source.h"

namespace scalyc::ir {

enum class Layout : uint8_t { Csc, Csr, Coo };

// Where a sparse matrix's stored values stand, in the order in which they are stored.
struct Pattern {
  int64_t row_count = 0;
  int64_t column_count = 0;
  Layout layout = Layout::Csc;
  std::vector<int32_t> rows;
  std::vector<int32_t> columns;

  friend bool operator==(const Pattern&, const Pattern&) = default;
};

// A size that follows from an export's size names, as a tree of the IR's scalar arithmetic.
struct Extent {
  enum class Kind : uint8_t { Constant, Name, Operation };

  Kind kind = Kind::Constant;
  int64_t value = 0;  // the constant, or the position of the name
  Op op = Op::Add;
  Scalar type = Scalar::I64;
  std::vector<Extent> operands;

  int64_t evaluate(llvm::ArrayRef<int64_t> named_sizes) const;

  friend bool operator==(const Extent&, const Extent&) = default;
};

// A scalar or a tensor within a port.
struct Leaf {
  std::vector<std::string> path;  // the fields that lead to it; empty unless the port is a record
  std::vector<int64_t> shape;
  std::string unit;              // SI; empty for a plain number
  int64_t offset = 0;            // in its port's elements
  Scalar element = Scalar::F64;  // of a struct's field; any other leaf has its port's

  int64_t size() const;

  friend bool operator==(const Leaf&, const Leaf&) = default;
};

// A run of one element type within a port.
struct Part {
  Scalar element = Scalar::F64;
  int64_t offset = 0;  // in its port's elements
  int64_t size = 0;    // in its own
};

// One buffer of an export.
struct Port {
  std::string name;
  Scalar element = Scalar::F64;
  int64_t size = 0;                        // in elements
  std::vector<Leaf> leaves;                // a sparse matrix has one: its values
  std::shared_ptr<const Pattern> pattern;  // set for a sparse matrix
  bool column_major = false;               // of the last two axes
  bool is_struct = false;                  // a record of mixed types: its elements are the bytes of a C struct
  bool is_by_value = false;                // a scalar parameter of a direct entry
  bool is_written = false;                 // a parameter of a direct entry that the export may change
  std::vector<Extent> extents;  // the shape of a tensor of run-time size, whose own size and shape are then zeros

  bool is_record() const { return leaves.size() != 1 || !leaves.front().path.empty(); }
  Scalar element_of(const Leaf& leaf) const { return is_struct ? leaf.element : element; }
  // One for each field of a struct, and else one for the whole.
  std::vector<Part> parts() const;
  // The port of fixed size that it is for these values of the size names.
  Port with_sizes(llvm::ArrayRef<int64_t> named_sizes) const;
};

struct Export {
  std::string name;
  Span span;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // Takes each size name, then each part of each input and then of each output, and has no results. Once entries are
  // added it is the entry instead, which gives an i32. A direct entry takes the sizes and then each port. A pointer
  // entry takes (arg: *address, res: *address, iw: *i32, w: *T, mem: i32), where T is the common element.
  FunctionId function;
  int64_t workspace_bytes = 0;      // known once memory is planned
  int64_t frame_array_bytes = 0;    // likewise: the arrays that stay on the stack, over all that it calls
  std::vector<FailureId> failures;  // known once checks are lowered
  std::vector<std::string> size_names;
  bool checks_overlap = true;

  bool is_direct() const { return !size_names.empty(); }
  // F32 or F64 if every port has that element type, else U8.
  Scalar common_element() const;
  // Whether an output has the input's name, and so may be the same buffer.
  bool is_state(const Port& input) const;
  // Of the function's first parameter for an output.
  size_t first_output_position() const;
};

// `export let`, and each member of an enum as `Enum_MEMBER`.
struct ExportedConstant {
  std::string name;
  Span span;
  Scalar type = Scalar::I64;
  Bits bits = 0;
  std::string unit;
};

}  // namespace scalyc::ir
