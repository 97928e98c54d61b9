#include "scalyc/emit_llvm/target.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/ARMTargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/RISCVTargetParser.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <set>

#include "machine.h"
#include "scalyc/support/diagnostics.h"
#include "scalyc/support/text.h"

namespace scalyc::emit_llvm {
namespace {

using llvm::Triple;

// Registers one code generator, so that a build pays for no other.
const llvm::Target& code_generator(const Triple& triple) {
#define REGISTER(Name)                                                                                   \
  (LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(), LLVMInitialize##Name##TargetMC(), \
   LLVMInitialize##Name##AsmParser(), LLVMInitialize##Name##AsmPrinter())
  if (triple.isX86()) REGISTER(X86);
  if (triple.isAArch64()) REGISTER(AArch64);
  if (triple.isARM() || triple.isThumb()) REGISTER(ARM);
  if (triple.isRISCV()) REGISTER(RISCV);
#undef REGISTER
  std::string reason;
  const llvm::Target* generator = llvm::TargetRegistry::lookupTarget(triple, reason);
  if (generator == nullptr || !triple.isLittleEndian())
    throw TargetError(fmt::format("unknown target '{}': there is little-endian {}", printable(triple.str()),
                                  fmt::join(architectures(), ", ")));
  return *generator;
}

[[noreturn]] void reject_cpu(std::string_view cpu) {
  llvm::SmallVector<llvm::StringRef> names = {"generic", "native"};
  llvm::X86::fillValidCPUArchList(names);
  llvm::AArch64::fillValidCPUArchList(names);
  llvm::ARM::fillValidCPUArchList(names);
  std::string hint = did_you_mean(cpu, {names.begin(), names.end()});
  throw TargetError(fmt::format("unknown CPU '{}'{}{}", printable(cpu), hint.empty() ? "" : "; ", hint));
}

std::string arm_triple(llvm::StringRef cpu, llvm::ARM::ArchKind arch) {
  std::string version = llvm::ARM::getSubArch(arch).str();
  llvm::ARM::ProfileKind profile = llvm::ARM::parseArchProfile(llvm::ARM::getArchName(arch));
  bool has_fpu = llvm::ARM::getDefaultFPU(cpu, arch) != llvm::ARM::FK_NONE;
  return fmt::format("{}{}-{}eabi{}", profile == llvm::ARM::ProfileKind::M ? "thumb" : "arm", version,
                     profile == llvm::ARM::ProfileKind::A ? "linux-gnu" : "none-", has_fpu ? "hf" : "");
}

std::string implied_triple(std::string_view cpu) {
  if (cpu == "generic" || cpu == "native") return llvm::sys::getProcessTriple();
  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) != llvm::X86::CK_None) return "x86_64-linux-gnu";
  if (llvm::AArch64::parseCpu(cpu)) return cpu.starts_with("apple-") ? "arm64-apple-macosx11.0" : "aarch64-linux-gnu";
  if (auto arch = llvm::ARM::parseCPUArch(cpu); arch != llvm::ARM::ArchKind::INVALID) return arm_triple(cpu, arch);
  if (llvm::RISCV::parseCPU(cpu, /*IsRV64=*/true)) return "riscv64-linux-gnu";
  if (llvm::RISCV::parseCPU(cpu, /*IsRV64=*/false)) return "riscv32-unknown-elf";
  reject_cpu(cpu);
}

// What the platform's own C compiler assumes when it is told no CPU.
Target baseline(const Triple& triple) {
  if (triple.isX86()) return {.cpu = triple.isArch64Bit() ? "x86-64" : "pentium4"};
  if (triple.isRISCV64()) return {.cpu = "generic-rv64", .features = "+m,+a,+f,+d,+c"};
  if (triple.isRISCV32()) return {.cpu = "generic-rv32", .features = "+m,+a,+c"};
  if (triple.isAArch64()) return {.cpu = "generic"};
  return {.cpu = llvm::ARM::getARMCPUForArch(triple).str()};
}

// By default, the one that usually comes with a 32-bit Arm CPU, or with the architecture if the CPU is generic.
llvm::ARM::FPUKind choose_fpu(const Triple& triple, llvm::StringRef cpu, const FloatChoice& floats) {
  llvm::ARM::FPUKind fpu = floats.fpu.empty()
                               ? llvm::ARM::getDefaultFPU(cpu, llvm::ARM::parseArch(triple.getArchName()))
                               : llvm::ARM::parseFPU(floats.fpu);
  if (!floats.fpu.empty() && fpu == llvm::ARM::FK_INVALID)
    throw TargetError(fmt::format("unknown FPU '{}'", printable(floats.fpu)));
  return floats.abi == "soft" ? llvm::ARM::FK_NONE : fpu;
}

// Gives the features, and makes the triple name the calling convention.
std::string choose_arm_floats(Triple& triple, llvm::StringRef cpu, const FloatChoice& floats) {
  llvm::ARM::FPUKind fpu = choose_fpu(triple, cpu, floats);
  if (floats.abi == "hard" && fpu == llvm::ARM::FK_NONE)
    throw TargetError("--float-abi hard needs an FPU: name one with --fpu, or a CPU that has one");
  if (!floats.abi.empty() || (!floats.fpu.empty() && fpu == llvm::ARM::FK_NONE)) {
    llvm::StringRef environment = triple.getEnvironmentName();
    environment.consume_back("hf");
    triple.setEnvironmentName((environment.empty() ? "eabi" : environment.str()) + (floats.abi == "hard" ? "hf" : ""));
  }
  std::vector<llvm::StringRef> features;
  llvm::ARM::getFPUFeatures(fpu, features);
  // Both vector units flush subnormals to zero, which would change results.
  features.insert(features.end(), {"-neon", "-mve"});
  if (floats.abi == "soft") features.emplace_back("-fpregs");
  return llvm::join(features, ",");
}

std::set<std::string> enabled_features(const Triple& triple, const Target& target) {
  const llvm::Target& generator = code_generator(triple);
  auto describe = [&](const std::string& cpu, const std::string& features) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(generator.createMCSubtargetInfo(triple, cpu, features));
  };
  // Given a name that it does not know, LLVM prints a warning and carries on.
  if (!describe("", "")->isCPUStringValid(target.cpu))
    throw TargetError(fmt::format("the target {} has no CPU '{}'", printable(triple.str()), printable(target.cpu)));
  std::set<std::string> names;
  for (const auto& feature : describe(target.cpu, target.features)->getEnabledProcessorFeatures())
    names.insert(feature.Key);
  if (triple.isX86_64() && !names.contains("64bit"))
    throw TargetError(fmt::format("the CPU '{}' has no 64-bit mode", target.cpu));
  return names;
}

unsigned vector_bytes(const Triple& triple, const std::set<std::string>& features) {
  if (features.contains("avx512f")) return 64;
  if (features.contains("avx")) return 32;
  return triple.isAArch64() || features.contains("sse2") ? 16 : 0;
}

unsigned fpu_bits(const Triple& triple, const std::set<std::string>& features) {
  if (triple.isRISCV()) return features.contains("d") ? 64 : features.contains("f") ? 32 : 0;
  if (!triple.isARM() && !triple.isThumb()) return 64;
  return !features.contains("vfp2sp") ? 0 : features.contains("fp64") ? 64 : 32;
}

// A CPU's name also implies system instructions, which virtual machines hide and which no model needs.
bool host_lacks_any(const std::set<std::string>& features) {
  auto available = llvm::sys::getHostCPUFeatures();
  return llvm::any_of(features, [&](const std::string& name) {
    bool computes = name.starts_with("avx") || name.starts_with("fma") || name.starts_with("bmi") || name == "xop";
    return computes && available.contains(name) && !available.lookup(name);
  });
}

}  // namespace

Target host() {
  std::set<std::string> features;
  for (const auto& [name, is_present] : llvm::sys::getHostCPUFeatures())
    features.insert((is_present ? "+" : "-") + name.str());
  return {llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str(), llvm::join(features, ",")};
}

Target select_target(std::string_view cpu, std::string_view triple_name, const FloatChoice& floats) {
  Triple triple(Triple::normalize(triple_name.empty() ? implied_triple(cpu) : std::string(triple_name)));
  Triple here(llvm::sys::getProcessTriple());
  bool is_native = cpu == "native";
  if (is_native && triple.getArch() != here.getArch())
    throw TargetError(fmt::format("--cpu native is no CPU of the target {}", printable(triple.str())));

  Target target = is_native ? host() : cpu == "generic" ? baseline(triple) : Target{.cpu = std::string(cpu)};
  if (triple.isARM() || triple.isThumb())
    target.features = choose_arm_floats(triple, target.cpu, floats);
  else if (!floats.fpu.empty() || !floats.abi.empty())
    throw TargetError(fmt::format("--fpu and --float-abi are for 32-bit Arm, not for {}", printable(triple.str())));
  std::set<std::string> features = enabled_features(triple, target);
  target.triple = triple.str();
  target.vector_bytes = vector_bytes(triple, features);
  if (triple.isX86_64() && triple.isOSGlibc() && !triple.isMusl())
    target.libmvec_bytes = features.contains("avx2") ? target.vector_bytes : 16;
  target.address_bits = triple.getArchPointerBitWidth();
  target.fpu_bits = fpu_bits(triple, features);
  target.is_bare_metal = triple.getOS() == Triple::UnknownOS;
  target.shares_host_system = triple.getArch() == here.getArch() && triple.getOS() == here.getOS() &&
                              triple.getEnvironment() == here.getEnvironment();
  target.runs_here = target.shares_host_system && (is_native || !host_lacks_any(features));
  return target;
}

std::vector<std::string> c_compiler_flags(std::string_view cpu, const Target& target, const FloatChoice& floats) {
  if (cpu == "generic") return {};
  Triple triple(target.triple);
  std::vector<std::string> flags = {fmt::format("-m{}={}", triple.isX86() ? "arch" : "cpu", cpu)};
  if (triple.isThumb()) flags.emplace_back("-mthumb");
  if (!floats.abi.empty() || (triple.isThumb() && triple.isHardFloatABI()))
    flags.push_back("-mfloat-abi=" + (floats.abi.empty() ? "hard" : floats.abi));
  if (!floats.fpu.empty()) flags.push_back("-mfpu=" + floats.fpu);
  return flags;
}

std::vector<std::string_view> architectures() { return {"x86", "aarch64", "arm", "riscv"}; }

std::string_view llvm_version() { return LLVM_VERSION_STRING; }

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target, passes::Effort effort) {
  Triple triple(target.triple);
  llvm::TargetOptions options;
  // Lets the linker of a firmware image drop what it does not use.
  options.FunctionSections = options.DataSections = target.is_bare_metal;
  // Nothing unwinds through a model, and Arm's own scheme would say so in eight bytes for each function.
  if (target.is_bare_metal) options.ExceptionModel = llvm::ExceptionHandling::DwarfCFI;
  options.MCOptions.AsmVerbose = true;
  options.UseInitArray = true;
  // Never the level None: its instruction selector reads a whole vector to get one float, even at the end of a page.
  return std::unique_ptr<llvm::TargetMachine>(code_generator(triple).createTargetMachine(
      triple, target.cpu, target.features, options, target.is_bare_metal ? llvm::Reloc::Static : llvm::Reloc::PIC_,
      llvm::CodeModel::Small,
      effort == passes::Effort::None ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::Default));
}

}  // namespace scalyc::emit_llvm
