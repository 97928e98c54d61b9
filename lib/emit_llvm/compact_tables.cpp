#include "compact_tables.h"

#include "scalyc/ir/affine.h"

namespace scalyc::emit_llvm {
namespace {

using namespace ir;

constexpr int64_t anywhere = INT64_MAX;

// The highest index at which each table may be loaded. One whose address goes elsewhere may be read anywhere.
std::map<TableId, int64_t> last_reads(const Module& module, llvm::ArrayRef<FunctionId> functions) {
  std::map<TableId, int64_t> last;
  for (FunctionId id : functions) {
    const Function& function = module[id];
    auto note = [&](ValueSpan values, int64_t index) {
      for (ValueId value : values)
        if (function[value].kind == Value::Kind::Table) {
          int64_t& known = last[function[value].table()];
          known = std::max(known, index);
        }
    };
    note(function.results(), anywhere);
    function.walk([&](const Instruction& instruction) {
      for (RegionId region : instruction.regions) note(function[region].results, anywhere);
      bool loads_one = instruction.op == Op::Load && !function.type(instruction.result()).is_vector();
      note(instruction.operands,
           loads_one ? std::min(function[instruction.operands[1]].range.high, anywhere - 1) : anywhere);
    });
  }
  return last;
}

Scalar narrowest_element(const Table& table, int64_t count) {
  if (!is_integer(table.element)) return table.element;
  Range entries{0, 0};
  for (int64_t i = 0; i < count; ++i) {
    auto entry = static_cast<int64_t>(table.at(i));
    entries = {std::min(entries.low, entry), std::max(entries.high, entry)};
  }
  for (Scalar element : {Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16, Scalar::I32, Scalar::U32})
    if (range_of(element).contains(entries)) return element;
  return table.element;
}

Table compact(const Table& table, int64_t count) {
  Scalar element = narrowest_element(table, count);
  Table result{element, std::string(count * size_in_bytes(element), '\0'), table.name};
  for (int64_t i = 0; i < count; ++i) write_element(element, result.bytes.data(), i, table.at(i));
  return result;
}

}  // namespace

std::map<TableId, Table> compact_tables(const Module& module, llvm::ArrayRef<FunctionId> functions) {
  std::map<TableId, Table> tables;
  for (auto [id, last] : last_reads(module, functions))
    if (last != anywhere) tables[id] = compact(module.tables[id], std::min(last + 1, module.tables[id].size()));
  return tables;
}

}  // namespace scalyc::emit_llvm
