// Patterns, and the tables of indices by which code follows them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "scalyc/ir/builder.h"

namespace scalyc::derive {

struct Entry {
  int32_t row;
  int32_t column;

  // What the layout sorts by.
  std::pair<int32_t, int32_t> key(ir::Layout layout) const {
    return layout == ir::Layout::Csc ? std::pair(column, row) : std::pair(row, column);
  }
  friend bool operator==(Entry, Entry) = default;
};

// In the order in which they are stored.
std::vector<Entry> entries_of(const ir::Pattern& pattern);
// The entries may be in any order, and repeat.
ir::Pattern pattern_of(std::vector<Entry> entries, int64_t row_count, int64_t column_count, ir::Layout layout);
// Where an entry is stored.
std::optional<int64_t> place_of(const ir::Pattern& pattern, Entry entry);

// The step of an arithmetic sequence.
std::optional<int64_t> common_difference(llvm::ArrayRef<int64_t> numbers);

// Looks up numbers that are known at compile time, by an index that is not.
class Sequences {
 public:
  explicit Sequences(ir::Builder& builder) : builder_(builder) {}

  // Gives an i64, by a formula if there is one, or else from the narrowest table.
  ir::ValueId at(std::vector<int64_t> numbers, ir::ValueId index);
  // The elements are bits of that type.
  ir::ValueId from_table(ir::Scalar type, llvm::ArrayRef<int64_t> elements, ir::ValueId index);

 private:
  ir::Builder& builder_;
  std::map<std::pair<ir::Scalar, std::string>, ir::TableId> tables_;
};

}  // namespace scalyc::derive
