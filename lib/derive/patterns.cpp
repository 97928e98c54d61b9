#include "scalyc/derive/patterns.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

namespace scalyc::derive {

using namespace ir;

std::vector<Entry> entries_of(const Pattern& pattern) {
  std::vector<Entry> entries;
  entries.reserve(pattern.rows.size());
  for (auto [row, column] : llvm::zip_equal(pattern.rows, pattern.columns)) entries.push_back({row, column});
  return entries;
}

Pattern pattern_of(std::vector<Entry> entries, int64_t row_count, int64_t column_count, Layout layout) {
  std::ranges::sort(entries, {}, [&](Entry entry) { return entry.key(layout); });
  entries.erase(llvm::unique(entries), entries.end());
  Pattern pattern{row_count, column_count, layout};
  for (Entry entry : entries) {
    pattern.rows.push_back(entry.row);
    pattern.columns.push_back(entry.column);
  }
  return pattern;
}

std::optional<int64_t> place_of(const Pattern& pattern, Entry entry) {
  auto stored_at = [&](const int32_t& row) { return Entry{row, pattern.columns[&row - pattern.rows.data()]}; };
  auto found = std::ranges::lower_bound(pattern.rows, entry.key(pattern.layout), {},
                                        [&](const int32_t& row) { return stored_at(row).key(pattern.layout); });
  if (found == pattern.rows.end() || stored_at(*found) != entry) return std::nullopt;
  return found - pattern.rows.begin();
}

std::optional<int64_t> common_difference(llvm::ArrayRef<int64_t> numbers) {
  auto step = [&](size_t i) {
    return static_cast<int64_t>(static_cast<uint64_t>(numbers[i]) - static_cast<uint64_t>(numbers[i - 1]));
  };
  for (size_t i = 2; i < numbers.size(); ++i)
    if (step(i) != step(1)) return std::nullopt;
  return numbers.size() < 2 ? 0 : step(1);
}

ValueId Sequences::from_table(Scalar type, llvm::ArrayRef<int64_t> elements, ValueId index) {
  std::string bytes(elements.size() * size_in_bytes(type), '\0');
  for (auto [position, element] : llvm::enumerate(elements)) write_element(type, bytes.data(), position, element);
  TableId& table = tables_[{type, bytes}];
  if (!table) table = builder_.module().tables.add({type, std::move(bytes)});
  return builder_.load(builder_.table(table), index);
}

// Sequences that differ by a constant share a table, which lets widening see that their elements are neighbours.
ValueId Sequences::at(std::vector<int64_t> numbers, ValueId index) {
  if (numbers.empty()) return index;
  if (auto step = common_difference(numbers)) return builder_.add(builder_.multiply(index, *step), numbers[0]);
  auto [low, high] = std::ranges::minmax(numbers);
  if (low < INT32_MIN / 2 || high > INT32_MAX / 2) return from_table(Scalar::I64, numbers, index);
  for (int64_t& number : numbers) number -= low;
  ValueId stored = from_table(high - low <= UINT16_MAX ? Scalar::U16 : Scalar::I32, numbers, index);
  return builder_.add(builder_.convert(stored, Scalar::I64), low);
}

}  // namespace scalyc::derive
