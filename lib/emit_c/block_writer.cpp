#include "block_writer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "scalyc/interface/c_text.h"

namespace scalyc::emit_c {
namespace {

std::string stem_for(std::string_view hint) {
  std::string identifier = interface::c_identifier(hint);
  llvm::StringRef name = llvm::StringRef(identifier).trim('_');
  bool is_usable = !name.empty() && !llvm::isDigit(name.front()) && !name.starts_with_insensitive("scaly");
  return is_usable ? name.str() + '_' : "v";
}

}  // namespace

std::string BlockWriter::declare(std::string_view hint) {
  std::string stem = stem_for(hint);
  std::string name;
  while (name.empty() || reserved_.contains(name)) name = stem + fmt::to_string(++counts_[stem]);
  declare_as(name);
  return name;
}

void BlockWriter::line(std::string_view text) {
  if (text.empty()) return;
  text_ += directive_;
  text_.append(2 * blocks_.size(), ' ');
  text_ += text;
  text_ += '\n';
}

void BlockWriter::open(std::string_view head) {
  line(fmt::format("{} {{", head));
  blocks_.emplace_back();
}

void BlockWriter::reopen(std::string_view head) {
  discard_unread();
  blocks_.pop_back();
  open(fmt::format("}} {}", head));
}

void BlockWriter::close() {
  discard_unread();
  blocks_.pop_back();
  line("}");
}

void BlockWriter::discard_unread() {
  for (const std::string& name : blocks_.back())
    if (read_.insert(name).second) line(fmt::format("(void){};", name));
}

}  // namespace scalyc::emit_c
