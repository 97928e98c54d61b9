#include "pattern_picture.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MathExtras.h>

#include <array>

namespace scalyc::tool {
namespace {

constexpr int64_t largest_plain_side = 36;
constexpr int64_t most_dots = 128;

std::vector<std::string> draw_plain(const ir::Pattern& pattern) {
  std::string blank;
  for (int64_t column = 0; column < pattern.column_count; ++column) blank += column == 0 ? "." : " .";
  std::vector<std::string> lines(pattern.row_count, blank);
  for (auto [row, column] : llvm::zip_equal(pattern.rows, pattern.columns)) lines[row][2 * column] = '#';
  return lines;
}

// A character has four rows of two dots, each a bit of its code point.
std::vector<std::string> draw_braille(const ir::Pattern& pattern) {
  constexpr llvm::UTF32 blank = 0x2800;
  constexpr std::array<std::array<unsigned, 2>, 4> bits = {{{0, 3}, {1, 4}, {2, 5}, {6, 7}}};
  int64_t scale = llvm::divideCeilSigned(std::max(pattern.row_count, pattern.column_count), most_dots);
  std::vector cells(llvm::divideCeil(pattern.row_count, 4 * scale),
                    std::vector(llvm::divideCeil(pattern.column_count, 2 * scale), blank));
  for (auto [row, column] : llvm::zip_equal(pattern.rows, pattern.columns)) {
    int64_t y = row / scale;
    int64_t x = column / scale;
    cells[y / 4][x / 2] |= 1U << bits[y % 4][x % 2];
  }
  std::vector<std::string> lines;
  for (const auto& line : cells) llvm::convertUTF32ToUTF8String(line, lines.emplace_back());
  return lines;
}

}  // namespace

std::vector<std::string> draw(const ir::Pattern& pattern) {
  bool is_small = std::max(pattern.row_count, pattern.column_count) <= largest_plain_side;
  return is_small ? draw_plain(pattern) : draw_braille(pattern);
}

}  // namespace scalyc::tool
