#pragma once

#include <string>

#include "scalyc/syntax/parse.h"

namespace scalyc::syntax {

// A text, with what parsing it gave.
struct Parsed {
  Sources sources;
  Diagnostics diagnostics;
  std::unique_ptr<File> file;

  explicit Parsed(std::string text) : file(parse(sources, sources.add("m.apsi", std::move(text)), diagnostics)) {}

  // Each statement as a list in the manner of Lisp, such as "(let [x] (1 + 2))". A part that is absent is left out.
  std::string tree() const;
  // Each message as "line:column message", with a line feed between them.
  std::string messages() const;
};

}  // namespace scalyc::syntax
