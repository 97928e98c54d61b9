// One model on its way through the compiler. Each verb takes the steps that it needs, in the order in which they stand.
#pragma once

#include <string>
#include <vector>

#include "scalyc/check/check.h"
#include "scalyc/driver/log.h"
#include "scalyc/driver/options.h"
#include "scalyc/driver/pipeline.h"
#include "scalyc/emit_llvm/compile.h"
#include "scalyc/import_c/importer.h"
#include "scalyc/interface/interface.h"

namespace scalyc::driver {

// Thrown by a step that finds the model wrong, once it has shown the messages.
struct Rejected : std::exception {};

class Compilation {
 public:
  // The options must outlive it.
  explicit Compilation(const Options& options);

  // Sees the module after "check" and after each pass.
  void observe(PassObserver observer) { observer_ = std::move(observer); }

  void collect_remarks(Remarks& remarks) { pass_options_.remarks = &remarks; }

  void check(check::Goal goal);
  // For reading the code: the exports if there are any that fit the chosen names, else all that the file has.
  void check_for_display();
  // Gives the exports their C names. Without this step their entries get names that clash with none.
  interface::Interface describe_interface();
  void optimise();
  // For the target's lanes, unless the options give a count.
  void lower();
  // The module learns of the copy's failures.
  ir::Module lower_copy(unsigned lanes);
  // The code also holds the C that the model uses, and these companions.
  emit_llvm::Code generate(emit_llvm::Format format, std::vector<interface::Companion> companions = {});
  // The three steps before, for a target that this machine can run.
  std::string compile_to_run(llvm::function_ref<void()> after_lowering = {});
  // Throws unless the interpreter can run all that the checked module calls.
  void require_interpretable();
  // Shows the warnings and notes, and gives the text that it showed.
  std::string accept();

  [[noreturn]] void reject(Diagnostic diagnostic);

  const Options& options() const { return options_; }
  const emit_llvm::Target& target() const { return target_; }
  passes::Effort effort() const { return pass_options_.effort; }
  const Sources& sources() const { return sources_; }
  const std::vector<check::Result::Input>& inputs() const { return checked_.inputs; }
  const ir::Module& module() const { return checked_.module; }
  ir::Module& module() { return checked_.module; }
  const import_c::Importer& importer() const { return importer_; }
  Log& log() { return log_; }

 private:
  [[noreturn]] void stop() const;
  void guard(llvm::function_ref<void()> step);
  void lower(ir::Module& module, const passes::Options& options);
  void report_doubles();
  void after_pass(std::string_view name, const ir::Module& module);
  std::string show_messages() const;

  const Options& options_;
  Log log_;
  emit_llvm::Target target_;
  import_c::Importer importer_;
  Sources sources_;
  passes::Options pass_options_;
  bool verifies_ir_ = is_switched_on("VERIFY_IR");
  PassObserver observer_;
  Diagnostics diagnostics_;
  check::Result checked_;
  std::vector<std::string> export_symbols_;
};

// The entry of one of Module::programs.
std::string program_symbol(size_t index);

}  // namespace scalyc::driver
