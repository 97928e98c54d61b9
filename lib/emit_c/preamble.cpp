#include "preamble.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace scalyc::emit_c {
namespace {

constexpr std::string_view float_guards = R"(#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error "this file needs IEEE 754 arithmetic: build it without -ffast-math or any of its parts"
#endif
#if defined(FLT_EVAL_METHOD) && FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 && FLT_EVAL_METHOD != 32
#error "this file needs each operation rounded to its own type: on x86, build it with -msse2 -mfpmath=sse"
#endif
#if defined(__clang__) && __clang_major__ >= 13 && (defined(__x86_64__) || defined(__aarch64__))
#pragma float_control(precise, on) /* no macro tells of Clang's -funsafe-math-optimizations */
#endif
)";

constexpr std::string_view strict_rounding = R"(
/* The model rounds every product, so none may be fused with a sum. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#if __GNUC__ == 12 && __GNUC_MINOR__ < 3 && (defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__))
#pragma GCC optimize("no-tree-vectorize") /* this version's vectoriser fuses them regardless */
#endif
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#else
#pragma STDC FP_CONTRACT OFF
#endif
)";

constexpr std::string_view contracted_rounding = R"(
/* The model lets a product be fused with a sum. */
#if defined(__clang__)
#pragma clang fp contract(fast)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=fast")
#endif
)";

constexpr std::string_view compiler_settings = R"(
/* These warnings are about the model's own comparisons, or about paths that its checks rule out. */
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC optimize("no-tree-loop-distribute-patterns") /* a loop must not become a call of memmove or strlen */
#endif
)";

constexpr std::string_view lane_choice = R"(
#ifndef SCALY_LANES
#if defined(__AVX512F__)
#define SCALY_LANES 8
#elif defined(__AVX__) || (defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS >= 256)
#define SCALY_LANES 4
#elif defined(__SSE2__) || defined(__aarch64__) || defined(_M_X64) || defined(_M_ARM64)
#define SCALY_LANES 2
#else
#define SCALY_LANES 1
#endif
#endif
#if SCALY_LANES != 1 && SCALY_LANES != 2 && SCALY_LANES != 4 && SCALY_LANES != 8
#error "SCALY_LANES must be 1, 2, 4 or 8"
#endif
)";

constexpr std::string_view extern_macro = R"(
#ifdef __cplusplus
#define SCALY_EXTERN extern "C"
#else
#define SCALY_EXTERN extern
#endif
)";

constexpr std::string_view internal_macro = R"(#if defined(__GNUC__)
#define SCALY_INTERNAL static __attribute__((unused))
#else
#define SCALY_INTERNAL static
#endif
)";

// The choice is for the whole file, because GCC applies a caller's setting to the functions that it inlines.
bool allows_contraction(const Variant& variant) {
  bool allows = true;
  for (ir::FunctionId id : variant.module->reachable()) {
    const ir::Function& function = (*variant.module)[id];
    function.walk([&](const ir::Instruction& instruction) {
      if (llvm::is_contained({ir::Op::Add, ir::Op::Subtract, ir::Op::Multiply}, instruction.op) &&
          function.type(instruction.result()).is_float() && !instruction.flags.contract)
        allows = false;
    });
  }
  return allows;
}

}  // namespace

std::string preamble(llvm::ArrayRef<Variant> variants, bool has_companions) {
  std::string text(float_guards);
  text += llvm::all_of(variants, allows_contraction) ? contracted_rounding : strict_rounding;
  text += compiler_settings;
  if (variants.size() > 1) text += lane_choice;
  text += extern_macro;
  if (has_companions) text += internal_macro;
  return text;
}

std::string libmvec_guard(const ir::Function& function) {
  ir::Type type = function.result_types.front();
  int64_t bytes = type.lanes * ir::size_in_bytes(type.scalar);
  std::string_view extension = bytes == 64 ? "AVX512F" : bytes == 32 ? "AVX2" : "SSE2";
  int minor_version = function.name.find("_tan") != std::string::npos ? 35 : 22;
  return fmt::format(
      "#if !defined(__x86_64__) || !defined(__{0}__) || !defined(__GLIBC__) || __GLIBC_MINOR__ < {1}\n"
      "#error \"--vector-libm glibc needs x86-64 with {0}, and glibc 2.{1} or later\"\n#endif\n",
      extension, minor_version);
}

}  // namespace scalyc::emit_c
