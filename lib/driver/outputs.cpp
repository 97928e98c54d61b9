#include "scalyc/driver/outputs.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/xxhash.h>

#include <set>

#include "ptx_listing.h"
#include "runtime_companions.h"
#include "scalyc/emit_llvm/link.h"
#include "scalyc/interface/bindings.h"
#include "scalyc/support/text.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;
using emit_llvm::Format;
using interface::Companion;
using interface::CompiledExport;
using interface::Interface;
using interface::Language;
using Kind = Output::Kind;

// A library's code, and what its header must say of each export.
struct Library {
  std::string bytes;
  std::vector<CompiledExport> exports;
  std::string python_module;
  SizeReport sizes;
};

interface::Recipe make_recipe(const Compilation& compilation, const Output& output) {
  const Options& options = compilation.options();
  interface::Recipe recipe{.model = fs::path(options.path).filename(),
                           .options = fmt::to_string(fmt::join(options.spelled(), " ")),
                           .link_flags = {"-lm"}};
  if (options.libm == passes::Libm::Glibc) recipe.link_flags.insert(recipe.link_flags.begin(), "-lmvec");
  if (options.model.blas) recipe.link_flags.insert(recipe.link_flags.begin(), "-lblas");
  const ir::Module& module = compilation.module();
  if (module.ptx || llvm::any_of(module.functions, std::mem_fn(&ir::Function::is_spread)))
    recipe.link_flags.emplace_back("-pthread");
  if (module.ptx) recipe.link_flags.emplace_back("-ldl");
  if (output.kind != Kind::CSource) return recipe;
  std::vector<std::string> flags = emit_llvm::c_compiler_flags(options.cpu, compilation.target(), options.floats);
  flags.insert(flags.begin(), compilation.effort() == passes::Effort::Size ? "-Os" : "-O3");
  for (const char* compiler : {"gcc", "clang"})
    recipe.commands.push_back(
        fmt::format("{} {} -fno-math-errno -c {}", compiler, fmt::join(flags, " "), output.path.filename().string()));
  return recipe;
}

// The most that any variant needs.
std::vector<CompiledExport> summarise_exports(llvm::ArrayRef<const ir::Module*> variants) {
  std::vector<CompiledExport> exports(variants.front()->exports.size());
  for (const ir::Module* variant : variants) {
    for (auto [largest, exported] : llvm::zip_equal(exports, variant->exports)) {
      largest.workspace_bytes = std::max(largest.workspace_bytes, exported.workspace_bytes);
      interface::Frame frame = interface::estimate_frame(exported.frame_array_bytes);
      if (frame.bytes >= largest.frame.bytes) largest.frame = frame;
      llvm::append_range(largest.failures, exported.failures);
    }
  }
  return exports;
}

std::vector<Companion> companions_of(const Compilation& compilation, const Interface& interface,
                                     llvm::ArrayRef<const ir::Module*> variants, bool for_source) {
  std::vector<Companion> companions =
      runtime_companions(variants, interface, compilation.options(), compilation.target(), for_source);
  if (interface.style.has_casadi_queries) companions.push_back(casadi_queries(interface, summarise_exports(variants)));
  return companions;
}

// A hash of the options and of all that was read.
uint64_t build_number(const Compilation& compilation, const interface::Recipe& recipe) {
  std::string digests = fmt::format("{} {}", recipe.options, fmt::join(compilation.options().model.chosen, ","));
  for (const check::Result::Input& input : compilation.inputs())
    if (input.contents) digests += fmt::format(" {}", llvm::xxh3_64bits(*input.contents));
  return llvm::xxh3_64bits(digests);
}

std::vector<unsigned> lane_counts_for_c(const Compilation& compilation) {
  if (std::optional<unsigned> lanes = compilation.options().lanes) return {*lanes};
  if (compilation.effort() != passes::Effort::Speed) return {1};
  return {1, 2, 4, 8};
}

Library make_c_source(Compilation& compilation, const Interface& interface, const interface::Recipe& recipe) {
  const Options& options = compilation.options();
  if (options.libm == passes::Libm::Glibc && options.dialect == emit_c::Dialect::C)
    throw UsageError("--vector-libm glibc needs the vector types of --dialect gnu");
  std::deque<ir::Module> lowered;
  std::vector<emit_c::Variant> variants;
  std::vector<const ir::Module*> modules;
  for (unsigned lanes : lane_counts_for_c(compilation)) {
    modules.push_back(&lowered.emplace_back(compilation.lower_copy(lanes)));
    variants.push_back({lanes, modules.back()});
  }
  std::vector<Companion> companions = companions_of(compilation, interface, modules, /*for_source=*/true);
  llvm::append_range(companions, compilation.importer().companions(modules, /*for_source=*/true));
  std::string source = emit_c::emit(variants, {options.dialect, recipe, &compilation.sources(), options.has_line_tables,
                                               interface.entries, companions});
  compilation.log().finished("emit-c");
  Library library{std::move(source), summarise_exports(modules)};
  library.sizes = report_sizes(compilation, interface, library.exports, nullptr);
  return library;
}

Library make_binary(Compilation& compilation, const Interface& interface, const interface::Recipe& recipe,
                    const Output& output) {
  const ir::Module& module = compilation.module();
  Library library{.exports = summarise_exports(&module)};
  std::vector<Companion> companions = companions_of(compilation, interface, &module, /*for_source=*/false);
  if (interface.style.language == Language::Python) {
    interface::PythonBinding binding = bind_python(interface, library.exports, module, compilation.sources(), recipe,
                                                   output.path.stem(), build_number(compilation, recipe));
    library.python_module = std::move(binding.module);
    llvm::append_range(companions, binding.companions);
  }
  emit_llvm::Code code = compilation.generate(Format::Object, std::move(companions));
  for (auto [entry, compiled] : llvm::zip_equal(interface.entries, library.exports))
    compiled.frame = code.frames.at(entry.name);
  library.sizes = report_sizes(compilation, interface, library.exports, &code);
  if (output.kind == Kind::Archive) {
    library.bytes = emit_llvm::make_archive(code.bytes, output.path.stem().string() + ".o");
  } else if (output.kind == Kind::SharedLibrary) {
    library.bytes = emit_llvm::link_shared_library(code.bytes, compilation.target());
  } else {
    library.bytes = std::move(code.bytes);
  }
  return library;
}

Build make_library(Compilation& compilation, const Output& output) {
  compilation.check(check::Goal::Library);
  if (compilation.module().exports.empty())
    compilation.reject(error(ErrorKind::Export, {}, printable(compilation.options().path) + " exports no function")
                           .hint("write `export fn`, or build the program with --emit exe"));
  Interface interface = compilation.describe_interface();
  compilation.optimise();
  if (output.kind != Kind::CSource) compilation.lower();
  if (output.kind == Kind::Assembly) return {{{output.path, make_listing(compilation, interface, Format::Assembly)}}};
  if (output.kind == Kind::LlvmIr) return {{{output.path, make_listing(compilation, interface, Format::LlvmIr)}}};

  interface::Recipe recipe = make_recipe(compilation, output);
  Library library = output.kind == Kind::CSource ? make_c_source(compilation, interface, recipe)
                                                 : make_binary(compilation, interface, recipe, output);
  auto beside = [&](const char* extension) { return fs::path(output.path).replace_extension(extension); };
  std::vector<OutputFile> files = {
      {output.path, std::move(library.bytes),
       output.kind == Kind::SharedLibrary ? FileMode::Executable : FileMode::Plain},
      {beside(interface.style.language == Language::Cpp ? ".hpp" : ".h"),
       c_header(interface, library.exports, compilation.module(), compilation.sources(), recipe)}};
  if (!library.python_module.empty()) files.push_back({beside(".py"), std::move(library.python_module)});
  if (output.has_stack_usage) files.push_back({beside(".su"), library.sizes.stack_usage});
  return {std::move(files), std::move(library.sizes)};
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

OutputFile make_ptx(Compilation& compilation, const Output& output) {
  compilation.check_for_display();
  compilation.optimise();
  if (compilation.module().kernels.empty())
    compilation.reject(
        error(ErrorKind::Export, {}, printable(compilation.options().path) + " runs no loop on a GPU")
            .hint("that takes a `parallel for` in a @gpu function; `scalyc explain` says what keeps one off"));
  return {output.path, ptx_listing(compilation.module(), compilation.sources())};
}

void refuse_to_overwrite(const Compilation& compilation, llvm::ArrayRef<OutputFile> files) {
  std::set<fs::path> paths;
  for (const OutputFile& file : files) {
    if (!paths.insert(fs::absolute(file.path).lexically_normal()).second)
      throw UsageError(fmt::format("two outputs would be written to '{}'", file.path.string()));
    for (const check::Result::Input& input : compilation.inputs()) {
      std::error_code either_is_missing;
      if (fs::equivalent(file.path, input.path, either_is_missing))
        throw UsageError(fmt::format("the output '{}' is a file that the model is made from", file.path.string()));
    }
  }
}

Output choose_kind(const fs::path& path, bool is_executable) {
  if (is_executable) return {Kind::Executable, path};
  std::string extension = path.extension();
  auto kind = llvm::StringSwitch<std::optional<Kind>>(extension)
                  .Case(".c", Kind::CSource)
                  .Case(".o", Kind::Object)
                  .Case(".a", Kind::Archive)
                  .Case(".so", Kind::SharedLibrary)
                  .Case(".s", Kind::Assembly)
                  .Case(".ll", Kind::LlvmIr)
                  .Case(".ptx", Kind::Ptx)
                  .Default(std::nullopt);
  if (!kind)
    throw UsageError(fmt::format(
        "cannot tell what to write to '{}': end it in /, .c, .o, .a, .so, .s, .ll or .ptx, or add --emit exe",
        path.string()));
  return {*kind, path};
}

}  // namespace

Output choose_output(const fs::path& path, bool is_executable, const Options& options) {
  bool is_for_python = options.style.language == Language::Python;
  std::error_code is_missing;
  if (!path.empty() && (!path.has_filename() || fs::is_directory(path, is_missing))) {
    const std::vector<std::string>& chosen = options.model.chosen;
    std::string stem = chosen.size() == 1 ? chosen.front() : fs::path(options.path).stem().string();
    return choose_kind(path / (stem + (is_executable ? "" : is_for_python ? ".so" : ".c")), is_executable);
  }
  Output output = choose_kind(path, is_executable);
  if (is_for_python && output.kind != Kind::SharedLibrary)
    throw UsageError("--lang python writes a module beside a shared library: end the output in .so or /");
  return output;
}

std::string make_listing(Compilation& compilation, const Interface& interface, Format format) {
  return compilation.generate(format, companions_of(compilation, interface, &compilation.module(), false)).bytes;
}

Build make_output(Compilation& compilation, const Output& output, const DepfileOptions& depfile) {
  Build build = output.kind == Kind::Executable ? Build{{make_executable(compilation, output)}}
                : output.kind == Kind::Ptx      ? Build{{make_ptx(compilation, output)}}
                                                : make_library(compilation, output);
  compilation.log().finished("package");
  if (depfile.is_wanted || !depfile.path.empty())
    build.files.push_back(make_depfile(depfile, output.path, compilation.inputs()));
  refuse_to_overwrite(compilation, build.files);
  return build;
}

SizeReport measure_library(Compilation& compilation) {
  return make_library(compilation, {Kind::Object, compilation.options().path}).sizes;
}

}  // namespace scalyc::driver
