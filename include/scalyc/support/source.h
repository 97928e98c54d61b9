#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/support/id.h"

namespace scalyc {

using FileId = Id<struct SourceFile>;

// A run of bytes in a source file.
struct Span {
  FileId file;
  uint32_t begin = 0;
  uint32_t end = 0;

  Span to(Span last) const { return {file, begin, last.end}; }
  friend auto operator<=>(const Span&, const Span&) = default;
};

// Both count from 1, and a column counts characters.
struct LineColumn {
  uint32_t line = 0;
  uint32_t column = 0;
};

struct SourceFile {
  std::string path;  // as the user wrote it
  std::string text;  // without its byte order mark
  bool is_standard = false;
  std::vector<uint32_t> line_starts;
  // The characters before each block of bytes, so that a column costs the same on a line of any length.
  std::vector<uint32_t> characters_before_block;
};

// Owns the text of every file that a compilation reads. References into it stay valid.
class Sources {
 public:
  FileId add(std::string path, std::string text, bool is_standard = false);
  const SourceFile& operator[](FileId file) const { return files_[file]; }

  std::string_view text(Span span) const;
  // The line on which the span begins, without its ending.
  Span line(Span span) const;
  LineColumn position(Span span) const;
  // "model.apsi:12:5"
  std::string describe(Span span) const;

 private:
  IdVector<FileId, SourceFile, std::deque<SourceFile>> files_;
};

}  // namespace scalyc
