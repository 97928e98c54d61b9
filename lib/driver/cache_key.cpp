#include <link.h>
#include <llvm/ADT/ArrayRef.h>

#include <cstdlib>

#include "scalyc/driver/cache.h"
#include "scalyc/emit_llvm/target.h"

namespace scalyc::driver {
namespace {

// The notes of this program's file, among which is the linker's hash of all its code.
std::string build_id() {
  std::string notes;
  auto read_first = [](dl_phdr_info* program, size_t, void* result) {
    for (const auto& segment : llvm::ArrayRef(program->dlpi_phdr, program->dlpi_phnum))
      if (segment.p_type == PT_NOTE)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
        static_cast<std::string*>(result)->append(reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr),
                                                  segment.p_memsz);
    return 1;
  };
  dl_iterate_phdr(read_first, &notes);
  return notes;
}

std::optional<std::filesystem::path> folder_from(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value != '/') return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::filesystem::path> cache_folder() {
  if (auto chosen = setting("CACHE_DIR")) return *chosen;
  if (auto caches = folder_from("XDG_CACHE_HOME")) return *caches / "scalyc";
  if (auto home = folder_from("HOME")) return *home / ".cache" / "scalyc";
  return std::nullopt;
}

std::string cache_key(const Options& options) {
  std::string key;
  auto add = [&](std::string_view part) { key.append(std::to_string(part.size())).append(":").append(part); };
  emit_llvm::Target host = emit_llvm::host();
  std::error_code was_removed;
  add(build_id());
  add(host.cpu);
  add(host.features);
  add(std::filesystem::current_path(was_removed).native());
  add(options.path);
  for (const std::string& word : options.spelled()) add(word);
  for (const std::string& folder : options.model.import_folders) add("-I" + folder);
  const MessageOptions& style = options.messages;
  for (bool flag : {style.warnings_are_errors, style.is_quiet, style.is_json, style.has_color}) add(flag ? "y" : "n");
  return key;
}

}  // namespace scalyc::driver
