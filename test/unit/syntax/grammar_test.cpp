#include <gtest/gtest.h>

#include "parsed.h"

namespace scalyc::syntax {
namespace {

void parses(const std::string& text, std::string_view tree) {
  Parsed parsed(text);
  EXPECT_EQ(parsed.messages(), "") << text;
  EXPECT_EQ(parsed.tree(), tree) << text;
}

TEST(Grammar, Numbers) {
  parses("12, 1_000, 0x1F, 010, true", "(tuple 12 1000 31 10 #true)");
  parses("1.5, .5, 5., 1e-3, 2.5E+2, 5e-324", "(tuple 1.5f 0.5f 5f 0.001f 250f 5e-324f)");
  parses("0..5, 1.0..=2., a...5", "(tuple (.. 0 5) (..= 1f 2f) (.. a 0.5f))");
  parses("9223372036854775807, -9223372036854775808", "(tuple 9223372036854775807 -9223372036854775808)");
}

TEST(Grammar, Units) {
  parses("3eV, 1e3eV, 250µs, 3as", "(tuple 3f<eV^1> 1000f<eV^1> 250f<µs^1> 3f<as^1>)");
  parses("100000000000000000000m", "1e+20f<m^1>");
  parses("8.3[J/(mol K)]", "8.3f<J^1 mol^-1 K^-1>");
  parses("1[N·m * kg s^-2], 5[1/s], 2[m/s/s]", "(tuple 1f<N^1 m^1 kg^1 s^-2> 5f<s^-1> 2f<m^1 s^-1 s^-1>)");
  parses("2[(m**2/s)^(-1/2)]", "2f<m^-1 s^1/2>");
  parses("2m/s, (2m)^2", "(tuple (2f<m^1> / s) (2f<m^1> ^ 2))");
  parses("magnitude(q, [rpm]), f(q, [rpm])", "(tuple (call magnitude q <rpm^1>) (call f q (list rpm)))");
}

TEST(Grammar, Strings) {
  parses(R"("", "a\n\t\\\" {x} # b")", "(tuple '' 'a\n\t\\\" {x} # b')");
  parses(R"(f"{{{x}}} {y:8.3f}{ a[1:] :d}!")", "'{'(show x) '} '(show y 8.3f) ''(show (index a 1::) d) '!'");
  parses(R"x(f"{g(wrt="x")}")x", "''(show (call g wrt='x'))");
}

TEST(Grammar, Precedence) {
  parses("a - b + c * d // e % f @ g / h", "(a - b + (c * d // e % f @ g / h))");
  parses("-2 ** -a ^ b * +c", "((- (2 ** (- (a ^ b)))) * (+ c))");
  parses("a or not b < c <= d and e ~= f", "(a or ((not (b < c <= d)) and (e ~= f)))");
  parses("a == b != c > d >= e", "(a == b != c > d >= e)");
  parses("n - 1..n * 2", "(.. (n - 1) (n * 2))");
  parses("a + b as [km] as [m] < c", "((as (as (a + b) <km^1>) <m^1>) < c)");
  parses("(fn(x) => a if x else b if y else c)", "(fn [x] [(return (? x a (? y b c)))])");
}

TEST(Grammar, Brackets) {
  parses("(), (a), (a,), (a, b,)", "(tuple (tuple) a (tuple a) (tuple a b))");
  parses("[], [[1], [2,],]", "(tuple (list) (list (list 1) (list 2)))");
  parses("[x for i, x in e(t)]", "(each x [i x] (call e t))");
  parses("la.f(a, k=1,)[0].T", "(. (index (call (. la f) a k=1) 0) T)");
  parses("a[:, 1:, :2, ::-1, 1:2:3, i]", "(index a :: 1:: :2: ::(- 1) 1:2:3 i)");
}

TEST(Grammar, SimpleStatements) {
  parses("let x: Float = 1\nvar a, _ = 0, 1,\nlet (p, q) = t",
         "(let [x] Float 1) (var [a _] (tuple 0 1)) (let [p q] t)");
  parses("a[0], b.c = b, a", "(= (tuple (index a 0) (. b c)) (tuple b a))");
  parses("a += 1\na -= 1\na *= 1\na /= 1\na //= 1\na %= 1\na **= 1",
         "(+= a 1) (-= a 1) (*= a 1) (/= a 1) (//= a 1) (%= a 1) (**= a 1)");
  parses("assert a\nassert a, \"why\"", "(assert a) (assert a 'why')");
}

TEST(Grammar, Blocks) {
  parses("if a: x\nelif b:\n  if c: y\nelse:\n  z\nw", "(if a [x] b [(if c [y])] [z]) w");
  parses("while a:\n  if b: break\n  continue", "(while a [(if b [(break)]) (continue)])");
  parses("parallel for i in 0..n:\n  for j, x in t: pass", "(parallel [i] (.. 0 n) [(for [j x] t [(pass)])])");
  parses("evolve x, v over t in a..b step h using rk45 tol e:\n  x' = v", "(evolve [x v] t a b h rk45 e [(= x' v)])");
  parses("evolve x over t in 0..1 step h: x' = 1", "(evolve [x] t 0 1 h [(= x' 1)])");
  parses("test \"it\": pass", "(test it [(pass)])");
}

TEST(Grammar, Functions) {
  parses("fn f[N](a, b: Int = 1, c=2) -> Int:\n  return", "(fn f [N] [a b:Int=1 c=2] Int [(return)])");
  parses("fn f() -> (g: Tensor[8], c: _) = a, b", "(fn f [g:Tensor[8] c:_] [(return (tuple a b))])");
  parses("@gpu\n@derivative(of=g)\nexport fn f() = 1", "(export-fn (@ gpu) (@ derivative of=g) f [(return 1)])");
}

TEST(Grammar, Types) {
  parses("type T = (lib.Box, (Int), (Int,))", "(type T (tuple (. lib Box) Int (tuple Int)))");
  parses("type T = Tensor[2 * N, _, [m/s], f32]", "(type T Tensor[(2 * N) _ <m^1 s^-1> f32])");
  parses("type T = [m][f32]", "(type T <m^1>[f32])");
  parses("type T = Sparse[[row]]", "(type T Sparse[(list row)])");
}

TEST(Grammar, Declarations) {
  parses("struct S:\n  a: Length\n  b: Int = 1", "(struct S [a:Length b:Int=1])");
  parses("enum M: A, B,\nenum N:\n  C\n  D, E", "(enum M [A B]) (enum N [C D E])");
  parses("export j = grad(f)\nexport let N = 1", "(export j (call grad f)) (export-let [N] 1)");
  parses("use a.b\nuse c as d\nuse c \"x.h\"\nimport \"y.apsi\" as y",
         "(use a.b) (use c d) (use-c x.h) (import y.apsi y)");
}

TEST(Grammar, ContextualKeywordsAreNames) {
  parses("type = enum\ntest(parallel)\nparallel + step", "(= type enum) (call test parallel) (parallel + step)");
}

TEST(Grammar, Lines) {
  parses("", "");
  parses("\n  \n\t# only a comment", "");
  parses("\uFEFFif θ:\r\n\r\n\tΔt + \\\r\n  倍 # c\r\n", "(if θ [(Δt + 倍)])");
  parses("f(a, # c\n\nb,\nfn(x) => x\n)", "(call f a b (fn [x] [(return x)]))");
  parses("export fn f(\n  a,\n) = # c\n\n    a\ng", "(export-fn f [a] [(return a)]) g");
}

TEST(Spans, CoverWhatWasWritten) {
  Parsed parsed("while (a + b) * 2[ kg m ]:  # c\n  f\"é {x + 1:.2f}\"");
  const Stmt& statement = *parsed.file->statements.at(0);
  const auto& loop = std::get<While>(statement.node);
  const auto& product = std::get<Chain>(loop.condition->node);
  EXPECT_EQ(parsed.sources.text(statement.span), "while (a + b) * 2[ kg m ]:");
  EXPECT_EQ(parsed.sources.text(loop.condition->span), "(a + b) * 2[ kg m ]");
  EXPECT_EQ(parsed.sources.text(product.first->span), "a + b");
  EXPECT_EQ(parsed.sources.text(product.links.at(0).span), "*");
  EXPECT_EQ(std::get<FloatLiteral>(product.links[0].operand->node).unit->written.text, "kg m");

  const Expr* string = std::get<Evaluate>(loop.body.at(0)->node).value;
  const Expr* field = std::get<StringLiteral>(string->node).pieces.at(0).value;
  EXPECT_EQ(parsed.sources.text(field->span), "x + 1");
  EXPECT_EQ(parsed.sources.describe(field->span), "m.apsi:2:8");
}

}  // namespace
}  // namespace scalyc::syntax
