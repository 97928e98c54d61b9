# scalyc_llvm is LLVM's code generators and lld as static libraries: loading the shared ones takes longer than
# compiling a small model.
find_package(LLD CONFIG REQUIRED HINTS "${LLVM_LIBRARY_DIR}/cmake/lld")

set(targets X86 AArch64 ARM RISCV)
set(SCALYC_OMITTED_TARGETS ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM SCALYC_OMITTED_TARGETS ${targets})
list(TRANSFORM targets REPLACE "(.+)" "LLVM\\1CodeGen" OUTPUT_VARIABLE code_generators)

# As packaged, these ask for the shared LLVM and for Polly.
set_target_properties(LLVMExtensions PROPERTIES INTERFACE_LINK_LIBRARIES LLVMSupport)
set_target_properties(lldCommon PROPERTIES INTERFACE_LINK_LIBRARIES "LLVMDTLTO;LLVMDebugInfoDWARF;LLVMLTO;LLVMOption")
set_target_properties(lldELF PROPERTIES INTERFACE_LINK_LIBRARIES lldCommon)

add_library(scalyc_llvm INTERFACE)
target_link_libraries(scalyc_llvm INTERFACE lldELF ${code_generators} LLVMPasses LLVMExecutionEngine)
# A fixed address saves relocating LLVM's tables at each start, and LLVMSupport names Z3 without needing it.
target_link_options(scalyc_llvm INTERFACE -no-pie LINKER:--gc-sections,--as-needed)
