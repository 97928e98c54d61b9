// `assert`. The numbers in its message are the details of a check, so that it is no print and may stand anywhere.
#include <llvm/ADT/STLExtras.h>

#include "checker.h"
#include "expressions.h"
#include "formatter.h"
#include "indexing.h"
#include "statements.h"

namespace scalyc::check {
namespace {

class Message : public Formatter {
 public:
  using Formatter::Formatter;

  ValueSpan details() const { return details_; }
  std::vector<ir::Failure::Piece> finish() {
    pieces_.push_back({std::move(pending)});
    return std::move(pieces_);
  }

 private:
  void add_number(ValueId number, const Conversion& conversion) override {
    pieces_.push_back({std::exchange(pending, {}), conversion.text, conversion.marks_float});
    details_.push_back(number);
  }

  void add_rows(const Tensor& tensor, std::string_view format) override {
    constexpr int64_t most_elements = 36;
    std::optional<int64_t> count = frame.constant(element_count(frame, tensor.sizes));
    if (count == 0) return;
    if (!count || *count > most_elements) {
      text("...");
      return;
    }
    for (auto [position, row] : llvm::enumerate(rows_of(frame, tensor))) {
      if (position > 0) text(", ");
      add_numbers(row, format);
    }
  }

  void add_unit(const Unit& unit) override {
    if (std::string name = units::si_unit(frame.units().dimension(unit)); !name.empty()) text(" " + name);
  }

  std::vector<ir::Failure::Piece> pieces_;
  Values details_;
};

constexpr std::string_view default_text = "the assertion failed";

// An export's messages are fixed, so there an f-string's fields stay as they were written.
std::string written_text(const Frame& frame, const syntax::Expr& message) {
  const auto* literal = std::get_if<syntax::StringLiteral>(&message.node);
  if (!literal) return std::string(default_text);
  std::string text;
  for (const auto& piece : literal->pieces)
    text +=
        piece.value ? fmt::format("{}{{{}}}", piece.text, frame.checker.sources.text(piece.value->span)) : piece.text;
  return text;
}

}  // namespace

void check_assertion(Frame& frame, const syntax::Assert& assertion) {
  Span whole = frame.span;
  ValueId holds = expect_bool(frame, operand(frame, *assertion.condition), "what is asserted");
  ir::Builder& builder = frame.builder;
  ir::RegionId failing = builder.new_region();
  Message message(frame);
  builder.build_in(failing, [&] {
    Operand text = assertion.message ? operand(frame, *assertion.message) : Operand{known(std::string(default_text))};
    if (!text.value.as_group(Group::Kind::Formatted)) expect_string(frame, text, "an assertion's text");
    message.add(text);
  });
  std::vector<ir::Failure::Piece> pieces = message.finish();
  frame.at(whole);
  if (message.details().empty()) {
    frame.require(holds, ErrorKind::Assertion, pieces[0].text);
    return;
  }
  ir::Failure failure{ErrorKind::Assertion, whole, written_text(frame, *assertion.message), std::move(pieces)};
  builder.build_in(failing, [&] {
    builder.check(
        builder.boolean(false), [&] { return frame.checker.module.failures.add(failure); }, message.details());
  });
  builder.branch(builder.invert(holds), failing, builder.new_region(), {.unlikely = true});
}

}  // namespace scalyc::check
