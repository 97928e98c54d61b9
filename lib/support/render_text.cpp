#include <fmt/core.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

#include "scalyc/support/diagnostics.h"
#include "scalyc/support/text.h"

namespace scalyc {
namespace {

constexpr size_t errors_shown = 20;
constexpr uint32_t excerpt_bytes = 160;
constexpr std::string_view ellipsis = "...";

constexpr std::string_view bold = "1";
constexpr std::string_view green = "1;32";

std::string_view style_of(Severity severity) {
  if (severity == Severity::Error) return "1;31";
  return severity == Severity::Warning ? "1;35" : "1;36";
}

// The part of a span's first line that is shown: all of it, unless it is very long.
class Excerpt {
 public:
  Excerpt(const Sources& sources, Span span)
      : source_(sources[span.file].text), line_(sources.line(span)), shown_(line_) {
    if (line_.end - line_.begin <= excerpt_bytes) return;
    if (span.begin - line_.begin > excerpt_bytes / 2) shown_.begin = character_start(span.begin - excerpt_bytes / 2);
    if (line_.end - shown_.begin > excerpt_bytes) shown_.end = character_start(shown_.begin + excerpt_bytes);
  }

  bool shows(Span span) const {
    return span.file == shown_.file && span.begin >= shown_.begin && span.begin <= shown_.end;
  }

  std::string text() const {
    return fmt::format("{}{}{}", shown_.begin > line_.begin ? ellipsis : "",
                       printable(source_.substr(shown_.begin, shown_.end - shown_.begin)),
                       shown_.end < line_.end ? ellipsis : "");
  }

  // A line that stops before `end`, with `mark_at(offset)` under each character. It repeats the
  // source's tabs, so it lines up whatever their width.
  template <class MarkAt>
  std::string underline(uint32_t end, const MarkAt& mark_at) const {
    std::string marks(shown_.begin > line_.begin ? ellipsis.size() : 0, ' ');
    for (uint32_t offset = shown_.begin; offset < std::min(end, shown_.end);) {
      Character character = first_character(source_.substr(offset));
      char mark = mark_at(offset);
      if (character.code == '\t' && mark != ' ') marks += mark;
      if (character.code == '\t')
        marks += '\t';
      else
        marks.append(llvm::sys::unicode::columnWidthUTF8(printable(source_.substr(offset, character.bytes))), mark);
      offset += character.bytes;
    }
    return marks;
  }

  uint32_t end() const { return shown_.end; }

 private:
  uint32_t character_start(uint32_t offset) const {
    for (int back = 0; back < 3 && offset > line_.begin && is_continuation_byte(source_[offset]); ++back) --offset;
    return offset;
  }

  std::string_view source_;
  Span line_;
  Span shown_;
};

char mark_under(const Diagnostic& diagnostic, uint32_t offset) {
  auto covers = [&](Span span) {
    return span.file == diagnostic.span.file && span.begin <= offset && offset < span.end;
  };
  if (offset == diagnostic.span.begin) return '^';
  if (std::ranges::any_of(diagnostic.labels, covers, &Diagnostic::Label::span)) return '~';
  return covers(diagnostic.span) ? '^' : ' ';
}

class TextRenderer {
 public:
  TextRenderer(const Sources& sources, bool color) : sources_(sources), color_(color) {}

  std::string render(const Diagnostic& diagnostic) const {
    std::string text = heading(diagnostic);
    std::optional<Excerpt> excerpt;
    if (diagnostic.span.file) {
      excerpt.emplace(sources_, diagnostic.span);
      text += quote(*excerpt, diagnostic);
    }
    for (const std::string& hint : diagnostic.hints)
      text += fmt::format("  {} {}\n", paint("hint:", bold), printable(hint));
    for (const Diagnostic::Label& label : diagnostic.labels)
      if (!label.text.empty() && !(excerpt && excerpt->shows(label.span))) text += render_note(label);
    for (const Diagnostic::Label& note : diagnostic.notes) text += render_note(note);
    return text;
  }

 private:
  std::string render_note(const Diagnostic::Label& note) const {
    return render({.severity = Severity::Note, .span = note.span, .message = note.text});
  }

  std::string heading(const Diagnostic& diagnostic) const {
    std::string message = printable(diagnostic.message);
    if (diagnostic.severity == Severity::Error) message = fmt::format("{}: {}", name_of(diagnostic.kind), message);
    return fmt::format("{} {} {}\n", paint(printable(sources_.describe(diagnostic.span)) + ":", bold),
                       paint(fmt::format("{}:", name_of(diagnostic.severity)), style_of(diagnostic.severity)),
                       paint(message, bold));
  }

  std::string quote(const Excerpt& excerpt, const Diagnostic& diagnostic) const {
    std::string marks = excerpt.underline(excerpt.end(), [&](uint32_t at) { return mark_under(diagnostic, at); });
    if (diagnostic.span.begin >= excerpt.end()) marks += '^';
    marks.erase(marks.find_last_not_of(" \t") + 1);
    if (marks.empty()) return {};
    std::string text = fmt::format("{}\n{}\n", excerpt.text(), paint(marks, green));
    for (const Diagnostic::Label& label : diagnostic.labels) {
      if (label.text.empty() || !excerpt.shows(label.span)) continue;
      std::string margin = excerpt.underline(label.span.begin, [](uint32_t) { return ' '; });
      text += fmt::format("{}{}\n", margin, paint(printable(label.text), green));
    }
    return text;
  }

  std::string paint(std::string_view text, std::string_view style) const {
    return color_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
  }

  const Sources& sources_;
  bool color_;
};

}  // namespace

std::string render_text(const Diagnostics& diagnostics, const Sources& sources, bool color) {
  TextRenderer renderer(sources, color);
  std::string text;
  size_t errors = 0;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (diagnostic.severity == Severity::Error) ++errors;
    if (errors <= errors_shown) text += renderer.render(diagnostic);
  }
  if (errors > errors_shown)
    text += renderer.render({.severity = Severity::Note,
                             .message = fmt::format("only the first {} of {} errors are shown", errors_shown, errors)});
  return text;
}

}  // namespace scalyc
