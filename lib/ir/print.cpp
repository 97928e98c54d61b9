#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringMap.h>

#include <map>

#include "scalyc/ir/text.h"
#include "spelling.h"

namespace scalyc::ir {
namespace {

std::string number(Scalar scalar, Bits bits) {
  if (scalar == Scalar::F32) return fmt::format("{}", static_cast<float>(float_value(scalar, bits)));
  if (scalar == Scalar::F64) return fmt::format("{}", float_value(scalar, bits));
  return fmt::format("{}", static_cast<int64_t>(bits));
}

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module) {}

  std::string run() {
    std::vector<FunctionId> functions = module_.reachable();
    llvm::StringMap<int> uses;
    for (FunctionId id : functions) {
      std::string name = module_[id].name;
      std::ranges::replace_if(name, [](char c) { return delimiters.find(c) != std::string_view::npos; }, '_');
      while (int count = uses[name]++) name += fmt::format(".{}", count);
      names_[id] = name;
    }
    for (FunctionId id : functions) print_function(id);
    std::string tables;
    for (const auto& [index, id] : llvm::enumerate(tables_)) {
      const Table& table = module_.tables[id];
      tables += fmt::format("table ${} {} (", index, name_of(table.element));
      for (int64_t i = 0; i < table.size(); ++i) tables += (i > 0 ? ", " : "") + number(table.element, table.at(i));
      tables += ")\n";
    }
    return tables + text_;
  }

 private:
  std::string operand(ValueId id) {
    const Value& value = (*function_)[id];
    if (value.kind == Value::Kind::Constant) {
      std::string digits = number(value.type.scalar, value.payload);
      return value.type == Scalar::I64 ? digits : fmt::format("{}:{}", digits, to_string(value.type));
    }
    if (value.kind != Value::Kind::Table)
      return fmt::format("%{}", numbers_.try_emplace(id, numbers_.size()).first->second);
    auto [entry, is_new] = table_numbers_.try_emplace(value.table(), tables_.size());
    if (is_new) tables_.push_back(value.table());
    return fmt::format("${}", entry->second);
  }

  std::string list(ValueSpan values, bool with_types) {
    std::string text;
    for (ValueId value : values) {
      text += (text.empty() ? "" : ", ") + operand(value);
      if (with_types) text += ": " + to_string(function_->type(value));
    }
    return text;
  }

  void print_function(FunctionId id) {
    function_ = &module_[id];
    numbers_.clear();
    std::vector<std::string> types;
    for (Type type : function_->result_types) types.push_back(to_string(type));
    text_ += fmt::format("{}fn @{} -> ({})", text_.empty() ? "" : "\n", names_[id], fmt::join(types, ", "));
    if (function_->linkage != Linkage::Internal) text_ += function_->linkage == Linkage::Entry ? " entry" : " external";
    for (const auto& [word, member] : function_traits)
      if (function_->*member) text_ += fmt::format(" {}", word);
    print_region(function_->body, 0);
    text_ += '\n';
  }

  void print_region(RegionId id, size_t depth) {
    const Region& region = (*function_)[id];
    text_ += region.parameters.empty() ? " {\n" : fmt::format(" {{ ({})\n", list(region.parameters, true));
    std::string indent(2 * depth + 2, ' ');
    for (InstructionId instruction : region.body) {
      text_ += indent;
      print_instruction((*function_)[instruction], depth + 1);
    }
    if (!region.results.empty()) text_ += fmt::format("{}yield {}\n", indent, list(region.results, false));
    text_ += indent.substr(2) + "}";
  }

  void print_instruction(const Instruction& instruction, size_t depth) {
    if (!instruction.results.empty()) text_ += list(instruction.results, true) + " = ";
    text_ += info(instruction.op).name;
    for (const auto& [word, flag] : flag_words)
      if (includes(instruction.flags, flag)) text_ += fmt::format(" {}", word);
    if (instruction.names_function()) text_ += " @" + names_[instruction.callee()];
    if (instruction.op == Op::Check) text_ += fmt::format(" {}", name_of(module_.failures[instruction.failure()].kind));
    if (instruction.op == Op::For && instruction.attribute != 1)
      text_ += fmt::format(" step {}", instruction.attribute);
    if (!instruction.operands.empty()) text_ += " " + list(instruction.operands, false);
    for (RegionId region : instruction.regions) print_region(region, depth);
    text_ += '\n';
  }

  const Module& module_;
  const Function* function_ = nullptr;
  std::map<FunctionId, std::string> names_;
  llvm::DenseMap<ValueId, size_t> numbers_;
  llvm::DenseMap<TableId, size_t> table_numbers_;
  std::vector<TableId> tables_;
  std::string text_;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).run(); }

}  // namespace scalyc::ir
