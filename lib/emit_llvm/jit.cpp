// RuntimeDyld alone loads an object in a fraction of the time that it takes to set up an ORC session.
#include "scalyc/emit_llvm/jit.h"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include "gpu.h"
#include "host.h"
#include "libraries.h"
#include "scalyc/support/diagnostics.h"

namespace scalyc::emit_llvm {
namespace {

void* host_function(const std::string& name) {
#define PROVIDE(function) \
  if (name == #function) return reinterpret_cast<void*>(&(function))
  PROVIDE(scaly_print_text);
  PROVIDE(scaly_print_int);
  PROVIDE(scaly_print_float);
  PROVIDE(scaly_int_argument);
  PROVIDE(scaly_float_argument);
  PROVIDE(scaly_bool_argument);
  PROVIDE(scaly_clock);
  PROVIDE(scaly_spread);
  PROVIDE(scaly_set_threads);
  PROVIDE(scaly_thread_count);
  PROVIDE(scaly_gpu_count);
  PROVIDE(scaly_gpu_room);
  PROVIDE(scaly_gpu_keep);
  PROVIDE(scaly_gpu_fetch);
  PROVIDE(scaly_gpu_note);
  PROVIDE(scaly_gpu_open);
  PROVIDE(scaly_gpu_argument);
  PROVIDE(scaly_gpu_begin);
  PROVIDE(scaly_gpu_host_address);
  PROVIDE(scaly_gpu_end);
  PROVIDE(scaly_gpu_abandon);
  PROVIDE(scaly_gpu_temporary);
  PROVIDE(scaly_gpu_touch);
  PROVIDE(scaly_gpu_holds);
  PROVIDE(scaly_gpu_pass_word);
  PROVIDE(scaly_gpu_pass_buffer);
  PROVIDE(scaly_gpu_launch);
  PROVIDE(scaly_report_error);
  PROVIDE(scaly_report_int);
  PROVIDE(scaly_report_float);
  PROVIDE(scaly_report_callers);
  PROVIDE(scaly_allocate);
  PROVIDE(scaly_free);
  PROVIDE(scaly_heap_mark);
  PROVIDE(scaly_heap_keep);
  PROVIDE(scaly_heap_sweep);
#undef PROVIDE
  return dlsym(RTLD_DEFAULT, name.c_str());
}

class Memory : public llvm::SectionMemoryManager {
 public:
  // One reservation keeps code within reach of its tables.
  Memory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  uint64_t getSymbolAddress(const std::string& name) override {
    return reinterpret_cast<uintptr_t>(host_function(name));
  }
};

}  // namespace

struct LoadedObject::Image {
  Memory memory;
  llvm::RuntimeDyld linker{memory, memory};
};

LoadedObject::LoadedObject(std::string_view object) : image_(std::make_unique<Image>()) {
  auto file = llvm::object::ObjectFile::createObjectFile({object, "model"});
  if (!file) throw CompilerBug("jit: " + toString(file.takeError()));
  for (const std::string& symbol : undefined_symbols(object)) {
    if (host_function(symbol) == nullptr) load_libraries(object);
    if (host_function(symbol) == nullptr) fail_undefined(symbol);
  }
  llvm::RuntimeDyld& linker = image_->linker;
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) throw CompilerBug("jit: " + linker.getErrorString().str());
  std::string problem;
  if (image_->memory.finalizeMemory(&problem)) throw CompilerBug("jit: " + problem);
}

LoadedObject::~LoadedObject() = default;

void* LoadedObject::address_of(std::string_view name) const {
  void* address = image_->linker.getSymbolLocalAddress(name);
  if (address == nullptr) throw CompilerBug("jit: no entry named " + std::string(name));
  return address;
}

}  // namespace scalyc::emit_llvm
