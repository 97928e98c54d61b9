#include "scalyc/driver/outputs.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "scalyc/emit_llvm/link.h"
#include "scalyc/interface/c_header.h"
#include "scalyc/support/text.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;
using emit_llvm::Format;
using interface::CompiledExport;
using Kind = Output::Kind;

// A library's code, and what its header must say of each export.
struct Library {
  std::string bytes;
  std::vector<CompiledExport> exports;
};

interface::Recipe make_recipe(const Compilation& compilation, const Output& output) {
  const Options& options = compilation.options();
  interface::Recipe recipe{.model = fs::path(options.path).filename(),
                           .options = fmt::to_string(fmt::join(options.spelled(), " ")),
                           .link_flags = {"-lm"}};
  if (output.kind != Kind::CSource) return recipe;
  std::vector<std::string> flags = emit_llvm::c_compiler_flags(options.cpu, compilation.target());
  flags.insert(flags.begin(), compilation.effort() == passes::Effort::Size ? "-Os" : "-O3");
  for (const char* compiler : {"gcc", "clang"})
    recipe.commands.push_back(
        fmt::format("{} {} -fno-math-errno -c {}", compiler, fmt::join(flags, " "), output.path.filename().string()));
  return recipe;
}

// Lowering removes the checks, so their failures are listed before it.
std::vector<CompiledExport> list_failures(const ir::Module& optimised) {
  std::vector<CompiledExport> exports;
  exports.reserve(optimised.exports.size());
  for (const ir::Export& exported : optimised.exports)
    exports.push_back({.failures = optimised.failures_of(exported.function)});
  return exports;
}

std::vector<unsigned> lane_counts_for_c(const Compilation& compilation) {
  if (std::optional<unsigned> lanes = compilation.options().lanes) return {*lanes};
  if (compilation.effort() != passes::Effort::Speed) return {1};
  return {1, 2, 4, 8};
}

Library make_c_source(Compilation& compilation, const interface::Recipe& recipe) {
  Library library{.exports = list_failures(compilation.module())};
  std::deque<ir::Module> modules;
  std::vector<emit_c::Variant> variants;
  for (unsigned lanes : lane_counts_for_c(compilation)) {
    const ir::Module& lowered = modules.emplace_back(compilation.lower_copy(lanes));
    variants.push_back({lanes, &lowered});
    for (auto [largest, exported] : llvm::zip_equal(library.exports, lowered.exports)) {
      largest.workspace_bytes = std::max(largest.workspace_bytes, exported.workspace_bytes);
      interface::Frame frame = interface::estimate_frame(exported.frame_array_bytes);
      if (frame.bytes >= largest.frame.bytes) largest.frame = frame;
    }
  }
  library.bytes = emit_c::emit(variants, {compilation.options().dialect, recipe, &compilation.sources()});
  compilation.log().finished("emit-c");
  return library;
}

Library make_binary(Compilation& compilation, const Output& output) {
  Library library{.exports = list_failures(compilation.module())};
  compilation.lower();
  emit_llvm::Code code = compilation.generate(Format::Object);
  for (auto [index, compiled] : llvm::enumerate(library.exports)) {
    compiled.workspace_bytes = compilation.module().exports[index].workspace_bytes;
    compiled.frame = code.frames.at(compilation.export_symbol(index));
  }
  if (output.kind == Kind::Archive) {
    library.bytes = emit_llvm::make_archive(code.bytes, output.path.stem().string() + ".o");
  } else if (output.kind == Kind::SharedLibrary) {
    library.bytes = emit_llvm::link_shared_library(code.bytes, compilation.target());
  } else {
    library.bytes = std::move(code.bytes);
  }
  return library;
}

std::vector<OutputFile> make_library(Compilation& compilation, const Output& output) {
  compilation.check(check::Goal::Library);
  if (compilation.module().exports.empty())
    compilation.reject(error(ErrorKind::Export, {}, printable(compilation.options().path) + " exports no function")
                           .hint("write `export fn`, or build the program with --emit exe"));
  interface::Interface interface = compilation.describe_interface();
  compilation.optimise();
  if (output.kind == Kind::Assembly || output.kind == Kind::LlvmIr) {
    compilation.lower();
    return {
        {output.path, compilation.generate(output.kind == Kind::Assembly ? Format::Assembly : Format::LlvmIr).bytes}};
  }

  interface::Recipe recipe = make_recipe(compilation, output);
  Library library =
      output.kind == Kind::CSource ? make_c_source(compilation, recipe) : make_binary(compilation, output);
  std::string header = c_header(interface, library.exports, compilation.module(), compilation.sources(), recipe);
  FileMode mode = output.kind == Kind::SharedLibrary ? FileMode::Executable : FileMode::Plain;
  return {{output.path, std::move(library.bytes), mode}, {fs::path(output.path).replace_extension(".h"), header}};
}

OutputFile make_executable(Compilation& compilation, const Output& output) {
  if (!compilation.options().model.chosen.empty())
    throw UsageError("an executable is the whole program: name no export with --emit exe");
  compilation.check(check::Goal::Program);
  compilation.optimise();
  compilation.lower();
  std::string object = compilation.generate(Format::Object).bytes;
  return {output.path, emit_llvm::link_executable(object, compilation.target()), FileMode::Executable};
}

void refuse_to_overwrite_inputs(const Compilation& compilation, llvm::ArrayRef<OutputFile> files) {
  for (const OutputFile& file : files) {
    for (const check::Result::Input& input : compilation.inputs()) {
      std::error_code either_is_missing;
      if (fs::equivalent(file.path, input.path, either_is_missing))
        throw UsageError(fmt::format("the output '{}' is a file that the model is made from", file.path.string()));
    }
  }
}

}  // namespace

Output choose_output(const fs::path& path, bool is_executable, const Options& options) {
  std::error_code is_missing;
  if (!path.empty() && (!path.has_filename() || fs::is_directory(path, is_missing))) {
    const std::vector<std::string>& chosen = options.model.chosen;
    std::string stem = chosen.size() == 1 ? chosen.front() : fs::path(options.path).stem().string();
    return is_executable ? Output{Kind::Executable, path / stem} : Output{Kind::CSource, path / (stem + ".c")};
  }
  if (is_executable) return {Kind::Executable, path};
  std::string extension = path.extension();
  auto kind = llvm::StringSwitch<std::optional<Kind>>(extension)
                  .Case(".c", Kind::CSource)
                  .Case(".o", Kind::Object)
                  .Case(".a", Kind::Archive)
                  .Case(".so", Kind::SharedLibrary)
                  .Case(".s", Kind::Assembly)
                  .Case(".ll", Kind::LlvmIr)
                  .Default(std::nullopt);
  if (!kind)
    throw UsageError(
        fmt::format("cannot tell what to write to '{}': end it in /, .c, .o, .a, .so, .s or .ll, or add --emit exe",
                    path.string()));
  return {*kind, path};
}

std::vector<OutputFile> make_output(Compilation& compilation, const Output& output) {
  std::vector<OutputFile> files = output.kind == Kind::Executable ? std::vector{make_executable(compilation, output)}
                                                                  : make_library(compilation, output);
  compilation.log().finished("package");
  refuse_to_overwrite_inputs(compilation, files);
  return files;
}

}  // namespace scalyc::driver
