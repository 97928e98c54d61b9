// The JSON that `eval` reads and prints.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/ir/exports.h"

namespace scalyc::driver {

// A port's elements, packed as C packs them, in words that are aligned for any of them.
using PortData = std::vector<uint64_t>;

PortData zeros_for(const ir::Port& port);

// What the lengths of the input's lists make of the export's size names. Throws UsageError.
std::vector<int64_t> read_sizes(const ir::Export& exported, std::string_view json);

// Throws UsageError, which names the place, unless the text is an object with a value of the right shape for each port.
std::vector<PortData> read_ports(llvm::ArrayRef<ir::Port> ports, std::string_view json);
std::string print_ports(llvm::ArrayRef<ir::Port> ports, llvm::ArrayRef<PortData> data);

}  // namespace scalyc::driver
