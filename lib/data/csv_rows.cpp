#include "csv_rows.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace scalyc::data {
namespace {

std::string_view trim(llvm::StringRef cell) {
  constexpr llvm::StringRef no_break_space = "\u00A0";
  cell = cell.trim();
  while (cell.consume_front(no_break_space) || cell.consume_back(no_break_space)) cell = cell.trim();
  return cell;
}

// Inside quotes, two quotes stand for one.
size_t closing_quote(std::string_view text, size_t opening) {
  size_t quote = text.find('"', opening + 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

bool CsvRows::next() {
  while (!rest_.empty()) {
    read_row();
    if (!std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty(); })) return true;
  }
  return false;
}

void CsvRows::read_row() {
  ++number_;
  cells_.assign(1, read_cell());
  while (rest_.starts_with(separator_)) {
    rest_.remove_prefix(1);
    cells_.push_back(read_cell());
  }
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
}

size_t CsvRows::cell_end(size_t from) const {
  while (from < rest_.size() && rest_[from] != separator_ && rest_[from] != '\n' && rest_[from] != '\r') ++from;
  return from;
}

std::string_view CsvRows::read_cell() {
  size_t end = cell_end(0);
  std::string_view cell = trim(rest_.substr(0, end));
  if (cell.starts_with('"')) {
    size_t opening = rest_.find('"');
    size_t closing = closing_quote(rest_, opening);
    // A quote that does not enclose the whole cell is ordinary text, and so cannot swallow later rows.
    if (closing != std::string_view::npos && trim(rest_.substr(closing, cell_end(closing) - closing)) == "\"") {
      cell = trim(rest_.substr(opening + 1, closing - opening - 1));
      end = cell_end(closing);
    }
  }
  rest_.remove_prefix(end);
  return cell;
}

}  // namespace scalyc::data
