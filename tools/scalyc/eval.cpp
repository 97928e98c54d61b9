#include <fmt/core.h>

#include <iostream>
#include <iterator>

#include "scalyc/driver/port_json.h"
#include "scalyc/support/files.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

std::string read_input(const std::string& path) {
  if (path.empty() || path == "-") return {std::istreambuf_iterator(std::cin), {}};
  std::optional<std::string> text = read_file(path, limits::constant_bytes);
  if (!text) throw FileError(fmt::format("'{}' is larger than 1 GiB", path));
  return std::move(*text);
}

}  // namespace

Exit eval(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check(check::Goal::Library);
  const std::vector<ir::Export>& exports = compilation.module().exports;
  if (exports.size() != 1)
    throw driver::UsageError(
        fmt::format("eval calls one export, not {}: write {}:NAME", exports.size(), command.options.path));

  std::vector<driver::PortData> inputs = driver::read_ports(exports.front().inputs, read_input(command.input_file));
  std::vector<driver::PortData> outputs;
  std::ranges::transform(exports.front().outputs, std::back_inserter(outputs), driver::zeros_for);
  std::vector<void*> buffers;
  for (driver::PortData& data : llvm::concat<driver::PortData>(inputs, outputs)) buffers.push_back(data.data());

  std::optional<emit_llvm::LoadedObject> code;
  if (command.engine == driver::Engine::Native) code.emplace(compilation.compile_to_run());
  compilation.accept();
  bool has_succeeded =
      code ? driver::run_export(compilation, *code, buffers) : driver::interpret_export(compilation, buffers);
  if (has_succeeded) print(driver::print_ports(exports.front().outputs, outputs));
  return exit_for(has_succeeded);
}

}  // namespace scalyc::tool
