#include "csv_numbers.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <string>

namespace scalyc::data {
namespace {

// Takes a leading sign off, and says whether it was a minus.
bool consume_sign(llvm::StringRef& cell) {
  return !cell.consume_front("+") && (cell.consume_front("-") || cell.consume_front("\u2212"));
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, bool allow_decimal_comma) {
  llvm::StringRef magnitude = cell;
  bool is_negative = consume_sign(magnitude);
  // The C library also reads hexadecimal, "nan(...)", leading spaces and a second sign, which here are text.
  if (magnitude.empty() || magnitude.find_first_of("+-") == 0 ||
      magnitude.find_first_of("xX( \t\n\r\v\f") != llvm::StringRef::npos)
    return std::nullopt;
  std::string digits = magnitude.str();
  if (allow_decimal_comma) std::ranges::replace(digits, ',', '.');
  double value = 0;
  if (!llvm::to_float(digits, value)) return std::nullopt;
  return is_negative ? -value : value;
}

bool resembles_number(std::string_view cell) {
  std::string ungrouped(cell);
  for (std::string_view mark : {",", "'", " ", "\u00A0", "\u202F"})
    ungrouped = llvm::join(llvm::split(ungrouped, mark), "");
  return parse_number(ungrouped, /*allow_decimal_comma=*/false).has_value();
}

bool could_group_thousands(std::string_view cell, char mark) {
  llvm::StringRef rest = cell;
  consume_sign(rest);
  auto consume_digits = [&rest] {
    size_t count = rest.take_while(llvm::isDigit).size();
    rest = rest.drop_front(count);
    return count;
  };
  if (rest.starts_with("0")) return false;
  size_t leading = consume_digits();
  if (leading == 0 || leading > 3 || !rest.starts_with(mark)) return false;
  while (rest.consume_front({&mark, 1}))
    if (consume_digits() != 3) return false;
  return rest.empty() || rest.find_first_of(".,") == 0;
}

}  // namespace scalyc::data
