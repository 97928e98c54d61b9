#include "compiled.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <stdexcept>

#include "scalyc/ir/text.h"
#include "scalyc/ir/verify.h"
#include "scalyc/support/files.h"

namespace scalyc::emit_c {
namespace {

std::string temporary_path(std::string_view extension) {
  llvm::SmallString<128> path;
  if (llvm::sys::fs::createTemporaryFile("scalyc-test", extension, path)) throw std::runtime_error("no temporary file");
  return path.str().str();
}

}  // namespace

std::string entry_text(std::string_view name, std::string_view body, std::string_view element) {
  return fmt::format(
      "fn @{} -> (i32) entry {{ (%arg: *address, %res: *address, %iw: *i32, %w: *{}, %mem: i32)\n{}\nyield 0:i32\n}}\n",
      name, element, body);
}

std::string emit_text(std::string_view ir_text, Dialect dialect) {
  ir::Module module = ir::parse(ir_text);
  ir::verify(module);
  return emit(Variant{.module = &module}, {.dialect = dialect});
}

std::string compile(const std::string& source, const std::string& command, std::string_view output) {
  std::string input = temporary_path("c");
  std::string log = temporary_path("log");
  llvm::FileRemover input_remover(input);
  llvm::FileRemover log_remover(log);
  std::ofstream(input) << source;
  std::string line = fmt::format(
      "{} -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wfloat-equal -Wcast-align -Wvla {} '{}' -o '{}'",
      command, command.find("++") == std::string::npos ? "-Wstrict-prototypes" : "", input, output);
  int status = llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", line}, std::nullopt, {std::nullopt, log, log});
  std::string printed = read_file(log, UINT32_MAX).value_or("").substr(0, 4000);
  return status != 0 && printed.empty() ? "the compiler failed" : printed;
}

Library::Library(const std::string& source, const Toolchain& toolchain) {
  std::string path = temporary_path("so");
  remover_.setFile(path);
  std::string printed = compile(source, toolchain.command + " -shared -fPIC", path);
  if (!printed.empty()) throw std::runtime_error(printed);
  handle_ = dlopen(path.c_str(), RTLD_NOW);
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

Library::~Library() { dlclose(handle_); }

int Library::call(const std::string& entry, std::vector<const void*> inputs, std::vector<void*> outputs,
                  void* workspace) const {
  auto* function = reinterpret_cast<int (*)(const void**, void**, int*, void*, int)>(dlsym(handle_, entry.c_str()));
  if (function == nullptr) throw std::runtime_error(dlerror());
  return function(inputs.data(), outputs.data(), nullptr, workspace, 0);
}

}  // namespace scalyc::emit_c
