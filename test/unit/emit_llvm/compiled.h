#pragma once

#include <string_view>

#include "scalyc/emit_llvm/compile.h"
#include "scalyc/ir/text.h"
#include "scalyc/ir/verify.h"

namespace scalyc::emit_llvm {

inline Code compile_text(std::string_view text, std::string_view cpu = "native", Format format = Format::Object,
                         passes::Effort effort = passes::Effort::Speed) {
  ir::Module module = ir::parse(text);
  ir::verify(module);
  return compile(module, select_target(cpu), effort, format);
}

}  // namespace scalyc::emit_llvm
