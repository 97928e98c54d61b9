#pragma once

#include <memory>

#include "scalyc/support/diagnostics.h"
#include "scalyc/syntax/tree.h"

namespace scalyc::syntax {

// After an error it goes on at the next statement, and the tree lacks the broken one.
std::unique_ptr<File> parse(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace scalyc::syntax
