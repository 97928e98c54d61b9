// Files, imports and what they declare.
#pragma once

#include "frame.h"
#include "scope.h"

namespace scalyc::check {

// Null after a syntax error, which is reported.
const syntax::File* parse_file(Checker& checker, const std::string& path, std::string text, bool is_standard = false);
// Throws a LimitError at `user` past the limit, and FileError.
std::string read_limited(const std::string& path, uint64_t limit, std::string_view limit_name, Span user);
// Keeps the bytes in the sources, and lists them as an input.
std::string_view record_input(Checker& checker, const std::string& path, std::string bytes);
// A path in a file is relative to that file's folder.
std::string beside(const Checker& checker, Span user, std::string_view path);

// When top-level lets get their values.
enum class Lets : uint8_t { AtCompileTime, AsTheProgramRuns };

// Makes a new module scope the frame's, and declares all that the file's top level does. Gives false if an import
// failed, since nothing can be said of the file's other names then.
bool declare_module(Frame& frame, const syntax::File& file, Lets lets);

void declare_function(Frame& frame, const syntax::Function& function);
// If the function has a @derivative, makes it the rule of the one that it names.
void attach_rule(Frame& frame, const syntax::Function& function);
bool has_decorator(const syntax::Function& function, std::string_view name);
// The mode that a call from this frame gives it.
Mode mode_of(Frame& frame, const syntax::Function& function);

// How to get the name from a standard module, or nothing if none has it.
std::string suggest_module(Frame& frame, std::string_view name);

// Calls a function of a file under runtime/std.
Value call_standard(Frame& frame, std::string_view module, std::string_view name, llvm::ArrayRef<Value> arguments);

}  // namespace scalyc::check
