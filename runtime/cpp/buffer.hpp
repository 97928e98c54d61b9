#ifndef SCALY_BUFFER_TEMPLATES
#define SCALY_BUFFER_TEMPLATES
#include <array>
#include <cassert>
#include <cstddef>

namespace scaly {

/* Where an element lies. Column-major order applies to each matrix, which is the last two axes. */
template <std::size_t Rank, typename... Index>
constexpr std::size_t offset_in(const std::array<std::size_t, Rank>& shape, bool column_major, Index... indices) {
  static_assert(sizeof...(Index) == Rank, "a buffer takes an index for each axis");
  const std::array<std::size_t, Rank> at = {{static_cast<std::size_t>(indices)...}};
  std::size_t offset = 0;
  for (std::size_t step = 0; step != Rank; ++step) {
    const std::size_t axis = column_major && step + 2 >= Rank ? 2 * Rank - 3 - step : step;
    assert(at[axis] < shape[axis]);
    offset = offset * shape[axis] + at[axis];
  }
  return offset;
}

#define SCALY_BUFFER_MEMBERS(column_major)                             \
  static constexpr std::size_t ndim = sizeof...(Sizes);                \
  static constexpr std::array<std::size_t, ndim> shape = {{Sizes...}}; \
  static constexpr std::size_t size = (Sizes * ... * std::size_t{1});  \
  T data[size > 0 ? size : 1];                                         \
  constexpr T* ptr() { return data; }                                  \
  constexpr const T* ptr() const { return data; }                      \
  template <typename... Index>                                         \
  constexpr T& operator()(Index... indices) {                          \
    return data[offset_in(shape, column_major, indices...)];           \
  }                                                                    \
  template <typename... Index>                                         \
  constexpr const T& operator()(Index... indices) const {              \
    return data[offset_in(shape, column_major, indices...)];           \
  }

/* Each owns its elements. buffer(i, j) is row i and column j in either order, and buffer() is a scalar's value. */
template <typename T, std::size_t... Sizes>
struct alignas(16) Buffer {
  SCALY_BUFFER_MEMBERS(false)
};
template <typename T, std::size_t... Sizes>
struct alignas(16) ColumnMajorBuffer {
  SCALY_BUFFER_MEMBERS(true)
};
#undef SCALY_BUFFER_MEMBERS

}  // namespace scaly

using scaly::Buffer;
using scaly::ColumnMajorBuffer;
#endif
