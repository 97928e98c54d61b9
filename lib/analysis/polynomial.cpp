#include "scalyc/analysis/polynomial.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace scalyc::analysis {

using namespace ir;

namespace {

constexpr size_t most_terms = 24;
constexpr size_t highest_degree = 4;
// A larger factor belongs to a hash, whose arithmetic may be meant to wrap.
constexpr Range usual_factors{INT32_MIN, INT32_MAX};

struct Expander {
  const Function& function;
  const llvm::DenseMap<ValueId, ValueId>& equal;
  int budget = 64;  // which keeps long chains linear in all

  Polynomial expand(ValueId value) {
    value = equal.lookup_or(value, value);
    if (std::optional<int64_t> constant = function.integer(value)) return *constant;
    const Instruction* step = function.definition(value);
    if (!step || step->op > Op::Negate || budget-- <= 0) return Polynomial(value);
    Polynomial a = expand(step->operands[0]);
    if (step->op == Op::Negate) return 0 - a;
    Polynomial b = expand(step->operands[1]);
    Polynomial whole = step->op == Op::Add ? a + b : step->op == Op::Subtract ? a - b : a * b;
    bool is_usual = llvm::all_of(whole.terms(),
                                 [](const auto& term) { return usual_factors.contains({term.second, term.second}); });
    return whole.is_known() && is_usual ? whole : Polynomial(value);
  }
};

}  // namespace

void Polynomial::add(const Monomial& monomial, int64_t coefficient) {
  int64_t& sum = terms_[monomial];
  is_known_ &= !__builtin_add_overflow(sum, coefficient, &sum) && monomial.size() <= highest_degree;
  if (sum == 0) terms_.erase(monomial);
  is_known_ &= terms_.size() <= most_terms;
}

int64_t Polynomial::constant_term() const { return terms_.contains({}) ? terms_.begin()->second : 0; }

std::optional<int64_t> Polynomial::constant() const {
  return is_known_ && !uses([](ValueId) { return true; }) ? std::optional(constant_term()) : std::nullopt;
}

bool Polynomial::uses(llvm::function_ref<bool(ValueId)> test) const {
  return llvm::any_of(terms_, [&](const auto& term) { return llvm::any_of(term.first, test); });
}

bool Polynomial::uses(ValueId value) const {
  return uses([&](ValueId factor) { return factor == value; });
}

Polynomial Polynomial::coefficient(ValueId value) const {
  Polynomial result;
  result.is_known_ = is_known_;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial rest = monomial;
    if (auto* factor = llvm::find(rest, value); factor != rest.end()) {
      rest.erase(factor);
      result.add(rest, coefficient);
    }
  }
  return result;
}

Range Polynomial::range(const Function& function) const {
  if (!is_known_) return {};
  __extension__ using Wide = __int128;
  // A term is cut off where no sum of others could make up for it, and so that the next factor still fits.
  constexpr Wide largest = INT64_MAX;
  constexpr Wide endless = largest << 16U;
  Wide low = 0;
  Wide high = 0;
  for (const auto& [monomial, coefficient] : terms_) {
    std::pair<Wide, Wide> term(coefficient, coefficient);
    for (ValueId value : monomial) {
      auto [least, most] = function[value].range;
      term = std::minmax({term.first * least, term.first * most, term.second * least, term.second * most});
      term = {std::clamp(term.first, -largest, largest), std::clamp(term.second, -largest, largest)};
    }
    low += term.first == -largest ? -endless : term.first;
    high += term.second == largest ? endless : term.second;
  }
  auto fit = [](Wide end) { return static_cast<int64_t>(std::clamp<Wide>(end, INT64_MIN, INT64_MAX)); };
  return {fit(low), fit(high)};
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  a.is_known_ &= b.is_known_;
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  product.is_known_ = a.is_known_ && b.is_known_;
  for (const auto& [left, x] : a.terms_)
    for (const auto& [right, y] : b.terms_) {
      Polynomial::Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      int64_t coefficient = 0;
      product.is_known_ &= !__builtin_mul_overflow(x, y, &coefficient);
      if (product.is_known_) product.add(monomial, coefficient);
    }
  return product;
}

Polynomial polynomial_of(const Function& function, ValueId value, const llvm::DenseMap<ValueId, ValueId>& equal) {
  return Expander{function, equal}.expand(value);
}

}  // namespace scalyc::analysis
