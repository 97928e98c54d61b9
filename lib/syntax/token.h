#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "scalyc/support/source.h"

namespace scalyc::syntax {

enum class TokenKind : uint8_t {
  EndOfLine,
  EndOfFile,
  Invalid,  // stands for the rest of a line that has a lexical error
  Name,
  Rate,  // x'
  Int,
  Float,

  // A string is OpenQuote, Text, CloseQuote. In an f-string, each field and the Text after it come before the
  // CloseQuote; a field is LeftBrace, the tokens of an expression, perhaps a Format, and RightBrace.
  OpenQuote,
  Text,
  Format,
  CloseQuote,

  Let,
  Var,
  Fn,
  Return,
  If,
  Elif,
  Else,
  While,
  For,
  In,
  Break,
  Continue,
  Pass,
  Struct,
  True,
  False,
  And,
  Or,
  Not,
  Use,
  Import,
  Assert,
  Evolve,
  As,
  Export,

  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Comma,
  Colon,
  Dot,
  DotDot,
  DotDotEqual,
  Arrow,
  FatArrow,
  Plus,
  Minus,
  Star,
  Slash,
  SlashSlash,
  Percent,
  At,
  StarStar,
  Caret,
  MiddleDot,
  EqualEqual,
  BangEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  TildeEqual,
  Equal,
  PlusEqual,
  MinusEqual,
  StarEqual,
  SlashEqual,
  SlashSlashEqual,
  PercentEqual,
  StarStarEqual,
};

struct Token {
  TokenKind kind;
  Span span;
};

struct FixedToken {
  std::string_view text;
  TokenKind kind;
};

// The keyword that a word spells, or else Name.
TokenKind classify_word(std::string_view word);
bool is_keyword(TokenKind kind);

// The longest punctuation that the text starts with.
std::optional<FixedToken> match_punctuation(std::string_view text);

// Of a keyword or punctuation.
std::string_view spelling(TokenKind kind);

}  // namespace scalyc::syntax
