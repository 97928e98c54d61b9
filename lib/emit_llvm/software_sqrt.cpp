#include "software_sqrt.h"

#include <fmt/format.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include "scalyc/support/diagnostics.h"

namespace scalyc::emit_llvm {
namespace {

// `one` is the mantissa of 1.0, and `word` an integer as wide as the float.
constexpr std::string_view routine_text = R"(
define internal {float} @{name}({float} %x) minsize optsize nounwind norecurse willreturn memory(none) {{
start:
  %bits = bitcast {float} %x to {word}
  %less_one = add {word} %bits, -1
  %is_ordinary = icmp ult {word} %less_one, {largest}
  br i1 %is_ordinary, label %split, label %special

special:  ; Zeros, the positive infinity and nans are their own roots.
  %is_negative = icmp ugt {word} %bits, {negative_zero}
  %special_root = select i1 %is_negative, {float} 0x7FF8000000000000, {float} %x
  ret {float} %special_root

split:
  %field = lshr {word} %bits, {fraction_bits}
  %fraction = urem {word} %bits, {one}
  %is_subnormal = icmp eq {word} %field, 0
  %doubled = shl {word} %fraction, 1
  %with_one = or {word} %fraction, {one}
  %first_mantissa = select i1 %is_subnormal, {word} %doubled, {word} %with_one
  br label %normalise

normalise:
  %mantissa = phi {word} [%first_mantissa, %split], [%twice_mantissa, %normalise]
  %exponent = phi {word} [%field, %split], [%lower_exponent, %normalise]
  %twice_mantissa = shl {word} %mantissa, 1
  %lower_exponent = add {word} %exponent, -1
  %is_short = icmp ult {word} %mantissa, {one}
  br i1 %is_short, label %normalise, label %halve

halve:  ; An odd exponent leaves a factor of 2 to the mantissa.
  %twice_field = add {word} %exponent, {bias}
  %is_odd = trunc {word} %twice_field to i1
  %odd_rest = shl {word} %twice_mantissa, 1
  %first_rest = select i1 %is_odd, {word} %odd_rest, {word} %twice_mantissa
  %first_bit = shl {word} {one}, 1
  br label %digit

digit:  ; As in long division, to one bit past the result.
  %root = phi {word} [0, %halve], [%next_root, %digit]
  %rest = phi {word} [%first_rest, %halve], [%next_rest, %digit]
  %bit = phi {word} [%first_bit, %halve], [%next_bit, %digit]
  %raised = add {word} %root, %bit
  %step = add {word} %root, %raised
  %fits = icmp ule {word} %step, %rest
  %reduced = sub {word} %rest, %step
  %kept = select i1 %fits, {word} %reduced, {word} %rest
  %next_root = select i1 %fits, {word} %raised, {word} %root
  %next_rest = shl {word} %kept, 1
  %next_bit = lshr {word} %bit, 1
  %is_last = icmp eq {word} %next_bit, 0
  br i1 %is_last, label %round, label %digit

round:  ; A root is never halfway, so its last bit decides.
  %bumped = add {word} %next_root, 1
  %rounded = lshr {word} %bumped, 1
  %root_fraction = sub {word} %rounded, {one}
  %root_field = lshr {word} %twice_field, 1
  %root_exponent = shl {word} %root_field, {fraction_bits}
  %root_bits = add {word} %root_exponent, %root_fraction
  %result = bitcast {word} %root_bits to {float}
  ret {float} %result
}}
)";

llvm::Function* routine(llvm::Module& module, const llvm::Type& type) {
  unsigned bits = type.getScalarSizeInBits();
  std::string name = fmt::format("sqrt.f{}", bits);
  if (llvm::Function* known = module.getFunction(name)) return known;
  const llvm::fltSemantics& format = type.getFltSemantics();
  int fraction_bits = type.getFPMantissaWidth() - 1;
  auto bits_of = [](const llvm::APFloat& value) { return value.bitcastToAPInt().getSExtValue(); };
  std::string text = fmt::format(
      fmt::runtime(routine_text), fmt::arg("name", name), fmt::arg("float", bits == 32 ? "float" : "double"),
      fmt::arg("word", fmt::format("i{}", bits)), fmt::arg("fraction_bits", fraction_bits),
      fmt::arg("one", int64_t{1} << fraction_bits), fmt::arg("bias", llvm::APFloat::semanticsMaxExponent(format)),
      fmt::arg("largest", bits_of(llvm::APFloat::getLargest(format))),
      fmt::arg("negative_zero", bits_of(llvm::APFloat::getZero(format, /*Negative=*/true))));
  // The parser knows values by their names.
  llvm::LLVMContext& context = module.getContext();
  bool discarded_names = context.shouldDiscardValueNames();
  context.setDiscardValueNames(false);
  llvm::SMDiagnostic problem;
  if (llvm::parseAssemblyInto({text, name}, &module, nullptr, problem))
    throw CompilerBug("emit_llvm: " + problem.getMessage().str());
  context.setDiscardValueNames(discarded_names);
  return module.getFunction(name);
}

void replace(llvm::IntrinsicInst& root) {
  llvm::IRBuilder<> builder(&root);
  llvm::Function* callee = routine(*root.getModule(), *root.getType()->getScalarType());
  llvm::Value* value = root.getArgOperand(0);
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(root.getType())) {
    for (uint64_t lane = 0; lane < vector->getNumElements(); ++lane)
      value = builder.CreateInsertElement(value, builder.CreateCall(callee, builder.CreateExtractElement(value, lane)),
                                          lane);
  } else {
    value = builder.CreateCall(callee, value);
  }
  root.replaceAllUsesWith(value);
  root.eraseFromParent();
}

}  // namespace

void supply_square_roots(llvm::Module& module, unsigned fpu_bits) {
  std::vector<llvm::IntrinsicInst*> roots;
  for (llvm::Function& function : module)
    if (function.getIntrinsicID() == llvm::Intrinsic::sqrt &&
        function.getReturnType()->getScalarSizeInBits() > fpu_bits)
      for (llvm::User* user : function.users()) roots.push_back(llvm::cast<llvm::IntrinsicInst>(user));
  for (llvm::IntrinsicInst* root : roots) replace(*root);
}

}  // namespace scalyc::emit_llvm
