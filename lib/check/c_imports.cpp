#include "c_imports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

#include "checker.h"
#include "modules.h"

namespace scalyc::check {
namespace {

const CFile& read_file(Frame& frame, const std::string& name) {
  Checker& checker = frame.checker;
  std::string folder = llvm::sys::path::parent_path(checker.sources[frame.span.file].path).str();
  try {
    const CFile& file = checker.options.c_reader->read(name, folder);
    bool is_new = llvm::none_of(checker.c_files, [&](const auto& known) { return known.second == &file; });
    if (is_new)
      for (const CFile::Input& input : file.inputs) record_input(checker, input.path, input.text);
    return file;
  } catch (const CError& problem) {
    bool is_missing = llvm::StringRef(problem.what()).ends_with("file not found");
    throw ModelError(frame.error(ErrorKind::Import, "{}", problem.what())
                         .hint(is_missing ? "it is sought beside this file, and then in each -I folder" : ""));
  }
}

bool is_same(const CConstant& a, const CConstant& b) { return a == b; }

bool is_same(const CFunction& a, const CFunction& b) {
  auto passes_alike = [](const CParameter& x, const CParameter& y) {
    return x.type.scalar == y.type.scalar && x.type.is_pointer == y.type.is_pointer;
  };
  return a.name == b.name && a.place == b.place && std::ranges::equal(a.parameters, b.parameters, passes_alike);
}

// Two files that include one header must not make its names ambiguous.
template <class Item>
bool is_open_already(const Checker& checker, llvm::ArrayRef<Scope*> opened, const Item& item,
                     std::vector<Item> CFile::* items) {
  return llvm::any_of(opened, [&](const Scope* scope) {
    const CFile* file = checker.c_files.lookup(scope);
    return file && scope->names.contains(item.name) &&
           llvm::any_of(file->*items, [&](const Item& other) { return is_same(item, other); });
  });
}

void declare_constant(Frame& frame, const CConstant& constant) {
  Binding& binding = declare(frame, {constant.name, frame.span}, Binding::Kind::Evaluated);
  if (constant.shape.empty()) {
    // A double is like a literal, so that a model in f32 stays in f32.
    binding.form = {.kind = Form::Kind::Number,
                    .element = ir::is_integer(constant.element) ? Scalar::I64 : constant.element,
                    .constant = constant.values.front(),
                    .is_weak = constant.element == Scalar::F64};
    return;
  }
  ir::Table table{constant.element, std::string(constant.values.size() * size_in_bytes(constant.element), '\0'),
                  constant.name};
  for (size_t index = 0; index < constant.values.size(); ++index)
    write_element(constant.element, table.bytes.data(), static_cast<int64_t>(index), constant.values[index]);
  binding.tables = {frame.checker.module.tables.add(std::move(table))};
  binding.form = {
      .kind = Form::Kind::Tensor, .element = constant.element, .sizes = {constant.shape.begin(), constant.shape.end()}};
}

void declare_c_function(Frame& frame, const CFunction& function) {
  struct Owner {
    CBuiltin builtin;
    Static pointer = static_cast<const Builtin*>(&builtin);
  };
  auto owner = std::make_shared<Owner>();
  CBuiltin& builtin = owner->builtin;
  for (auto [position, parameter] : llvm::enumerate(function.parameters))
    builtin.parameter_names += parameter.name.empty() ? fmt::format("#{} ", position + 1) : parameter.name + ' ';
  builtin.name = function.name;
  builtin.parameters = function.obstacle.empty() ? std::string_view(builtin.parameter_names) : "**";
  builtin.check = call_c_function;
  builtin.function = &function;
  declare_let(frame, {function.name, frame.span}, Known(owner, &owner->pointer), "function");
}

}  // namespace

Scope* import_c_file(Frame& frame, const syntax::Import& import) {
  const CFile& file = read_file(frame, import.path);
  llvm::ArrayRef<Scope*> opened;
  if (!import.alias) opened = frame.scope->opened;
  Nested module(frame, nullptr);
  auto is_new = [&](const auto& item, auto items) {
    return !frame.scope->names.contains(item.name) && !is_open_already(frame.checker, opened, item, items);
  };
  for (const CConstant& constant : file.constants)
    if (is_new(constant, &CFile::constants)) declare_constant(frame, constant);
  for (const CFunction& function : file.functions)
    if (is_new(function, &CFile::functions)) declare_c_function(frame, function);
  frame.checker.c_files[frame.scope] = &file;
  return frame.scope;
}

const CBuiltin* as_c_function(const Value& value) {
  const auto* builtin = value.as<const Builtin*>();
  return builtin && (*builtin)->check == call_c_function ? static_cast<const CBuiltin*>(*builtin) : nullptr;
}

}  // namespace scalyc::check
