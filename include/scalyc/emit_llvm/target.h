// The machine that code is generated for.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace scalyc::emit_llvm {

// A CPU or a triple that is unknown, or an output that the target cannot have.
struct TargetError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Target {
  std::string triple;
  std::string cpu;
  std::string features;        // "+avx2,-avx512f", beyond what the CPU implies
  unsigned vector_bytes = 0;   // of its widest SIMD registers that compute with doubles
  unsigned libmvec_bytes = 0;  // of the widest vectors that glibc has maths functions for
  bool is_bare_metal = false;
  unsigned address_bits = 64;
  unsigned fpu_bits = 64;           // of the widest float that it has instructions for; 0 if it has none
  bool shares_host_system = false;  // the architecture, operating system and C library of this machine
  bool runs_here = false;           // and no instructions that this machine lacks
};

// For 32-bit Arm, by GCC's names. What is left empty follows from the CPU.
struct FloatChoice {
  std::string fpu;  // "fpv4-sp-d16"
  std::string abi;  // "soft", "softfp" or "hard"
};

// `cpu` is "generic", "native" or one of LLVM's names. An empty triple follows from it. Throws TargetError.
Target select_target(std::string_view cpu, std::string_view triple = {}, const FloatChoice& floats = {});

// What "native" means on this machine. It is quick, because it leaves LLVM's code generators alone.
Target host();

// The flags that make GCC and Clang compile for the target.
std::vector<std::string> c_compiler_flags(std::string_view cpu, const Target& target, const FloatChoice& floats = {});

std::vector<std::string_view> architectures();
std::string_view llvm_version();

}  // namespace scalyc::emit_llvm
