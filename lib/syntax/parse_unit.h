#pragma once

#include "cursor.h"

namespace scalyc::syntax {

// Whether the token can name a unit. The attosecond is spelled like a keyword.
inline bool is_unit_name(Token token) { return token.kind == TokenKind::Name || token.kind == TokenKind::As; }

// Whether the cursor is at brackets that hold only what a unit can, where a list could stand too.
bool at_bracketed_unit(const Cursor& cursor);

Unit parse_bracketed_unit(Cursor& cursor);

}  // namespace scalyc::syntax
