// How an output was made and how to build with it.
#pragma once

#include <string>
#include <vector>

namespace scalyc::interface {

// Any text is safe here. Folders do not belong in it, because they would change the output's bytes.
struct Recipe {
  std::string model;                    // "model.apsi"
  std::string options;                  // "--cpu generic --lanes auto --dialect gnu"
  std::vector<std::string> commands;    // "gcc -O3 -fno-math-errno -c model.c"; none for an object
  std::vector<std::string> link_flags;  // "-lm"

  bool is_for_source() const { return !commands.empty(); }
};

// The comment that a source or a header begins with.
std::string recipe_comment(const Recipe& recipe);

}  // namespace scalyc::interface
