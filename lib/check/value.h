// What an expression is while it is checked: all that is known at compile time, with IR values for the rest.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "scalyc/derive/sparse.h"
#include "scalyc/ir/exports.h"
#include "unit.h"

namespace scalyc::check {

using ir::Op;
using ir::Scalar;
using ir::ValueId;
using ir::Values;
using ir::ValueSpan;

struct Builtin;
struct Formula;
struct Scope;
struct Value;

struct Nothing {};

struct Number {
  ValueId id;
  Scalar type = Scalar::I64;  // Bool, I64, F32 or F64; in the maths library also I32
  Unit unit;
  bool is_weak = false;  // an f64 constant that takes the width of the Float it meets
  std::shared_ptr<const Display> display;
  // If its value is known, that is by chance: it comes from a var, a loop or a typed parameter. So it has none of the
  // liberties that the language gives a constant.
  bool is_variable = false;

  bool is_float() const { return ir::is_float(type); }
};

// Either a view of a buffer, or a formula that is computed where it is used.
struct Tensor {
  Scalar element = Scalar::F64;
  Unit unit;
  Values sizes;
  ValueId buffer;
  Values strides;  // empty if the elements are consecutive, in row-major order
  std::shared_ptr<const Formula> formula;
  std::shared_ptr<const Display> display;

  size_t rank() const { return sizes.size(); }
};

struct Formula {
  struct Read {
    Tensor tensor;
    bool is_aligned;  // each element is read only for the element at its own position
  };
  // Takes an index for each axis or, if `takes_flat_index`, maybe a single row-major one.
  std::function<ValueId(ValueSpan)> element;
  bool takes_flat_index = false;
  std::vector<Read> reads;
  int depth = 0;
};

// A struct or a type alias.
struct TypeName {
  const syntax::Stmt* declaration = nullptr;
  Scope* scope = nullptr;
};

struct LabelList : std::vector<std::string_view> {
  TypeName type;  // the struct that the record was made as, if any
};
using Labels = std::shared_ptr<const LabelList>;

struct Group {
  enum class Kind : uint8_t {
    Tuple,
    Record,     // labelled by field
    Formatted,  // an f-string's parts, labelled by format
    Bundle,     // a function that outlives its scope, and then that scope's values
    Resident,   // a tensor from to_gpu
  };
  Kind kind = Kind::Tuple;
  std::vector<Value> items;
  Labels labels;
};

struct Sparse {
  std::shared_ptr<const ir::Pattern> pattern;
  Tensor values;
};

struct Static;
using Known = std::shared_ptr<const Static>;

struct Closure {
  const syntax::Function* function = nullptr;
  Scope* scope = nullptr;
  uint32_t horizon = UINT32_MAX;  // it does not see local variables declared from then on
};

// The body of an evolve, as a function from time and state to rates.
struct Rates {
  const syntax::Evolve* evolve;
  Scope* scope;
};

// Picks a parameter or a result.
using Choice = std::variant<int64_t, std::string>;

struct Derivative {
  enum class Kind : uint8_t {
    Gradient,
    ValueAndGradient,
    Jacobian,
    Hessian,
    SparseJacobian,
    SparseHessian,
    Forward,  // jvp
    Reverse,  // vjp
  };

  Kind kind = Kind::Gradient;
  Known function;           // a closure, a built-in or a derivative
  std::vector<size_t> wrt;  // positions of parameters
  bool is_several = false;  // wrt was a tuple
  std::optional<Choice> of;
  derive::Triangle triangle = derive::Triangle::Full;
  ir::Layout layout = ir::Layout::Csc;
  bool is_silent = false;  // it leaves out the function's prints
  bool is_source = false;  // it names what lib/derive is given to make this derivative

  bool is_sparse() const { return kind == Kind::SparseJacobian || kind == Kind::SparseHessian; }
  bool is_second_order() const { return kind == Kind::Hessian || kind == Kind::SparseHessian; }
  bool takes_seed() const { return kind >= Kind::Forward; }
};

// A module or an enum.
struct Namespace {
  std::string_view name;
  Scope* scope;
  bool is_enum = false;
};

// Something that exists at compile time only.
struct Static : std::variant<std::string, Display, const Builtin*, Closure, Rates, Derivative, TypeName, Namespace> {
  using variant::variant;
};

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out
struct Value : std::variant<Nothing, Number, Tensor, Group, Sparse, Known> {
  using variant::variant;

  template <class T>
  const T* as() const {
    if constexpr (std::is_constructible_v<Static, T>) {
      const Known* known = std::get_if<Known>(this);
      return known ? std::get_if<T>(known->get()) : nullptr;
    } else {
      return std::get_if<T>(this);
    }
  }
  const Group* as_group(Group::Kind kind) const;
  // Null unless it is a number or a tensor.
  const Unit* unit() const;
  bool is_numeric() const { return as<Number>() || as<Tensor>(); }
};

template <class T>
Value known(T thing) {
  return std::make_shared<const Static>(std::move(thing));
}

inline Value tuple(std::vector<Value> items) { return Group{Group::Kind::Tuple, std::move(items)}; }
Labels make_labels(std::vector<std::string_view> names, TypeName type = {});
Value without_display(Value value);
// Marks a number `is_variable`.
Value as_non_constant(Value value);

// A value with the text that gave it.
struct Operand {  // NOLINT(bugprone-exception-escape): only if memory runs out
  Value value;
  Span span;
};

template <class... Cases>
struct Overloaded : Cases... {  // NOLINT(misc-multiple-inheritance): a set of lambdas
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace scalyc::check
