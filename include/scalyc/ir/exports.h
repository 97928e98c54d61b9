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

// A scalar or a tensor within a port.
struct Leaf {
  std::vector<std::string> path;  // the fields that lead to it; empty unless the port is a record
  std::vector<int64_t> shape;
  std::string unit;    // SI; empty for a plain number
  int64_t offset = 0;  // in elements
};

// One buffer of an export.
struct Port {
  std::string name;
  Scalar element = Scalar::F64;
  int64_t size = 0;                        // in elements
  std::vector<Leaf> leaves;                // a sparse matrix has one: its values
  std::shared_ptr<const Pattern> pattern;  // set for a sparse matrix
  bool column_major = false;               // of the last two axes
};

struct Export {
  std::string name;
  Span span;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // Takes a buffer for each input and then for each output, and has no results. Once entries are added it is the
  // entry instead: (arg: *address, res: *address, iw: *i32, w: *T, mem: i32) -> i32, where T is the ports' one float
  // type, or uint8 if they have none.
  FunctionId function;
  int64_t workspace_bytes = 0;    // known once memory is planned
  int64_t frame_array_bytes = 0;  // likewise: the arrays that stay on the stack, over all that it calls

  // F32 or F64 if every port has that element type, else U8.
  Scalar common_element() const;
  // Whether an output has the input's name, and so may be the same buffer.
  bool is_state(const Port& input) const;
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
