#include "module_emitter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "function_body.h"
#include "preamble.h"
#include "scalyc/interface/c_text.h"
#include "scalyc/ir/model_span.h"
#include "scalyc/support/text.h"

namespace scalyc::emit_c {
namespace {

using ir::Linkage;

constexpr std::string_view cold_macro = R"(#if defined(__GNUC__)
#define SCALY_COLD __attribute__((noinline, cold))
#else
#define SCALY_COLD
#endif
)";

constexpr std::string_view restrict_macro = R"(#if defined(__cplusplus) || defined(_MSC_VER)
#define SCALY_RESTRICT __restrict
#else
#define SCALY_RESTRICT restrict
#endif
)";

// No export may begin with scaly_, and no helper with these.
std::string function_stem(const ir::Function& function) { return "scaly_fn_" + interface::c_identifier(function.name); }
std::string table_stem(const ir::Table& table) {
  return table.name.empty() ? "scaly_table" : "scaly_table_" + interface::c_identifier(table.name);
}

bool is_text(const ir::Table& table) {
  return table.element == ir::Scalar::U8 && table.name.empty() && table.bytes.size() <= interface::longest_literal &&
         !table.bytes.empty() && table.bytes.find('\0') == table.bytes.size() - 1;
}

std::string table_initialiser(const ir::Table& table, bool as_bits) {
  constexpr size_t line_width = 100;
  if (table.size() == 0) return "{0}";  // C has no empty arrays
  if (is_text(table)) return interface::string_literal(llvm::StringRef(table.bytes).split('\0').first);
  std::string text = "{";
  size_t line_start = 0;
  for (int64_t index = 0; index < table.size(); ++index) {
    if (index == 0 || text.size() - line_start > line_width) {
      line_start = text.size();
      text += "\n ";
    }
    ir::Bits bits = table.at(index);
    text += as_bits ? fmt::format(" {:#x}u /* {} */,", bits, ir::float_value(table.element, bits))
                    : fmt::format(" {},", interface::c_literal(table.element, bits));
  }
  return text + "\n}";
}

}  // namespace

ModuleEmitter::ModuleEmitter(const ir::Module& module, TranslationUnit& unit, const Options& options)
    : module_(module),
      unit_(unit),
      options_(options),
      functions_(module.reachable()),
      buffers_(module, functions_),
      vocabulary_(unit, options.dialect),
      vectors_(options.dialect == Dialect::Gnu ? gnu_vectors(vocabulary_, module) : lane_loops(vocabulary_)) {}

void ModuleEmitter::run() {
  for (ir::FunctionId id : functions_)
    if (module_[id].linkage != Linkage::External) add_function(id);
}

void ModuleEmitter::add_function(ir::FunctionId id) {
  const ir::Function& function = module_[id];
  FunctionBody body = function_body(*this, id);
  auto define = [&](std::string_view name) {
    return fmt::format("{}{} {{\n{}}}\n", heading_comment(function), signature(id, name, body.parameters),
                       body.statements);
  };
  if (function.linkage == Linkage::Entry || function_names_.contains(id))
    unit_.add(Section::Functions, define(function_name(id)));
  else
    function_names_[id] = unit_.add_named(Section::Functions, function_stem(function), define);
}

// Callees are defined before their callers, so only recursion and other files need a prototype.
std::string ModuleEmitter::function_name(ir::FunctionId id) {
  const ir::Function& function = module_[id];
  std::string& name = function_names_[id];
  if (!name.empty()) return name;
  bool is_internal = function.linkage == Linkage::Internal;
  name = is_internal ? unit_.unique_name(function_stem(function)) : function.name;
  auto provides = [&](const interface::Companion& companion) { return llvm::is_contained(companion.provides, name); };
  if (llvm::any_of(options_.companions, provides)) return name;
  if (passes_vectors_by_value(function)) unit_.add(Section::Includes, libmvec_guard(function));
  unit_.add(Section::Prototypes, fmt::format("{}{};\n", is_internal ? "" : "SCALY_EXTERN ", signature(id, name, {})));
  return name;
}

const interface::Entry* ModuleEmitter::direct_entry(const ir::Function& function) const {
  const auto* entry = std::ranges::find(options_.entries, function.name, &interface::Entry::name);
  return function.linkage == Linkage::Entry && entry != options_.entries.end() && entry->is_direct() ? entry : nullptr;
}

std::string ModuleEmitter::table_address(ir::TableId id) {
  std::string& address = table_addresses_[id];
  if (!address.empty()) return address;
  const ir::Table& table = module_.tables[id];
  bool as_bits = is_written_as_bits(table);
  std::string element = as_bits ? vocabulary_.unsigned_type(table.element) : vocabulary_.type(table.element);
  std::string elements = table_initialiser(table, as_bits);
  address = unit_.add_named(Section::Tables, table_stem(table), [&](std::string_view name) {
    return fmt::format("static const {} {}[{}] = {};\n", element, name, std::max<int64_t>(table.size(), 1), elements);
  });
  if (as_bits) address = fmt::format("((const {}*)(const void*){})", vocabulary_.type(table.element), address);
  return address;
}

std::string ModuleEmitter::variable_type(ir::FunctionId function, ir::ValueId value) {
  return vocabulary_.type(vectors_->held_type(module_[function].type(value)), !buffers_.is_written(function, value));
}

bool ModuleEmitter::passes_vectors_by_value(const ir::Function& function) {
  return function.linkage == Linkage::External &&
         llvm::any_of(function.result_types, std::mem_fn(&ir::Type::is_vector));
}

bool ModuleEmitter::returns_struct(const ir::Function& function) {
  if (passes_vectors_by_value(function)) return false;
  return function.result_types.size() > 1 || llvm::any_of(function.result_types, std::mem_fn(&ir::Type::is_vector));
}

std::string ModuleEmitter::result_type(const ir::Function& function) {
  llvm::SmallVector<ir::Type> held;
  for (ir::Type type : function.result_types) held.push_back(vectors_->held_type(type));
  if (returns_struct(function)) return vocabulary_.tuple_type(held);
  return held.empty() ? "void" : vocabulary_.type(held.front());
}

std::string ModuleEmitter::signature(ir::FunctionId id, std::string_view name, llvm::ArrayRef<std::string> parameters) {
  const ir::Function& function = module_[id];
  if (const interface::Entry* entry = direct_entry(function)) {
    for (const interface::Buffer& buffer : llvm::concat<const interface::Buffer>(entry->inputs, entry->outputs))
      if (buffer.port.is_struct) unit_.add(Section::Types, fmt::format("struct {};\n", buffer.struct_tag()));
    return direct_signature(*entry, parameters);
  }
  if (function.linkage == Linkage::Entry)
    return interface::entry_signature(name, function.type(function.parameters()[workspace_position]).scalar);
  std::vector<std::string> declarations;
  for (auto [index, parameter] : llvm::enumerate(function.parameters())) {
    std::string text =
        function.is_callback && function.type(parameter).is_buffer ? "void*" : variable_type(id, parameter);
    if (function.type(parameter).is_vector() && !passes_vectors_by_value(function))
      text = fmt::format("const {}*", text);
    if (function.type(parameter).is_buffer && function.distinct_buffers)
      text += ' ' + vocabulary_.helper("SCALY_RESTRICT", restrict_macro);
    declarations.push_back(parameters.empty() ? text : fmt::format("{} {}", text, parameters[index]));
  }
  if (declarations.empty()) declarations.emplace_back("void");
  std::string specifiers = function.linkage == Linkage::Internal ? "static " : "";
  if (function.is_cold) specifiers += vocabulary_.helper("SCALY_COLD", cold_macro) + ' ';
  return fmt::format("{}{} {}({})", specifiers, result_type(function), name, fmt::join(declarations, ", "));
}

std::string ModuleEmitter::place_comment(const ir::Instruction& instruction) const {
  Span span = module_.span_of(instruction);
  if (options_.sources == nullptr || !span.file) return "";
  return fmt::format("/* {} */", interface::comment_text(interface::file_and_line(span, *options_.sources)));
}

Span ModuleEmitter::users_line(const ir::Instruction& instruction) const {
  if (options_.sources == nullptr) return {};
  Span span = span_in_model(module_, instruction.location, *options_.sources);
  return span.file ? options_.sources->line(span) : span;
}

std::string ModuleEmitter::line_comment(Span line) const {
  constexpr size_t shown_characters = 80;
  std::string text = printable(llvm::StringRef(options_.sources->text(line)).trim(), shown_characters);
  return fmt::format("/* {} */", interface::comment_text(
                                     fmt::format("{}: {}", interface::file_and_line(line, *options_.sources), text)));
}

std::string ModuleEmitter::line_directive(Span line) const {
  if (!options_.marks_lines) return "";
  return fmt::format("#line {} {}\n", options_.sources->position(line).line,
                     interface::string_literal((*options_.sources)[line.file].path));
}

// A function has no place of its own, so it takes that of its first instruction that has one.
std::string ModuleEmitter::heading_comment(const ir::Function& function) const {
  std::string comment;
  function.walk([&](const ir::Instruction& instruction) {
    if (comment.empty()) comment = place_comment(instruction);
  });
  return comment.empty() ? comment : comment + '\n';
}

}  // namespace scalyc::emit_c
