// C for the target, by way of Clang: the files that `use c` names, and the companions of an object.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "scalyc/check/c_file.h"
#include "scalyc/emit_llvm/target.h"
#include "scalyc/interface/companion.h"
#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace scalyc::import_c {

// Something with external linkage that a source file defines.
struct Definition {
  std::string name;
  std::string prototype;  // of a function whose types need no header of the user's
};

struct Reading {
  check::CFile file;
  std::vector<Definition> definitions;
};

class Importer : public check::CReader {
 public:
  // The target must outlive it.
  Importer(const emit_llvm::Target& target, std::vector<std::string> folders)
      : target_(target), folders_(std::move(folders)) {}

  const check::CFile& read(const std::string& name, const std::string& folder) override;

  // One for each source file that was read, and for each header that a variant of the model calls into. Those for C
  // source hold the text of source files, and keep their names from other modules.
  std::vector<interface::Companion> companions(llvm::ArrayRef<const ir::Module*> variants, bool for_source) const;

 private:
  struct Import : Reading {
    std::string name;
    std::vector<std::string> folders;
  };

  const emit_llvm::Target& target_;
  std::vector<std::string> folders_;
  std::deque<Import> imports_;
};

// LLVM bitcode. Throws check::CError.
std::string compile(const interface::Companion& companion, const emit_llvm::Target& target, passes::Effort effort);

}  // namespace scalyc::import_c
