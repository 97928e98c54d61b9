#include "scalyc/emit_llvm/link.h"

#include <fmt/core.h>
#include <link.h>
#include <lld/Common/Driver.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Triple.h>

#include <fstream>

#include "libraries.h"
#include "scalyc/support/diagnostics.h"
#include "scalyc/support/files.h"
#include "standalone_runtime.h"

LLD_HAS_DRIVER(elf)

// For link-time optimisation, which we never ask of it, lld refers to every target. It and Clang refer to Polly.
// Empty definitions keep those that we have no other use for out of the binary.
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): LLVM's names
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {.RegisterPassBuilderCallbacks = [](llvm::PassBuilder&) {}};
}
extern "C" {
#define OMIT(Name)                           \
  void LLVMInitialize##Name##TargetInfo() {} \
  void LLVMInitialize##Name##Target() {}     \
  void LLVMInitialize##Name##TargetMC() {}   \
  void LLVMInitialize##Name##AsmParser() {}  \
  void LLVMInitialize##Name##AsmPrinter() {}
#include "omitted_targets.def"
#undef OMIT
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

namespace scalyc::emit_llvm {
namespace {

// lld reads and writes only files.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (std::error_code problem = llvm::sys::fs::createUniqueDirectory("scalyc", path_))
      throw FileError("cannot make a temporary folder: " + problem.message());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::ignore = llvm::sys::fs::remove_directories(path_); }

  std::string path(std::string_view name) const { return fmt::format("{}/{}", std::string_view(path_.str()), name); }

  std::string add(std::string_view name, std::string_view bytes) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!(file << bytes).flush()) throw FileError(fmt::format("cannot write '{}'", path(name)));
    return path(name);
  }

 private:
  llvm::SmallString<128> path_;
};

// The one that started this process.
std::string dynamic_linker() {
  std::string path;
  auto read_first = [](dl_phdr_info* program, size_t, void* result) {
    for (const auto& segment : llvm::ArrayRef(program->dlpi_phdr, program->dlpi_phnum))
      if (segment.p_type == PT_INTERP)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
        *static_cast<std::string*>(result) = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
    return 1;
  };
  dl_iterate_phdr(read_first, &path);
  return path;
}

std::string link(std::string_view object, const Target& target, std::vector<std::string> arguments) {
  ScratchFolder scratch;
  std::string output = scratch.path("output");
  arguments.insert(arguments.begin(), {"ld.lld", "--threads=1", "--gc-sections", "--exclude-libs=ALL", "-znow", "-o",
                                       output, scratch.add("model.o", object)});
  if (target.shares_host_system) {
    arguments.insert(arguments.end(), {scratch.add("host.a", standalone_runtime()), "--as-needed"});
    llvm::append_range(arguments, load_libraries(object));
  }
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(pointers, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0) {
    if (messages.find(output) != std::string::npos) throw FileError(messages);
    llvm::StringRef undefined = llvm::StringRef(messages).split("undefined symbol: ").second.split('\n').first;
    if (!undefined.empty()) fail_undefined(undefined);
    throw CompilerBug(messages);
  }
  return read_file(output, UINT64_MAX).value_or("");
}

}  // namespace

std::string make_archive(std::string_view object, std::string_view member_name) {
  llvm::NewArchiveMember member({object, member_name});
  auto archive =
      llvm::writeArchiveToBuffer(member, llvm::SymtabWritingMode::NormalSymtab, member.detectKindFromObject(),
                                 /*Deterministic=*/true, /*Thin=*/false);
  if (!archive) throw CompilerBug("archive: " + toString(archive.takeError()));
  return (*archive)->getBuffer().str();
}

std::string link_shared_library(std::string_view object, const Target& target) {
  if (!llvm::Triple(target.triple).isOSLinux())
    throw TargetError(fmt::format("a shared library is for Linux, not for {}; write an object instead", target.triple));
  // With its default entry, lld would take the start code from the runtime.
  return link(object, target, {"--shared", "--entry=0", "-Bsymbolic"});
}

std::string link_executable(std::string_view object, const Target& target) {
  if (!target.shares_host_system)
    throw TargetError(fmt::format("an executable is for this kind of machine, not for {}", target.triple));
  return link(object, target, {"--pie", "--dynamic-linker", dynamic_linker()});
}

}  // namespace scalyc::emit_llvm
