#include "expressions.h"

#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "calls.h"
#include "checker.h"
#include "constants.h"
#include "indexing.h"
#include "operators.h"
#include "sparse_matrices.h"

namespace scalyc::check {
namespace {

using syntax::Operator;

bool is_comparison(Operator op) { return op >= Operator::Equal && op <= Operator::Approx; }

class Evaluator {
 public:
  Evaluator(Frame& frame, Span span) : frame_(frame), span_(span) {}

  Value operator()(const syntax::IntLiteral& literal) { return int_number(frame_.integer(literal.value)); }
  Value operator()(const syntax::BoolLiteral& literal) { return bool_number(frame_.builder.boolean(literal.value)); }
  Value operator()(const syntax::UnitLiteral& literal) { return known(read_unit(literal.unit)); }
  Value operator()(const syntax::Conditional& conditional) { return evaluate_conditional(frame_, conditional); }
  Value operator()(const syntax::Conversion& conversion) { return evaluate_conversion(frame_, conversion); }
  Value operator()(const syntax::Comprehension& items) { return evaluate_comprehension(frame_, items); }

  Value operator()(const syntax::FloatLiteral& literal) {
    return literal.unit ? unit_literal(frame_, literal.value, *literal.unit) : weak_number(frame_, literal.value);
  }

  Value operator()(const syntax::StringLiteral& literal) {
    if (literal.pieces.size() == 1 && !literal.pieces[0].value) return known(literal.pieces[0].text);
    std::vector<Value> parts;
    std::vector<std::string_view> formats;
    for (const syntax::StringLiteral::Piece& piece : literal.pieces) {
      parts.push_back(known(piece.text));
      formats.emplace_back();
      if (!piece.value) continue;
      parts.push_back(stored(frame_, evaluate(frame_, *piece.value)));
      formats.push_back(piece.format);
    }
    return Group{Group::Kind::Formatted, std::move(parts), make_labels(std::move(formats))};
  }

  Value operator()(const syntax::Identifier& identifier) {
    if (Binding* binding = find(frame_, identifier.name)) return read(frame_, *binding);
    if (std::optional<Value> builtin = find_builtin(frame_, identifier.name)) return *builtin;
    fail_unknown_name(frame_, identifier.name, builtin_names());
  }

  Value operator()(const syntax::Unary& expr) {
    Operand a = operand(frame_, *expr.operand);
    frame_.at(span_);
    return unary(frame_, expr.op, a);
  }

  Value operator()(const syntax::Chain& chain) {
    Operand left = operand(frame_, *chain.first);
    Operator first = chain.links.front().op;
    if (first == Operator::And || first == Operator::Or) return logic(std::move(left), chain.links);
    if (is_comparison(first)) return comparisons(std::move(left), chain.links);
    const syntax::Expr* previous = chain.first;
    for (const syntax::Chain::Link& link : chain.links) {
      Operand right = next_operand(left, link);
      warn_of_unit_name(*std::exchange(previous, link.operand), link);
      left = {binary(frame_, link.op, left, right), left.span.to(right.span)};
    }
    return std::move(left.value);
  }

  Value operator()(const syntax::Range&) {
    throw ModelError(frame_.error(ErrorKind::Type, "a range is not a value")
                         .hint("loop over it, slice with a:b, or call arange(a, b)"));
  }

  Value operator()(const syntax::Call& expr) {
    Operand callee = operand(frame_, *expr.callee);
    const auto* builtin = callee.value.as<const Builtin*>();
    std::vector<Operand> values;
    for (const syntax::Argument& argument : expr.arguments) {
      const auto* list = std::get_if<syntax::List>(&argument.value->node);
      bool is_parts = list && builtin && (*builtin)->joins_list && values.empty();
      bool is_constant = builtin && (*builtin)->takes_constant && values.empty();
      Operand value{.span = argument.value->span};
      evaluate_after(frame_, values, [&] {
        value.value = is_parts      ? items_of(list->items)
                      : is_constant ? evaluate_constant(frame_, *argument.value)
                                    : evaluate(frame_, *argument.value);
      });
      values.push_back(std::move(value));
    }
    std::vector<Argument> arguments;
    for (auto [argument, value] : llvm::zip_equal(expr.arguments, values))
      arguments.push_back({std::move(value), argument.name.value_or(syntax::Name())});
    frame_.at(span_);
    return call(frame_, callee, std::move(arguments));
  }

  Value operator()(const syntax::Index& expr) {
    Operand base = operand(frame_, *expr.base);
    if (const Group* items = base.value.as_group(Group::Kind::Tuple)) return tuple_item(*items, expr);
    if (const auto* batch = base.value.as<Sparse>()) return batch_item(*batch, expr);
    Tensor tensor = stored(frame_, expect_tensor(frame_, base, "what is indexed"));
    frame_.at(span_);
    Place place = locate(frame_, tensor, expr.subscripts);
    frame_.at(span_);
    return read_place(frame_, place);
  }

  Value operator()(const syntax::Field& expr) {
    const auto* name = std::get_if<syntax::Identifier>(&expr.base->node);
    if (name && name->name == "u" && !find(frame_, "u"))
      return unit_literal(frame_, 1, {.factors = {{expr.name}}, .written = expr.name});
    Operand base = operand(frame_, *expr.base);
    frame_.at(expr.name.span);
    if (const auto* space = base.value.as<Namespace>()) return read(frame_, find_member(frame_, *space, expr.name));
    if (const Group* record = base.value.as_group(Group::Kind::Record))
      return record->items[find_field(frame_, *record, expr.name)];
    return property(frame_, base, expr.name.text);
  }

  Value operator()(const syntax::Tuple& expr) { return stored(frame_, items_of(expr.items)); }

  Value operator()(const syntax::List& expr) {
    std::vector<Operand> items = evaluate_all(frame_, expr.items);
    frame_.at(span_);
    if (!items.empty() && items[0].value.as<Sparse>()) return stack_sparse(frame_, items);
    return stack(frame_, items, 0);
  }

  Value operator()(const syntax::Lambda& lambda) {
    return known(Closure{lambda.function, frame_.scope, static_cast<uint32_t>(frame_.checker.bindings.size())});
  }

 private:
  Value items_of(llvm::ArrayRef<const syntax::Expr*> exprs) {
    std::vector<Value> items;
    for (Operand& item : evaluate_all(frame_, exprs)) items.push_back(std::move(item.value));
    return tuple(std::move(items));
  }

  Operand next_operand(Operand& left, const syntax::Chain::Link& link) {
    Operand right{.span = link.operand->span};
    evaluate_after(frame_, left, [&] { right.value = evaluate(frame_, *link.operand); });
    frame_.at(link.span);
    return right;
  }

  Value logic(Operand first, llvm::ArrayRef<syntax::Chain::Link> links) {
    if (is_mask(first.value)) {
      for (const syntax::Chain::Link& link : links) {
        Operand next = next_operand(first, link);
        first.value = combine_masks(frame_, link.op, first.value, next);
      }
      return std::move(first.value);
    }
    std::string role = fmt::format("an operand of '{}'", spelling(links[0].op));
    ValueId result = expect_bool(frame_, first, role);
    for (const syntax::Chain::Link& link : links)
      result = short_circuit(frame_, link.op, result,
                             [&] { return expect_bool(frame_, operand(frame_, *link.operand), role); });
    return bool_number(result);
  }

  Value comparisons(Operand left, llvm::ArrayRef<syntax::Chain::Link> links) {
    Operand right = next_operand(left, links[0]);
    if (links.size() == 1) return binary(frame_, links[0].op, left, right);
    Operand first{binary(frame_, links[0].op, left, right), left.span.to(right.span)};
    if (is_mask(first.value)) {
      Operand rest{.span = span_};
      evaluate_after(frame_, first, [&] { rest.value = comparisons(right, links.drop_front()); });
      return combine_masks(frame_, Operator::And, first.value, rest);
    }
    constexpr std::string_view role = "a comparison that follows one of numbers";
    return bool_number(short_circuit(frame_, Operator::And, first.value.as<Number>()->id, [&] {
      return expect_bool(frame_, {comparisons(right, links.drop_front()), span_}, role);
    }));
  }

  // `6m/s` reads like one literal, but divides by a variable.
  void warn_of_unit_name(const syntax::Expr& left, const syntax::Chain::Link& link) {
    const auto* literal = std::get_if<syntax::FloatLiteral>(&left.node);
    const auto* name = std::get_if<syntax::Identifier>(&link.operand->node);
    if (link.op != Operator::Divide || !literal || !literal->unit || !name || !units::find_unit(name->name)) return;
    if (link.span.end == link.operand->span.begin)
      frame_.report(
          warning(link.operand->span, fmt::format("this divides by the variable '{}', not by the unit", name->name))
              .hint(fmt::format("for the unit, write [{}/{}]", literal->unit->written.text, name->name)));
  }

  Value batch_item(const Sparse& batch, const syntax::Index& expr) {
    frame_.at(span_);
    if (expr.subscripts.size() >= batch.values.rank())
      throw ModelError(
          frame_.error(ErrorKind::Type, "an index can pick a sparse matrix from a batch, but not an entry from one")
              .hint("index its .values, or its dense(...)"));
    Value values = read_place(frame_, locate(frame_, batch.values, expr.subscripts));
    return Sparse{batch.pattern, stored(frame_, std::get<Tensor>(values))};
  }

  Value tuple_item(const Group& items, const syntax::Index& expr) {
    const syntax::Subscript& subscript = expr.subscripts.front();
    if (expr.subscripts.size() != 1 || subscript.step) {
      frame_.at(span_);
      frame_.fail(ErrorKind::Type, "a tuple takes one constant index, or a slice with no step");
    }
    int64_t count = std::ssize(items.items);
    auto position = [&](const syntax::Expr* text, int64_t otherwise) {
      if (!text) return otherwise;
      int64_t index = expect_constant_int(frame_, operand(frame_, *text), "a tuple's index");
      if (index < -count || index >= count + (subscript.is_slice ? 1 : 0))
        throw ModelError(error(ErrorKind::Type, text->span, fmt::format("a tuple of {} has no item {}", count, index)));
      return index < 0 ? index + count : index;
    };
    int64_t first = position(subscript.low, 0);
    if (!subscript.is_slice) return items.items[first];
    return tuple({items.items.begin() + first, items.items.begin() + std::max(first, position(subscript.high, count))});
  }

  Frame& frame_;
  Span span_;
};

bool has_formula(const Value& value) {
  if (const auto* group = value.as<Group>()) return llvm::any_of(group->items, has_formula);
  return value.as<Tensor>() && value.as<Tensor>()->formula;
}

}  // namespace

Value evaluate(Frame& frame, const syntax::Expr& expr) {
  // Most expressions are leaves, which make no instruction that needs a position.
  if (std::holds_alternative<syntax::Identifier>(expr.node) || std::holds_alternative<syntax::IntLiteral>(expr.node) ||
      std::holds_alternative<syntax::FloatLiteral>(expr.node))
    frame.span = expr.span;
  else
    frame.at(expr.span);
  return std::visit(Evaluator(frame, expr.span), expr.node);
}

Operand operand(Frame& frame, const syntax::Expr& expr) { return {evaluate(frame, expr), expr.span}; }

void evaluate_after(Frame& frame, llvm::MutableArrayRef<Operand> earlier, llvm::function_ref<void()> step) {
  if (llvm::none_of(earlier, [](const Operand& item) { return has_formula(item.value); })) {
    step();
    return;
  }
  int writes = frame.writes;
  ir::RegionId later = frame.builder.new_region();
  frame.builder.build_in(later, step);
  if (frame.writes != writes)
    for (Operand& item : earlier) item.value = stored(frame, std::move(item.value));
  frame.builder.splice(later);
}

std::vector<Operand> evaluate_all(Frame& frame, llvm::ArrayRef<const syntax::Expr*> exprs) {
  std::vector<Operand> items;
  size_t settled = 0;  // none of the first so many is a formula
  for (const syntax::Expr* expr : exprs) {
    while (settled < items.size() && !has_formula(items[settled].value)) ++settled;
    Operand item;
    evaluate_after(frame, llvm::MutableArrayRef(items).drop_front(settled), [&] { item = operand(frame, *expr); });
    items.push_back(std::move(item));
  }
  return items;
}

size_t find_field(Frame& frame, const Group& record, const syntax::Name& name) {
  auto found = llvm::find(*record.labels, name.text);
  if (found != record.labels->end()) return found - record.labels->begin();
  throw ModelError(
      error(ErrorKind::Name, name.span, fmt::format("{} has no field '{}'", describe(frame, record), name.text))
          .hint(did_you_mean(name.text, *record.labels)));
}

}  // namespace scalyc::check
