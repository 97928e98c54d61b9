// Names and what they stand for.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include "form.h"

namespace scalyc::check {

struct Frame;
struct TypeSpec;

struct Binding {
  enum class Kind : uint8_t {
    Let,
    Var,
    Constant,    // a top-level let, evaluated at compile time when it is first read
    Evaluating,  // such a let, while that happens
    Evaluated,
    Unreached,  // a top-level let or var that the program has not come to, or never runs
    Broken,     // its declaration had an error
  };

  syntax::Name name;
  Kind kind = Kind::Let;
  std::string_view role = "let";  // what to call it when it cannot be assigned
  Scope* scope = nullptr;
  uint32_t serial = 0;
  Frame* owner = nullptr;                   // in whose function `value` and `cells` are
  const syntax::Stmt* statement = nullptr;  // of a top-level let or var
  Value value;
  Form form;  // of a var or an evaluated constant

  // A var keeps each leaf in a buffer of one, which becomes SSA form once its function is whole.
  Values cells;
  const syntax::Name* declaration = nullptr;
  std::shared_ptr<const TypeSpec> annotation;
  // An Int var's last value, while no other assignment can have intervened.
  ValueId last_value;
  ir::RegionId last_region;
  const void* last_loop = nullptr;  // of a let: the loop that it is in
  int writes_before = 0;

  std::vector<ir::TableId> tables;  // the leaves of an evaluated constant
};

struct Scope {
  Scope* parent = nullptr;  // null for a module
  const Frame* frame = nullptr;
  uint32_t horizon = UINT32_MAX;  // hides the later variables of the local scopes around it
  llvm::SmallMapVector<llvm::StringRef, Binding*, 2> names;
  std::vector<Scope*> opened;                              // modules whose public names are used bare
  llvm::DenseMap<const syntax::Function*, Closure> rules;  // from @derivative

  bool is_module() const { return parent == nullptr; }
};

// Makes a new scope current for as long as it lives.
class Nested {
 public:
  explicit Nested(Frame& frame);
  Nested(Frame& frame, Scope* parent, uint32_t horizon = UINT32_MAX);
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested();

 private:
  Frame& frame_;
  Scope* outer_;
};

void require_distinct_names(llvm::ArrayRef<syntax::Parameter> parameters);
// Throws if the scope has the name already.
Binding& declare(Frame& frame, const syntax::Name& name, Binding::Kind kind);
Binding& declare_let(Frame& frame, const syntax::Name& name, Value value, std::string_view role = "let");
// The name's address tells one declaration from another.
Binding& declare_var(Frame& frame, const syntax::Name& name, const Value& value, const Form& form);
// A var holds whatever is assigned later, so its form keeps no constant. One that starts at zero may take any unit.
Form var_form(Frame& frame, const Value& value);

// Null if nothing in scope has the name; built-ins do not count.
Binding* find(Frame& frame, std::string_view name);
// Throws unless the namespace has it and it is public.
Binding& find_member(Frame& frame, const Namespace& space, const syntax::Name& name);
// "did you mean ...?" among the names in scope and the others, or nothing.
std::string suggest_name(Frame& frame, std::string_view name, std::vector<std::string_view> others);
[[noreturn]] void fail_unknown_name(Frame& frame, std::string_view name, std::vector<std::string_view> others);

// A binding of another function becomes a hidden parameter of this one.
Value read(Frame& frame, Binding& binding);
// What a function that captured the binding is passed for it.
Form captured_form(const Binding& binding);
Values captured_leaves(Frame& frame, Binding& binding);
void write_var(Frame& frame, Binding& binding, const Value& value);

Values make_cells(Frame& frame, const Form& form);
void store_cells(Frame& frame, ValueSpan cells, const Value& value, const Form& form);
Value load_cells(Frame& frame, ValueSpan cells, const Form& form);

}  // namespace scalyc::check
