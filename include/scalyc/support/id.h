#pragma once

#include <cassert>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace scalyc {

// An index into one kind of table. A default id names nothing and is false.
template <class Tag>
struct Id {
  static constexpr uint32_t none = UINT32_MAX;
  uint32_t index = none;

  constexpr Id() = default;
  constexpr explicit Id(size_t position) : index(static_cast<uint32_t>(position)) {}
  constexpr explicit operator bool() const { return index != none; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

// A sequence that only its own kind of id can index.
template <class Key, class T, class Storage = std::vector<T>>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(size_t count, const T& value = T()) : items_(count, value) {}

  Key add(T item) {
    items_.push_back(std::move(item));
    return Key(items_.size() - 1);
  }
  decltype(auto) operator[](Key key) {
    assert(key.index < items_.size());
    return items_[key.index];
  }
  decltype(auto) operator[](Key key) const {
    assert(key.index < items_.size());
    return items_[key.index];
  }
  size_t size() const { return items_.size(); }
  void resize(size_t count) { items_.resize(count); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  Storage items_;
};

}  // namespace scalyc
