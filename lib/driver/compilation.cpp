#include "scalyc/driver/compilation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "double_arithmetic.h"
#include "scalyc/emit_llvm/link.h"
#include "scalyc/emit_llvm/ptx.h"
#include "scalyc/ir/host.h"
#include "scalyc/ir/verify.h"

namespace scalyc::driver {
namespace {

constexpr int64_t bare_metal_frame_budget = 1024;
constexpr unsigned widest_vector_bytes = 64;

passes::Options choose_pass_options(const Options& options, const emit_llvm::Target& target, const Sources& sources) {
  passes::Options chosen{.sources = &sources,
                         .largest_size = target.address_bits == 32 ? INT32_MAX : limits::named_size,

                         .has_heap = !target.is_bare_metal,
                         .keeps_prints = options.printf_name != "none",
                         .has_threads = !target.is_bare_metal,
                         .takes_reciprocals = options.takes_reciprocals,
                         .libm = options.libm,
                         .libmvec_bytes = target.libmvec_bytes};
  if (options.libm == passes::Libm::Glibc && target.libmvec_bytes == 0)
    throw UsageError(fmt::format("--vector-libm glibc is for x86-64 with glibc, not for {}", target.triple));
  if (target.is_bare_metal) {
    chosen.effort = passes::Effort::Size;
    chosen.frame_budget = bare_metal_frame_budget;
  }
  chosen.effort = options.effort.value_or(chosen.effort);
  chosen.frame_budget = options.frame_budget.value_or(chosen.frame_budget);
  if (options.lanes) {
    chosen.lanes = *options.lanes;
  } else if (chosen.effort == passes::Effort::Speed && target.vector_bytes > 0) {
    chosen.lanes = target.vector_bytes / sizeof(double);
    chosen.lanes_count_doubles = true;
  }
  return chosen;
}

}  // namespace

std::string program_symbol(size_t index) {
  return std::string(emit_llvm::program_symbol) + (index == 0 ? "" : std::to_string(index));
}

Compilation::Compilation(const Options& options)
    : options_(options),
      log_(options.messages),
      target_(emit_llvm::select_target(options.cpu, options.triple, options.floats)),
      importer_(target_, options.model.import_folders),
      pass_options_(choose_pass_options(options, target_, sources_)) {
  if (options.gpu_arch != Options().gpu_arch) emit_llvm::require_gpu_arch(options.gpu_arch);
  log_.note(fmt::format("target {}, CPU {}, lanes {}, frame budget {}", target_.triple, target_.cpu,
                        pass_options_.lanes, pass_options_.frame_budget));
  log_.finished("select-target");
}

void Compilation::check(check::Goal goal) {
  check::Options wanted = options_.model;
  wanted.goal = goal;
  wanted.column_major_matrices = options_.style.has_casadi_queries;
  wanted.lanes = pass_options_.lanes;
  wanted.c_reader = &importer_;
  wanted.remarks = pass_options_.remarks;
  diagnostics_ = {};
  guard([&] { checked_ = check::check_model(options_.path, wanted, sources_, diagnostics_); });
  for (const check::Result::Input& input : inputs())
    if (input.contents) log_.note("read " + input.path);
  export_symbols_.clear();
  for (const ir::Export& exported : module().exports) export_symbols_.push_back("scaly_export_" + exported.name);
  after_pass("check", module());
}

void Compilation::check_for_display() {
  PassObserver observer = std::exchange(observer_, {});
  try {
    check(check::Goal::Library);
  } catch (const UsageError&) {
    checked_ = {};  // A chosen name is no export. Any other mistake comes up again below.
  }
  if (module().exports.empty()) check(check::Goal::Diagnose);
  observer_ = std::move(observer);
  if (observer_) observer_("check", module());
}

interface::Interface Compilation::describe_interface() {
  interface::Interface described;
  guard([&] { described = interface::describe(module(), options_.style); });
  for (interface::Entry& entry : described.entries) entry.has_device_entry &= pass_options_.has_threads;
  std::ranges::transform(described.entries, export_symbols_.begin(), &interface::Entry::name);
  return described;
}

void Compilation::optimise() {
  guard([&] { driver::optimise(module(), pass_options_, std::bind_front(&Compilation::after_pass, this)); });
  if (options_.forbids_doubles || target_.fpu_bits == 32) guard([&] { report_doubles(); });
  if (module().kernels.empty()) return;
  ir::Module kernels;
  guard([&] { kernels = lower_kernels(module()); });
  module().tables[module().ptx].bytes = emit_llvm::compile_kernels(kernels, options_.gpu_arch) + '\0';
  log_.finished("compile-kernels");
}

void Compilation::report_doubles() {
  std::vector<Span> places = find_double_arithmetic(module(), sources_);
  if (places.empty()) return;
  std::string hint = options_.model.float_type == ir::Scalar::F64 ? "--float f32 makes every Float an f32" : "";
  if (options_.forbids_doubles) {
    for (Span place : places)
      diagnostics_.report(
          error(ErrorKind::Type, place, "this is f64 arithmetic, which --no-double forbids").hint(hint));
    return;
  }
  diagnostics_.report(
      warning(places.front(), "this is f64 arithmetic, which this FPU lacks, so it runs in software")
          .hint(hint)
          .hint(places.size() > 1 ? fmt::format("--no-double shows all {} such lines", places.size()) : ""));
}

void Compilation::lower() { lower(module(), pass_options_); }

ir::Module Compilation::lower_copy(unsigned lanes) {
  passes::Options exact = pass_options_;
  exact.lanes = lanes;
  exact.lanes_count_doubles = false;
  ir::Module copy = module();
  // The C compiler's flags decide which registers there are, unless the options have chosen both.
  if (!options_.lanes || options_.cpu == "generic") exact.libmvec_bytes = widest_vector_bytes;
  lower(copy, exact);
  module().failures = copy.failures;
  return copy;
}

void Compilation::lower(ir::Module& module, const passes::Options& options) {
  guard([&] { driver::lower(module, options, std::bind_front(&Compilation::after_pass, this)); });
  for (size_t i = 0; i < module.exports.size(); ++i) module[module.exports[i].function].name = export_symbols_[i];
  for (size_t i = 0; i < module.programs.size(); ++i) module[module.programs[i].function].name = program_symbol(i);
}

emit_llvm::Code Compilation::generate(emit_llvm::Format format, std::vector<interface::Companion> companions) {
  llvm::append_range(companions, importer_.companions({&module()}, /*for_source=*/false));
  emit_llvm::Extras extras{.lines = options_.has_line_tables ? &sources_ : nullptr,
                           .may_call_libm = options_.libm != passes::Libm::Builtin};
  for (const interface::Companion& companion : companions) {
    try {
      extras.bitcodes.push_back(import_c::compile(companion, target_, effort()));
    } catch (const check::CError& problem) {
      reject(error(ErrorKind::Import, {}, problem.what()));
    }
    llvm::append_range(extras.exposed, companion.exposes);
  }
  if (!companions.empty()) log_.finished("compile-c");
  return emit_llvm::compile(module(), target_, effort(), format, extras, std::bind_front(&Log::finished, &log_));
}

void Compilation::require_interpretable() {
  for (ir::FunctionId id : module().reachable())
    module()[id].walk([&](const ir::Instruction& instruction) {
      const ir::Function* callee = instruction.op == ir::Op::Call ? &module()[instruction.callee()] : nullptr;
      if (callee != nullptr && callee->linkage == ir::Linkage::External && !ir::find_host(*callee))
        reject(error(ErrorKind::Import, module().span_of(instruction), "the interpreter cannot call C")
                   .hint("leave out --engine interp"));
    });
}

std::string Compilation::compile_to_run(llvm::function_ref<void()> after_lowering) {
  if (!target_.runs_here)
    throw UsageError(fmt::format("this machine cannot run code for {} on {}", target_.cpu, target_.triple));
  optimise();
  lower();
  if (after_lowering) after_lowering();
  return generate(emit_llvm::Format::Object).bytes;
}

std::string Compilation::accept() {
  bool has_warnings = std::ranges::count(diagnostics_.all(), Severity::Warning, &Diagnostic::severity) > 0;
  std::string shown = show_messages();
  if (!has_warnings || !options_.messages.warnings_are_errors) return shown;
  if (!options_.messages.is_json) std::fputs("scalyc: error: --werror makes warnings errors\n", stderr);
  throw Rejected();
}

void Compilation::reject(Diagnostic diagnostic) {
  diagnostics_.report(std::move(diagnostic));
  stop();
}

void Compilation::stop() const {
  show_messages();
  throw Rejected();
}

void Compilation::guard(llvm::function_ref<void()> step) {
  try {
    step();
  } catch (const ModelError& mistake) {
    reject(mistake.diagnostic);
  }
  if (diagnostics_.has_errors()) stop();
}

void Compilation::after_pass(std::string_view name, const ir::Module& module) {
  log_.finished(name);
  if (observer_) observer_(name, module);
  if (!verifies_ir_) return;
  try {
    ir::verify(module);
  } catch (const CompilerBug& bug) {
    throw CompilerBug(fmt::format("after {}: {}", name, bug.what()));
  }
}

std::string Compilation::show_messages() const {
  const MessageOptions& style = options_.messages;
  Diagnostics shown;
  for (const Diagnostic& diagnostic : diagnostics_.all()) {
    bool is_fatal = diagnostic.severity == Severity::Error ||
                    (diagnostic.severity == Severity::Warning && style.warnings_are_errors);
    if (is_fatal || !style.is_quiet) shown.report(diagnostic);
  }
  std::string text = style.is_json ? render_json(shown, sources_) : render_text(shown, sources_, style.has_color);
  log_.clear_progress();
  std::fputs(text.c_str(), stderr);
  return text;
}

}  // namespace scalyc::driver
