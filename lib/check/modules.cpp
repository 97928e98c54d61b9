#include "modules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include "c_imports.h"
#include "calls.h"
#include "checker.h"
#include "numbers.h"
#include "scalyc/support/files.h"
#include "scalyc/syntax/parse.h"

namespace scalyc::check {
namespace {

std::string joined(std::string_view folder, std::string_view path) {
  if (llvm::sys::path::is_absolute(path)) return std::string(path);
  llvm::SmallString<128> whole(folder);
  llvm::sys::path::append(whole, path);
  return std::string(whole);
}

// `identity` is the same for every way to name the file.
Scope* load_module(Frame& importer, const std::string& identity, llvm::function_ref<const syntax::File*(void)> parse) {
  Checker& checker = importer.checker;
  if (auto known = checker.modules.find(identity); known != checker.modules.end()) {
    if (known->second.is_loading) importer.fail(ErrorKind::Import, "this import leads back to a file that imports it");
    if (!known->second.scope) throw Abandon();
    return known->second.scope;
  }
  llvm::SaveAndRestore depth(checker.import_depth, checker.import_depth + 1);
  if (checker.import_depth > limits::nesting)
    importer.fail(ErrorKind::Limit, "imports are nested more than 1,000 deep");
  const syntax::File* file = parse();
  LoadedModule& loaded = checker.modules[identity];
  if (!file) throw Abandon();
  loaded.is_loading = true;
  Lessons lessons;
  Frame frame(checker, lessons, nullptr, checker.default_mode(), "");
  frame.is_standard = !file->statements.empty() && checker.sources[file->statements[0]->span.file].is_standard;
  declare_module(frame, *file, Lets::AtCompileTime);
  loaded = {frame.has_failed ? nullptr : frame.scope};
  for (Diagnostic& diagnostic : frame.diagnostics) checker.diagnostics.report(std::move(diagnostic));
  if (!loaded.scope) throw Abandon();
  return loaded.scope;
}

Scope* load_standard(Frame& frame, const std::string& path) {
  std::optional<std::string_view> text = embedded_file(path);
  if (!text) return nullptr;
  return load_module(frame, path, [&] { return parse_file(frame.checker, path, std::string(*text), true); });
}

std::vector<std::string_view> standard_modules() {
  return {"linalg", "geometry", "interp", "roots", "random", "physics.constants"};
}

Scope* use_standard(Frame& frame, std::string name) {
  const std::vector<std::string_view> modules = standard_modules();

  if (!llvm::is_contained(modules, name))
    throw ModelError(
        frame.error(ErrorKind::Import, "there is no standard module '{}'", name).hint(did_you_mean(name, modules)));
  std::ranges::replace(name, '.', '/');
  return load_standard(frame, fmt::format("std/{}.apsi", name));
}

Scope* import_file(Frame& frame, const std::string& name) {
  Checker& checker = frame.checker;
  std::vector<std::string> places{beside(checker, frame.span, name)};
  if (frame.is_standard) return load_standard(frame, places[0]);
  for (const std::string& folder : checker.options.import_folders) places.push_back(joined(folder, name));
  for (const std::string& path : places) {
    llvm::SmallString<128> identity;
    if (llvm::sys::fs::real_path(path, identity)) {
      checker.result.inputs.push_back({path});
      continue;
    }
    try {
      return load_module(frame, std::string(identity), [&] {
        return parse_file(checker, path, read_limited(path, limits::source_bytes, "64 MiB", frame.span));
      });
    } catch (const FileError& problem) {
      frame.fail(ErrorKind::Import, "{}", problem.what());
    }
  }
  throw ModelError(frame.error(ErrorKind::Import, "cannot find '{}'", name)
                       .hint("it is sought beside this file, and then in each -I folder"));
}

class Declarer {
 public:
  Declarer(Frame& frame, const syntax::Stmt& statement, Lets lets)
      : frame_(frame), statement_(statement), lets_(lets) {}

  void operator()(const syntax::Define& definition) { declare_function(frame_, *definition.function); }
  void operator()(const syntax::TypeAlias& alias) { declare_type(alias.name); }
  void operator()(const syntax::Export& exported) {
    declare(frame_, exported.name, Binding::Kind::Constant).statement = &statement_;
  }
  void operator()(const auto&) {}

  void operator()(const syntax::Struct& type) {
    declare_type(type.name);
    require_distinct_names(type.fields);
  }

  void operator()(const syntax::Let& let) {
    bool is_constant = lets_ == Lets::AtCompileTime && !let.is_var;
    for (const syntax::Name& name : let.names)
      declare(frame_, name, is_constant ? Binding::Kind::Constant : Binding::Kind::Unreached).statement = &statement_;
  }

  void operator()(const syntax::Enum& type) {
    Namespace members{.name = type.name.text, .is_enum = true};
    {
      Nested scope(frame_);
      members.scope = frame_.scope;
      for (auto [position, member] : llvm::enumerate(type.members))
        declare(frame_, member, Binding::Kind::Evaluated).form = {.kind = Form::Kind::Number, .constant = position};
    }
    declare_let(frame_, type.name, known(members), "type");
  }

  void operator()(const syntax::Import& import) {
    Scope* module = import.kind == syntax::Import::Kind::C          ? import_c_file(frame_, import)
                    : import.kind == syntax::Import::Kind::Standard ? use_standard(frame_, import.path)
                                                                    : import_file(frame_, import.path);
    if (import.alias)
      declare_let(frame_, *import.alias, known(Namespace{import.alias->text, module}), "module");
    else
      frame_.scope->opened.push_back(module);
  }

 private:
  void declare_type(const syntax::Name& name) {
    declare_let(frame_, name, known(TypeName{&statement_, frame_.scope}), "type");
  }

  Frame& frame_;
  const syntax::Stmt& statement_;
  Lets lets_;
};

std::string_view maths_file(std::string_view function) {
  struct File {
    std::string_view name;
    std::initializer_list<std::string_view> functions;
  };
  for (const File& file : std::initializer_list<File>{
           {"exp", {"exp", "expm1", "sigmoid"}},
           {"hyperbolic", {"sinh", "cosh", "tanh"}},
           {"inverse_trig", {"asin", "acos", "atan", "atan2"}},
           {"length", {"length"}},
           {"log", {"log", "log1p", "log2", "log10"}},
           {"power", {"pow", "cbrt", "hypot"}},
           {"remainder", {"modulo", "floor_divide"}},
           {"rounding", {"floor", "ceil", "trunc", "round_even"}},
           {"special", {"erf"}},
           {"trig", {"sincos", "tan", "sinc"}},
       })
    if (llvm::is_contained(file.functions, function)) return file.name;
  throw CompilerBug(fmt::format("the maths library has no {}", function));
}

}  // namespace

std::string read_limited(const std::string& path, uint64_t limit, std::string_view limit_name, Span user) {
  std::optional<std::string> bytes = read_file(path, limit);
  if (!bytes) throw ModelError(error(ErrorKind::Limit, user, fmt::format("{} is larger than {}", path, limit_name)));
  return std::move(*bytes);
}

std::string_view record_input(Checker& checker, const std::string& path, std::string bytes) {
  std::string_view kept = checker.sources[checker.sources.add(path, std::move(bytes))].text;
  checker.result.inputs.push_back({path, kept});
  return kept;
}

std::string beside(const Checker& checker, Span user, std::string_view path) {
  return joined(llvm::sys::path::parent_path(checker.sources[user.file].path), path);
}

const syntax::File* parse_file(Checker& checker, const std::string& path, std::string text, bool is_standard) {
  FileId id = checker.sources.add(path, std::move(text), is_standard);
  if (!is_standard) checker.result.inputs.push_back({path, checker.sources[id].text});
  Diagnostics found;
  const syntax::File* file = checker.trees.emplace_back(syntax::parse(checker.sources, id, found)).get();
  for (const Diagnostic& diagnostic : found.all()) checker.diagnostics.report(diagnostic);
  return found.has_errors() ? nullptr : file;
}

bool declare_module(Frame& frame, const syntax::File& file, Lets lets) {
  frame.scope = &frame.checker.scopes.emplace_back();
  if (lets == Lets::AsTheProgramRuns) frame.own_scopes.emplace_back(frame.scope)->frame = &frame;
  bool has_imports = true;
  for (const syntax::Stmt* statement : file.statements) {
    frame.span = statement->span;
    bool is_declared = frame.attempt([&] { std::visit(Declarer(frame, *statement, lets), statement->node); });
    has_imports &= is_declared || !std::holds_alternative<syntax::Import>(statement->node);
  }
  for (const syntax::Stmt* statement : file.statements)
    if (const auto* definition = std::get_if<syntax::Define>(&statement->node))
      frame.attempt([&] { attach_rule(frame, *definition->function); });
  return has_imports;
}

std::string suggest_module(Frame& frame, std::string_view name) {
  for (std::string_view module : standard_modules()) {
    if (module == name) return fmt::format("`use {0}` gives its names bare, and `use {0} as {0}` as {0}.NAME", module);
    if (!name.starts_with('_') && use_standard(frame, std::string(module))->names.contains(name))
      return fmt::format("`use {}` declares it", module);
  }
  return {};
}

Value call_standard(Frame& frame, std::string_view module, std::string_view name, llvm::ArrayRef<Value> arguments) {
  return call(frame, load_standard(frame, fmt::format("std/{}.apsi", module))->names.lookup(name)->value, arguments);
}

Numbers call_maths(Frame& frame, std::string_view name, Numbers arguments) {
  promote(frame, arguments, true);
  std::vector<Value> values(arguments.begin(), arguments.end());
  Value result = call_standard(frame, fmt::format("math/{}", maths_file(name)), name, values);
  Numbers results;
  for (const Value& item : result.as<Group>() ? llvm::ArrayRef(result.as<Group>()->items) : llvm::ArrayRef(result))
    results.push_back({item.as<Number>()->id, arguments[0].type, {}, arguments[0].is_weak});
  return results;
}

}  // namespace scalyc::check
