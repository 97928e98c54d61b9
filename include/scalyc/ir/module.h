#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/ir/exports.h"
#include "scalyc/ir/function.h"
#include "scalyc/support/diagnostics.h"

namespace scalyc::ir {

// Read-only data. Text is a table of uint8 that ends in a zero.
struct Table {
  Scalar element = Scalar::F64;
  std::string bytes;
  std::string name;  // for readers; may be empty and need not be unique

  int64_t size() const { return static_cast<int64_t>(bytes.size()) / size_in_bytes(element); }
  Bits at(int64_t index) const { return read_element(element, bytes.data(), index); }
};

struct Location {
  Span span;
  std::string_view function;  // empty at the top level
  LocationId caller;          // the call that it was inlined at
};

// What a failed Check means.
struct Failure {
  // Some text, and then how to show the check's next detail if it has one more.
  struct Piece {
    std::string text;
    std::string conversion;  // as the host runtime takes it; empty for a Bool
    bool marks_float = false;
  };

  ErrorKind kind = ErrorKind::Value;
  Span span;
  std::string message;
  std::vector<Piece> pieces;  // what a program shows instead of the message, if the check has details
};

// The low byte of a status that an entry returns.
enum class Status : uint8_t {
  Success = 0,
  NullAbi = 1,
  NullWork = 2,
  NullResult = 3,
  NullInput = 4,
  Overlap = 8,
  Index = 16,
  Overflow = 17,
  ZeroDivision = 18,
  Value = 19,
  Shape = 20,
  Assert = 21,
  Memory = 22,
  Gpu = 23,
  NotSolved = 24,
  Option = 25,
  Recursion = 26,
};

// The top-level statements, or one test block.
struct Program {
  std::string test_name;
  // Has no parameters or results. Once entries are added it is the entry instead, () -> i32, which reports its own
  // run-time error through the host runtime and then returns a status that is not 0.
  FunctionId function;
};

// A loop that a GPU runs. Nothing on the host calls its function.
struct Kernel {
  std::string name;
  Span span;
  // Takes (low, high, ...), and runs one thread's part of those iterations. Once entries are added it is the entry
  // instead, which also takes where to leave the status of a failure.
  FunctionId function;
  int64_t threads = 0;     // of a block; 0 for any number, with an iteration each
  int64_t iterations = 0;  // of a block, if its threads are given
};

// Names in it point into the Sources that it was checked from.
struct Module {
  IdVector<FunctionId, Function, std::deque<Function>> functions;
  IdVector<TableId, Table, std::deque<Table>> tables;
  IdVector<LocationId, Location> locations;
  IdVector<FailureId, Failure> failures;
  std::vector<Export> exports;
  std::vector<ExportedConstant> constants;
  std::vector<Program> programs;
  // Those that BLAS may stand in for. Each takes (m, n, k, a, b, c), and sets c = a @ b for row-major matrices.
  std::vector<FunctionId> matrix_products;
  std::vector<Kernel> kernels;
  TableId ptx;  // of all the kernels, which is empty text until they are compiled

  Function& operator[](FunctionId id) { return functions[id]; }
  const Function& operator[](FunctionId id) const { return functions[id]; }

  // What `roots` may call, themselves included. A callee comes before its callers, recursion aside.
  std::vector<FunctionId> reachable(llvm::ArrayRef<FunctionId> roots) const;
  // Likewise from the exports and programs, or from every function if there are none.
  std::vector<FunctionId> reachable() const;

  // The failures of the checks that `function` may run, in ascending order.
  std::vector<FailureId> failures_of(FunctionId function) const;
  // What an entry returns for the failure: its kind in the low byte, and its number above.
  int32_t status_of(FailureId failure) const;

  Span span_of(const Instruction& instruction) const;
  // The functions that enclose a location, innermost first.
  std::vector<std::string_view> call_chain(LocationId location) const;

  TableId add_text(std::string_view text);
  // Declares a C function, once.
  FunctionId external(std::string_view name, llvm::ArrayRef<Type> parameters, llvm::ArrayRef<Type> results);

 private:
  std::vector<FunctionId> externals_;
};

// "model.apsi:7:12: error: IndexError: ...\n"
std::string describe(const Failure& failure, const Sources& sources);
// "  in inner()\n  in outer()\n"
std::string describe_chain(llvm::ArrayRef<std::string_view> functions);

}  // namespace scalyc::ir
