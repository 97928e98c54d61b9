// The syntax tree. Nodes live in their File, and names point into the source text.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "scalyc/support/source.h"

namespace scalyc::syntax {

struct Expr;
struct Stmt;
struct Type;
struct Function;
using Block = std::vector<const Stmt*>;

struct Name {
  std::string_view text;
  Span span;
};

// A product of powers of unit names: `J/(mol K)` is J^1 mol^-1 K^-1, and `1/s` is s^-1.
struct Unit {
  struct Factor {
    Name name;
    int numerator = 1;
    int denominator = 1;
  };
  std::vector<Factor> factors;
  Name written;  // without its brackets
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  MatMul,
  Power,
  Caret,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Approx,
  And,
  Or,
  Not,
  Negate,
  Plus,
};

// "+", "and"
std::string_view spelling(Operator op);

struct IntLiteral {
  int64_t value;
};
struct FloatLiteral {
  double value;
  std::optional<Unit> unit;
};
struct BoolLiteral {
  bool value;
};
// A plain string is one piece with no value.
struct StringLiteral {
  struct Piece {
    std::string text;             // with escapes resolved
    const Expr* value = nullptr;  // follows the text
    std::string format;           // `[width][.precision][defg]`, or empty
  };
  std::vector<Piece> pieces;
};
// The bracketed second argument of `magnitude(q, [rpm])`.
struct UnitLiteral {
  Unit unit;
};
// The rate `x'` of an evolve is the name "x'".
struct Identifier {
  std::string_view name;
};
struct Unary {
  Operator op;
  const Expr* operand;
};
// Operators of one precedence, applied from left to right, so that a long sum is not a deep tree.
// Comparisons chain as in Python. A power has one link.
struct Chain {
  struct Link {
    Operator op;
    Span span;  // of the operator
    const Expr* operand;
  };
  const Expr* first;
  std::vector<Link> links;
};
struct Conditional {
  const Expr* condition;
  const Expr* if_true;
  const Expr* if_false;
};
struct Range {
  const Expr* low;
  const Expr* high;
  bool inclusive;
};
struct Conversion {
  const Expr* value;
  Unit unit;
};
struct Argument {
  std::optional<Name> name;
  const Expr* value;
};
struct Call {
  const Expr* callee;
  std::vector<Argument> arguments;
};
// `low` alone, or a slice in which any part may be null.
struct Subscript {
  bool is_slice = false;
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  const Expr* step = nullptr;
  Span span;
};
struct Index {
  const Expr* base;
  std::vector<Subscript> subscripts;
};
struct Field {
  const Expr* base;
  Name name;
};
// Also the bare `a, b` of a let, an assignment or a return.
struct Tuple {
  std::vector<const Expr*> items;
};
struct List {
  std::vector<const Expr*> items;
};
struct Comprehension {
  const Expr* item;
  std::vector<Name> variables;
  const Expr* source;
};
struct Lambda {
  const Function* function;
};

struct Expr {
  Span span;
  std::variant<IntLiteral, FloatLiteral, BoolLiteral, StringLiteral, UnitLiteral, Identifier, Unary, Chain, Conditional,
               Range, Conversion, Call, Index, Field, Tuple, List, Comprehension, Lambda>
      node;
};

// `Float`, `_`, `lib.Box`, `Length[f32]`, `Tensor[3, N, [m/s], f32]`, `[m/s][f32]`.
struct NamedType {
  const Expr* name;                    // an Identifier, a Field or a UnitLiteral
  std::vector<const Expr*> arguments;  // a bracketed unit among them is a UnitLiteral, but not in `Sparse[...]`
};
struct TupleType {
  std::vector<const Type*> items;
};
struct Type {
  Span span;
  std::variant<NamedType, TupleType> node;
};

// A parameter, a named result or a struct's field.
struct Parameter {
  Name name;
  const Type* type = nullptr;
  const Expr* default_value = nullptr;
};

struct Decorator {
  Name name;
  std::vector<Argument> arguments;
};

struct Function {
  Name name;  // empty text for a lambda, with the span of its `fn`
  std::vector<Decorator> decorators;
  std::vector<Name> sizes;
  std::vector<Parameter> parameters;
  const Type* result = nullptr;  // null if the results are named or not declared
  std::vector<Parameter> named_results;
  Block body;  // `= e` and `=> e` are one Return
  bool exported = false;
};

struct Let {
  bool is_var = false;
  bool exported = false;
  std::vector<Name> names;
  const Type* type = nullptr;
  const Expr* value;
};
struct Assign {
  const Expr* target;          // an Identifier, Index or Field, or a Tuple of those
  std::optional<Operator> op;  // of `+=` and the like
  Span op_span;
  const Expr* value;
};
struct Evaluate {
  const Expr* value;
};
struct If {
  struct Arm {
    const Expr* condition;
    Block body;
  };
  std::vector<Arm> arms;
  Block otherwise;
};
struct While {
  const Expr* condition;
  Block body;
};
struct For {
  bool parallel = false;
  std::vector<Name> variables;
  const Expr* source;
  Block body;
};
struct Break {};
struct Continue {};
struct Pass {};
struct Return {
  const Expr* value = nullptr;
};
struct Assert {
  const Expr* condition;
  const Expr* message = nullptr;
};
struct Evolve {
  std::vector<Name> states;
  Name time;
  const Expr* start;
  const Expr* end;
  const Expr* step;
  std::optional<Name> method;
  const Expr* tolerance = nullptr;
  Block body;
};
struct Define {
  const Function* function;
};
struct Struct {
  Name name;
  std::vector<Parameter> fields;
};
struct TypeAlias {
  Name name;
  const Type* type;
};
struct Enum {
  Name name;
  std::vector<Name> members;
};
// `export name = function`
struct Export {
  Name name;
  const Expr* value;
};
struct Import {
  enum class Kind : uint8_t { Standard, File, C };  // `use a.b`, `import "a.apsi"`, `use c "a.h"`
  Kind kind;
  std::string path;
  std::optional<Name> alias;
};
struct Test {
  std::string name;
  Block body;
};

// Struct, TypeAlias, Enum, Export, Import, Test and anything exported stand only at the top level.
// Break and Continue stand only in a loop, and Return only in a function; none of them leaves an evolve.
struct Stmt {
  Span span;  // of a compound statement: its first line
  std::variant<Let, Assign, Evaluate, If, While, For, Break, Continue, Pass, Return, Assert, Evolve, Define, Struct,
               TypeAlias, Enum, Export, Import, Test>
      node;
};

struct File {
  Block statements;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  std::deque<Type> types;
  std::deque<Function> functions;
};

}  // namespace scalyc::syntax
