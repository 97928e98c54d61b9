#include "arithmetic.h"

#include <llvm/IR/ConstantRange.h>

#include "scalyc/support/diagnostics.h"

namespace scalyc::emit_llvm {
namespace {

using ir::Op;
using Operands = llvm::ArrayRef<llvm::Value*>;

std::optional<Op> op_tested_by(Op test) {
  switch (test) {
    case Op::AddOverflows: return Op::Add;
    case Op::SubtractOverflows: return Op::Subtract;
    case Op::MultiplyOverflows: return Op::Multiply;
    default: return std::nullopt;
  }
}

llvm::Instruction::BinaryOps integer_opcode(Op op) {
  return op == Op::Add ? llvm::Instruction::Add : op == Op::Subtract ? llvm::Instruction::Sub : llvm::Instruction::Mul;
}

llvm::FastMathFlags fast_math_flags(ir::Flags flags) {
  llvm::FastMathFlags result;
  result.setAllowContract(flags.contract || flags.fast);
  result.setAllowReassoc(flags.fast);
  result.setAllowReciprocal(flags.fast);
  result.setNoSignedZeros(flags.fast);
  return result;
}

[[noreturn]] void reject(Op op) { throw CompilerBug("emit_llvm: unexpected " + std::string(info(op).name)); }

}  // namespace

Arithmetic::Arithmetic(const ir::Function& function, llvm::IRBuilder<>& builder, const Target& target)
    : function_(function), builder_(builder), has_32_bit_registers_(target.address_bits == 32) {
  function.walk([&](const ir::Instruction& instruction) {
    if (std::optional<Op> op = op_tested_by(instruction.op)) tested_for_overflow_.insert(operation(*op, instruction));
  });
}

Arithmetic::Operation Arithmetic::operation(Op op, const ir::Instruction& instruction) {
  ir::ValueId a = instruction.operands[0];
  ir::ValueId b = instruction.operands[1];
  if (info(op).commutes && b < a) std::swap(a, b);
  return {op, a, b};
}

llvm::IntegerType* Arithmetic::integer_type(ir::Range range) const {
  return builder_.getIntNTy(has_32_bit_registers_ && ir::Range{INT32_MIN, INT32_MAX}.contains(range) ? 32 : 64);
}

bool Arithmetic::fits_in_32_bits(const ir::Instruction& instruction) const {
  Op op = instruction.op;
  if (op >= Op::AddOverflows || op == Op::Bitcast) return false;
  bool is_shift = op == Op::ShiftLeft || op == Op::ShiftRight || op == Op::ShiftRightLogical;
  if (is_shift && !ir::Range{0, 31}.contains(function_[instruction.operands[1]].range)) return false;
  auto is_wide = [&](ir::ValueId value) { return function_.type(value) == ir::Scalar::I64; };
  auto fits = [&](ir::ValueId value) {
    return !is_wide(value) || integer_type(function_[value].range)->isIntegerTy(32);
  };
  return is_wide(instruction.operands.back()) && llvm::all_of(instruction.operands, fits) && fits(instruction.result());
}

// LLVM removes the conversions between one narrowed instruction and the next.
llvm::Value* Arithmetic::emit(const ir::Instruction& instruction, Operands in, llvm::Type* result) {
  if (!fits_in_32_bits(instruction)) return spell(instruction, in, result);
  llvm::SmallVector<llvm::Value*> narrow(in);
  for (llvm::Value*& operand : narrow)
    if (operand->getType()->isIntegerTy(64)) operand = builder_.CreateTrunc(operand, builder_.getInt32Ty());
  llvm::Value* value = spell(instruction, narrow, result);
  return result->isIntegerTy(64) ? builder_.CreateSExt(value, result) : value;
}

llvm::Value* Arithmetic::spell(const ir::Instruction& instruction, Operands in, llvm::Type* result) {
  switch (instruction.op) {
    case Op::Select: return builder_.CreateSelect(in[0], in[1], in[2]);
    case Op::Convert: return convert(instruction, in[0], result);
    case Op::Bitcast: return builder_.CreateBitCast(in[0], result);
    case Op::Splat: return builder_.CreateVectorSplat(function_.type(instruction.result()).lanes, in[0]);
    case Op::Pack: return pack(in, result);
    case Op::Lane: return builder_.CreateExtractElement(in[0], in[1]);
    case Op::Shuffle: return shuffle(in);
    case Op::Any: return in[0]->getType()->isVectorTy() ? builder_.CreateOrReduce(in[0]) : in[0];
    default: return in[0]->getType()->isFPOrFPVectorTy() ? on_floats(instruction, in) : on_integers(instruction, in);
  }
}

llvm::Value* Arithmetic::on_floats(const ir::Instruction& instruction, Operands in) {
  llvm::FastMathFlags flags = fast_math_flags(instruction.flags);
  switch (instruction.op) {
    case Op::Add: return builder_.CreateFAddFMF(in[0], in[1], flags);
    case Op::Subtract: return builder_.CreateFSubFMF(in[0], in[1], flags);
    case Op::Multiply: return builder_.CreateFMulFMF(in[0], in[1], flags);
    case Op::Divide: return builder_.CreateFDivFMF(in[0], in[1], flags);
    case Op::Negate: return builder_.CreateFNegFMF(in[0], flags);
    case Op::Abs: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, in[0]);
    case Op::Sqrt: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, in[0]);
    case Op::CopySign: return builder_.CreateCopySign(in[0], in[1]);
    case Op::Equal: return builder_.CreateFCmpOEQ(in[0], in[1]);
    case Op::NotEqual: return builder_.CreateFCmpUNE(in[0], in[1]);
    case Op::Less: return builder_.CreateFCmpOLT(in[0], in[1]);
    case Op::LessEqual: return builder_.CreateFCmpOLE(in[0], in[1]);
    default: reject(instruction.op);
  }
}

llvm::Value* Arithmetic::on_integers(const ir::Instruction& instruction, Operands in) {
  auto shift_count = [&] { return builder_.CreateAnd(in[1], in[1]->getType()->getScalarSizeInBits() - 1); };
  if (std::optional<Op> op = op_tested_by(instruction.op))
    return builder_.CreateExtractValue(with_overflow(*op, in), 1);
  switch (instruction.op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return wrapping(instruction, in);
    case Op::Negate: return builder_.CreateNeg(in[0]);
    case Op::And: return builder_.CreateAnd(in[0], in[1]);
    case Op::Or: return builder_.CreateOr(in[0], in[1]);
    case Op::Xor: return builder_.CreateXor(in[0], in[1]);
    case Op::Not: return builder_.CreateNot(in[0]);
    case Op::ShiftLeft: return builder_.CreateShl(in[0], shift_count());
    case Op::ShiftRight: return builder_.CreateAShr(in[0], shift_count());
    case Op::ShiftRightLogical: return builder_.CreateLShr(in[0], shift_count());
    case Op::Equal: return builder_.CreateICmpEQ(in[0], in[1]);
    case Op::NotEqual: return builder_.CreateICmpNE(in[0], in[1]);
    case Op::Less: return builder_.CreateICmpSLT(in[0], in[1]);
    case Op::LessEqual: return builder_.CreateICmpSLE(in[0], in[1]);
    case Op::Quotient: return builder_.CreateSDiv(in[0], in[1]);
    case Op::Remainder: return builder_.CreateSRem(in[0], in[1]);
    default: reject(instruction.op);
  }
}

bool Arithmetic::cannot_wrap(const ir::Instruction& instruction) const {
  constexpr unsigned exact_bits = 128;
  auto widen = [](ir::Range range) {
    auto number = [](int64_t value) { return llvm::APInt(exact_bits, value, /*isSigned=*/true); };
    return llvm::ConstantRange::getNonEmpty(number(range.low), number(range.high) + 1);
  };
  llvm::ConstantRange exact =
      widen(function_[instruction.operands[0]].range)
          .binaryOp(integer_opcode(instruction.op), widen(function_[instruction.operands[1]].range));
  return exact.getMinSignedBits() <= 8 * size_in_bytes(function_.type(instruction.result()).scalar);
}

llvm::Value* Arithmetic::wrapping(const ir::Instruction& instruction, Operands in) {
  bool is_exact = cannot_wrap(instruction);
  // Spelled like its test, so that the two merge into one instruction and its overflow flag.
  if (!is_exact && tested_for_overflow_.contains(operation(instruction.op, instruction)))
    return builder_.CreateExtractValue(with_overflow(instruction.op, in), 0);
  llvm::BinaryOperator* result = llvm::BinaryOperator::Create(integer_opcode(instruction.op), in[0], in[1]);
  result->setHasNoSignedWrap(is_exact);
  return builder_.Insert(result);
}

llvm::Value* Arithmetic::with_overflow(Op op, Operands in) {
  llvm::Intrinsic::ID intrinsic = op == Op::Add        ? llvm::Intrinsic::sadd_with_overflow
                                  : op == Op::Subtract ? llvm::Intrinsic::ssub_with_overflow
                                                       : llvm::Intrinsic::smul_with_overflow;
  return builder_.CreateBinaryIntrinsic(intrinsic, in[0], in[1]);
}

llvm::Value* Arithmetic::convert(const ir::Instruction& instruction, llvm::Value* value, llvm::Type* result) {
  ir::Scalar from = function_.type(instruction.operands[0]).scalar;
  ir::Scalar to = function_.type(instruction.result()).scalar;
  llvm::Value* converted =
      builder_.CreateCast(llvm::CastInst::getCastOpcode(value, is_signed(from), result, is_signed(to)), value, result);
  // A float that does not fit gives poison, which would spread through a mask that is meant to discard it.
  return is_float(from) && !is_float(to) ? builder_.CreateFreeze(converted) : converted;
}

llvm::Value* Arithmetic::pack(Operands lanes, llvm::Type* result) {
  llvm::Value* vector = llvm::PoisonValue::get(result);
  for (auto [index, lane] : llvm::enumerate(lanes)) vector = builder_.CreateInsertElement(vector, lane, index);
  return vector;
}

llvm::Value* Arithmetic::shuffle(Operands in) {
  llvm::SmallVector<int, 16> lanes;
  for (llvm::Value* lane : in.drop_front(2))
    lanes.push_back(static_cast<int>(llvm::cast<llvm::ConstantInt>(lane)->getSExtValue()));
  return builder_.CreateShuffleVector(in[0], in[1], lanes);
}

}  // namespace scalyc::emit_llvm
