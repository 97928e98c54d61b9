#include "translation_unit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/iterator.h>

#include <algorithm>

namespace scalyc::emit_c {
namespace {

std::string lanes_condition(unsigned lane_set) {
  std::vector<std::string> tests;
  for (unsigned lanes = 1; lanes <= lane_set; lanes *= 2)
    if ((lane_set & lanes) != 0) tests.push_back(fmt::format("SCALY_LANES == {}", lanes));
  return fmt::format("#if {}\n", fmt::join(tests, " || "));
}

}  // namespace

void TranslationUnit::begin_variant(unsigned lanes) {
  current_ = lanes;
  all_ |= lanes;
}

void TranslationUnit::add(Section section, std::string text) {
  auto [position, is_new] = positions_.try_emplace(text, definitions_.size());
  if (is_new) definitions_.push_back({section, std::move(text)});
  definitions_[position->second].users |= current_;
}

std::string TranslationUnit::add_named(Section section, const std::string& stem,
                                       llvm::function_ref<std::string(std::string_view name)> define) {
  std::string& name = names_by_text_[define("")];
  if (name.empty()) name = unique_name(stem);
  add(section, define(name));
  return name;
}

std::string TranslationUnit::unique_name(const std::string& stem) {
  std::string name = stem;
  while (!repeats_.try_emplace(name, 1).second) name = fmt::format("{}_{}", stem, ++repeats_[stem]);
  return name;
}

std::string TranslationUnit::text() const {
  // Within a section they stay in the order of adding, in which each follows what it uses.
  auto ordered = llvm::to_vector(llvm::make_pointer_range(definitions_));
  std::ranges::sort(ordered, {},
                    [](const Definition* definition) { return std::pair(definition->section, definition); });
  std::string text;
  const Definition* previous = nullptr;
  for (const Definition* definition : ordered) {
    LaneSet open = previous != nullptr ? previous->users : all_;
    if (definition->users != open && open != all_) text += "#endif\n";
    if (previous == nullptr || previous->section != definition->section || definition->section == Section::Functions)
      text += '\n';
    if (definition->users != open && definition->users != all_) text += lanes_condition(definition->users);
    text += definition->text;
    previous = definition;
  }
  return previous != nullptr && previous->users != all_ ? text + "#endif\n" : text;
}

}  // namespace scalyc::emit_c
