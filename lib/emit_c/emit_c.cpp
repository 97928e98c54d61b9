#include "scalyc/emit_c/emit_c.h"

#include "module_emitter.h"
#include "preamble.h"
#include "translation_unit.h"

namespace scalyc::emit_c {

std::string emit(llvm::ArrayRef<Variant> variants, const Options& options) {
  TranslationUnit unit;
  for (const Variant& variant : variants) {
    unit.begin_variant(variant.lanes);
    ModuleEmitter(*variant.module, unit, options).run();
  }
  return interface::recipe_comment(options.recipe) + preamble(variants) + unit.text();
}

}  // namespace scalyc::emit_c
