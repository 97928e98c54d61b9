// What lasts from one function to the next.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>
#include <set>

#include "constant_lets.h"
#include "frame.h"
#include "scalyc/check/check.h"
#include "scope.h"

namespace scalyc::check {

// A function as checked for one set of arguments.
struct Specialisation {
  llvm::StringRef key;
  const void* origin = nullptr;  // the syntax that it comes from
  ir::FunctionId function;
  Lessons lessons;
  std::optional<Form> result;
  std::vector<Diagnostic> diagnostics;
  UnitVariable first_unknown;
  bool is_active = true;
  bool has_failed = false;
  bool awaits_recursion = false;
  bool writes_outside = false;
  bool was_reentered = false;
  bool never_returns = false;
  Specialisation* cycle_head = nullptr;  // the outermost caller that it calls back into
  size_t depth = 0;
};

struct LoadedModule {
  Scope* scope = nullptr;  // null if it has errors
  bool is_loading = false;
};

struct Checker {
  Checker(const Options& chosen, Sources& text, Diagnostics& found)
      : options(chosen), sources(text), diagnostics(found) {}

  const Options& options;
  Sources& sources;
  Diagnostics& diagnostics;
  Result result;
  ir::Module& module = result.module;
  UnitSolver units;

  std::deque<Scope> scopes;
  std::deque<Binding> bindings;

  std::vector<std::unique_ptr<syntax::File>> trees;
  llvm::StringMap<LoadedModule> modules;  // by real path
  unsigned import_depth = 0;
  llvm::DenseMap<const Scope*, const CFile*> c_files;
  llvm::StringMap<std::pair<ir::TableId, std::vector<int64_t>>> loaded;  // each data file, and its shape
  llvm::DenseMap<const syntax::Name*, const syntax::Expr*> overrides;    // from -D

  std::deque<Specialisation> specialisations;
  llvm::StringMap<Specialisation*> by_key;
  std::vector<Specialisation*> active;
  llvm::DenseMap<const void*, unsigned> specialisation_counts;
  llvm::DenseSet<const void*> compiled;                   // the origins of those that had no error
  std::set<std::pair<Span, std::string>> excused_errors;  // in code that a constant ruled out
  unsigned suggestions = 0;                               // how many misspelt names were looked into

  // A function's own derivative rule is checked only when a derivative needs it.
  struct PendingRule {
    Closure rule;
    const Specialisation* function;
    std::vector<Form> parameters;  // with the size names last
    size_t own_parameters;
    Mode mode;
  };
  std::map<ir::FunctionId, PendingRule> pending_rules;
  std::map<const syntax::Name*, std::pair<std::string, syntax::Name>> rate_names;  // `x'`, for each state of an evolve
  std::vector<std::shared_ptr<const ir::Pattern>> patterns;
  std::map<ir::FunctionId, ir::FunctionId> gpu_calls;  // through which the host calls each @gpu function
  ConstantLets constant_lets;
  bool has_heap = true;  // for tapes

  // The text of a printed unit, which a later statement may yet decide.
  std::vector<std::pair<ir::TableId, Unit>> printed_units;

  Mode default_mode() const { return {options.contract || options.fast, options.fast}; }
};

}  // namespace scalyc::check
