#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scalyc::emit_c {

// In the order in which they are written.
enum class Section : uint8_t { Includes, Types, Helpers, Tables, Prototypes, Functions };

// The definitions of a C file. One that several variants need is written once, under a condition that names them.
class TranslationUnit {
 public:
  // What is added from now on belongs to the variant for this many lanes.
  void begin_variant(unsigned lanes);

  void add(Section section, std::string text);
  // Adds the text that `define` gives for a name made from `stem`, and returns that name. Definitions that differ
  // only in their names become one.
  std::string add_named(Section section, const std::string& stem,
                        llvm::function_ref<std::string(std::string_view name)> define);
  std::string unique_name(const std::string& stem);

  std::string text() const;

 private:
  // Lane counts are powers of two, so their sum is a set.
  using LaneSet = unsigned;

  struct Definition {
    Section section;
    std::string text;
    LaneSet users = 0;
  };

  std::vector<Definition> definitions_;
  llvm::StringMap<size_t> positions_;           // by text
  llvm::StringMap<std::string> names_by_text_;  // by the text that a definition has with no name
  llvm::StringMap<unsigned> repeats_;           // of each name given out
  LaneSet current_ = 0;
  LaneSet all_ = 0;
};

}  // namespace scalyc::emit_c
