#include "parsed.h"

#include <fmt/core.h>

#include <array>

namespace scalyc::syntax {
namespace {

std::string joined(const std::vector<std::string>& parts, std::string_view separator = " ") {
  std::string text;
  for (const std::string& part : parts)
    if (!part.empty()) text.append(text.empty() ? "" : separator).append(part);
  return text;
}

class Printer {
 public:
  template <class T>
  std::string operator()(const T* node) const {
    return node ? (*this)(*node) : "";
  }
  template <class T>
  std::string operator()(const std::optional<T>& node) const {
    return node ? (*this)(*node) : "";
  }
  template <class T>
  std::string operator()(const std::vector<T>& nodes) const {
    return nodes.empty() ? "" : "[" + each(nodes) + "]";
  }
  template <class T>
  std::string each(const std::vector<T>& nodes) const {
    std::vector<std::string> parts;
    parts.reserve(nodes.size());
    for (const T& node : nodes) parts.push_back((*this)(node));
    return joined(parts);
  }

  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const Name& name) const { return std::string(name.text); }
  std::string operator()(Operator op) const { return std::string(spelling(op)); }
  std::string operator()(const Unit& unit) const { return "<" + each(unit.factors) + ">"; }
  std::string operator()(const Unit::Factor& factor) const {
    return fmt::format("{}^{}{}", factor.name.text, factor.numerator,
                       factor.denominator == 1 ? "" : fmt::format("/{}", factor.denominator));
  }

  std::string operator()(const Expr& expr) const { return std::visit(*this, expr.node); }
  std::string operator()(const IntLiteral& n) const { return std::to_string(n.value); }
  std::string operator()(const FloatLiteral& n) const { return fmt::format("{}f{}", n.value, (*this)(n.unit)); }
  std::string operator()(const BoolLiteral& n) const { return n.value ? "#true" : "#false"; }
  std::string operator()(const StringLiteral& n) const { return each(n.pieces); }
  std::string operator()(const StringLiteral::Piece& n) const {
    return "'" + n.text + "'" + (n.value ? list("show", n.value, n.format) : "");
  }
  std::string operator()(const UnitLiteral& n) const { return (*this)(n.unit); }
  std::string operator()(const Identifier& n) const { return std::string(n.name); }
  std::string operator()(const Unary& n) const { return list(spelling(n.op), n.operand); }
  std::string operator()(const Chain& n) const { return list("", n.first, each(n.links)); }
  std::string operator()(const Chain::Link& n) const { return joined({(*this)(n.op), (*this)(n.operand)}); }
  std::string operator()(const Conditional& n) const { return list("?", n.condition, n.if_true, n.if_false); }
  std::string operator()(const Range& n) const { return list(n.inclusive ? "..=" : "..", n.low, n.high); }
  std::string operator()(const Conversion& n) const { return list("as", n.value, n.unit); }
  std::string operator()(const Argument& n) const { return joined({(*this)(n.name), (*this)(n.value)}, "="); }
  std::string operator()(const Call& n) const { return list("call", n.callee, each(n.arguments)); }
  std::string operator()(const Subscript& n) const {
    return n.is_slice ? fmt::format("{}:{}:{}", (*this)(n.low), (*this)(n.high), (*this)(n.step)) : (*this)(n.low);
  }
  std::string operator()(const Index& n) const { return list("index", n.base, each(n.subscripts)); }
  std::string operator()(const Field& n) const { return list(".", n.base, n.name); }
  std::string operator()(const Tuple& n) const { return list("tuple", each(n.items)); }
  std::string operator()(const List& n) const { return list("list", each(n.items)); }
  std::string operator()(const Comprehension& n) const { return list("each", n.item, n.variables, n.source); }
  std::string operator()(const Lambda& n) const { return (*this)(n.function); }

  std::string operator()(const Type& type) const { return std::visit(*this, type.node); }
  std::string operator()(const NamedType& n) const { return (*this)(n.name) + (*this)(n.arguments); }
  std::string operator()(const TupleType& n) const { return list("tuple", each(n.items)); }
  std::string operator()(const Parameter& n) const {
    return joined({joined({(*this)(n.name), (*this)(n.type)}, ":"), (*this)(n.default_value)}, "=");
  }
  std::string operator()(const Decorator& n) const { return list("@", n.name, each(n.arguments)); }
  std::string operator()(const Function& n) const {
    return list(n.exported ? "export-fn" : "fn", each(n.decorators), n.name, n.sizes, n.parameters, n.result,
                n.named_results, n.body);
  }

  std::string operator()(const Stmt& stmt) const { return std::visit(*this, stmt.node); }
  std::string operator()(const Let& n) const {
    return list(n.exported ? "export-let" : n.is_var ? "var" : "let", n.names, n.type, n.value);
  }
  std::string operator()(const Assign& n) const { return list((*this)(n.op) + "=", n.target, n.value); }
  std::string operator()(const Evaluate& n) const { return (*this)(n.value); }
  std::string operator()(const If::Arm& n) const { return joined({(*this)(n.condition), (*this)(n.body)}); }
  std::string operator()(const If& n) const { return list("if", each(n.arms), n.otherwise); }
  std::string operator()(const While& n) const { return list("while", n.condition, n.body); }
  std::string operator()(const For& n) const {
    return list(n.parallel ? "parallel" : "for", n.variables, n.source, n.body);
  }
  std::string operator()(const Break&) const { return list("break"); }
  std::string operator()(const Continue&) const { return list("continue"); }
  std::string operator()(const Pass&) const { return list("pass"); }
  std::string operator()(const Return& n) const { return list("return", n.value); }
  std::string operator()(const Assert& n) const { return list("assert", n.condition, n.message); }
  std::string operator()(const Evolve& n) const {
    return list("evolve", n.states, n.time, n.start, n.end, n.step, n.method, n.tolerance, n.body);
  }
  std::string operator()(const Define& n) const { return (*this)(n.function); }
  std::string operator()(const Struct& n) const { return list("struct", n.name, n.fields); }
  std::string operator()(const TypeAlias& n) const { return list("type", n.name, n.type); }
  std::string operator()(const Enum& n) const { return list("enum", n.name, n.members); }
  std::string operator()(const Export& n) const { return list("export", n.name, n.value); }
  std::string operator()(const Import& n) const {
    return list(std::array{"use", "import", "use-c"}.at(static_cast<size_t>(n.kind)), n.path, n.alias);
  }
  std::string operator()(const Test& n) const { return list("test", n.name, n.body); }

 private:
  template <class... Parts>
  std::string list(std::string_view head, const Parts&... parts) const {
    return "(" + joined({std::string(head), (*this)(parts)...}) + ")";
  }
};

}  // namespace

std::string Parsed::tree() const { return Printer().each(file->statements); }

std::string Parsed::messages() const {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    LineColumn place = sources.position(diagnostic.span);
    lines.push_back(fmt::format("{}:{} {}", place.line, place.column, diagnostic.message));
  }
  return joined(lines, "\n");
}

}  // namespace scalyc::syntax
