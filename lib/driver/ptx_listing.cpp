#include "ptx_listing.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "scalyc/interface/c_text.h"

namespace scalyc::driver {
namespace {

constexpr std::string_view introduction =
    R"(// Each kernel runs the iterations of a loop from `low` up to `high`, on a grid of one dimension. A thread that fails
// writes its status, as the export would return it, to `status`. Those of a reduction are its chunks: chunk c leaves
// its result at place c of the last buffers, for the host to fold in order. Where a kernel has a twin NAME_aligned,
// that is faster, and needs every buffer aligned to 16 bytes.
)";

std::string describe(const ir::Kernel& kernel, const ir::Module& module, const Sources& sources) {
  const ir::Function& function = module[kernel.function];
  std::string text = fmt::format("//\n// {}: {}\n//   parameters: i64 low, i64 high", kernel.name,
                                 interface::comment_text(interface::file_and_line(kernel.span, sources)));
  for (ir::ValueId parameter : llvm::drop_begin(function.parameters(), 2))
    text +=
        llvm::StringRef(fmt::format(", {} {}", to_string(function.type(parameter)), function[parameter].name)).rtrim();
  text += ", *i32 status\n//   launch: ";
  if (kernel.threads == 0) return text + "high - low threads or more, in blocks of any size\n";
  return text + fmt::format("blocks of {} threads, each for {} of the iterations\n", kernel.threads, kernel.iterations);
}

}  // namespace

std::string ptx_listing(const ir::Module& module, const Sources& sources) {
  std::string text(introduction);
  for (const ir::Kernel& kernel : module.kernels) text += describe(kernel, module, sources);
  return text + '\n' + llvm::StringRef(module.tables[module.ptx].bytes).drop_back().str();
}

}  // namespace scalyc::driver
