#include <fmt/format.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "scalyc/ir/text.h"
#include "scalyc/support/limits.h"
#include "spelling.h"

namespace scalyc::ir {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { advance(); }

  Module run() {
    while (!token_.empty()) {
      if (accept("table")) {
        parse_table();
      } else if (!accept("\n")) {
        expect("fn");
        parse_function();
      }
    }
    for (const auto& entry : functions_)
      if (module_[entry.second].name.empty()) fail(fmt::format("{} is never defined", entry.first().str()));
    return std::move(module_);
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw std::invalid_argument(fmt::format("line {}: {}", line_, message));
  }

  std::string_view advance() {
    if (token_ == "\n") ++line_;
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    size_t length = std::min(std::max<size_t>(rest_.find_first_of(delimiters), 1), rest_.size());
    std::string_view taken = std::exchange(token_, rest_.substr(0, length));
    rest_.remove_prefix(length);
    return taken;
  }

  bool accept(std::string_view word) {
    if (token_ != word) return false;
    advance();
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) fail(fmt::format("expected '{}', found '{}'", word, token_));
  }

  // Comma-separated items, up to a bracket or the end of the line.
  void parse_list(llvm::function_ref<void()> parse_item) {
    if (token_ == ")" || token_ == "{" || token_ == "\n") return;
    parse_item();
    while (accept(",")) parse_item();
  }

  template <class Number>
  Number to_number(std::string_view digits) const {
    Number number{};
    auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem != std::errc() || end != digits.data() + digits.size()) fail(fmt::format("'{}' is no number", digits));
    return number;
  }

  Bits to_bits(Scalar scalar, std::string_view digits) const {
    if (scalar == Scalar::F32) return float_bits(scalar, to_number<float>(digits));
    if (scalar == Scalar::F64) return float_bits(scalar, to_number<double>(digits));
    return integer_bits(scalar, to_number<int64_t>(digits));
  }

  Type parse_type() {
    std::string_view word = advance();
    bool is_buffer = word.starts_with('*');
    word.remove_prefix(is_buffer ? 1 : 0);
    size_t cross = word.find('x');
    auto scalar = find_scalar(word.substr(0, cross));
    if (!scalar) fail(fmt::format("'{}' is no type", word));
    if (is_buffer) return Type::buffer(*scalar);
    return {*scalar, cross == std::string_view::npos ? 1U : to_number<uint8_t>(word.substr(cross + 1))};
  }

  void parse_table() {
    std::string_view name = advance();
    Table table{parse_type().scalar};
    expect("(");
    parse_list([&] {
      table.bytes.resize(table.bytes.size() + size_in_bytes(table.element));
      write_element(table.element, table.bytes.data(), table.size() - 1, to_bits(table.element, advance()));
    });
    expect(")");
    tables_[name] = module_.tables.add(std::move(table));
  }

  FunctionId parse_function_name() {
    if (!token_.starts_with('@') || token_.size() < 2) fail("expected a function's name");
    FunctionId& id = functions_[advance()];
    if (!id) id = module_.functions.add({});
    return id;
  }

  void parse_function() {
    std::string_view name = token_;
    function_ = &module_[parse_function_name()];
    if (!function_->name.empty()) fail(fmt::format("{} is defined twice", name));
    function_->name = name.substr(1);
    values_.clear();
    expect("->");
    expect("(");
    parse_list([&] { function_->result_types.push_back(parse_type()); });
    expect(")");
    if (accept("entry")) function_->linkage = Linkage::Entry;
    if (accept("external")) function_->linkage = Linkage::External;
    for (const auto& [word, member] : function_traits) function_->*member = accept(word);
    parse_region(function_->body, 0);
  }

  ValueId parse_operand() {
    std::string_view word = advance();
    if (auto table = tables_.find(word); table != tables_.end())
      return function_->table(table->second, module_.tables[table->second].element);
    if (word.starts_with('%')) {
      if (!values_.contains(word)) fail(fmt::format("{} is not defined", word));
      return values_[word];
    }
    Type type = accept(":") ? parse_type() : Type(Scalar::I64);
    return function_->constant(type, to_bits(type.scalar, word));
  }

  void parse_region(RegionId region, unsigned depth) {
    if (depth > 4 * limits::nesting) fail("regions nest too deeply");
    expect("{");
    if (accept("(")) {
      parse_list([&] {
        std::string_view name = advance();
        expect(":");
        values_[name] = function_->add_parameter(region, parse_type());
      });
      expect(")");
    }
    while (!accept("}")) {
      if (accept("yield")) {
        parse_list([&] { function_->regions[region].results.push_back(parse_operand()); });
      } else if (!accept("\n")) {
        parse_instruction(region, depth);
      }
    }
  }

  int64_t parse_attribute(Op op) {
    if (op == Op::Call || op == Op::Callback) return parse_function_name().index;
    if (op == Op::For) return accept("step") ? to_number<int64_t>(advance()) : 1;
    if (op != Op::Check) return 0;
    for (auto kind = static_cast<int>(ErrorKind::Shape); kind <= static_cast<int>(ErrorKind::Recursion); ++kind)
      if (accept(name_of(static_cast<ErrorKind>(kind))))
        return module_.failures.add({static_cast<ErrorKind>(kind)}).index;
    fail("expected a kind of error");
  }

  void parse_instruction(RegionId region, unsigned depth) {
    std::vector<std::string_view> names;
    std::vector<Type> types;
    if (token_.starts_with('%')) {
      parse_list([&] {
        names.push_back(advance());
        expect(":");
        types.push_back(parse_type());
      });
      expect("=");
    }
    std::optional<Op> op = find_op(token_);
    if (!op) fail(fmt::format("'{}' is no op", token_));
    advance();
    Instruction instruction{.op = *op, .parent = region};
    for (const auto& [word, flag] : flag_words)
      if (accept(word)) instruction.flags = merged(instruction.flags, flag);
    instruction.attribute = parse_attribute(*op);
    parse_list([&] { instruction.operands.push_back(parse_operand()); });
    while (token_ == "{") parse_region(instruction.regions.emplace_back(function_->regions.add({})), depth + 1);
    const Instruction& made = (*function_)[function_->append(std::move(instruction), types)];
    for (auto [name, result] : llvm::zip_equal(names, made.results)) values_[name] = result;
  }

  std::string_view rest_;
  std::string_view token_;
  size_t line_ = 1;
  Module module_;
  Function* function_ = nullptr;
  llvm::StringMap<FunctionId> functions_;
  llvm::StringMap<TableId> tables_;
  llvm::StringMap<ValueId> values_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).run(); }

}  // namespace scalyc::ir
