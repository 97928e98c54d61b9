#include "scalyc/interface/interface.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "casadi.h"
#include "scalyc/interface/c_text.h"
#include "suffixes.h"

namespace scalyc::interface {
namespace {

// The names that a header declares, each with the place in the model that it comes from.
class Declarations {
 public:
  explicit Declarations(const Style& style) {
    if (style.language == Language::Cpp) kept_ = {"scaly", "Buffer", "ColumnMajorBuffer"};
    if (style.has_casadi_queries) kept_.insert("casadi_int");
  }

  void add(const std::string& name, Span span) {
    if (kept_.contains(name)) throw needs_prefix(span, fmt::format("the header has its own '{}'", name));
    if (is_reserved(name))
      throw needs_prefix(span, fmt::format("'{}' is a keyword or a library name in C or C++", name));
    if (name.starts_with("scaly_") || name.starts_with("SCALY_"))
      throw needs_prefix(span, fmt::format("'{}' begins like the names that generated code keeps for itself", name));
    auto [earlier, is_new] = origins_.try_emplace(name, span);
    if (is_new) return;
    throw ModelError(error(ErrorKind::Export, span, fmt::format("the C header would declare '{}' twice", name))
                         .note(earlier->second, "this declares it too")
                         .hint("rename one of the two, or build them as separate modules with --prefix"));
  }

  static ModelError needs_prefix(Span span, std::string message) {
    return ModelError(error(ErrorKind::Export, span, std::move(message))
                          .hint("rename it, or put something before every exported name, as in --prefix my_"));
  }

 private:
  llvm::StringSet<> kept_;
  llvm::StringMap<Span> origins_;
};

// What the header declares for a port, offsets aside.
std::vector<std::string_view> suffixes_of(const ir::Port& port) {
  std::vector<std::string_view> suffixes = {"_t"};
  if (port.column_major) suffixes.push_back(column_major_suffix);
  if (port.pattern) {
    suffixes.push_back(sparse_shape_suffix);
    llvm::append_range(suffixes, sparse_size_suffixes);
    llvm::append_range(suffixes, sparse_table_suffixes(port.pattern->layout));
  }
  return suffixes;
}

bool have_one_layout(const ir::Port& a, const ir::Port& b) {
  return a.element == b.element && a.leaves == b.leaves && a.column_major == b.column_major && a.pattern == b.pattern;
}

// Names one export. A buffer or a field that clashes with something else of that export gives way, by taking
// underscores; a clash between exports is left for the user to settle.
class EntryNamer {
 public:
  EntryNamer(const ir::Export& exported, std::string name, Declarations& declarations)
      : export_(exported), name_(std::move(name)), declarations_(declarations) {}

  Entry run(const Style& style, bool has_device_entry) {
    if (has_device_entry) declare(name_ + std::string(device_suffix));
    for (std::string_view suffix : entry_suffixes) declare(name_ + std::string(suffix));
    if (style.has_casadi_queries)
      for (std::string_view suffix : casadi_suffixes) declare(name_ + std::string(suffix));
    Entry entry{.name = name_,
                .element = export_.common_element(),
                .size_names = export_.size_names,
                .has_device_entry = has_device_entry};
    for (const ir::Port& port : export_.inputs) entry.inputs.push_back(name_buffer(port, export_.outputs, "_in"));
    for (const ir::Port& port : export_.outputs) entry.outputs.push_back(name_buffer(port, export_.inputs, "_out"));
    for (Buffer& buffer : llvm::concat<Buffer>(entry.inputs, entry.outputs)) name_offsets(buffer);

    return entry;
  }

 private:
  void declare(const std::string& name) {
    declarations_.add(name, export_.span);
    own_names_.insert(name);
  }

  // Declares the stem with each suffix, once it has enough underscores for all of those to be free.
  std::string declare_free(std::string stem, llvm::ArrayRef<std::string_view> suffixes) {
    auto is_taken = [&](std::string_view suffix) {
      std::string name = stem + std::string(suffix);
      return own_names_.contains(name) || (is_reserved(name) && !is_reserved(stem + '_' + std::string(suffix)));
    };
    while (llvm::any_of(suffixes, is_taken)) stem += '_';
    for (std::string_view suffix : suffixes) declare(stem + std::string(suffix));
    return stem;
  }

  Buffer name_buffer(const ir::Port& port, llvm::ArrayRef<ir::Port> opposite, std::string_view direction) {
    std::string stem = name_ + '_' + c_identifier(port.name);
    if (llvm::any_of(opposite, [&](const ir::Port& other) { return other.name == port.name; }))
      stem += direction;
    else if (port.name == export_.name)
      stem += '_';
    std::string prefix = declare_free(stem, suffixes_of(port));
    return {.port = port, .name = prefix.substr(name_.size() + 1), .prefix = prefix};
  }

  void name_offsets(Buffer& buffer) {
    for (const ir::Leaf& leaf : buffer.port.leaves) {
      if (leaf.path.empty()) continue;
      std::string field = c_identifier(fmt::to_string(fmt::join(leaf.path, "_")));
      buffer.offset_macros.push_back(declare_free(buffer.prefix + '_' + field, {""}));
    }
  }

  const ir::Export& export_;
  std::string name_;
  Declarations& declarations_;
  llvm::StringSet<> own_names_;
};

// So that state can go from an output to an input with no cast: within an entry, and for a record also between entries.
void share_types(std::vector<Entry>& entries) {
  std::vector<std::pair<const Entry*, const Buffer*>> earlier;
  for (Entry& entry : entries)
    for (Buffer& buffer : llvm::concat<Buffer>(entry.inputs, entry.outputs)) {
      auto twin = llvm::find_if(earlier, [&](const auto& other) {
        auto [owner, first] = other;
        return first->port.name == buffer.port.name && have_one_layout(first->port, buffer.port) &&
               (owner == &entry || (buffer.port.is_record() && !owner->is_direct() && !entry.is_direct()));
      });
      if (twin != earlier.end())
        buffer.shared_type = twin->second->type();
      else
        earlier.emplace_back(&entry, &buffer);
    }
}

}  // namespace

Interface describe(const ir::Module& module, const Style& style) {
  auto c_name = [&](const std::string& name) { return c_identifier(style.prefix + name); };
  Interface interface{style};
  Declarations declarations(style);
  for (const ir::Export& exported : module.exports) {
    if (style.has_casadi_queries) require_fit_for_casadi(exported);
    interface.entries.push_back(EntryNamer(exported, c_name(exported.name), declarations)
                                    .run(style, exported.function && module[exported.function].gpu_call));
  }
  share_types(interface.entries);
  for (ir::ExportedConstant constant : module.constants) {
    constant.name = c_name(constant.name);
    if (constant.name == "data")
      throw Declarations::needs_prefix(constant.span, "a C macro named 'data' would hide that field of every buffer");
    declarations.add(constant.name, constant.span);
    interface.constants.push_back(std::move(constant));
  }
  return interface;
}

}  // namespace scalyc::interface
