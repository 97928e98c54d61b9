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

std::vector<ir::Port> with_sizes(std::vector<ir::Port> ports, llvm::ArrayRef<int64_t> sizes) {
  for (ir::Port& port : ports) {
    port = port.with_sizes(sizes);
    if (llvm::any_of(port.leaves.front().shape, [](int64_t size) { return size < 0; }))
      throw driver::UsageError(fmt::format("for inputs of these shapes, a size of {} would be negative", port.name));
  }
  return ports;
}

}  // namespace

Exit eval(const Command& command) {
  driver::Compilation compilation(command.options);
  compilation.check(check::Goal::Library);
  const std::vector<ir::Export>& exports = compilation.module().exports;
  if (exports.size() != 1)
    throw driver::UsageError(
        fmt::format("eval calls one export, not {}: write {}:NAME", exports.size(), command.options.path));

  std::string json = read_input(command.input_file);
  driver::ExportCall call{driver::read_sizes(exports.front(), json)};
  std::vector<ir::Port> input_ports = with_sizes(exports.front().inputs, call.sizes);
  std::vector<ir::Port> output_ports = with_sizes(exports.front().outputs, call.sizes);
  std::vector<driver::PortData> inputs = driver::read_ports(input_ports, json);
  std::vector<driver::PortData> outputs;
  std::ranges::transform(output_ports, std::back_inserter(outputs), driver::zeros_for);
  for (driver::PortData& data : llvm::concat<driver::PortData>(inputs, outputs)) call.buffers.push_back(data.data());

  auto* call_export = command.engine == driver::Engine::Native ? driver::run_export : driver::interpret_export;
  if (!call_export(compilation, call)) return Exit::WrongModel;
  // What it wrote to a parameter is an output too, unless a result has that name.
  for (auto [port, data] : llvm::zip_equal(input_ports, inputs)) {
    if (!port.is_written || exports.front().is_state(port)) continue;
    output_ports.push_back(port);
    outputs.push_back(data);
  }
  print(driver::print_ports(output_ports, outputs));
  return Exit::Success;
}

}  // namespace scalyc::tool
