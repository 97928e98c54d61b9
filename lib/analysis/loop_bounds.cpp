#include "scalyc/analysis/loop_bounds.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "scalyc/analysis/sums.h"

namespace scalyc::analysis {

using namespace ir;

namespace {

constexpr int steps_for_each_bound = 96;
// A wider range is no more than that of its type.
constexpr Range telling_range{-(int64_t{1} << 32), int64_t{1} << 32};

Polynomials negated(Polynomials polynomials) {
  for (Polynomial& polynomial : polynomials) polynomial = 0 - polynomial;
  return polynomials;
}

}  // namespace

void Premises::add(const Function& function, const Polynomial& premise) {
  Range range = premise.range(function);
  is_possible_ &= premise.is_known() && range.high >= 0;
  if (!is_possible_ || range.low >= 0) return;
  for (Polynomial& other : open_)
    if (std::optional<int64_t> slack = (premise - other).constant()) {
      if (*slack < 0) other = premise;
      return;
    }
  open_.push_back(premise);
}

void Premises::add(const Function& function, const Premises& others) {
  is_possible_ &= others.is_possible_;
  for (const Polynomial& premise : others.open_) add(function, premise);
}

bool LoopBounds::varies(const Polynomial& polynomial) const {
  return !polynomial.is_known() || polynomial.uses([&](ValueId value) { return varies(value); });
}

Polynomials LoopBounds::lower(const Polynomial& polynomial, Premises& premises) {
  budget_ = steps_for_each_bound;
  Polynomials bounds;
  descend(polynomial, bounds, premises);
  return bounds;
}

Polynomials LoopBounds::upper(const Polynomial& polynomial, Premises& premises) {
  return negated(lower(0 - polynomial, premises));
}

Premises LoopBounds::prove(const Polynomial& polynomial, const Instruction& at) {
  auto attempt = [&] {
    Premises premises;
    budget_ = steps_for_each_bound;
    has_bounded_data_ = false;
    require(polynomial, premises);
    return premises;
  };
  Premises plain = attempt();
  if (plain.is_certain()) return plain;
  llvm::SaveAndRestore facts(facts_, {});
  for (const Instruction* inner = &at; inner != &loop_; inner = order_.owner(inner->parent))
    if (const Instruction* owner = order_.owner(inner->parent); owner->op == Op::If)
      learn(owner->operands[0], inner->parent == owner->regions[0]);
  // A branch may be there just because the plain bounds do not hold.
  return facts_.empty() ? plain : attempt();
}

void LoopBounds::learn(ValueId condition, bool holds) {
  const Instruction* test = function_.definition(condition);
  if (!test || std::ssize(facts_) > steps_for_each_bound) return;
  if (test->op == Op::Not) learn(test->operands[0], !holds);
  if (test->op == (holds ? Op::And : Op::Or))
    for (ValueId part : test->operands) learn(part, holds);
  auto arm = [&](size_t which) { return function_[test->regions[which]].results[function_[condition].position]; };
  // What `and` becomes when its right side is not to be evaluated for nothing.
  if (test->op == Op::If && holds && function_.integer(arm(1)) == 0)
    for (ValueId part : {test->operands[0], arm(0)}) learn(part, true);
  if (std::optional<Polynomial> slack = slack_of(condition)) facts_.push_back(holds ? *slack : -1 - *slack);
}

std::optional<Polynomial> LoopBounds::slack_of(ValueId condition) const {
  const Instruction* test = function_.definition(condition);
  if (!test || (test->op != Op::Less && test->op != Op::LessEqual) || function_.type(test->operands[0]) != Scalar::I64)
    return std::nullopt;
  return expand(test->operands[1]) - expand(test->operands[0]) - (test->op == Op::Less ? 1 : 0);
}

void LoopBounds::require(const Polynomial& polynomial, Premises& premises) {
  if (polynomial.range(function_).low >= 0) return;
  Polynomials bounds;
  descend(polynomial, bounds, premises);
  for (const Polynomial& bound : bounds) premises.add(function_, bound);
}

// A value is defined by earlier ones, so the latest goes first.
void LoopBounds::descend(const Polynomial& polynomial, Polynomials& bounds, Premises& premises) {
  if (budget_-- <= 0 || !polynomial.is_known()) premises = Premises::never();
  if (!premises.is_possible()) return;
  ValueId latest;
  for (const auto& [monomial, coefficient] : polynomial.terms())
    for (ValueId value : monomial)
      if (varies(value) && (!latest || latest < value)) latest = value;
  if (!latest) {
    if (!llvm::is_contained(bounds, polynomial)) bounds.push_back(polynomial);
    return;
  }
  Cases cases = cases_of(latest, premises);
  for (const Polynomial& fact : facts_) {
    std::optional<int64_t> sign = fact.coefficient(latest).constant();
    if ((sign != 1 && sign != -1) || fact.uses([&](ValueId value) { return latest < value && varies(value); }))
      continue;
    if (cases.size() > 1) cases = {Case()};
    (sign == 1 ? cases[0].low : cases[0].high) = Polynomial(latest) - fact * *sign;
  }
  for (const Case& where : cases) {
    if (std::optional<Polynomial> bound = substitute(polynomial, latest, where, premises))
      descend(*bound, bounds, premises);
    else
      premises = Premises::never();
  }
}

// Term by term, which is monotonic as long as no other factor is negative.
std::optional<Polynomial> LoopBounds::substitute(const Polynomial& polynomial, ValueId value, const Case& where,
                                                 Premises& premises) {
  Polynomial bound;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const std::optional<Polynomial>& end = coefficient > 0 ? where.low : where.high;
    auto power = llvm::count(monomial, value);
    if ((power > 0 && !end) || (power > 1 && !where.low)) return std::nullopt;
    if (power > 1) require(*where.low, premises);
    Polynomial term = coefficient;
    for (ValueId factor : monomial) {
      if (power > 0 && factor != value) require(Polynomial(factor), premises);
      term = term * (factor == value ? *end : Polynomial(factor));
    }
    bound = bound + term;
  }
  return bound;
}

LoopBounds::Cases LoopBounds::cases_of(ValueId value, Premises& premises) {
  const Value& facts = function_[value];
  const Instruction* step = function_.definition(value);
  if (!step) {
    const Instruction& loop = *order_.owner(facts.region());
    if (loop.op == Op::For && facts.position == 0) return {{expand(loop.operands[0]), expand(loop.operands[1]) - 1}};
    return cases_of_sum(loop, facts.position - (loop.op == Op::For ? 1 : 0), premises);
  }
  if (step->op == Op::Select) return cases_of_choice(step->operands[0], step->operands[1], step->operands[2]);
  if (step->op == Op::If)
    return cases_of_choice(step->operands[0], function_[step->regions[0]].results[facts.position],
                           function_[step->regions[1]].results[facts.position]);
  Case known;
  if (facts.range.low >= telling_range.low) known.low = facts.range.low;
  if (facts.range.high <= telling_range.high) known.high = facts.range.high;
  bool shrinks = step->op == Op::ShiftRight || (step->op == Op::Quotient && function_[step->operands[1]].range.low > 0);
  has_bounded_data_ = true;
  if (!shrinks || (known.low && known.high)) return {known};
  Polynomial whole = expand(step->operands[0]);
  return {{0, whole}, {whole, 0}};
}

LoopBounds::Cases LoopBounds::cases_of_choice(ValueId condition, ValueId if_true, ValueId if_false) const {
  Polynomial a = expand(if_true);
  Polynomial b = expand(if_false);
  Cases cases{{a, a}, {b, b}};
  // The condition may bound an arm, as it does in a minimum.
  if (std::optional<Polynomial> slack = slack_of(condition))
    for (const auto& [arm, fact] : {std::pair(&cases.front(), *slack), {&cases.back(), -1 - *slack}}) {
      if (!varies(fact)) continue;
      if (!varies(*arm->low - fact)) arm->low = *arm->low - fact;
      if (!varies(*arm->high + fact)) arm->high = *arm->high + fact;
    }
  return cases;
}

LoopBounds::Cases LoopBounds::cases_of_sum(const Instruction& loop, size_t position, Premises& premises) {
  std::optional<Sum> sum = find_sum(function_, loop, position);
  if (!sum || sum->enters_loops || sum->steps.size() != 1) return {Case()};
  const Instruction& step = *sum->steps[0];
  Polynomial start = expand(loop.initial()[position]);
  Polynomial term = expand(sum->term_of(step)) * (step.op == Op::Add ? 1 : -1);
  Range range = term.range(function_);
  Case monotonic{range.low >= 0 ? std::optional(start) : std::nullopt,
                 range.high <= 0 ? std::optional(start) : std::nullopt};
  if (loop.op != Op::For) return {monotonic};

  // Earlier iterations took other branches.
  llvm::SaveAndRestore facts(facts_, {});
  Premises extended = premises;
  Polynomials least;
  Polynomials most;
  descend(term, least, extended);
  descend(0 - term, most, extended);
  if (!extended.is_possible()) return {monotonic};
  premises = extended;
  Polynomial earlier = Polynomial(function_[loop.regions[0]].parameters[0]) - expand(loop.operands[0]);
  Cases cases;
  for (const Polynomial& bound : least) cases.push_back({start + earlier * bound, start});
  for (const Polynomial& bound : most) cases.push_back({start, start - earlier * bound});
  return cases;
}

}  // namespace scalyc::analysis
