#include <fmt/format.h>

#include "host.h"
#include "print_json.h"
#include "scalyc/driver/cache.h"

namespace scalyc::tool {
namespace {

std::string plain_text(const Json& value) {
  if (value.is_array()) return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ", "));
  if (value.is_null()) return "none";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Exit info(const Command& command) {
  emit_llvm::Target host = emit_llvm::select_target("native");
  std::optional<std::filesystem::path> cache = driver::cache_folder();
  Json facts = {
      {"version", SCALYC_VERSION},
      {"llvm", emit_llvm::llvm_version()},
      {"host", host.triple},
      {"cpu", host.cpu},
      {"lanes", std::max<size_t>(host.vector_bytes / sizeof(double), 1)},
      {"threads", scaly_thread_count()},
      {"targets", emit_llvm::architectures()},
      {"cache", cache ? Json(cache->string()) : Json()},
  };
  if (command.prints_json) {
    print_json(facts);
  } else {
    for (const auto& fact : facts.items()) print(fmt::format("{:8} {}\n", fact.key(), plain_text(fact.value())));
  }
  return Exit::Success;
}

}  // namespace scalyc::tool
