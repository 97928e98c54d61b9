#include <gtest/gtest.h>

#include "parsed.h"

namespace scalyc::syntax {
namespace {

using namespace std::string_literals;

// The text must give this one SyntaxError, with a hint that holds `hint`.
void rejects(const std::string& text, std::string_view message, std::string_view hint = "") {
  Parsed parsed(text);
  ASSERT_EQ(parsed.messages(), message) << text;
  const Diagnostic& found = parsed.diagnostics.all().front();
  EXPECT_EQ(found.severity, Severity::Error) << text;
  EXPECT_EQ(found.kind, ErrorKind::Syntax) << text;
  std::string given = found.hints.empty() ? "" : found.hints.front();
  EXPECT_NE(given.find(hint), std::string::npos) << text << "\ngave the hint: " << given;
}

TEST(Errors, Encodings) {
  rejects("\xFF\xFEx\0"s, "1:1 this file is UTF-16, not UTF-8", "UTF-8");
  rejects("x\0\n\0"s, "1:1 this file is UTF-16, not UTF-8");
  rejects("a\nbcd\0"s, "2:4 found a NUL byte, so this is not a text file");
  rejects("a # 20\xB0", "1:7 byte 0xB0 is not valid UTF-8");
  rejects("# a\rb", "1:4 found a carriage return (U+000D) with no line feed", "CRLF");
}

TEST(Errors, PastedCharacters) {
  rejects("a =\u00A0b", "1:4 unexpected no-break space U+00A0", "ordinary space");
  rejects("f(\u201Chi\u201D)", "1:3 unexpected typographic quotation mark U+201C", "straight");
  rejects("θ \u2212 1", "1:3 unexpected minus sign U+2212", "'-'");
  rejects("a\u200Bb", "1:2 unexpected invisible character U+200B", "delete");
  rejects("x\u00B2", "1:2 unexpected superscript U+00B2", "x^2");
  rejects("90\u00B0", "1:3 unexpected degree sign U+00B0", "90deg");
  rejects("a\u20AC", "1:2 unexpected character U+20AC");
  rejects("a\x1b", "1:2 unexpected character U+001B");
  rejects("a · b", "1:3 expected the end of the line, found '·'", "'*'");
}

TEST(Errors, HabitsFromOtherLanguages) {
  rejects("1 $ 2", "1:3 unexpected '$'");
  rejects("a && b", "1:3 unexpected '&&'", "'and'");
  rejects("a || b", "1:3 unexpected '||'", "'or'");
  rejects("!a", "1:1 unexpected '!'", "'not'");
  rejects("a;", "1:2 unexpected ';'", "ends with its line");
  rejects("f('a')", "1:3 unexpected '''", "double quotes");
  rejects("a << 2", "1:4 expected an expression, found '<'", "shift_left");
  rejects("// note", "1:1 expected an expression, found '//'", "'#'");
  rejects("def f(x):\n  return x", "1:5 expected the end of the line, found 'f'", "'fn'");
  rejects("if a: b\nelse if c: d\nelse: e", "2:6 expected ':', found 'if'", "'elif'");
  rejects("if a {\n  b\n} else {\n  c\n}", "1:6 unexpected '{'", "':'");
  rejects("if a = 1: b", "1:6 found '=' in a condition", "'=='");
  rejects("import linalg", "1:8 expected a path in quotes, found 'linalg'", "'use linalg'");
  rejects("a = b'", "1:5 the rate b' is outside an evolve", "a.T");
}

TEST(Errors, Numbers) {
  rejects("0x", "1:1 expected hexadecimal digits after '0x'");
  rejects("1__0", "1:2 a '_' in a number must stand between two digits");
  for (const char* text : {"9223372036854775808", "0x8000000000000000", "99999999999999999999"})
    rejects(text, "1:1 this number does not fit in an Int", "9223372036854775807");
  rejects("-9223372036854775808 ** 1", "1:2 this number does not fit in an Int");
  Parsed huge("1e999");
  EXPECT_EQ(huge.messages(), "1:1 this number is too large, and becomes inf");
  EXPECT_FALSE(huge.diagnostics.has_errors());
}

TEST(Errors, Units) {
  rejects("2 kg", "1:3 expected the end of the line, found 'kg'", "no space");
  rejects("2 [kg]", "1:3 found a space between a number and '['", "3[m/s]");
  rejects("1[J/mol K]", "1:9 a product after a '/' is ambiguous", "parentheses");
  rejects("1[J/mol*K]", "1:8 a product after a '/' is ambiguous");
  rejects("2.5mm^3", "1:6 a power right after a unit is ambiguous", "2.5[mm^3] to raise the unit, or (2.5mm)^3");
  rejects("3[m/s] ** 2", "1:8 a power right after a unit is ambiguous", "3[(m/s)^2]");
  rejects("1[]", "1:3 expected a unit, found ']'");
  rejects("1[m^1/2]", "1:7 expected a unit, found '2'", "m^(1/2)");
  rejects("1[m^0.5]", "1:5 expected a whole number, found '0.5'", "m^(1/2)");
  rejects("1[m^(1/0)]", "1:5 this exponent divides by zero");
  rejects("1[m^1000]", "1:5 a unit's exponent cannot be over 999");
  rejects("1[(m^99)^99]", "1:4 a unit's exponent cannot be over 999");
  rejects("a as km", "1:6 expected a unit in brackets, such as [km], found 'km'");
  rejects("a as [km] / 2", "1:11 arithmetic cannot follow 'as'", "parentheses");
}

TEST(Errors, Strings) {
  rejects("f(\"open)\ng()", "1:3 this string is never closed");
  rejects(R"("a\qb")", R"(1:3 unknown escape '\q')", R"(\n)");
  rejects(R"(f"a}")", "1:4 this '}' closes no field", "'}}'");
  rejects(R"x(g(f"{a"))x", "1:5 this field is never closed", "'{{'");
  rejects(R"(f"{}")", "1:4 expected an expression, found '}'");
  rejects(R"(f"{a b}")", "1:6 expected '}', found 'b'");
  rejects(R"(f"{f"{a}"}")", "1:4 an f-string cannot stand inside another");
  for (std::string format : {">5", ".f", ".2d", "5s", "1000d"})
    rejects("f\"{a:" + format + "}\"", "1:6 unknown format '" + format + "'", "8.3f");
  rejects(R"(import f"{a}")", "1:8 this string cannot have fields");
}

TEST(Errors, Brackets) {
  rejects("a = [1, 2)", "1:10 expected ']', found ')'");
  rejects("a)", "1:2 this ')' closes nothing");
  rejects("f(1,\n  2\nlet a = 1", "1:2 this '(' is never closed");
  rejects("f(a b)", "1:5 expected ',' or ')', found 'b'");
  rejects("(a b)", "1:4 expected ')', found 'b'");
  rejects("a[]", "1:3 expected an index, found ']'");
  rejects("f(a=1, b)", "1:8 an argument with no name cannot follow a named one");
  rejects("[i for i in t if i]", "1:15 expected ']', found 'if'", "no 'if'");
}

TEST(Errors, Expressions) {
  rejects("1 + * 2", "1:5 expected an expression, found '*'");
  rejects("1 + not a", "1:5 expected an operand, found 'not'", "parentheses");
  rejects("a if b", "1:7 expected 'else', found the end of the line");
  rejects("0..1..2", "1:5 a range has only two ends", "range(a, b, step)");
  rejects("f(fn(x) = x)", "1:9 expected '=>', found '='", "lambda");
  rejects("a + \\", "1:5 the file ends after this '\\'");
  rejects("a + \\ b", "1:5 unexpected '\\'", "last character");
}

TEST(Errors, Indentation) {
  rejects("a\n  b\n  c", "2:3 unexpected indentation");
  rejects("if a:\n    b\n  c", "3:3 this indentation matches no enclosing block");
  rejects("if a:\n\tb\n        c", "3:9 this indentation depends on the width of a tab");
  rejects("if a:\n\tif b:\n    c", "3:5 this indentation depends on the width of a tab");
  rejects("if a:\nb", "2:1 expected an indented block after the ':'", "'pass'");
  rejects("if a:\n", "1:6 expected an indented block after the ':'");
}

TEST(Errors, Statements) {
  rejects("if a\n  b\nelse:\n  c", "1:5 expected ':', found the end of the line", "opens a block");
  rejects("else: a", "1:1 this 'else' has no 'if'");
  rejects("if a: if b: c", "1:7 expected a simple statement, found 'if'", "line of its own");
  rejects("let evolve = 1", "1:5 expected a name, found 'evolve'", "keyword");
  rejects("var a: Int", "1:11 expected '=', found the end of the line", "first value");
  rejects("f(x) = 1", "1:1 only a variable, an element, a slice or a field can be assigned", "'fn f(x)");
  rejects("a, 1 = t", "1:4 only a variable, an element, a slice or a field can be assigned");
  rejects("evolve x over t in a step h: pass", "1:20 an evolve runs over a range, such as 0s..2s");
  rejects("evolve x over t in a..b: pass", "1:24 expected 'step', found ':'");
}

TEST(Errors, StatementsOutOfPlace) {
  rejects("return 1", "1:1 'return' is outside a function");
  rejects("continue", "1:1 'continue' is outside a loop");
  rejects("while a:\n  fn f(): break", "2:11 'break' is outside a loop");
  rejects("fn f():\n  evolve x over t in a..b step h: return", "2:35 'return' cannot leave an evolve");
  for (std::string text : {"struct S: a: Int", "type T = Int", "enum E: A", "export fn f() = 1", "export f = g",
                           "use a", "import \"a\"", "test \"a\": pass"})
    rejects("if a:\n " + text, "2:2 '" + text.substr(0, text.find(' ')) + "' is allowed only at the top level");
}

TEST(Errors, Declarations) {
  rejects("fn f()\n  a", "1:7 expected ':' or '=', found the end of the line");
  rejects("fn f() =\n  let a = 1\n  return a", "1:9 expected an expression, found the end of the line", "write ':'");
  rejects("fn f(a: 1) = a", "1:9 expected a type, found '1'");
  rejects("type T = Tensor[]", "1:10 this type has nothing in its brackets");
  rejects("@gpu\nlet a = 1", "1:2 a decorator must stand on the line above a function");
  rejects("export var a = 1", "1:8 expected 'fn', 'let' or 'name = function' after 'export', found 'var'");
  rejects("struct S:\n  a = 1", "2:5 expected ':' and a type, found '='");
  rejects("enum E: A = 1", "1:11 expected ',', found '='", "from 0");
  rejects("use \"a.apsi\"", "1:5 expected a module's name, found a string", "import");
}

TEST(Recovery, GivesOneMessageForEachMistakeAndKeepsTheRest) {
  Parsed parsed(
      "fn f(x:\n"
      "    return x\n"
      "fn g():\n"
      "    let a = (1 $\n"
      "             2)\n"
      "    while a\n"
      "        break\n"
      "    return a\n"
      "print(1 +)\n"
      "done");
  EXPECT_EQ(parsed.messages(),
            "1:5 this '(' is never closed\n"
            "4:16 unexpected '$'\n"
            "6:12 expected ':', found the end of the line\n"
            "9:10 expected an expression, found ')'");
  EXPECT_EQ(parsed.tree(), "(fn g [(return a)]) done");
}

TEST(Recovery, AFileCutAtAnyByteGivesAtMostOneMessage) {
  const std::string whole = R"(struct P:
    θ: Angle = 1e-3[rad/s^(1/2)]
@native("fma")
export fn f[N](x: Tensor[N], p: P) -> (y: Float):
    for i in 0..=2:
        print(f"{p.θ:.3f} \"{i}\"")
    return sum([x[0], \
        0x1F * 2.5]) if N > 0 else 0.0
)";
  EXPECT_EQ(Parsed(whole).messages(), "");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_LE(Parsed(whole.substr(0, size)).diagnostics.all().size(), 1U) << whole.substr(0, size);
}

}  // namespace
}  // namespace scalyc::syntax
