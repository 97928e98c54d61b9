// Checks the types and the fully typed functions that a program need not use.
#pragma once

#include "frame.h"

namespace scalyc::check {

// An error that a function has for arguments of which only the types are known. It may yet be right for the constants
// that its callers pass.
struct Doubt {
  const syntax::Function* function;
  Diagnostic diagnostic;
};

// In the frame of the file's program, at its end.
std::vector<Doubt> check_declarations(Frame& frame, const syntax::File& file);
// Once all calls have been seen.
void report_doubts(Checker& checker, std::vector<Doubt> doubts);

}  // namespace scalyc::check
