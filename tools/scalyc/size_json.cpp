#include "size_json.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>

#include "scalyc/support/files.h"
#include "scalyc/support/limits.h"

namespace scalyc::tool {
namespace {

// It goes up when a field changes its meaning or goes away, and not when one is added.
constexpr int64_t format_version = 1;

class BaselineReader {
 public:
  explicit BaselineReader(const std::string& path) : path_(path) {}

  Baseline read() const {
    Json document = parse();
    if (int64_t version = count(document, "format"); version != format_version)
      reject(fmt::format("it has format {}, and this scalyc reads format {}", version, format_version));
    Baseline baseline{text(document, "target"), text(document, "cpu"), count(document, "flash")};
    for (const char* list : {"functions", "tables"})
      for (const Json& symbol : field(document, list, Json::value_t::array, "a list"))
        baseline.symbols[text(symbol, "name")] = count(symbol, "flash");
    return baseline;
  }

 private:
  [[noreturn]] void reject(std::string_view reason) const {
    throw FileError(fmt::format("cannot use the baseline '{}': {}. `scalyc size --json` writes one", path_, reason));
  }

  Json parse() const {
    std::optional<std::string> bytes = read_file(path_, limits::source_bytes);
    if (!bytes) reject("it is too large");
    // Windows PowerShell's `>` writes UTF-16.
    llvm::ArrayRef units(bytes->data(), bytes->size());
    if (std::string utf8; llvm::hasUTF16ByteOrderMark(units) && llvm::convertUTF16ToUTF8String(units, utf8))
      bytes = std::move(utf8);
    try {
      return Json::parse(*bytes);
    } catch (const Json::exception& problem) {
      reject(llvm::StringRef(problem.what()).split("] ").second);
    }
  }

  const Json& field(const Json& object, const char* name, Json::value_t type, std::string_view wanted) const {
    auto found = object.find(name);
    if (found == object.end()) reject(fmt::format("\"{}\" is missing", name));
    if (found->type() != type) reject(fmt::format("\"{}\" is not {}", name, wanted));
    return *found;
  }

  std::string text(const Json& object, const char* name) const {
    return field(object, name, Json::value_t::string, "text");
  }

  int64_t count(const Json& object, const char* name) const {
    uint64_t number = field(object, name, Json::value_t::number_unsigned, "a whole number from 0 up");
    if (!std::in_range<int64_t>(number)) reject(fmt::format("\"{}\" is too large", name));
    return static_cast<int64_t>(number);
  }

  const std::string& path_;
};

}  // namespace

Json to_json(const driver::SizeReport& report) {
  Json document = {{"format", format_version}, {"target", report.target},    {"cpu", report.cpu},
                   {"flash", report.flash},    {"ram", report.ram},          {"undefined", report.undefined},
                   {"exports", Json::array()}, {"functions", Json::array()}, {"tables", Json::array()}};
  for (const auto& exported : report.exports)
    document["exports"].push_back({{"name", exported.name},
                                   {"flash", exported.flash},
                                   {"stack", exported.stack.bytes},
                                   {"stack_leaves_out", exported.stack.left_out},
                                   {"workspace", exported.workspace},
                                   {"buffers", exported.buffers}});
  for (const auto& function : report.functions)
    document["functions"].push_back({{"name", function.name}, {"flash", function.flash}, {"frame", function.frame}});
  for (const auto& table : report.tables) document["tables"].push_back({{"name", table.name}, {"flash", table.flash}});
  return document;
}

Baseline read_baseline(const std::string& path) { return BaselineReader(path).read(); }

}  // namespace scalyc::tool
