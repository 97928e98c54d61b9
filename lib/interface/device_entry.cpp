// NAME_device is the entry itself, once the runtime knows that its pointers are a GPU's.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "entry_declarations.h"
#include "scalyc/interface/bindings.h"
#include "scalyc/interface/c_text.h"
#include "suffixes.h"

namespace scalyc::interface {

std::string with_stream(const Entry& entry, std::string signature, std::string_view stream) {
  signature.insert(signature.find(entry.name + '(') + entry.name.size(), device_suffix);
  return signature.insert(signature.size() - 1, fmt::format(", void* {}", stream));
}

void add_device_entry(const Entry& entry, Companion& runtime) {
  std::vector<std::string> names = {"arg", "res", "iw", "w", "mem"};
  std::string signature = entry_signature(entry.name, entry.element);
  std::string structs;
  if (entry.is_direct()) {
    names.resize(entry.size_names.size() + entry.inputs.size() + entry.outputs.size());
    for (auto [position, name] : llvm::enumerate(names)) name = fmt::format("scaly_{}", position);
    signature = direct_signature(entry, names);
    for (const Buffer& buffer : llvm::concat<const Buffer>(entry.inputs, entry.outputs))
      if (buffer.port.is_struct) structs += fmt::format("struct {};\n", buffer.struct_tag());
  }
  runtime.exposes.push_back(entry.name + std::string(device_suffix));
  runtime.after += fmt::format(
      "{0}SCALY_EXTERN {1};\nSCALY_EXTERN {2};\n{2} {{\n"
      "  if (!scaly_gpu_use_stream(scaly_stream)) return {3};\n"
      "  int scaly_status = ({4})({5});\n"
      "  scaly_gpu_abandon();\n"
      "  return scaly_status;\n}}\n",
      structs, signature, with_stream(entry, signature, "scaly_stream"), static_cast<int>(ir::Status::Gpu), entry.name,
      fmt::join(names, ", "));
}

}  // namespace scalyc::interface
