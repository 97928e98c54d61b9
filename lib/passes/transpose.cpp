#include "transpose.h"

#include <llvm/ADT/Sequence.h>

namespace scalyc::passes {

using namespace ir;

namespace {

ValueId run_of_lanes(Builder& builder, ValueId a, ValueId b, int first, int count) {
  return builder.shuffle(a, b, llvm::to_vector(llvm::seq(first, first + count)));
}

ValueId concatenate(Builder& builder, ValueSpan parts) {
  if (parts.size() == 1) return parts[0];
  ValueId low = concatenate(builder, parts.take_front(parts.size() / 2));
  ValueId high = concatenate(builder, parts.drop_front(parts.size() / 2));
  return run_of_lanes(builder, low, high, 0, 2 * builder.type(low).lanes);
}

// Sees n vectors as a run of n by n squares, and transposes each square, by swapping ever larger corners.
Values transpose_squares(Builder& builder, Values vectors) {
  int lanes = builder.type(vectors[0]).lanes;
  for (unsigned half = 1; half < vectors.size(); half *= 2)
    for (unsigned first = 0; first < vectors.size(); ++first) {
      if ((first & half) != 0) continue;
      llvm::SmallVector<int> low;
      llvm::SmallVector<int> high;
      for (int lane = 0; lane < lanes; ++lane) {
        low.push_back((lane & half) != 0 ? lanes + lane - half : lane);
        high.push_back(low.back() + half);
      }
      ValueId a = vectors[first];
      ValueId b = vectors[first + half];
      vectors[first] = builder.shuffle(a, b, low);
      vectors[first + half] = builder.shuffle(a, b, high);
    }
  return vectors;
}

}  // namespace

Values rows_to_columns(Builder& builder, ValueSpan rows) {
  size_t width = builder.type(rows[0]).lanes;
  if (width == 1) return {builder.pack(rows)};
  Values vectors;
  for (size_t first = 0; first < width; ++first) {
    Values parts;
    for (size_t row = first; row < rows.size(); row += width) parts.push_back(rows[row]);
    vectors.push_back(concatenate(builder, parts));
  }
  return transpose_squares(builder, vectors);
}

Values columns_to_rows(Builder& builder, ValueSpan columns) {
  auto width = static_cast<int>(columns.size());
  int lanes = builder.type(columns[0]).lanes;
  Values vectors = transpose_squares(builder, Values(columns));
  if (width == lanes) return vectors;
  Values rows;
  for (int row = 0; row < lanes; ++row) {
    ValueId vector = vectors[row % width];
    rows.push_back(width == 1 ? builder.lane(vector, row)
                              : run_of_lanes(builder, vector, vector, row - row % width, width));
  }
  return rows;
}

}  // namespace scalyc::passes
