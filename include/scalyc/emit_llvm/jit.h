#pragma once

#include <memory>
#include <string_view>

namespace scalyc::emit_llvm {

// An object for this machine, in memory and linked to the host runtime and the C library.
class LoadedObject {
 public:
  // Throws TargetError if it calls a C function that nothing defines.
  explicit LoadedObject(std::string_view object);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject();

  // The entry must exist.
  template <class Signature>
  Signature* entry(std::string_view name) const {
    return reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  struct Image;

  void* address_of(std::string_view name) const;

  std::unique_ptr<Image> image_;
};

}  // namespace scalyc::emit_llvm
