#include "scalyc/support/text.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace scalyc {

Character first_character(std::string_view text) {
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const auto* next = begin;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &code, llvm::strictConversion) != llvm::conversionOK)
    return {.code = *begin};
  return {.code = code, .bytes = static_cast<unsigned>(next - begin), .is_valid = true};
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string printable(std::string_view text, size_t limit) {
  std::string shown;
  for (size_t count = 0; !text.empty(); ++count) {
    if (count == limit) return shown + "...";
    Character character = first_character(text);
    bool is_safe = character.is_valid &&
                   (character.code == '\t' || llvm::sys::unicode::isPrintable(static_cast<int>(character.code)));
    shown += is_safe ? text.substr(0, character.bytes) : "\uFFFD";
    text.remove_prefix(character.bytes);
  }
  return shown;
}

}  // namespace scalyc
