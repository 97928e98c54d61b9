// A model is checked twice over: as a program, whose lets get their values as it runs, and as a library, whose lets
// are constants.
#include "scalyc/check/check.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include "constants.h"
#include "declarations.h"
#include "derivative_audit.h"
#include "exports.h"
#include "modules.h"
#include "scalyc/analysis/memory.h"
#include "specialise.h"
#include "statements.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

Value read_exported(Frame& frame, const syntax::Name& name) {
  frame.at(name.span);
  if (name.text == "_") frame.fail(ErrorKind::Export, "an export needs a name");
  Binding* binding = frame.scope->names.lookup(name.text);
  if (!binding || binding->name.span != name.span) throw Abandon();  // it repeats a name, which has been reported
  return read(frame, *binding);
}

class ModelChecker {
 public:
  ModelChecker(Checker& checker, const syntax::File& file)
      : checker_(checker), options_(checker.options), file_(file) {}

  void run() {
    for (const std::string& definition : options_.definitions) apply_definition(definition);
    check_program();
    bool needs_library = options_.goal != Goal::Program || !written_lets_.empty();
    if (needs_library && has_imports_) check_library();
    report_doubts(checker_, std::move(doubts_));
    for (auto& [table, unit] : checker_.printed_units) {
      std::string text = units::si_unit(checker_.units.dimension(unit));
      checker_.module.tables[table].bytes = (text.empty() ? "" : " ") + text + '\0';
    }
  }

 private:
  void apply_definition(const std::string& definition) {
    std::string_view name = llvm::StringRef(definition).split('=').first.trim();
    const syntax::File* parsed =
        definition.find('=') == std::string::npos ? nullptr : parse_file(checker_, "-D", "let " + definition);
    if (parsed) checker_.result.inputs.pop_back();
    const auto* value =
        parsed && parsed->statements.size() == 1 ? std::get_if<syntax::Let>(&parsed->statements[0]->node) : nullptr;
    if (!value) throw UsageError(fmt::format("-D takes NAME=VALUE, not '{}'", definition));
    std::vector<std::string_view> names;
    for (const syntax::Stmt* statement : file_.statements)
      if (const auto* let = std::get_if<syntax::Let>(&statement->node); let && !let->is_var)
        for (const syntax::Name& declared : let->names) {
          if (declared.text == name) checker_.overrides[&declared] = value->value;
          names.push_back(declared.text);
        }
    if (!llvm::is_contained(names, name))
      fail_usage(fmt::format("-D names '{}', which is no top-level let", name), name, names);
  }

  [[noreturn]] static void fail_usage(std::string message, std::string_view name,
                                      const std::vector<std::string_view>& candidates) {
    std::string hint = did_you_mean(name, candidates);
    throw UsageError(hint.empty() ? message : fmt::format("{}; {}", message, hint));
  }

  // Passes over a body that has no parameters until one learns nothing new, and then runs `finish` if all is well.
  void check_top_level(Scope* scope, llvm::function_ref<void(Frame&)> body,
                       llvm::function_ref<void(Frame&)> finish = {}) {
    for (Lessons lessons;;) {
      Frame frame(checker_, lessons, scope, checker_.default_mode(), "");
      frame.attempt([&] { body(frame); });
      if (frame.has_learned) continue;
      if (finish && !frame.has_failed) frame.attempt([&] { finish(frame); });
      if (frame.has_learned) continue;
      for (Diagnostic& diagnostic : frame.diagnostics) checker_.diagnostics.report(std::move(diagnostic));
      return;
    }
  }

  void add_program(Frame& frame, std::string test_name) {
    frame.function.name = "program";
    ir::FunctionId function = checker_.module.functions.add(std::move(frame.function));
    forbid_table_writes(frame, function, ErrorKind::Type);
    checker_.module.programs.push_back({std::move(test_name), function});
  }

  void check_program() {
    auto body = [&](Frame& frame) {
      frame.sees_top_level_vars = true;
      has_imports_ = declare_module(frame, file_, Lets::AsTheProgramRuns);
      if (!has_imports_) return;
      check_statements(frame, file_.statements);
      if (options_.goal == Goal::Diagnose && !frame.has_learned) doubts_ = check_declarations(frame, file_);
    };
    checker_.constant_lets.file = &file_;
    check_top_level(nullptr, body, [&](Frame& frame) {
      find_written_lets(frame);
      if (frame.has_learned) {
        checker_.constant_lets.scope = nullptr;
        return;
      }
      if (options_.goal == Goal::Program || (options_.goal == Goal::Diagnose && options_.chosen.empty()))
        add_program(frame, "");
    });
  }

  // Ends the program's function, with the lets' buffers as results for as long as it takes to see which are written.
  void find_written_lets(Frame& frame) {
    std::vector<const Binding*> owners;
    Values buffers;
    for (const auto& [name, binding] : frame.scope->names)
      if (binding->kind == Binding::Kind::Let && binding->statement)
        for (ValueId leaf : leaves_of(frame, binding->value, form_of(frame, binding->value)))
          if (frame.function.type(leaf).is_buffer) {
            owners.push_back(binding);
            buffers.push_back(leaf);
          }
    finish_function(frame, buffers);
    ir::Function& function = frame.function;
    analysis::Summaries summaries(checker_.module);
    analysis::Aliases aliases(function, summaries);
    llvm::DenseMap<ValueId, Span> writes;  // the last of each root
    function.walk([&](const ir::Instruction& instruction) {
      aliases.for_each_write(instruction, [&](ValueId buffer, ir::LocationId inner) {
        Span outer = checker_.module.span_of(instruction);
        for (ValueId root : aliases.roots(buffer))
          writes[root] = outer.file ? outer : checker_.module.locations[inner].span;
      });
    });
    for (auto [binding, buffer] : llvm::zip_equal(owners, function.results()))
      for (ValueId root : aliases.roots(buffer))
        if (Span write = writes.lookup(root); write.file && write.begin >= binding->statement->span.end) {
          written_lets_[binding->name.span] = write;
          frame.has_learned |= retract_constant_let(checker_, binding->name);
        }
    function.regions[function.body].results.clear();
    function.result_types.clear();
  }

  void check_library() {
    Scope* module = nullptr;
    check_top_level(nullptr, [&](Frame& frame) {
      declare_module(frame, file_, Lets::AtCompileTime);
      module = frame.scope;
    });
    std::vector<std::string_view> exportable;
    for (const syntax::Stmt* statement : file_.statements) {
      if (const syntax::Name* name = exported_name(*statement)) {
        exportable.push_back(name->text);
        if (options_.goal != Goal::Tests &&
            (options_.chosen.empty() || llvm::is_contained(options_.chosen, name->text)))
          add_export(module, *name);
      }
      const auto* test = std::get_if<syntax::Test>(&statement->node);
      if (test && (options_.goal == Goal::Tests || (options_.goal == Goal::Diagnose && options_.chosen.empty())))
        add_test(module, *test);
      if (options_.goal == Goal::Library || options_.goal == Goal::Diagnose) add_constants(module, *statement);
    }
    for (const std::string& name : options_.chosen)
      if (!llvm::is_contained(exportable, name))
        fail_usage(fmt::format("the model exports no '{}'", name), name, exportable);
    for (const auto& [name, binding] : module->names)
      if (auto write = written_lets_.find(binding->name.span);
          write != written_lets_.end() && binding->kind == Binding::Kind::Evaluated)
        checker_.diagnostics.report(
            error(ErrorKind::Export, write->second,
                  fmt::format("this writes to '{}', but an export or a test that uses it would not see the change",
                              binding->name.text))
                .hint("compute it whole in a function, and bind the result with let"));
  }

  const syntax::Name* exported_name(const syntax::Stmt& statement) const {
    if (const auto* exported = std::get_if<syntax::Export>(&statement.node)) return &exported->name;
    const auto* definition = std::get_if<syntax::Define>(&statement.node);
    if (!definition) return nullptr;
    bool is_inspected =
        options_.goal == Goal::Diagnose && llvm::is_contained(options_.chosen, definition->function->name.text);
    return definition->function->exported || is_inspected ? &definition->function->name : nullptr;
  }

  void add_export(Scope* module, const syntax::Name& name) {
    check_top_level(module, [&](Frame& frame) {
      ir::Export exported = check_export(frame, name, read_exported(frame, name));
      if (options_.goal != Goal::Program) checker_.module.exports.push_back(std::move(exported));
    });
    if (options_.audits_derivatives && !checker_.diagnostics.has_errors())
      check_top_level(
          module, [&](Frame& frame) { audit_derivative(frame, name, read(frame, *module->names.lookup(name.text))); });
  }

  void add_test(Scope* module, const syntax::Test& test) {
    check_top_level(
        module, [&](Frame& frame) { check_block(frame, test.body); },
        [&](Frame& frame) {
          finish_function(frame, {});
          add_program(frame, test.name);
        });
  }

  void add_constants(Scope* module, const syntax::Stmt& statement) {
    auto& constants = checker_.module.constants;
    if (const auto* type = std::get_if<syntax::Enum>(&statement.node))
      for (auto [position, member] : llvm::enumerate(type->members))
        constants.push_back({fmt::format("{}_{}", type->name.text, member.text), member.span, Scalar::I64, position});
    const auto* let = std::get_if<syntax::Let>(&statement.node);
    if (!let || !let->exported) return;
    for (const syntax::Name& name : let->names)
      check_top_level(module, [&](Frame& frame) {
        Operand value{read_exported(frame, name), name.span};
        Number number = strong(frame, expect_number(frame, value, "an exported constant"));
        constants.push_back({std::string(name.text), name.span, number.type, *frame.function.bits(number.id),
                             units::si_unit(frame.units().dimension(number.unit))});
      });
  }

  Checker& checker_;
  const Options& options_;
  const syntax::File& file_;
  bool has_imports_ = false;
  std::vector<Doubt> doubts_;
  std::map<Span, Span> written_lets_;  // from a let's name to a later write
};

}  // namespace

Result check_model(const std::string& path, const Options& options, Sources& sources, Diagnostics& diagnostics) {
  Checker checker(options, sources, diagnostics);
  try {
    const syntax::File* file = parse_file(checker, path, read_limited(path, limits::source_bytes, "64 MiB", {}));
    llvm::SmallString<128> identity;
    if (!llvm::sys::fs::real_path(path, identity)) checker.modules[identity].is_loading = true;
    if (file) ModelChecker(checker, *file).run();
  } catch (ModelError& mistake) {
    diagnostics.report(std::move(mistake.diagnostic));
  }
  return std::move(checker.result);
}

}  // namespace scalyc::check
