#include "libraries.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <llvm/Object/ObjectFile.h>

#include "scalyc/emit_llvm/target.h"
#include "scalyc/support/files.h"

namespace scalyc::emit_llvm {
namespace {

// The first of the libraries that has the symbol.
std::string load_one_of(llvm::ArrayRef<const char*> names, const std::string& symbol) {
  for (const char* name : names) {
    void* library = dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
    link_map* map = nullptr;
    if (library != nullptr && dlsym(library, symbol.c_str()) != nullptr &&
        dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0)
      return map->l_name;
  }
  throw FileError(fmt::format("cannot find {} in {}", symbol, fmt::join(names, " or ")));
}

}  // namespace

std::vector<std::string> undefined_symbols(std::string_view object) {
  using Symbol = llvm::object::SymbolRef;
  auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "model"}));
  std::vector<std::string> names;
  for (Symbol symbol : file->symbols())
    if ((llvm::cantFail(symbol.getFlags()) & (Symbol::SF_Undefined | Symbol::SF_Weak)) == Symbol::SF_Undefined)
      names.push_back(llvm::cantFail(symbol.getName()).str());
  std::erase(names, "_GLOBAL_OFFSET_TABLE_");
  return names;
}

std::vector<std::string> load_libraries(std::string_view object) {
  std::vector<std::string> paths;
  for (const std::string& symbol : undefined_symbols(object)) {
    if (symbol.starts_with("_ZGV")) paths.push_back(load_one_of({"libmvec.so.1"}, symbol));
    if (symbol.starts_with("cblas_"))
      paths.push_back(load_one_of({"libopenblas.so.0", "libblas.so.3", "libcblas.so.3"}, symbol));
  }
  paths.push_back(load_one_of({LIBM_SO}, "exp"));
  paths.push_back(load_one_of({LIBC_SO}, "exit"));
  return paths;
}

void fail_undefined(std::string_view symbol) {
  throw TargetError(fmt::format(
      R"(the program needs {} from C, but nothing defines it: name its source file too, as in use c "x.c")", symbol));
}

}  // namespace scalyc::emit_llvm
