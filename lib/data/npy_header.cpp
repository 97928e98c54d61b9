#include "npy_header.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <set>

#include "scalyc/data/array.h"
#include "scalyc/support/text.h"

namespace scalyc::data {
namespace {

constexpr size_t most_axes = 64;  // as in NumPy

// Reads the Python dictionary that describes the array: {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }
class DictionaryReader {
 public:
  explicit DictionaryReader(std::string_view text) : rest_(text) {}

  NpyHeader read() {
    NpyHeader header;
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    read_list("{", "}", [&] {
      std::string_view key = read_string();
      if (missing.erase(key) == 0)
        throw FormatError(fmt::format("its header has a stray key '{}'", printable(key, 20)));
      expect(":");
      if (key == "descr")
        header.type = read_type();
      else if (key == "shape")
        header.shape = read_shape();
      else
        header.fortran_order = read_bool();
    });
    if (!missing.empty()) throw FormatError(fmt::format("its header has no '{}'", *missing.begin()));
    return header;
  }

 private:
  bool accept(llvm::StringRef text) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(text);
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("'{}'", text));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw FormatError(
        fmt::format("its header is damaged: expected {} at \"{}\"", expected, printable(rest_.trim(), 20)));
  }

  void read_list(std::string_view opener, std::string_view closer, llvm::function_ref<void()> read_item) {
    expect(opener);
    while (!accept(closer)) {
      read_item();
      if (accept(",")) continue;
      expect(closer);
      return;
    }
  }

  std::string_view read_string() {
    std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    llvm::StringRef text = rest_.take_front(rest_.find(quote));
    rest_ = rest_.drop_front(text.size());
    expect(quote);
    return text;
  }

  std::string_view read_type() {
    if (accept("[")) throw FormatError("it holds a structured array; save each field as a plain one");
    return read_string();
  }

  bool read_bool() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  std::vector<int64_t> read_shape() {
    std::vector<int64_t> shape;
    read_list("(", ")", [&] {
      int64_t size = 0;
      if (rest_.starts_with("-") || rest_.consumeInteger(10, size)) fail("a size");
      accept("L");  // Python 2 wrote it after a long integer
      if (shape.size() == most_axes) throw FormatError(fmt::format("its array has more than {} axes", most_axes));
      shape.push_back(size);
    });
    return shape;
  }

  llvm::StringRef rest_;
};

std::string_view take_bytes(std::string_view& contents, size_t count) {
  if (contents.size() < count) throw FormatError("it ends inside its header");
  std::string_view taken = contents.substr(0, count);
  contents.remove_prefix(count);
  return taken;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view contents) {
  constexpr std::string_view magic = "\x93NUMPY";
  if (contents.starts_with("PK")) throw FormatError("it is an .npz archive; save one array with numpy.save");
  if (!contents.starts_with(magic)) throw FormatError("it is not a .npy file; write one with numpy.save");
  contents.remove_prefix(magic.size());

  unsigned version = static_cast<unsigned char>(take_bytes(contents, 2).front());
  if (version < 1 || version > 3) throw FormatError(fmt::format("it has the unknown format version {}", version));
  size_t length = version == 1 ? llvm::support::endian::read16le(take_bytes(contents, 2).data())
                               : llvm::support::endian::read32le(take_bytes(contents, 4).data());
  NpyHeader header = DictionaryReader(take_bytes(contents, length)).read();
  header.data = contents;
  return header;
}

}  // namespace scalyc::data
