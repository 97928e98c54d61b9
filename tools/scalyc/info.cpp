#include <fmt/format.h>

#include "gpu.h"
#include "host.h"
#include "print_json.h"
#include "scalyc/driver/cache.h"

namespace scalyc::tool {
namespace {

std::string plain_text(const Json& value) {
  if (value.empty()) return "none";
  if (value.is_array()) return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ", "));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  for (int64_t index = 0; index < scaly_gpu_count(); ++index) {
    std::array<char, 160> text{};
    scaly_describe_gpu(index, text.data(), text.size());
    names.emplace_back(text.data());
  }
  return names;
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
      {"gpus", gpu_names()},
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
