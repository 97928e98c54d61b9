#include "scalyc/support/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "scalyc/support/text.h"

namespace scalyc {
namespace {

constexpr size_t block_bytes = 256;

uint32_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

uint32_t characters_before(const SourceFile& file, size_t offset) {
  size_t block = offset / block_bytes;
  return file.characters_before_block[block] +
         count_characters(std::string_view(file.text).substr(block * block_bytes, offset % block_bytes));
}

// Counts from 1.
uint32_t line_number(const SourceFile& file, uint32_t offset) {
  return std::ranges::upper_bound(file.line_starts, offset) - file.line_starts.begin();
}

void build_indices(SourceFile& file) {
  std::string_view text = file.text;
  file.line_starts.push_back(0);
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1))
    file.line_starts.push_back(end + 1);
  uint32_t characters = 0;
  for (size_t offset = 0; offset <= text.size(); offset += block_bytes) {
    file.characters_before_block.push_back(characters);
    characters += count_characters(text.substr(offset, block_bytes));
  }
}

}  // namespace

FileId Sources::add(std::string path, std::string text, bool is_standard) {
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  SourceFile file{.path = std::move(path), .text = std::move(text), .is_standard = is_standard};
  build_indices(file);
  return files_.add(std::move(file));
}

std::string_view Sources::text(Span span) const {
  if (!span.file) return {};
  return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

Span Sources::line(Span span) const {
  const SourceFile& file = files_[span.file];
  uint32_t number = line_number(file, span.begin);
  uint32_t begin = file.line_starts[number - 1];
  uint32_t end = number < file.line_starts.size() ? file.line_starts[number] - 1 : file.text.size();
  if (end > begin && file.text[end - 1] == '\r') --end;
  return {span.file, begin, end};
}

LineColumn Sources::position(Span span) const {
  if (!span.file) return {};
  const SourceFile& file = files_[span.file];
  uint32_t number = line_number(file, span.begin);
  return {number, characters_before(file, span.begin) - characters_before(file, file.line_starts[number - 1]) + 1};
}

std::string Sources::describe(Span span) const {
  if (!span.file) return "scalyc";
  LineColumn place = position(span);
  return fmt::format("{}:{}:{}", files_[span.file].path, place.line, place.column);
}

}  // namespace scalyc
