#include "vector_macros.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "scalars.h"

namespace scalyc::emit_c {
namespace {

using ir::Scalar;
using ir::Type;

// Clang finds the instructions by itself. GCC splits or scalarises these operations, so it is given its own builtins,
// which need no <immintrin.h>. Their last arguments ask for every lane and, as 4, for the current rounding mode.
std::string gcc_on_x86(int64_t register_bytes) {
  std::string_view feature = register_bytes == 64 ? "__AVX512F__" : register_bytes == 32 ? "__AVX2__" : "__SSE2__";
  return fmt::format("defined({}) && !defined(__clang__)", feature);
}

struct Builtin {
  Type from;
  Type to;
  std::string_view call;
};

constexpr auto gcc_square_roots = std::to_array<Builtin>({
    {{Scalar::F64, 2}, {Scalar::F64, 2}, "__builtin_ia32_sqrtpd(x)"},
    {{Scalar::F64, 4}, {Scalar::F64, 4}, "__builtin_ia32_sqrtpd256(x)"},
    {{Scalar::F64, 8}, {Scalar::F64, 8}, "__builtin_ia32_sqrtpd512_mask(x, x, -1, 4)"},
    {{Scalar::F32, 4}, {Scalar::F32, 4}, "__builtin_ia32_sqrtps(x)"},
    {{Scalar::F32, 8}, {Scalar::F32, 8}, "__builtin_ia32_sqrtps256(x)"},
    {{Scalar::F32, 16}, {Scalar::F32, 16}, "__builtin_ia32_sqrtps512_mask(x, x, -1, 4)"},
});

constexpr auto gcc_conversions = std::to_array<Builtin>({
    {{Scalar::F32, 4}, {Scalar::F64, 4}, "__builtin_ia32_cvtps2pd256(x)"},
    {{Scalar::F32, 8}, {Scalar::F64, 8}, "__builtin_ia32_cvtps2pd512_mask(x, ($T){0}, -1, 4)"},
    {{Scalar::I32, 4}, {Scalar::F64, 4}, "__builtin_ia32_cvtdq2pd256(x)"},
    {{Scalar::I32, 8}, {Scalar::F64, 8}, "__builtin_ia32_cvtdq2pd512_mask(x, ($T){0}, 0xff)"},
    {{Scalar::I32, 4}, {Scalar::I64, 4}, "(($T)__builtin_ia32_pmovsxdq256(x))"},
});

// "item(0), item(1), ..."
std::string list_lanes(Type type, llvm::function_ref<std::string(unsigned)> item, std::string_view separator = ", ") {
  std::vector<std::string> items;
  items.reserve(type.lanes);
  for (unsigned lane = 0; lane < type.lanes; ++lane) items.push_back(item(lane));
  return fmt::to_string(fmt::join(items, separator));
}

std::string from_lanes(Type type, llvm::function_ref<std::string(unsigned)> lane) {
  return fmt::format("(($T){{{}}})", list_lanes(type, lane));
}

}  // namespace

int64_t vector_bytes(Type type) { return type.lanes * ir::size_in_bytes(type.scalar); }

std::string VectorMacros::macro(Type type, std::string_view name, std::string_view parameters, std::string_view body,
                                const Forms& forms) {
  auto define = [&](std::string_view text) { return fmt::format("#define $name({}) {}\n", parameters, text); };
  std::string text;
  for (const Form& form : forms)
    text += fmt::format("#{} {}\n{}", text.empty() ? "if" : "elif", form.condition, define(form.body));
  text += forms.empty() ? define(body) : fmt::format("#else\n{}#endif\n", define(body));
  return vocabulary_.helper(type, name, text);
}

std::string VectorMacros::in_memory(Type type) {
  return vocabulary_.helper(type, "in_memory", "typedef $T $name __attribute__((aligned(sizeof($E)), may_alias));\n");
}

std::string VectorMacros::sized(Scalar scalar, int64_t bytes) {
  return vocabulary_.type({scalar, static_cast<unsigned>(bytes / ir::size_in_bytes(scalar))});
}

std::string VectorMacros::splat(Type type) {
  return macro(type, "splat", "x", from_lanes(type, [](unsigned) { return "x"; }));
}

std::string VectorMacros::load(Type type) {
  return macro(type, "load", "from", fmt::format("(*(const {}*)(const void*)(from))", in_memory(type)));
}

std::string VectorMacros::store(Type type) {
  return macro(type, "store", "to, x", fmt::format("(*({}*)(void*)(to) = (x))", in_memory(type)));
}

// Both compilers see a blend in this form; GCC does not in the one with exclusive ors.
std::string VectorMacros::select(Type type) {
  return macro(type, "select", "mask, a, b", "(($T)((($I)(a) & (mask)) | (($I)(b) & ~(mask))))");
}

std::string VectorMacros::abs(Type type) { return macro(type, "abs", "x", "(($T)(($I)(x) & $max))"); }

std::string VectorMacros::copy_sign(Type type) {
  return macro(type, "copy_sign", "x, sign", "(($T)((($I)(x) & $max) | (($I)(sign) & $min)))");
}

std::string VectorMacros::sqrt(Type type) {
  Forms forms = {{"defined(__clang__) && __clang_major__ >= 18", "__builtin_elementwise_sqrt(x)"}};
  for (const Builtin& builtin : gcc_square_roots)
    if (builtin.from == type) forms.push_back({gcc_on_x86(vector_bytes(type)), std::string(builtin.call)});
  std::string scalar_root = square_root(vocabulary_, type.scalar);
  auto lane = [&](unsigned index) { return fmt::format("{}((x)[{}])", scalar_root, index); };
  return macro(type, "sqrt", "x", from_lanes(type, lane), forms);
}

std::string VectorMacros::any(Type mask) {
  int64_t bytes = vector_bytes(mask);
  Forms forms = {{"defined(__clang__) && __clang_major__ >= 14", "(__builtin_reduce_or(mask) != 0)"}};
  if (bytes == 16 || bytes == 32) {
    forms.push_back({gcc_on_x86(bytes), fmt::format("(__builtin_ia32_movmskps{}(({})(mask)) != 0)",
                                                    bytes == 32 ? "256" : "", sized(Scalar::F32, bytes))});
  } else if (bytes == 64) {
    forms.push_back(
        {gcc_on_x86(bytes),
         fmt::format("(__builtin_ia32_ptestmd512(({0})(mask), ({0})(mask), 0xffff) != 0)", sized(Scalar::I32, bytes))});
  }
  auto lane = [](unsigned index) { return fmt::format("(mask)[{}]", index); };
  return macro(mask, "any", "mask", fmt::format("(({}) != 0)", list_lanes(mask, lane, " | ")), forms);
}

std::string VectorMacros::convert(Type from, Type to) {
  Forms forms;
  for (const Builtin& builtin : gcc_conversions)
    if (builtin.from == from && builtin.to == to)
      forms.push_back({gcc_on_x86(vector_bytes(to)), std::string(builtin.call)});
  std::string by_lane = from_lanes(to, [](unsigned index) { return fmt::format("($E)(x)[{}]", index); });
  if (forms.empty() && from.is_integer() && vector_bytes(from) < vector_bytes(to)) {
    // GCC widens integers with one instruction only when it is given the lanes.
    if (to.is_integer()) forms.push_back({"!defined(__clang__)", by_lane});
    // At -O0, GCC 12 crashes on widening them to more floats than a register holds.
    if (to.is_float() && vector_bytes(to) > 64) forms.push_back({"!defined(__OPTIMIZE__)", by_lane});
  }
  // GCC 12 may crash on changing the width of more floats than a register holds.
  if (from.is_float() && to.is_float())
    forms.push_back({fmt::format("!defined(__clang__) && __BIGGEST_ALIGNMENT__ < {}",
                                 std::max(vector_bytes(from), vector_bytes(to))),
                     by_lane});
  return macro(to, fmt::format("from_{}", ir::name_of(from.scalar)), "x", "__builtin_convertvector(x, $T)", forms);
}

std::string VectorMacros::shuffle(Type result) {
  vocabulary_.helper("scaly_pick",
                     "#define scaly_lanes_of(x) ((int)(sizeof(x) / sizeof((x)[0])))\n"
                     "#define scaly_pick(a, b, i) ((i) < scaly_lanes_of(a) ? (a) : (b))[(i) % scaly_lanes_of(a)]\n");
  std::string parameters = "a, b, " + list_lanes(result, [](unsigned index) { return fmt::format("i{}", index); });
  auto lane = [](unsigned index) { return fmt::format("scaly_pick(a, b, i{})", index); };
  return macro(result, "shuffle", parameters, from_lanes(result, lane),
               {{"defined(__clang__) || __GNUC__ >= 12", fmt::format("__builtin_shufflevector({})", parameters)}});
}

// An insert takes its half straight from memory, which the shuffle that GCC would choose cannot.
std::string VectorMacros::join(Type result) {
  int64_t bytes = vector_bytes(result);
  Forms forms;
  if (bytes == 32) {
    forms.push_back(
        {gcc_on_x86(bytes),
         fmt::format("(($T)__builtin_ia32_vinsertf128_pd256(__builtin_ia32_pd256_pd(({0})(a)), ({0})(b), 1))",
                     sized(Scalar::F64, 16))});
  } else if (bytes == 64) {
    forms.push_back(
        {gcc_on_x86(bytes),
         fmt::format("(($T)__builtin_ia32_insertf64x4_mask(__builtin_ia32_pd512_256pd(({0})(a)), ({0})(b), 1, "
                     "({1}){{0}}, 0xff))",
                     sized(Scalar::F64, 32), sized(Scalar::F64, 64))});
  }
  std::string lanes = list_lanes(result, [](unsigned index) { return fmt::to_string(index); });
  return macro(result, "join", "a, b", fmt::format("{}(a, b, {})", shuffle(result), lanes), forms);
}

// Likewise an extract can go straight to memory.
std::string VectorMacros::part(Type whole, Type part) {
  int64_t from = vector_bytes(whole);
  int64_t to = vector_bytes(part);
  Forms forms;
  auto add_form = [&](std::string_view builtin, Scalar element) {
    std::string unmasked = from == 64 ? fmt::format(", ({}){{0}}, 0xff", sized(element, to)) : "";
    forms.push_back({gcc_on_x86(from),
                     fmt::format("(($T)__builtin_ia32_{}(({})(x), n{}))", builtin, sized(element, from), unmasked)});
  };
  if (from == 64 && to == 32) add_form("extractf64x4_mask", Scalar::F64);
  if (from == 64 && to == 16) add_form("extractf32x4_mask", Scalar::F32);
  if (from == 32 && to == 16) add_form("vextractf128_pd256", Scalar::F64);
  std::string lanes = list_lanes(part, [&](unsigned index) { return fmt::format("{} * n + {}", part.lanes, index); });
  return macro(part, fmt::format("part_of_{}", whole.lanes), "x, n", fmt::format("{}(x, x, {})", shuffle(part), lanes),
               forms);
}

}  // namespace scalyc::emit_c
