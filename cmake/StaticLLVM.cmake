# scalyc_llvm is LLVM's code generators and lld, and scalyc_clang is Clang's front end. They are static libraries:
# loading the shared ones takes longer than compiling a small model.
find_package(LLD CONFIG REQUIRED HINTS "${LLVM_LIBRARY_DIR}/cmake/lld")

set(targets X86 AArch64 ARM RISCV)
set(gpu_target NVPTX)  # which has no assembler
set(SCALYC_OMITTED_TARGETS ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM SCALYC_OMITTED_TARGETS ${targets} ${gpu_target})
list(TRANSFORM targets REPLACE "(.+)" "LLVM\\1CodeGen" OUTPUT_VARIABLE code_generators)
list(TRANSFORM targets REPLACE "(.+)" "LLVM\\1AsmParser" OUTPUT_VARIABLE assemblers)

# As packaged, these ask for the shared LLVM and for Polly.
set_target_properties(LLVMExtensions PROPERTIES INTERFACE_LINK_LIBRARIES LLVMSupport)
set_target_properties(lldCommon PROPERTIES INTERFACE_LINK_LIBRARIES "LLVMDTLTO;LLVMDebugInfoDWARF;LLVMLTO;LLVMOption")
set_target_properties(lldELF PROPERTIES INTERFACE_LINK_LIBRARIES lldCommon)

add_library(scalyc_llvm INTERFACE)
target_link_libraries(scalyc_llvm INTERFACE
  lldELF ${code_generators} LLVM${gpu_target}CodeGen ${assemblers} LLVMPasses LLVMExecutionEngine)
# A fixed address saves relocating LLVM's tables at each start, and LLVMSupport names Z3 without needing it.
target_link_options(scalyc_llvm INTERFACE -no-pie LINKER:--gc-sections,--as-needed)

# Clang's own targets ask for the shared LLVM too, so its archives are named by path.
set(parts Tooling CodeGen Frontend Driver Options Parse Sema Serialization APINotes Analysis AnalysisLifetimeSafety
          ASTMatchers Edit AST Lex Support Basic)
set(archives "")
foreach(part IN LISTS parts)
  find_library(CLANG_${part} libclang${part}.a HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
  list(APPEND archives "${CLANG_${part}}")
endforeach()
list(JOIN archives "," archives)
add_library(scalyc_clang INTERFACE)
target_link_libraries(scalyc_clang INTERFACE "$<LINK_GROUP:RESCAN,${archives}>" LLVMCoverage LLVMFrontendDriver
  LLVMFrontendHLSL LLVMFrontendOpenMP LLVMWindowsDriver scalyc_llvm)
