#include "token.h"

#include <algorithm>
#include <array>

namespace scalyc::syntax {
namespace {

using enum TokenKind;

constexpr auto keywords = std::to_array<FixedToken>({
    {"let", Let},       {"var", Var},           {"fn", Fn},         {"return", Return}, {"if", If},
    {"elif", Elif},     {"else", Else},         {"while", While},   {"for", For},       {"in", In},
    {"break", Break},   {"continue", Continue}, {"pass", Pass},     {"struct", Struct}, {"true", True},
    {"false", False},   {"and", And},           {"or", Or},         {"not", Not},       {"use", Use},
    {"import", Import}, {"assert", Assert},     {"evolve", Evolve}, {"as", As},         {"export", Export},
});

// Each stands before any that is a prefix of it.
constexpr auto punctuation = std::to_array<FixedToken>({
    {"(", LeftParen},
    {")", RightParen},
    {"[", LeftBracket},
    {"]", RightBracket},
    {",", Comma},
    {":", Colon},
    {"==", EqualEqual},
    {"=>", FatArrow},
    {"=", Equal},
    {"+=", PlusEqual},
    {"+", Plus},
    {"-=", MinusEqual},
    {"->", Arrow},
    {"-", Minus},
    {"**=", StarStarEqual},
    {"**", StarStar},
    {"*=", StarEqual},
    {"*", Star},
    {"//=", SlashSlashEqual},
    {"//", SlashSlash},
    {"/=", SlashEqual},
    {"/", Slash},
    {"..=", DotDotEqual},
    {"..", DotDot},
    {".", Dot},
    {"<=", LessEqual},
    {"<", Less},
    {">=", GreaterEqual},
    {">", Greater},
    {"!=", BangEqual},
    {"~=", TildeEqual},
    {"%=", PercentEqual},
    {"%", Percent},
    {"@", At},
    {"^", Caret},
    {"·", MiddleDot},
    {"{", LeftBrace},
    {"}", RightBrace},
});

}  // namespace

TokenKind classify_word(std::string_view word) {
  for (const FixedToken& keyword : keywords)
    if (word.starts_with(keyword.text.front()) && word == keyword.text) return keyword.kind;
  return Name;
}

bool is_keyword(TokenKind kind) { return std::ranges::find(keywords, kind, &FixedToken::kind) != keywords.end(); }

std::optional<FixedToken> match_punctuation(std::string_view text) {
  for (const FixedToken& mark : punctuation)
    if (text.starts_with(mark.text.front()) && text.starts_with(mark.text)) return mark;
  return std::nullopt;
}

std::string_view spelling(TokenKind kind) {
  if (is_keyword(kind)) return std::ranges::find(keywords, kind, &FixedToken::kind)->text;
  return std::ranges::find(punctuation, kind, &FixedToken::kind)->text;
}

}  // namespace scalyc::syntax
