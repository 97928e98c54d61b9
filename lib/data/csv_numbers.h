// How a cell spells a number.
#pragma once

#include <optional>
#include <string_view>

namespace scalyc::data {

std::optional<double> parse_number(std::string_view cell, bool allow_decimal_comma);

// Also true of numbers with grouped digits, such as "1,234.5", so that a row of those is never taken for a header.
bool resembles_number(std::string_view cell);

// Whether the cell could be a number in which every `mark` separates thousands, as in "12,345".
bool could_group_thousands(std::string_view cell, char mark);

}  // namespace scalyc::data
