#include "clang.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/format.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

// NOLINTBEGIN(readability-identifier-naming): overrides have Clang's names
namespace scalyc::import_c {
namespace {

using check::CType;
using clang::QualType;
using ir::Scalar;

// A macro's value is found by giving it to a variable whose name begins with this.
constexpr llvm::StringRef probe_prefix = "scaly_macro_";

class FirstError : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& found) override {
    if (level < clang::DiagnosticsEngine::Error || !text.empty()) return;
    if (found.getLocation().isValid()) {
      clang::PresumedLoc place = found.getSourceManager().getPresumedLoc(found.getLocation());
      if (!llvm::StringRef(place.getFilename()).starts_with(virtual_folder))
        text = fmt::format("{}:{}:{}: ", llvm::sys::path::remove_leading_dotslash(place.getFilename()).str(),
                           place.getLine(), place.getColumn());
    }
    llvm::SmallString<128> message;
    found.FormatDiagnostic(message);
    text += message.str();
  }

  std::string text;
};

// Gives the first error, if any.
std::string run(const Job& job, std::unique_ptr<clang::FrontendAction> action) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(memory);
  std::string main = fmt::format("{}/companion.c", virtual_folder);
  memory->addFile(main, 0, llvm::MemoryBuffer::getMemBuffer(job.text));
  for (auto [name, text] : clang_headers())
    memory->addFile(fmt::format("{}/include/{}", virtual_folder, name), 0, llvm::MemoryBuffer::getMemBuffer(text));

  std::vector<std::string> words = {"/usr/bin/clang",
                                    "-fsyntax-only",
                                    "-fno-caret-diagnostics",
                                    "--no-default-config",
                                    "-resource-dir",
                                    std::string(virtual_folder),
                                    main};
  llvm::append_range(words, job.options);
  auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), both);
  clang::tooling::ToolInvocation invocation(words, std::move(action), files.get());
  FirstError error;
  invocation.setDiagnosticConsumer(&error);
  return invocation.run() || !error.text.empty() ? error.text : "Clang failed";
}

void require_no(const std::string& error) {
  if (!error.empty()) throw check::CError(error);
}

class DeclarationReader : public clang::ASTConsumer {
 public:
  DeclarationReader(clang::CompilerInstance& compiler, Reading& reading, std::vector<std::string>& macros)
      : compiler_(compiler), sources_(compiler.getSourceManager()), reading_(reading), macros_(macros) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    read_inputs();
    read_macros();
    read_members(*context.getTranslationUnitDecl());
  }

 private:
  clang::ASTContext& context() const { return compiler_.getASTContext(); }

  bool is_visible(clang::SourceLocation place, llvm::StringRef name) const {
    return place.isValid() && !name.empty() && !name.starts_with('_') && !sources_.isInPredefinedFile(place) &&
           (reading_.file.is_system || !sources_.isInSystemHeader(sources_.getExpansionLoc(place)));
  }

  void read_inputs() {
    llvm::StringSet<> seen;
    for (unsigned index = 1; index < sources_.local_sloc_entry_size(); ++index) {
      const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(index);
      if (!entry.isFile() || entry.getFile().getIncludeLoc().isInvalid()) continue;
      const clang::SrcMgr::FileInfo& file = entry.getFile();
      if (!file.getContentCache().OrigEntry || sources_.isInPredefinedFile(file.getIncludeLoc())) continue;
      if (seen.empty()) reading_.file.is_system = clang::SrcMgr::isSystem(file.getFileCharacteristic());
      llvm::StringRef path = llvm::sys::path::remove_leading_dotslash(file.getName());
      if (seen.insert(path).second && !path.starts_with(virtual_folder))
        reading_.file.inputs.push_back({path.str(), file.getContentCache().getBufferDataIfLoaded().value_or("").str()});
    }
  }

  // Anything else could derail the parser for the probes after it.
  static bool may_be_expression(const clang::MacroInfo& macro) {
    int depth = 0;
    for (const clang::Token& token : macro.tokens()) {
      depth += token.is(clang::tok::l_paren) - token.is(clang::tok::r_paren);
      if (depth < 0 || token.isOneOf(clang::tok::l_brace, clang::tok::r_brace, clang::tok::semi)) return false;
    }
    return macro.isObjectLike() && !macro.tokens_empty() && depth == 0;
  }

  void read_macros() {
    clang::Preprocessor& preprocessor = compiler_.getPreprocessor();
    for (const auto& [name, state] : preprocessor.macros()) {
      const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
      if (macro && is_visible(macro->getDefinitionLoc(), name->getName()) && may_be_expression(*macro))
        macros_.push_back(name->getName().str());
    }
    llvm::sort(macros_);
  }

  void read_members(const clang::DeclContext& scope) {
    for (const clang::Decl* member : scope.decls()) {
      if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(member)) read_members(*tag);
      const auto* value = llvm::dyn_cast<clang::ValueDecl>(member);
      if (!value || value->isInvalidDecl() || value->isImplicit()) continue;
      note_definition(*value);
      if (!is_visible(value->getLocation(), value->getName()) || value != value->getMostRecentDecl()) continue;
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(value)) read_function(*function);
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(value)) read_variable(*variable);
      if (const auto* enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(value))
        read_constant(value->getName(), value->getType(), clang::APValue(enumerator->getInitVal()));
    }
  }

  clang::PrintingPolicy style() const {
    clang::PrintingPolicy policy = context().getPrintingPolicy();
    policy.Bool = true;
    return policy;
  }

  void note_definition(const clang::ValueDecl& value) {
    static const llvm::Regex needs_no_header(
        "^([][ *,0-9]|const|(un)?signed|char|short|int|long|float|double|void|bool|size_t|u?int[0-9]+_t)*$");
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&value);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&value);
    bool defines = function ? function->doesThisDeclarationHaveABody()
                            : variable && variable->isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly;
    if (!defines || !value.hasExternalFormalLinkage() || sources_.isInSystemHeader(value.getLocation())) return;
    Definition& definition = reading_.definitions.emplace_back(value.getName().str());
    if (!function || !function->hasPrototype() || function->isVariadic()) return;
    // As they are written, since GCC warns when an array is declared again as a pointer.
    std::vector<std::string> parameters;
    for (const clang::ParmVarDecl* parameter : function->parameters())
      parameters.push_back(parameter->getOriginalType().getAsString(style()));
    std::string result = function->getReturnType().getAsString(style());
    std::string list = parameters.empty() ? "void" : llvm::join(parameters, ", ");
    if (needs_no_header.match(result + ' ' + list))
      definition.prototype = fmt::format("{} {}({})", result, definition.name, list);
  }

  std::optional<Scalar> scalar_of(QualType type) const {
    if (type->isBooleanType()) return Scalar::Bool;
    if (type->isIncompleteType() || type.isVolatileQualified()) return std::nullopt;
    if (!type->isRealFloatingType() && !type->isIntegerType()) return std::nullopt;
    uint64_t bits = context().getTypeSize(type);
    bool is_signed = type->isSignedIntegerOrEnumerationType();
    if (bits == 64) return type->isRealFloatingType() ? Scalar::F64 : Scalar::I64;
    if (type->isRealFloatingType()) return bits == 32 ? std::optional(Scalar::F32) : std::nullopt;
    return ir::find_scalar(fmt::format("{}{}", is_signed ? "i" : "uint", bits));
  }

  std::optional<CType> type_of(QualType type) const {
    QualType number = type->isPointerType() ? type->getPointeeType() : type;
    std::optional<Scalar> scalar = scalar_of(number);
    if (!scalar) return std::nullopt;
    return CType{*scalar, number->isUnsignedIntegerOrEnumerationType(), type->isPointerType(),
                 type->isPointerType() && number.isConstQualified(), type.getUnqualifiedType().getAsString(style())};
  }

  void read_function(const clang::FunctionDecl& declared) {
    check::CFunction& function = reading_.file.functions.emplace_back(declared.getName().str());
    if (!declared.hasExternalFormalLinkage()) {
      auto [file, offset] = sources_.getDecomposedExpansionLoc(declared.getFirstDecl()->getLocation());
      function.place = fmt::format("{}+{}", llvm::xxh3_64bits(sources_.getBufferData(file)), offset);
    }
    if (declared.isVariadic()) function.obstacle = "it takes a varying number of arguments";
    for (const clang::ParmVarDecl* parameter : declared.parameters()) {
      std::optional<CType> type = type_of(parameter->getType());
      if (!type) function.obstacle = "it takes a " + parameter->getType().getAsString(style());
      const clang::ConstantArrayType* array = context().getAsConstantArrayType(parameter->getOriginalType());
      function.parameters.push_back(
          {parameter->getName().str(), type.value_or(CType()), array ? array->getSExtSize() : 0});
    }
    if (declared.getReturnType()->isVoidType()) return;
    function.result = type_of(declared.getReturnType());
    if (!function.result || function.result->is_pointer)
      function.obstacle = "it gives a " + declared.getReturnType().getAsString(style());
  }

  void read_variable(const clang::VarDecl& declared) {
    const clang::VarDecl* variable = declared.getInitializingDeclaration();
    if (!variable || !variable->hasInit() || variable->getInit()->containsErrors()) return;
    if (!variable->getType().isConstant(context())) return;
    if (const clang::APValue* value = variable->evaluateValue())
      read_constant(declared.getName(), variable->getType(), *value);
  }

  static bool append_values(const clang::APValue& value, check::CConstant& constant) {
    if (value.isArray()) {
      for (unsigned index = 0; index < value.getArraySize(); ++index)
        if (!append_values(
                index < value.getArrayInitializedElts() ? value.getArrayInitializedElt(index) : value.getArrayFiller(),
                constant))
          return false;
    } else if (value.isFloat()) {
      constant.values.push_back(value.getFloat().bitcastToAPInt().getZExtValue());
    } else if (value.isInt() && value.getInt().isRepresentableByInt64()) {
      constant.values.push_back(value.getInt().getExtValue());
    } else {
      return false;
    }
    return true;
  }

  void read_constant(llvm::StringRef name, QualType type, const clang::APValue& value) {
    check::CConstant constant{name.str()};
    while (const clang::ConstantArrayType* array = context().getAsConstantArrayType(type)) {
      constant.shape.push_back(array->getSExtSize());
      type = array->getElementType();
    }
    std::optional<Scalar> element = scalar_of(type);
    constant.element = element.value_or(Scalar::I64);
    if (element && append_values(value, constant)) reading_.file.constants.push_back(std::move(constant));
  }

  clang::CompilerInstance& compiler_;
  const clang::SourceManager& sources_;
  Reading& reading_;
  std::vector<std::string>& macros_;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  ReadAction(Reading& reading, std::vector<std::string>& macros) : reading_(reading), macros_(macros) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    return std::make_unique<DeclarationReader>(compiler, reading_, macros_);
  }

 private:
  Reading& reading_;
  std::vector<std::string>& macros_;
};

class BitcodeAction : public clang::EmitLLVMOnlyAction {
 public:
  explicit BitcodeAction(std::string& bitcode) : bitcode_(bitcode) {}

 protected:
  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    if (std::unique_ptr<llvm::Module> module = takeModule()) llvm::WriteBitcodeToFile(*module, bitcode_);
  }

 private:
  llvm::raw_string_ostream bitcode_;
};

}  // namespace

Reading read_with_clang(const Job& job) {
  Reading reading;
  std::vector<std::string> macros;
  require_no(run(job, std::make_unique<ReadAction>(reading, macros)));
  if (macros.empty()) return reading;

  // The probe of a macro that is no number is an error, and is passed over.
  Job probes = job;
  probes.options.emplace_back("-ferror-limit=0");
  for (const std::string& name : macros)
    probes.text += fmt::format("static const __auto_type {0}{1} = ({1});\n", probe_prefix.data(), name);
  Reading probed;
  run(probes, std::make_unique<ReadAction>(probed, macros));
  for (check::CConstant& constant : probed.file.constants) {
    if (!constant.name.starts_with(probe_prefix)) continue;
    constant.name.erase(0, probe_prefix.size());
    std::erase_if(reading.file.constants, [&](const check::CConstant& hidden) { return hidden.name == constant.name; });
    reading.file.constants.push_back(std::move(constant));
  }
  return reading;
}

std::string compile_with_clang(const Job& job) {
  std::string bitcode;
  require_no(run(job, std::make_unique<BitcodeAction>(bitcode)));
  return bitcode;
}

}  // namespace scalyc::import_c
// NOLINTEND(readability-identifier-naming)
