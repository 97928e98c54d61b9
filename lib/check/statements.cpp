#include "statements.h"

#include <llvm/ADT/STLExtras.h>

#include "checker.h"
#include "expressions.h"
#include "indexing.h"
#include "modules.h"
#include "types.h"

namespace scalyc::check {
namespace {

constexpr Flow leaves{.continues = false, .may_leave = true};

class StatementChecker {
 public:
  StatementChecker(Frame& frame, const syntax::Stmt& statement) : frame_(frame), statement_(statement) {}

  Flow operator()(const syntax::Let& let) {
    std::vector<Value> values;
    std::shared_ptr<const TypeSpec> annotation;
    auto evaluate_parts = [&] {
      values = evaluate_let(frame_, let);
      if (let.is_var && let.type && let.names.size() == 1)
        annotation = std::make_shared<const TypeSpec>(resolve_type(frame_, *let.type));
    };
    if (!frame_.attempt(evaluate_parts)) {
      for (const syntax::Name& name : let.names) declare(frame_, name, Binding::Kind::Broken);
      return {};
    }
    for (auto [name, value] : llvm::zip_equal(let.names, values)) {
      frame_.span = name.span;
      Binding& binding = let.is_var ? declare_var(frame_, name, value, form_of_var(let, value))
                                    : declare_let(frame_, name, std::move(value));
      binding.statement = &statement_;
      binding.annotation = annotation;
    }
    return {};
  }

  Flow operator()(const syntax::Assign& assignment) {
    check_assignment(frame_, assignment);
    return {};
  }

  Flow operator()(const syntax::Evaluate& expression) {
    stored(frame_, evaluate(frame_, *expression.value));
    return {};
  }

  Flow operator()(const syntax::If& branch) { return check_arms(branch.arms, branch.otherwise); }
  Flow operator()(const syntax::While& loop) { return check_while(frame_, loop); }
  Flow operator()(const syntax::For& loop) { return check_for(frame_, loop); }

  Flow operator()(const syntax::Break&) {
    frame_.loop->has_break |= !frame_.is_dead;
    frame_.raise_flag(frame_.loop->stop);
    return (*this)(syntax::Continue());
  }

  Flow operator()(const syntax::Continue&) {
    frame_.raise_flag(frame_.loop->skip);
    return leaves;
  }

  Flow operator()(const syntax::Return& statement) {
    return frame_.attempt([&] { check_return(frame_, statement); }) ? leaves : Flow{.continues = false};
  }

  Flow operator()(const syntax::Assert& assertion) {
    check_assertion(frame_, assertion);
    const auto* literal = std::get_if<syntax::BoolLiteral>(&assertion.condition->node);
    return {.continues = !literal || literal->value || !frame_.syntax};
  }

  Flow operator()(const syntax::Evolve& evolve) {
    check_evolve(frame_, evolve);
    return {};
  }

  Flow operator()(const syntax::Define& definition) {
    if (frame_.scope->is_module()) return {};
    declare_function(frame_, *definition.function);
    attach_rule(frame_, *definition.function);
    return {};
  }

  // `pass`, and the declarations that a module makes before its statements run.
  Flow operator()(const auto&) { return {}; }

 private:
  Form form_of_var(const syntax::Let& let, const Value& value) {
    Form form = var_form(frame_, value);
    if (let.type && value.unit()) form.unit = *value.unit();
    return form;
  }

  Flow check_arms(llvm::ArrayRef<syntax::If::Arm> arms, const syntax::Block& otherwise) {
    if (arms.empty()) return check_block(frame_, otherwise);
    ValueId condition = checked_condition(frame_, *arms[0].condition);
    std::array<Flow, 2> flows;
    auto check_side = [&](int64_t side) {
      flows[side] = side == 1 ? check_block(frame_, arms[0].body) : check_arms(arms.drop_front(), otherwise);
      return Values();
    };
    if (auto known = frame_.constant(condition)) {
      frame_.check_dead([&] { check_side(1 - *known); });
      check_side(*known);
      return flows[*known];
    }
    frame_.builder.branch(condition, [&] { return check_side(1); }, [&] { return check_side(0); });
    return {flows[0].continues || flows[1].continues, flows[0].may_leave || flows[1].may_leave};
  }

  Frame& frame_;
  const syntax::Stmt& statement_;
};

}  // namespace

ValueId checked_condition(Frame& frame, const syntax::Expr& condition) {
  ValueId value;
  frame.attempt([&] { value = expect_bool(frame, operand(frame, condition), "a condition"); });
  return value ? value : frame.placeholder(Scalar::Bool);
}

Flow check_statements(Frame& frame, llvm::ArrayRef<const syntax::Stmt*> statements) {
  while (!statements.empty()) {
    const syntax::Stmt& statement = *statements.consume_front();
    Flow flow;
    frame.at(statement.span);
    frame.attempt([&] { flow = std::visit(StatementChecker(frame, statement), statement.node); });
    if (!flow.continues && !statements.empty()) frame.check_dead([&] { check_statements(frame, statements); });
    if (!flow.continues) return flow;
    if (!flow.may_leave) continue;
    ValueId flag = frame.loop ? frame.loop->skip : frame.has_returned;
    ValueId has_left = flag ? frame.read_flag(flag) : frame.placeholder(Scalar::Bool);  // dead code has no flag
    frame.builder.when(frame.builder.invert(has_left),
                       [&] { flow.continues = check_statements(frame, statements).continues; });
    return flow;
  }
  return {};
}

Flow check_block(Frame& frame, const syntax::Block& block) {
  Nested scope(frame);
  return check_statements(frame, block);
}

std::vector<Value> unpack(Frame& frame, const Operand& value, size_t count) {
  if (count == 1) return {value.value};
  if (const Group* items = value.value.as_group(Group::Kind::Tuple); items && items->items.size() == count)
    return items->items;
  const auto* tensor = value.value.as<Tensor>();
  auto rows = static_cast<int64_t>(count);
  if (!tensor || frame.constant(tensor->sizes[0]).value_or(rows) != rows)
    throw ModelError(error(ErrorKind::Type, value.span,
                           fmt::format("cannot unpack {} into {} names", describe(frame, value.value), count)));
  Tensor checked = stored(frame, *tensor);
  frame.at(value.span);
  require_same_size(frame, std::exchange(checked.sizes[0], frame.integer(rows)), frame.integer(rows),
                    [&] { return fmt::format("the tensor does not have {} items to unpack", count); });
  return rows_of(frame, checked);
}

std::vector<Value> evaluate_let(Frame& frame, const syntax::Let& let) {
  const auto& overrides = frame.checker.overrides;
  const syntax::Expr* replacement = let.names.size() == 1 ? overrides.lookup(let.names.data()) : nullptr;
  Operand value = operand(frame, replacement ? *replacement : *let.value);
  if (let.type)
    value.value = coerce(frame, value, resolve_type(frame, *let.type), fmt::format("'{}'", let.names[0].text));
  frame.at(value.span);
  value.value = stored(frame, std::move(value.value));
  if (value.value.as<Nothing>()) fail_expected(frame, value, "what is given a name", "a value");
  std::vector<Value> values;
  if (let.names.size() == 1)
    values.push_back(std::move(value.value));
  else
    values = unpack(frame, value, let.names.size());
  for (auto [name, item] : llvm::zip_equal(let.names, values))
    if (const syntax::Expr* own = overrides.lookup(&name); own && !replacement)
      item = stored(frame, evaluate(frame, *own));
  return values;
}

}  // namespace scalyc::check
