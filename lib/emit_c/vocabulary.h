#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringSet.h>

#include <string>
#include <string_view>

#include "scalyc/emit_c/emit_c.h"
#include "translation_unit.h"

namespace scalyc::emit_c {

// The signed integers with the type's width and lanes.
ir::Type integers_like(ir::Type type);

// The types, literals and helpers that one variant's code is written with. Each is defined when it is first asked for.
class Vocabulary {
 public:
  Vocabulary(TranslationUnit& unit, Dialect dialect) : unit_(unit), dialect_(dialect) {}

  Dialect dialect() const { return dialect_; }

  std::string type(ir::Type type, bool points_to_const = false);
  std::string unsigned_type(ir::Type type);
  // A struct with the fields r0, r1 and so on.
  std::string tuple_type(llvm::ArrayRef<ir::Type> types);
  std::string literal(ir::Scalar scalar, ir::Bits bits);

  // Returns a name such as scaly_f64x8_abs, which `definition` defines. In that text `$name` stands for the name, `$T`
  // for the type, `$E` for its element, `$I` and `$U` for the signed and unsigned integers like it, `$max` and `$min`
  // for the ends of those signed integers, `$f` for the suffix of its maths functions, and `$memcpy` for memcpy.
  std::string helper(ir::Type type, std::string_view name, std::string_view definition);
  // Defines something that does not depend on a type, and returns its name.
  std::string helper(std::string_view name, std::string_view definition);
  void include(std::string_view header);

 private:
  std::string expand(std::string_view definition, const std::string& name, ir::Type type);
  std::string placeholder_value(std::string_view placeholder, ir::Type type);
  std::string vector_type(const std::string& name, std::string_view element, ir::Type type);

  TranslationUnit& unit_;
  Dialect dialect_;
  llvm::StringSet<> defined_;
};

}  // namespace scalyc::emit_c
