// The built-in functions, in a table for each subject.
#pragma once

#include "calls.h"

namespace scalyc::check {

struct BuiltinCall {
  std::string_view name;
  const Builtin* builtin;
  std::vector<std::string_view> parameters;
  std::vector<std::optional<Operand>> slots;  // for each parameter
  std::vector<Argument> rest;

  const Operand& operator[](size_t position) const { return *slots[position]; }
  const std::optional<Operand>& named(std::string_view parameter) const;
  bool has(std::string_view parameter) const { return named(parameter).has_value(); }
  std::string role() const { return "an argument of " + std::string(name); }
};

struct Builtin {
  std::string_view name;
  // Names with spaces between; `x?` is optional. A leading `*` takes all that goes by position, and `**` everything.
  std::string_view parameters;
  Value (*check)(Frame&, const BuiltinCall&);
  bool joins_list = false;      // a bracketed first argument arrives as a tuple, since its shapes may differ
  bool takes_constant = false;  // its first argument is evaluated at compile time
};

// A function or a constant such as `pi`.
std::optional<Value> find_builtin(Frame& frame, std::string_view name);
std::vector<std::string_view> builtin_names();
Value call_builtin(Frame& frame, const Builtin& builtin, std::vector<Argument> arguments);

llvm::ArrayRef<Builtin> number_builtins();
llvm::ArrayRef<Builtin> bit_builtins();
llvm::ArrayRef<Builtin> constructor_builtins();
llvm::ArrayRef<Builtin> tensor_builtins();
llvm::ArrayRef<Builtin> program_builtins();
llvm::ArrayRef<Builtin> gpu_builtins();
llvm::ArrayRef<Builtin> derivative_builtins();
llvm::ArrayRef<Builtin> sparse_builtins();
llvm::ArrayRef<Builtin> library_builtins();

// Applies a function of numbers to the call's arguments, element by element.
Value map_arguments(Frame& frame, const BuiltinCall& call,
                    const std::function<Number(const llvm::SmallVector<Number, 3>&)>& function);
// The position among `words` of the text that is given, or else 0.
size_t read_option(Frame& frame, const std::optional<Operand>& given, std::string_view role,
                   llvm::ArrayRef<std::string_view> words);
// `a.shape`, `q.value` and the like.
Value property(Frame& frame, const Operand& base, std::string_view name);
// A tuple of sizes, or separate ones.
Values read_shape(Frame& frame, llvm::ArrayRef<Operand> given);
std::optional<size_t> read_axis(Frame& frame, const std::optional<Operand>& axis, const Tensor& tensor);
// Converts the elements if a `dtype` is given.
Tensor as_type(Frame& frame, Tensor tensor, const std::optional<Operand>& type);
// How many of start, start + step, ... come before the end.
ValueId steps_between(Frame& frame, ValueId start, ValueId end, ValueId step);

}  // namespace scalyc::check
