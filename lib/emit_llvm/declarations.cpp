#include "declarations.h"

#include <llvm/IR/Constants.h>

#include <algorithm>
#include <bit>

#include "compact_tables.h"

namespace scalyc::emit_llvm {
namespace {

using ir::Linkage;
using ir::Scalar;
using llvm::Attribute;

uint64_t widest_vector_bytes(const ir::Module& module, llvm::ArrayRef<ir::FunctionId> functions) {
  int64_t widest = 0;
  for (ir::FunctionId id : functions)
    for (const ir::Value& value : module[id].values)
      if (value.type.is_vector()) widest = std::max(widest, value.type.lanes * size_in_bytes(value.type.scalar));
  return widest;
}

// How C widens an argument or a result that is narrower than an int.
std::optional<Attribute::AttrKind> c_extension(ir::Type type) {
  if (type.is_buffer || type.is_vector() || size_in_bytes(type.scalar) >= 4) return std::nullopt;
  return is_signed(type.scalar) ? Attribute::SExt : Attribute::ZExt;
}

void add_parameter_attributes(const ir::Function& source, llvm::Function& function) {
  bool faces_c = source.linkage != Linkage::Internal;
  for (auto [parameter, argument] : llvm::zip_equal(source.parameters(), function.args())) {
    ir::Type type = source.type(parameter);
    if (type.is_buffer && source.distinct_buffers) argument.addAttr(Attribute::NoAlias);
    if (auto extension = c_extension(type); extension && faces_c) argument.addAttr(*extension);
  }
  if (!faces_c || source.result_types.empty()) return;
  if (auto extension = c_extension(source.result_types.front())) function.addRetAttr(*extension);
}

// Under no_caller_saved_registers, a caller wrongly counts on the rest of a register that passes an argument, and on
// the one that gives back the address of results in memory.
bool passes_whole_registers(const ir::Function& function) {
  return function.result_types.size() <= 2 && llvm::all_of(function.parameters(), [&](ir::ValueId parameter) {
           ir::Type type = function.type(parameter);
           if (!type.is_vector()) return type.is_buffer || type == Scalar::I64;
           return type.scalar == Scalar::Bool || type.lanes * size_in_bytes(type.scalar) >= 64;
         });
}

// A model's name as a symbol that any assembler takes. The dot keeps it apart from every name of C, such as the
// memcpy that LLVM may call.
std::string local_symbol(std::string_view kind, std::string name) {
  std::ranges::replace_if(name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '_');
  return std::string(kind) + "." + name;
}

}  // namespace

Declarations::Declarations(const ir::Module& module, llvm::ArrayRef<ir::FunctionId> functions, const Target& target,
                           passes::Effort effort, llvm::Module& output)
    : module_(module),
      target_(target),
      effort_(effort),
      output_(output),
      vector_bytes_(std::min<uint64_t>(std::bit_ceil(widest_vector_bytes(module, functions)), target.vector_bytes)) {
  for (ir::FunctionId id : functions) declare(id);
  if (effort == passes::Effort::Size) compact_tables_ = compact_tables(module, functions);
}

llvm::Type* Declarations::type(ir::Type type) const {
  if (type.is_buffer) return element_type(Scalar::Address);
  llvm::Type* lane =
      type.scalar == Scalar::Bool ? llvm::Type::getInt1Ty(output_.getContext()) : element_type(type.scalar);
  return type.is_vector() ? llvm::FixedVectorType::get(lane, type.lanes) : lane;
}

llvm::Type* Declarations::element_type(Scalar scalar) const {
  llvm::LLVMContext& context = output_.getContext();
  switch (scalar) {
    case Scalar::F32: return llvm::Type::getFloatTy(context);
    case Scalar::F64: return llvm::Type::getDoubleTy(context);
    case Scalar::Address: return llvm::PointerType::getUnqual(context);
    default: return llvm::Type::getIntNTy(context, 8 * size_in_bytes(scalar));
  }
}

llvm::Align Declarations::element_alignment(Scalar scalar) const {
  return output_.getDataLayout().getABITypeAlign(element_type(scalar));
}

llvm::Align Declarations::array_alignment(Scalar element, int64_t count) const {
  // An array of bytes may be reinterpreted as one of doubles.
  uint64_t wanted = std::max<uint64_t>(vector_bytes_, alignof(double));
  uint64_t bytes = std::max<int64_t>(count * size_in_bytes(element), 1);
  return std::max(element_alignment(element), llvm::Align(std::min(wanted, std::bit_floor(bytes))));
}

const ir::Table& Declarations::contents(ir::TableId id) const {
  auto compact = compact_tables_.find(id);
  return compact == compact_tables_.end() ? module_.tables[id] : compact->second;
}

llvm::GlobalVariable* Declarations::table(ir::TableId id) {
  llvm::GlobalVariable*& global = tables_[id];
  if (global != nullptr) return global;
  const ir::Table& table = contents(id);
  llvm::Constant* data = llvm::ConstantDataArray::getRaw(table.bytes, table.size(), element_type(table.element));
  global = new llvm::GlobalVariable(output_, data->getType(), /*isConstant=*/true, llvm::GlobalValue::InternalLinkage,
                                    data, local_symbol("table", table.name));
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  global->setAlignment(is_float(table.element) && effort_ == passes::Effort::Speed
                           ? array_alignment(table.element, table.size())
                           : element_alignment(table.element));
  return global;
}

void Declarations::declare(ir::FunctionId id) {
  const ir::Function& source = module_[id];
  llvm::SmallVector<llvm::Type*> parameters;
  llvm::SmallVector<llvm::Type*> results;
  for (ir::ValueId parameter : source.parameters()) parameters.push_back(type(source.type(parameter)));
  for (ir::Type result : source.result_types) results.push_back(type(result));
  llvm::Type* result = results.empty()       ? llvm::Type::getVoidTy(output_.getContext())
                       : results.size() == 1 ? results.front()
                                             : llvm::StructType::get(output_.getContext(), results);

  bool is_internal = source.linkage == Linkage::Internal;
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
                             is_internal ? llvm::Function::InternalLinkage : llvm::Function::ExternalLinkage,
                             is_internal ? local_symbol("fn", source.name) : source.name, output_);
  if (is_internal && !source.is_callback) function->setCallingConv(llvm::CallingConv::Fast);
  if (is_internal && source.is_cold && effort_ == passes::Effort::Speed) preserve_registers(source, *function);
  function->addFnAttr(Attribute::NoUnwind);
  if (source.is_pure && effort_ == passes::Effort::Size &&
      llvm::none_of(parameters, llvm::IsaPred<llvm::PointerType>)) {
    function->setDoesNotAccessMemory();
    function->setWillReturn();
  }
  if (source.is_cold) {
    function->addFnAttr(Attribute::Cold);
    function->addFnAttr(Attribute::NoInline);
  }
  add_parameter_attributes(source, *function);
  if (source.linkage != Linkage::External) add_code_attributes(source, *function);
  functions_[id] = function;
}

// A call that clobbers the vector registers makes its caller spill them, on the paths that skip the call too.
void Declarations::preserve_registers(const ir::Function& source, llvm::Function& function) const {
  const llvm::Triple& triple = output_.getTargetTriple();
  if (triple.isOSWindows() || !(triple.isAArch64() || triple.isX86_64())) return;
  if (vector_bytes_ == 64 && passes_whole_registers(source)) {
    function.addFnAttr("no_caller_saved_registers");  // preserve_all leaves out AVX-512's registers
  } else {
    function.setCallingConv(llvm::CallingConv::PreserveAll);
  }
  // A vzeroupper on return would undo half of the restoring.
  if (triple.isX86_64())
    function.addFnAttr("target-features", target_.features + (target_.features.empty() ? "" : ",") + "-vzeroupper");
}

void Declarations::add_code_attributes(const ir::Function& source, llvm::Function& function) const {
  // LLVM may neither assume what a C function does nor replace code by a call of one.
  function.addFnAttr("no-builtins");
  // Either would use stack that the recorded size of the frame leaves out.
  function.addFnAttr(Attribute::NoRedZone);
  function.addFnAttr("nooutline");
  if (!source.is_recursive) function.addFnAttr(Attribute::NoRecurse);
  if (effort_ == passes::Effort::Size) {
    function.addFnAttr(Attribute::OptimizeForSize);
    if (target_.is_bare_metal) function.addFnAttr(Attribute::MinSize);
  }
  // Unasked, LLVM spills wide vectors to slots that straddle cache lines.
  constexpr int64_t most_that_never_spill = 32;
  if (effort_ == passes::Effort::Speed && vector_bytes_ > 16 && !source.is_cold &&
      llvm::count_if(source.values, [](const ir::Value& value) { return value.type.is_vector(); }) >
          most_that_never_spill)
    function.addFnAttr(Attribute::getWithStackAlignment(function.getContext(), llvm::Align(vector_bytes_)));
  if (target_.cpu == "x86-64") function.addFnAttr("tune-cpu", "generic");
  // Left alone, LLVM splits 512-bit vectors in two on Intel's cores. Every function must agree, as it changes the ABI.
  if (vector_bytes_ == 64) {
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("min-legal-vector-width", "512");
  }
}

}  // namespace scalyc::emit_llvm
