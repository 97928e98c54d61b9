#include "scalyc/emit_llvm/object_size.h"

#include <llvm/Object/COFF.h>
#include <llvm/Object/MachO.h>
#include <llvm/Object/SymbolSize.h>

namespace scalyc::emit_llvm {

namespace {

// Outside ELF, LLVM calls constants data too.
bool holds_variables(const llvm::object::SectionRef& section) {
  const llvm::object::ObjectFile* file = section.getObject();
  if (const auto* mach_o = llvm::dyn_cast<llvm::object::MachOObjectFile>(file))
    return mach_o->getSectionFinalSegmentName(section.getRawDataRefImpl()) == "__DATA";
  if (const auto* coff = llvm::dyn_cast<llvm::object::COFFObjectFile>(file))
    return (coff->getCOFFSection(section)->Characteristics & llvm::COFF::IMAGE_SCN_MEM_WRITE) != 0;
  return section.isBerkeleyData() || section.isBSS();
}

}  // namespace

ObjectSize measure_object(std::string_view object) {
  using llvm::object::SymbolRef;
  auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "model"}));
  ObjectSize size;
  for (const llvm::object::SectionRef& section : file->sections()) {
    auto bytes = static_cast<int64_t>(section.getSize());
    if (section.isDebugSection()) continue;
    if (section.isBerkeleyText() || section.isBerkeleyData()) size.flash += bytes;
    if (holds_variables(section)) size.ram += bytes;
  }
  bool has_prefix = file->isMachO() || (file->isCOFF() && file->getArch() == llvm::Triple::x86);
  for (const auto& [symbol, bytes] : llvm::object::computeSymbolSizes(*file)) {
    uint32_t flags = llvm::cantFail(symbol.getFlags());
    llvm::StringRef name = llvm::cantFail(symbol.getName());
    if (has_prefix) name.consume_front("_");
    if (name.empty() || (flags & SymbolRef::SF_FormatSpecific) != 0) continue;
    if ((flags & SymbolRef::SF_Undefined) != 0)
      size.undefined.insert(name.str());
    else
      size.symbols[name.str()] = static_cast<int64_t>(bytes);
  }
  return size;
}

}  // namespace scalyc::emit_llvm
