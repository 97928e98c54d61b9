#include "function_body.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "block_writer.h"
#include "nesting.h"
#include "scalars.h"

namespace scalyc::emit_c {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Type;
using ir::ValueId;
using ir::ValueSpan;
using Kind = ir::Value::Kind;

constexpr std::string_view unlikely_macro = R"(#if defined(__GNUC__)
#define SCALY_UNLIKELY(condition) __builtin_expect(condition, 0)
#else
#define SCALY_UNLIKELY(condition) (condition)
#endif
)";

std::string constant_declaration(std::string_view type, std::string_view name, std::string_view expression) {
  if (type.ends_with('*')) return fmt::format("{} const {} = {};", type, name, expression);
  return fmt::format("const {} {} = {};", type, name, expression);
}

// Each value is nested in its user, or is a variable that is set once. The results of an If and the carried values of a
// loop are assigned to.
class BodyEmitter {
 public:
  BodyEmitter(ModuleEmitter& emitter, ir::FunctionId id)
      : emitter_(emitter),
        vocabulary_(emitter.vocabulary()),
        vectors_(emitter.vectors()),
        id_(id),
        function_(emitter.module()[id]),
        nesting_(function_),
        variables_(function_.values.size()) {}

  FunctionBody run() {
    survey();
    std::vector<std::string> parameters =
        function_.linkage == ir::Linkage::Entry ? receive_entry_parameters() : receive_parameters();
    emit_region(function_.body);
    if (!function_.results().empty()) emit_return(function_.results());
    out_.discard_unread();
    return {std::move(parameters), out_.take_text()};
  }

 private:
  struct Variable {
    std::string name;  // or a nested value's expression
    Type held;
    std::string cast;  // to the IR's type, for an entry's parameter that C declares otherwise
    bool needs_brackets = false;
  };

  void survey() {
    function_.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::Call && emitter_.module()[instruction.callee()].linkage != ir::Linkage::Internal)
        out_.reserve(emitter_.module()[instruction.callee()].name);
      if (instruction.op == Op::Load) widest_access_ = std::max(widest_access_, bytes_of(instruction.result()));
      if (instruction.op == Op::Store) widest_access_ = std::max(widest_access_, bytes_of(instruction.operands[2]));
    });
  }

  int64_t bytes_of(ValueId value) const {
    return function_.type(value).lanes * ir::size_in_bytes(function_.type(value).scalar);
  }

  std::string type_of(ValueId value) { return emitter_.variable_type(id_, value); }

  const std::string& declare(ValueId value) {
    variables_[value] = {out_.declare(function_[value].name), vectors_.held_type(function_.type(value))};
    return variables_[value].name;
  }

  void define(ValueId value, std::string_view expression) {
    out_.line(constant_declaration(type_of(value), declare(value), expression));
  }

  std::string text_of(ValueId id) {
    const ir::Value& value = function_[id];
    if (value.kind == Kind::Constant)
      return value.type.is_buffer ? fmt::format("(({})NULL)", type_of(id))
                                  : vocabulary_.literal(value.type.scalar, value.payload);
    if (value.kind == Kind::Table) {
      std::string address = emitter_.table_address(value.table());
      return emitter_.buffers().is_written(id_, id) ? fmt::format("(({}){})", type_of(id), address) : address;
    }
    const Variable& variable = variables_[id];
    if (variable.needs_brackets) return fmt::format("({})", variable.name);
    return variable.cast.empty() ? variable.name : fmt::format("(({}){})", variable.cast, variable.name);
  }

  // The value, for a use that compilers do not count as reading it.
  Operand mention(ValueId id) {
    const ir::Value& value = function_[id];
    bool is_constant = value.kind == Kind::Constant;
    return {.text = text_of(id),
            .type = value.type,
            .held = value.kind < Kind::Constant ? variables_[id].held : vectors_.held_type(value.type),
            .constant = is_constant ? std::optional(value.payload) : std::nullopt,
            .range = value.range,
            // An address may have been stored as any type of pointer.
            .is_punned = value.type.scalar == Scalar::Address || emitter_.buffers().is_punned(id_, id)};
  }

  Operand read(ValueId id) {
    out_.mark_read(variables_[id].name);
    return mention(id);
  }

  // For where no operator stands beside it.
  std::string read_whole(ValueId id) { return variables_[id].needs_brackets ? variables_[id].name : read(id).text; }

  std::string read_index(const Operand& buffer, ValueId index) {
    return buffer.is_punned ? read(index).text : read_whole(index);
  }

  llvm::SmallVector<Operand, 3> read(ValueSpan values) {
    llvm::SmallVector<Operand, 3> operands;
    for (ValueId value : values) operands.push_back(read(value));
    return operands;
  }

  // An expression of the value's variable_type.
  std::string pass(ValueId value) {
    Operand operand = read(value);
    return operand.type.is_vector() ? vectors_.as(operand, vectors_.held_type(operand.type)) : operand.text;
  }

  // A variable that is no value of the IR's, and that the caller goes on to read.
  std::string temporary(std::string_view hint, std::string_view type, std::string_view expression) {
    std::string name = out_.declare(hint);
    out_.mark_read(name);
    out_.line(constant_declaration(type, name, expression));
    return name;
  }

  std::string copy_of(ValueId value) { return temporary(function_[value].name, type_of(value), pass(value)); }

  std::vector<std::string> receive_parameters() {
    std::vector<std::string> names;
    for (ValueId parameter : function_.parameters()) {
      if (!function_.type(parameter).is_vector()) {
        names.push_back(declare(parameter));
        continue;
      }
      out_.mark_read(names.emplace_back(out_.declare(function_[parameter].name)));
      define(parameter, '*' + names.back());
    }
    return names;
  }

  std::vector<std::string> receive_direct_parameters(const interface::Entry& entry) {
    std::vector<std::string> names = receive_parameters();
    auto buffers = llvm::concat<const interface::Buffer>(entry.inputs, entry.outputs);
    for (auto [parameter, buffer] :
         llvm::zip_equal(function_.parameters().drop_front(entry.size_names.size()), buffers))
      if (buffer.port.is_struct || (!buffer.port.is_written && emitter_.buffers().is_written(id_, parameter) &&
                                    function_[parameter].position < entry.size_names.size() + entry.inputs.size()))
        variables_[parameter].cast = type_of(parameter);
    return names;
  }

  std::vector<std::string> receive_entry_parameters() {
    if (const interface::Entry* entry = emitter_.direct_entry(function_)) return receive_direct_parameters(*entry);
    std::vector<std::string> names = {"arg", "res", "iw", "w", "mem"};
    for (auto [parameter, name] : llvm::zip_equal(function_.parameters(), names)) {
      Type type = function_.type(parameter);
      out_.declare_as(name);
      variables_[parameter] = {name, type, type.is_buffer && !ir::is_float(type.scalar) ? type_of(parameter) : ""};
    }
    return names;
  }

  void emit_region(ir::RegionId region) {
    for (ir::InstructionId id : function_[region].body)
      if (!nesting_.is_unused(function_[id])) emit(function_[id]);
  }

  // Scheduling mixes the lines of a loop's body, so each is quoted only where it first comes up.
  void note_line(const Instruction& instruction) {
    Span line = emitter_.users_line(instruction);
    if (!line.file) return;
    out_.set_directive(emitter_.line_directive(line));
    if (quoted_lines_.insert(line).second || (instruction.is_loop() && line != last_quoted_))
      out_.line(emitter_.line_comment(last_quoted_ = line));
  }

  void emit(const Instruction& instruction) {
    note_line(instruction);
    switch (instruction.op) {
      case Op::Alloc: emit_alloc(instruction); break;
      case Op::View: define(instruction.result(), view(instruction)); break;
      case Op::Store: emit_store(instruction); break;
      case Op::LoadWhere:
      case Op::StoreWhere: emit_masked(instruction); break;
      case Op::Callback: variables_[instruction.result()] = {emitter_.function_name(instruction.callee())}; break;
      case Op::If: emit_if(instruction); break;
      case Op::For: emit_for(instruction); break;
      case Op::Repeat: emit_repeat(instruction); break;
      case Op::Call: emit_call(instruction); break;
      case Op::Exit: emit_return(instruction.operands); break;
      case Op::Gate:
      case Op::GateBoth:
      case Op::Detach:
      case Op::Copy:
      case Op::Check: throw CompilerBug(fmt::format("{} reached the C emitter", ir::info(instruction.op).name));
      default: emit_expression(instruction); break;
    }
  }

  void emit_expression(const Instruction& instruction) {
    ValueId result = instruction.result();
    if (function_.type(result).is_vector() || function_.type(instruction.operands[0]).is_vector()) {
      emit_vector_expression(instruction);
      return;
    }
    std::string expression = scalar_expression(instruction, read(instruction.operands));
    if (nesting_.is_nested(result))
      variables_[result] = {expression, function_.type(result), "", !is_call_or_element(instruction.op)};
    else
      define(result, expression);
  }

  void emit_vector_expression(const Instruction& instruction) {
    ValueId result = instruction.result();
    // A shuffle may pick nothing from one of its vectors.
    llvm::SmallVector<Operand, 3> operands;
    for (auto [index, operand] : llvm::enumerate(instruction.operands))
      operands.push_back(instruction.op == Op::Shuffle && !is_picked_from(instruction, index) ? mention(operand)
                                                                                              : read(operand));
    auto [statement, held] = vectors_.define(declare(result), instruction.op, operands, function_.type(result));
    variables_[result].held = held;
    out_.line(statement);
  }

  bool is_picked_from(const Instruction& shuffle, size_t operand) const {
    unsigned width = function_.type(shuffle.operands[0]).lanes;
    return llvm::any_of(llvm::drop_begin(shuffle.operands, 2),
                        [&](ValueId pick) { return function_[pick].payload / width == operand; });
  }

  std::string scalar_expression(const Instruction& instruction, Operands operands) {
    ValueId result = instruction.result();
    const Operand& first = operands.front();
    switch (instruction.op) {
      case Op::Reinterpret:
        return fmt::format("({})({}void*){}", type_of(result),
                           emitter_.buffers().is_written(id_, result) ? "" : "const ", first.text);
      case Op::Load:
        if (!function_.type(result).is_buffer)
          return scalar_load(vocabulary_, first, read_index(first, instruction.operands[1]));
        if (const Variable& array = variables_[instruction.operands[0]]; !array.cast.empty())  // arg or res
          return fmt::format("({}){}[{}]", type_of(result), array.name, operands[1].text);
        return fmt::format("({}){}", type_of(result), scalar_load(vocabulary_, first, operands[1].text));
      case Op::Padding: return fmt::format("(int64_t)((0 - (uintptr_t){}) % {})", first.text, ir::cache_line_bytes);
      case Op::IsNull: return null_test(instruction.operands[0]);
      case Op::Overlaps: return overlap_test(vocabulary_, operands);
      default: return scalar_arithmetic(vocabulary_, instruction.op, operands, function_.type(result));
    }
  }

  std::string null_test(ValueId buffer) {
    // Compilers warn when an array is compared with NULL.
    bool is_pointer = function_[buffer].kind < Kind::Constant && function_.definition(buffer, Op::Alloc) == nullptr;
    return is_pointer ? variables_[buffer].name + " == NULL" : fmt::format("(uintptr_t){} == 0", text_of(buffer));
  }

  // C does not allow even 0 to be added to a null pointer, and only an empty view can be of one.
  std::string view(const Instruction& instruction) {
    std::string buffer = read(instruction.operands[0]).text;
    Operand offset = read(instruction.operands[1]);
    if (offset.constant == 0U) return buffer;
    if (offset.constant || function_.integer(instruction.operands[2]) > 0)
      return fmt::format("{} + {}", buffer, offset.text);
    return fmt::format("{1} == 0 ? {0} : {0} + {1}", buffer, offset.text);
  }

  void emit_alloc(const Instruction& instruction) {
    constexpr int64_t smallest_register = 16;

    std::optional<int64_t> count = function_.integer(instruction.operands[0]);
    if (!count) throw CompilerBug("an array of run-time size reached the C emitter");
    Scalar element = function_.type(instruction.result()).scalar;
    // A vector that straddles two cache lines takes twice as long to move.
    bool is_aligned = vocabulary_.dialect() == Dialect::Gnu && widest_access_ >= smallest_register &&
                      *count * ir::size_in_bytes(element) >= widest_access_;
    out_.line(fmt::format(
        "{} {}[{}]{};", vocabulary_.type(element), declare(instruction.result()), std::max<int64_t>(*count, 1),
        is_aligned ? fmt::format(" __attribute__((aligned({})))", std::min(widest_access_, ir::cache_line_bytes))
                   : ""));
  }

  void emit_store(const Instruction& instruction) {
    ValueId target = instruction.operands[0];
    Operand buffer = function_.definition(target, Op::Alloc) != nullptr ? mention(target) : read(target);
    Operand index = read(instruction.operands[1]);
    Operand value = read(instruction.operands[2]);
    out_.line(value.type.is_vector() ? vectors_.store(buffer, index, value)
                                     : scalar_store(vocabulary_, buffer, read_index(buffer, instruction.operands[1]),
                                                    read_whole(instruction.operands[2])));
  }

  void emit_masked(const Instruction& access) {
    llvm::SmallVector<Operand, 3> in = read(access.operands);
    bool is_load = access.op == Op::LoadWhere;
    ValueId data = is_load ? access.result() : access.operands[2];
    if (is_load) {
      Operand zero{.text = "0", .type = function_.type(data), .held = function_.type(data), .constant = 0};
      out_.line(fmt::format("{} {} = {};", type_of(data), declare(data), vectors_.as(zero, zero.type)));
    }
    std::string lane = out_.declare("lane");
    out_.mark_read(lane);
    std::string element = vectors_.lane(read(data), lane);
    std::string index = fmt::format("{} + {}", in[1].text, lane);
    out_.open(fmt::format("for (int {0} = 0; {0} < {1}; ++{0})", lane, in.back().type.lanes));
    out_.line(fmt::format("if ({}) {}", vectors_.lane(in.back(), lane),
                          is_load ? fmt::format("{} = {};", element, scalar_load(vocabulary_, in[0], index))
                                  : scalar_store(vocabulary_, in[0], index, element)));
    out_.close();
  }

  // Assigns as if all at once: a value that is itself a target is saved first.
  void assign(ValueSpan targets, ValueSpan values) {
    std::vector<std::string> assignments;
    for (auto [target, value] : llvm::zip_equal(targets, values)) {
      if (target == value) continue;
      std::string source = llvm::is_contained(targets, value) ? copy_of(value) : pass(value);
      assignments.push_back(fmt::format("{} = {};", variables_[target].name, source));
    }
    for (const std::string& assignment : assignments) out_.line(assignment);
  }

  void emit_if(const Instruction& instruction) {
    for (ValueId result : instruction.results) out_.line(fmt::format("{} {};", type_of(result), declare(result)));
    std::string condition = read_whole(instruction.operands[0]);
    if (instruction.flags.unlikely)
      condition = fmt::format("{}({})", vocabulary_.helper("SCALY_UNLIKELY", unlikely_macro), condition);
    auto emit_branch = [&](ir::RegionId region) {
      emit_region(region);
      assign(instruction.results, function_[region].results);
    };
    out_.open(fmt::format("if ({})", condition));
    emit_branch(instruction.regions[0]);
    if (!instruction.results.empty() || !function_[instruction.regions[1]].body.empty()) {
      out_.reopen("else");
      emit_branch(instruction.regions[1]);
    }
    out_.close();
  }

  // A carried value's variable holds the loop's result afterwards.
  void begin_loop(const Instruction& loop) {
    for (auto [carried, initial, result] : llvm::zip_equal(function_.carried(loop), loop.initial(), loop.results)) {
      out_.line(fmt::format("{} {} = {};", type_of(carried), declare(carried), pass(initial)));
      variables_[result] = variables_[carried];
    }
  }

  void emit_for(const Instruction& loop) {
    begin_loop(loop);
    const std::string& index = declare(function_[loop.regions[0]].parameters[0]);
    out_.mark_read(index);
    out_.open(fmt::format("for (int64_t {0} = {1}; {0} < {2}; {0} += {3})", index, read(loop.operands[0]).text,
                          read(loop.operands[1]).text, loop.attribute));
    emit_region(loop.regions[0]);
    assign(function_.carried(loop), function_.yielded(loop));
    out_.close();
  }

  void emit_repeat(const Instruction& loop) {
    begin_loop(loop);
    out_.open("for (;;)");
    emit_region(loop.regions[0]);
    ValueId again = function_[loop.regions[0]].results.front();
    std::string condition = llvm::is_contained(function_.carried(loop), again) ? copy_of(again) : pass(again);
    assign(function_.carried(loop), function_.yielded(loop));
    out_.line(fmt::format("if (!{}) break;", condition));
    out_.close();
  }

  void emit_call(const Instruction& instruction) {
    const ir::Function& callee = emitter_.module()[instruction.callee()];
    std::vector<std::string> arguments;
    // Taking the address of a copy leaves the original free to stay in a register.
    bool by_value = ModuleEmitter::passes_vectors_by_value(callee);
    for (ValueId argument : instruction.operands)
      arguments.push_back(function_.type(argument).is_vector() && !by_value ? '&' + copy_of(argument) : pass(argument));
    std::string call = fmt::format("{}({})", emitter_.function_name(instruction.callee()), fmt::join(arguments, ", "));
    if (ModuleEmitter::returns_struct(callee)) {
      std::string results = temporary("results", emitter_.result_type(callee), call);
      for (auto [index, result] : llvm::enumerate(instruction.results))
        define(result, fmt::format("{}.r{}", results, index));
    } else if (instruction.results.empty()) {
      out_.line(call + ';');
    } else {
      // C++ does not convert the void* that the heap gives.
      bool needs_cast = callee.linkage == ir::Linkage::External && callee.result_types.front().is_buffer;
      define(instruction.result(), needs_cast ? fmt::format("({}){}", type_of(instruction.result()), call) : call);
    }
  }

  void emit_return(ValueSpan results) {
    std::vector<std::string> values;
    for (ValueId result : results) values.push_back(pass(result));
    std::string returned = values.empty() ? "" : ' ' + values.front();
    if (ModuleEmitter::returns_struct(function_))
      returned =
          ' ' + temporary("results", emitter_.result_type(function_), fmt::format("{{{}}}", fmt::join(values, ", ")));
    out_.discard_unread();
    out_.line(fmt::format("return{};", returned));
  }

  ModuleEmitter& emitter_;
  Vocabulary& vocabulary_;
  Vectors& vectors_;
  ir::FunctionId id_;
  const ir::Function& function_;
  Nesting nesting_;
  IdVector<ValueId, Variable> variables_;
  BlockWriter out_;
  std::set<Span> quoted_lines_;
  Span last_quoted_;
  int64_t widest_access_ = 0;  // in bytes
};

}  // namespace

FunctionBody function_body(ModuleEmitter& emitter, ir::FunctionId id) { return BodyEmitter(emitter, id).run(); }

}  // namespace scalyc::emit_c
