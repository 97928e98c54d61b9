// One pass over one function's body.
#pragma once

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include <map>

#include "form.h"
#include "scalyc/ir/builder.h"

namespace scalyc::check {

struct Binding;
struct Checker;
struct VariableUses;

struct Mode {
  bool contract = false;
  bool fast = false;
  bool is_maths = false;
  bool is_strict = false;
  bool is_trusted = false;     // Ints wrap, indices are inside and not negative, and assignments do not overlap
  bool is_within_gpu = false;  // it runs within a call of a @gpu function
  bool launches = false;       // and a `parallel for` at hand is for the GPU

  bool is_checked() const { return !fast && !is_trusted; }
};

// Stops a statement that depends on a mistake which has been reported already.
struct Abandon : std::exception {};

// What earlier passes over a body have found. A pass that adds to it is done again.
struct Lessons {
  std::map<const syntax::Name*, Form> variables;
  std::optional<Form> returned;  // the form of the result's cells
  std::vector<Binding*> captures;
};

// Bool cells that `continue`, `break` and `return` set.
struct LoopExits {
  LoopExits* outer = nullptr;
  const void* syntax = nullptr;
  ValueId skip;  // the rest of this iteration
  ValueId stop;  // all later ones
  bool has_break = false;
  bool has_return = false;
};

struct Frame {
  Frame(Checker& owner, Lessons& known, Scope* outer, Mode arithmetic, std::string_view function_name);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  Checker& checker;
  Lessons& lessons;
  Scope* scope;
  Mode mode;
  std::string_view name;
  ir::Function function;
  ir::Builder builder;
  Span span;
  std::vector<Scope*> own_scopes;

  bool is_standard = false;
  bool sees_top_level_vars = false;
  bool reads_constant_lets = false;      // it takes a let of the program at its compile-time value, where it has one
  const Frame* constant_user = nullptr;  // the frame for which it evaluates an expression at compile time
  bool has_learned = false;
  bool has_failed = false;
  bool awaits_recursion = false;  // it needed the result of a call that is still being checked
  bool is_dead = false;           // the code at hand can never run
  int outside_writes = 0;         // counts what may have written to tensors that it did not make
  int writes = 0;
  unsigned type_depth = 0;
  unsigned constant_depth = 0;  // its place in a chain of constants, if it evaluates one
  std::vector<Diagnostic> diagnostics;
  llvm::MapVector<Binding*, Value> captured;

  LoopExits* loop = nullptr;
  VariableUses* variable_uses = nullptr;  // while a `parallel for` is surveyed
  const syntax::Function* syntax = nullptr;
  Scope* parameter_scope = nullptr;
  ValueId has_returned;  // a cell
  Values result_cells;
  std::optional<Value> result;  // if the body's one live return is at its top
  std::vector<Form> dead_results;

  // The position of the instructions and errors that follow.
  void at(Span where);

  template <class... Arguments>
  [[nodiscard]] Diagnostic error(ErrorKind kind, fmt::format_string<Arguments...> text, Arguments&&... values) const {
    return scalyc::error(kind, span, fmt::format(text, std::forward<Arguments>(values)...));
  }
  template <class... Arguments>
  [[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> text, Arguments&&... values) const {
    throw ModelError(error(kind, text, std::forward<Arguments>(values)...));
  }
  [[noreturn]] void unsupported(std::string_view what) const;
  void report(Diagnostic diagnostic);
  // On slow code. It is an error in a "strict" function.
  void note(std::string message);
  // For `explain`.
  void remark(llvm::function_ref<std::string()> text) const;
  // Reports what it throws, and gives whether it came to its end.
  bool attempt(llvm::function_ref<void()> step);
  // Checks code that can never run, and emits nothing. Types and shapes may be wrong there: it is written for others.
  void check_dead(llvm::function_ref<void()> step);

  // A run-time check.
  void require(ValueId condition, ErrorKind kind, std::string_view message);

  const void* current_loop() const { return loop ? loop->syntax : nullptr; }
  Scalar float_type() const;
  UnitSolver& units() const;
  std::optional<int64_t> constant(ValueId id) const { return function.integer(id); }
  ValueId integer(int64_t value) { return builder.integer(value); }
  // A value of which nothing is known, for code that is thrown away.
  ValueId placeholder(ir::Type type) { return function.add_parameter(builder.new_region(), type); }
  void discard(llvm::function_ref<void()> build) { builder.build_in(builder.new_region(), build); }
  ValueId make_flag();
  ValueId read_flag(ValueId cell) { return builder.load(cell, integer(0)); }
  void raise_flag(ValueId cell) { builder.store(cell, integer(0), builder.boolean(true)); }
};

}  // namespace scalyc::check
