#pragma once

#include <string_view>
#include <vector>

namespace scalyc::data {

// Splits CSV text into rows of cells. A row ends with LF, CRLF or CR outside quotes.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // Moves to the next row that has something in it, if there is one.
  bool next();

  // Counts from 1, with the empty rows, as a spreadsheet does.
  size_t number() const { return number_; }
  // Without their quotes and the spaces around them.
  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  void read_row();
  std::string_view read_cell();
  size_t cell_end(size_t from) const;

  std::string_view rest_;
  char separator_;
  size_t number_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace scalyc::data
