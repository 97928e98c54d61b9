// Builds emitted C with the compilers that users have, and loads it.
#pragma once

#include <llvm/Support/FileUtilities.h>

#include <string>
#include <string_view>
#include <vector>

#include "scalyc/emit_c/emit_c.h"

namespace scalyc::emit_c {

struct Toolchain {
  std::string name;
  std::string command;
  Dialect dialect = Dialect::Gnu;
};

// An entry in the IR's text form, in which %arg, %res and %w are at hand. It returns 0 after `body`.
std::string entry_text(std::string_view name, std::string_view body, std::string_view element = "uint8");

std::string emit_text(std::string_view ir_text, Dialect dialect = Dialect::Gnu);

// What the compiler prints for the source, under every warning that emitted C must pass; empty if all is well.
std::string compile(const std::string& source, const std::string& command, std::string_view output = "/dev/null");

class Library {
 public:
  // Throws std::runtime_error if the compiler prints anything.
  Library(const std::string& source, const Toolchain& toolchain);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  int call(const std::string& entry, std::vector<const void*> inputs, std::vector<void*> outputs,
           void* workspace = nullptr) const;

 private:
  llvm::FileRemover remover_;
  void* handle_ = nullptr;
};

}  // namespace scalyc::emit_c
