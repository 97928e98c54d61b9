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
  // An expression for the table's address.
  std::string table_address(ir::TableId id);

  // The type of a variable that holds the value, or that passes it into or out of a region.
  std::string variable_type(ir::FunctionId function, ir::ValueId value);
  // A vector wider than the target's has no agreed way to be passed or returned. So vectors go in by address and come
  // out in a struct, as several results do; inlining removes both.
  static bool returns_struct(const ir::Function& function);
  std::string result_type(const ir::Function& function);

  // "/* model.apsi:12 */", or nothing if the place is not known.
  std::string place_comment(const ir::Instruction& instruction) const;

 private:
  void add_function(ir::FunctionId id);
  // Takes a name for each parameter, or none for a prototype.
  std::string signature(ir::FunctionId id, std::string_view name, llvm::ArrayRef<std::string> parameters);
  std::string heading_comment(const ir::Function& function) const;

  const ir::Module& module_;
  TranslationUnit& unit_;
  const Sources* sources_;
  std::vector<ir::FunctionId> functions_;
  BufferFacts buffers_;
  Vocabulary vocabulary_;
  std::unique_ptr<Vectors> vectors_;
  llvm::DenseMap<ir::FunctionId, std::string> function_names_;
  llvm::DenseMap<ir::TableId, std::string> table_addresses_;
};

}  // namespace scalyc::emit_c
