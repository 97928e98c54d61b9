#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <string>
#include <string_view>
#include <vector>

namespace scalyc::emit_c {

// The statements of one C function: their nesting, and the names of their variables.
class BlockWriter {
 public:
  // Keeps variables from hiding something that the function refers to.
  void reserve(std::string_view name) { reserved_.insert(name); }
  // A name for a variable of the innermost block: "speed_2" for the model's second `speed`, or "v17" with no hint.
  // The number keeps it clear of keywords and macros.
  std::string declare(std::string_view hint);
  void declare_as(const std::string& name) { blocks_.back().push_back(name); }
  void mark_read(std::string_view name) { read_.insert(name); }

  // It goes before each line from now on.
  void set_directive(std::string directive) { directive_ = std::move(directive); }
  void line(std::string_view text);
  // Writes `head {`.
  void open(std::string_view head);
  // Writes `} head {`.
  void reopen(std::string_view head);
  void close();
  // Casts to void each variable of the innermost block that nothing has read, for which compilers would warn.
  void discard_unread();

  std::string take_text() { return std::move(text_); }

 private:
  std::string text_;
  std::string directive_;
  std::vector<std::vector<std::string>> blocks_{1};  // the variables of each open block
  llvm::StringMap<unsigned> counts_;
  llvm::StringSet<> reserved_;
  llvm::StringSet<> read_;
};

}  // namespace scalyc::emit_c
