#include "verbs.h"
namespace scalyc::tool {
Exit explain(const Command&) { return Exit::Success; }
}  // namespace scalyc::tool
