#include "scalyc/syntax/parse.h"

#include "characters.h"
#include "parser.h"

namespace scalyc::syntax {

std::unique_ptr<File> parse(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  auto tree = std::make_unique<File>();
  std::string_view text = sources[file].text;
  if (std::optional<Diagnostic> not_text = check_encoding(file, text))
    diagnostics.report(std::move(*not_text));
  else
    Parser(file, text, *tree, diagnostics).parse_file();
  return tree;
}

}  // namespace scalyc::syntax
