#include "clang.h"

namespace scalyc::import_c {

llvm::ArrayRef<Header> clang_headers() {
  static constexpr auto headers = std::to_array<Header>({
#include "clang_headers.inc"
  });
  return headers;
}

}  // namespace scalyc::import_c
