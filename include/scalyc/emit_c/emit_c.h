// Lowered IR as C source, which needs no header of its own.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>

#include "scalyc/interface/companion.h"
#include "scalyc/interface/interface.h"
#include "scalyc/interface/recipe.h"
#include "scalyc/ir/module.h"
#include "scalyc/support/source.h"

namespace scalyc::emit_c {

enum class Dialect : uint8_t {
  Gnu,  // with the vector extensions of GCC and Clang
  C,    // plain C99
};

// The model, lowered for one lane count. Its entries have their C names.
struct Variant {
  unsigned lanes = 1;
  const ir::Module* module = nullptr;
};

struct Options {
  Dialect dialect = Dialect::Gnu;
  interface::Recipe recipe;
  const Sources* sources = nullptr;          // for comments that give the model's lines; may be null
  bool marks_lines = false;                  // with #line, so that a debugger shows the model
  llvm::ArrayRef<interface::Entry> entries;  // those that are missing are pointer entries
  llvm::ArrayRef<interface::Companion> companions;
};

// Takes one variant, or those for 1, 2, 4 and 8 lanes in that order, among which the macro SCALY_LANES chooses.
std::string emit(llvm::ArrayRef<Variant> variants, const Options& options);

}  // namespace scalyc::emit_c
