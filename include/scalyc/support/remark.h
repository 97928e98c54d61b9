#pragma once

#include <set>
#include <string>

#include "scalyc/support/source.h"

namespace scalyc {

// What the compiler did at a place in the model, or why it did not.
struct Remark {
  Span span;
  std::string text;

  friend auto operator<=>(const Remark&, const Remark&) = default;
};

using Remarks = std::set<Remark>;

}  // namespace scalyc
