#pragma once

#include <llvm/ADT/DenseMap.h>

#include <memory>
#include <string>

#include "buffer_facts.h"
#include "scalyc/emit_c/emit_c.h"
#include "translation_unit.h"
#include "vectors.h"
#include "vocabulary.h"

namespace scalyc::emit_c {

// Adds one variant's tables and functions to the file, and answers for what its functions must agree on.
class ModuleEmitter {
 public:
  ModuleEmitter(const ir::Module& module, TranslationUnit& unit, const Options& options);

  void run();

  const ir::Module& module() const { return module_; }
  const BufferFacts& buffers() const { return buffers_; }
  Vocabulary& vocabulary() { return vocabulary_; }
  Vectors& vectors() { return *vectors_; }

  std::string function_name(ir::FunctionId id);
  // Null unless the function is the entry of an export with run-time sizes.
  const interface::Entry* direct_entry(const ir::Function& function) const;
  // An expression for the table's address.
  std::string table_address(ir::TableId id);

  // The type of a variable that holds the value, or that passes it into or out of a region.
  std::string variable_type(ir::FunctionId function, ir::ValueId value);
  // A vector wider than the target's has no agreed way to be passed or returned. So vectors go in by address and come
  // out in a struct, as several results do; inlining removes both.
  static bool returns_struct(const ir::Function& function);
  // Those of libmvec are the exception, and are called only where the target has their registers.
  static bool passes_vectors_by_value(const ir::Function& function);
  std::string result_type(const ir::Function& function);

  // The line outside the standard library that the instruction comes from, if that is known.
  Span users_line(const ir::Instruction& instruction) const;
  // "/* model.apsi:12: let y = 2 * x */"
  std::string line_comment(Span line) const;
  // Empty unless the options ask for them.
  std::string line_directive(Span line) const;

 private:
  void add_function(ir::FunctionId id);
  // Takes a name for each parameter, or none for a prototype.
  std::string signature(ir::FunctionId id, std::string_view name, llvm::ArrayRef<std::string> parameters);
  // "/* model.apsi:12 */", or nothing if the place is not known.
  std::string place_comment(const ir::Instruction& instruction) const;
  std::string heading_comment(const ir::Function& function) const;

  const ir::Module& module_;
  TranslationUnit& unit_;
  const Options& options_;
  std::vector<ir::FunctionId> functions_;
  BufferFacts buffers_;
  Vocabulary vocabulary_;
  std::unique_ptr<Vectors> vectors_;
  llvm::DenseMap<ir::FunctionId, std::string> function_names_;
  llvm::DenseMap<ir::TableId, std::string> table_addresses_;
};

}  // namespace scalyc::emit_c
