#include <fmt/core.h>
#include <llvm/Support/Endian.h>

#include <algorithm>
#include <array>
#include <bit>

#include "csv_numbers.h"
#include "csv_rows.h"
#include "scalyc/data/array.h"
#include "scalyc/support/text.h"

namespace scalyc::data {
namespace {

using Cells = std::vector<std::string_view>;

bool holds_number(const Cells& cells) { return std::ranges::any_of(cells, resembles_number); }
bool is_filled(std::string_view cell) { return !cell.empty(); }

// Titles and headers may hold any punctuation, so only a row with a number can show the separator.
// A comma comes last because it may be a decimal one.
char find_separator(std::string_view text) {
  auto is_comma_then_padding = [](std::string_view cell) { return cell.ends_with(','); };
  for (char separator : {';', '\t'}) {
    if (text.find(separator) == std::string_view::npos) continue;
    for (CsvRows rows(text, separator); rows.next();)
      if (rows.cells().size() > 1 && holds_number(rows.cells()) &&
          std::ranges::none_of(rows.cells(), is_comma_then_padding))
        return separator;
  }
  return ',';
}

// The part of the sheet that the numbers fill. Empty columns on either side are not part of it.
struct Table {
  size_t first_row = 0;  // counts from 1
  size_t first_column = SIZE_MAX;
  size_t end_column = 0;

  void widen_to(const Cells& cells) {
    for (size_t column = 0; column < cells.size(); ++column) {
      if (!is_filled(cells[column])) continue;
      first_column = std::min(first_column, column);
      end_column = std::max(end_column, column + 1);
    }
  }
};

Table find_table(CsvRows rows) {
  Cells header;
  while (true) {
    if (!rows.next()) throw FormatError("it holds no numbers");
    if (holds_number(rows.cells())) break;
    header = rows.cells();
  }
  Table table{.first_row = rows.number()};
  // A column that has a heading belongs to the table even when it is empty. One cell alone may be a title.
  header.resize(rows.cells().size());
  if (std::ranges::count_if(header, is_filled) > 1) table.widen_to(header);
  table.widen_to(rows.cells());
  while (rows.next()) table.widen_to(rows.cells());
  return table;
}

struct Cell {
  size_t row;
  size_t column;  // counts from 0
  std::string_view text;

  [[noreturn]] void reject(std::string_view problem) const {
    std::string contents = text.empty() ? "is empty" : fmt::format("holds '{}'", printable(text, 40));
    throw FormatError(fmt::format("row {}, column {} {}{}", row, column + 1, contents, problem));
  }
};

// Only the whole file shows whether "1,234" or "1.234" is a little over one or over a thousand.
class ThousandsCheck {
 public:
  void see(const Cell& cell) {
    if (could_group_thousands(cell.text, ','))
      doubtful_comma_ = doubtful_comma_.value_or(cell);
    else if (cell.text.find(',') != std::string_view::npos)
      has_decimal_comma_ = true;
    else if (could_group_thousands(cell.text, '.'))
      doubtful_point_ = doubtful_point_.value_or(cell);
  }

  void finish(char separator) const {
    if (doubtful_comma_ && !has_decimal_comma_ && separator == '\t')
      doubtful_comma_->reject(
          ", whose comma could separate thousands or decimals; save the file with ';' between cells, or with no "
          "commas");
    if (doubtful_point_ && (has_decimal_comma_ || doubtful_comma_))
      doubtful_point_->reject(
          ", whose point could separate thousands, as other cells have commas; save the file with no grouping of "
          "digits");
  }

 private:
  std::optional<Cell> doubtful_comma_;
  std::optional<Cell> doubtful_point_;
  bool has_decimal_comma_ = false;
};

double read_number(const Cell& cell, char separator) {
  if (std::optional<double> value = parse_number(cell.text, separator != ',')) return *value;
  if (cell.text.empty()) cell.reject(", but must hold a number");
  cell.reject(resembles_number(cell.text) ? "; save numbers with a decimal point and no grouping of digits"
                                          : ", which is not a number");
}

void append(std::string& bytes, double value) {
  std::array<char, sizeof value> encoded{};
  llvm::support::endian::write64le(encoded.data(), std::bit_cast<uint64_t>(value));
  bytes.append(encoded.data(), encoded.size());
}

}  // namespace

Array parse_csv(std::string_view contents) {
  std::string_view text = without_byte_order_mark(contents);
  if (text.find('\0') != std::string_view::npos)
    throw FormatError("it holds NUL bytes, as UTF-16 and binary files do; save it as CSV in UTF-8");
  char separator = find_separator(text);
  CsvRows rows(text, separator);
  Table table = find_table(rows);

  Array array{.element = "f64", .shape = {0, static_cast<int64_t>(table.end_column - table.first_column)}};
  ThousandsCheck thousands;
  while (rows.next()) {
    if (rows.number() < table.first_row) continue;
    for (size_t column = table.first_column; column < table.end_column; ++column) {
      Cell cell{rows.number(), column, column < rows.cells().size() ? rows.cells()[column] : ""};
      append(array.bytes, read_number(cell, separator));
      thousands.see(cell);
    }
    ++array.shape.front();
  }
  thousands.finish(separator);
  return array;
}

}  // namespace scalyc::data
