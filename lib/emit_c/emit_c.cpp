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
  std::string text = interface::recipe_comment(options.recipe) + preamble(variants, !options.companions.empty());
  for (const interface::Companion& companion : options.companions)
    if (!companion.before.empty()) text += '\n' + companion.before;
  text += unit.text();
  for (const interface::Companion& companion : options.companions)
    if (!companion.after.empty()) text += '\n' + companion.after;
  return text;
}

}  // namespace scalyc::emit_c
