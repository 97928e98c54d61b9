// The GNU vector operations that need more than an operator. They are macros because passing a vector that is wider
// than the target's to a function draws a note from GCC that no pragma silences. Each method returns a macro's name.
#pragma once

#include <string>

#include "vocabulary.h"

namespace scalyc::emit_c {

int64_t vector_bytes(ir::Type type);

class VectorMacros {
 public:
  explicit VectorMacros(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  std::string splat(ir::Type type);      // (x)
  std::string load(ir::Type type);       // (address)
  std::string store(ir::Type type);      // (address, x)
  std::string select(ir::Type type);     // (mask, a, b)
  std::string abs(ir::Type type);        // (x)
  std::string copy_sign(ir::Type type);  // (x, sign)
  std::string sqrt(ir::Type type);       // (x)
  std::string any(ir::Type mask);        // (mask)

  std::string convert(ir::Type from, ir::Type to);  // (x)
  std::string shuffle(ir::Type result);             // (a, b, a lane for each of the result's)
  std::string join(ir::Type result);                // (low half, high half)
  std::string part(ir::Type whole, ir::Type part);  // (x, which part)

 private:
  // One way to define a macro, and the preprocessor's condition for it.
  struct Form {
    std::string condition;
    std::string body;
  };
  using Forms = llvm::SmallVector<Form, 2>;

  // Defines the macro as the first of `forms` whose condition holds, or else as `body`.
  std::string macro(ir::Type type, std::string_view name, std::string_view parameters, std::string_view body,
                    const Forms& forms = {});
  std::string in_memory(ir::Type type);
  // The name of the vector of `scalar`s that has this many bytes, for the casts around a builtin.
  std::string sized(ir::Scalar scalar, int64_t bytes);

  Vocabulary& vocabulary_;
};

}  // namespace scalyc::emit_c
