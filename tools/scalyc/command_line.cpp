#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <map>

#include "verbs.h"

namespace scalyc::tool {
namespace {

using driver::Options;
using driver::UsageError;

constexpr const char* model_help = "FILE for all its exports, or FILE:NAME,NAME for some";

template <class Field>
void add_choice(CLI::App& verb, const char* name, Field& field, std::vector<std::pair<std::string, Field>> choices,
                const char* help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  std::map<std::string, Field> meanings(choices.begin(), choices.end());
  auto choose = [&field, meanings](const std::string& word) { field = meanings.at(word); };
  verb.add_option_function<std::string>(name, choose, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(llvm::join(words, "|"));
}

// The library's own conversion would take "-1", "0x10" and "010" too.
template <class Field>
void add_count(CLI::App& verb, const char* name, Field& field, const char* help) {
  auto convert = [&field, name](const std::string& word) {
    int64_t count = 0;
    if (!llvm::to_integer(word, count, 10) || count < 0)
      throw UsageError(fmt::format("{} takes a whole number that is not negative, not '{}'", name, word));
    field = count;
  };
  verb.add_option_function<std::string>(name, convert, help)->type_name("N");
}

void add_bytes(CLI::App& verb, const char* name, std::optional<int64_t>& field, const char* help) {
  auto convert = [&field, name](const std::string& word) {
    llvm::StringRef digits = word;
    int64_t unit = digits.consume_back_insensitive("K") ? 1024 : digits.consume_back("M") ? 1024 * 1024 : 1;
    uint32_t count = 0;
    if (!llvm::to_integer(digits, count, 10))
      throw UsageError(fmt::format("{} takes a number of bytes, such as 2048, 2K or 1M, not '{}'", name, word));
    field = count * unit;
  };
  verb.add_option_function<std::string>(name, convert, help)->type_name("BYTES");
}

void add_list(CLI::App& verb, const char* name, std::vector<std::string>& list, const char* item, const char* help) {
  verb.add_option(name, list, help)->allow_extra_args(false)->take_all()->type_name(item);
}

void add_model_options(CLI::App& verb, check::Options& model) {
  add_choice(verb, "--float", model.float_type, {{"f64", ir::Scalar::F64}, {"f32", ir::Scalar::F32}},
             "What Float means");
  verb.add_flag("--fma", model.contract, "Let a product and a sum round once");
  verb.add_flag("--fast", model.fast, "Reassociate, and drop the index and overflow checks");
  verb.add_flag("--blas", model.blas, "Call CBLAS for large matrix products");
  add_list(verb, "-D", model.definitions, "NAME=VALUE", "Replace the value of a top-level let");
  add_list(verb, "-I", model.import_folders, "DIR", "Look for imports and C headers here too");
  add_count(verb, "--max-constant-steps", model.max_constant_steps, "The steps that one constant may take");
}

void add_code_options(CLI::App& verb, Options& options) {
  using enum passes::Effort;
  verb.add_option("--cpu", options.cpu, "generic, native, x86-64-v3, cortex-m4, or any name of LLVM's")
      ->type_name("NAME");
  verb.add_option("--target", options.triple, "An LLVM triple, if not the one that the CPU implies")
      ->type_name("TRIPLE");
  verb.add_option("--fpu", options.floats.fpu, "On 32-bit Arm, GCC's name for it, if not the CPU's usual one")
      ->type_name("NAME");
  add_choice(verb, "--float-abi", options.floats.abi, {{"soft", "soft"}, {"softfp", "softfp"}, {"hard", "hard"}},
             "On 32-bit Arm, as for GCC");
  verb.add_option("--gpu-arch", options.gpu_arch, "The oldest GPU that is to run the kernels: sm_75 or later")
      ->type_name("NAME");
  add_choice(verb, "-O", options.effort, {{"0", None}, {"1", Speed}, {"2", Speed}, {"3", Speed}, {"s", Size}},
             "Optimise not at all, for speed (the default), or for size (the default on bare metal)");
  add_choice(verb, "--lanes", options.lanes,
             {{"auto", std::nullopt}, {"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}},
             "The iterations that a loop takes at once");
  add_count(verb, "--frame-budget", options.frame_budget, "Bytes of arrays on the stack: 65536, or 1024 on bare metal");
  verb.add_flag("--no-double", options.forbids_doubles, "Make any f64 arithmetic an error");
  verb.add_flag("--reciprocal", options.takes_reciprocals, "In a loop, multiply by 1 / y if y does not change");
  add_choice(verb, "--vector-libm", options.libm,
             {{"builtin", passes::Libm::Builtin}, {"none", passes::Libm::Scalar}, {"glibc", passes::Libm::Glibc}},
             "Maths functions of our own, from the target's libm, or also from libmvec");
  verb.add_flag("-g", options.has_line_tables, "Add line tables for the model's source");
}

std::string check_name(const std::string& name) {
  bool is_identifier = llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
                       (name.empty() || !llvm::isDigit(name.front()));
  return is_identifier ? "" : fmt::format("'{}' cannot begin a name in C", name);
}

void add_interface_options(CLI::App& verb, Options& options) {
  using enum interface::Language;
  add_choice(verb, "--lang", options.style.language, {{"c", C}, {"cpp", Cpp}, {"python", Python}},
             "A header for C or C++, or a NumPy module beside a .so");
  verb.add_flag("--casadi", options.style.has_casadi_queries, "Add the queries that CasADi and acados call");
  verb.add_option("--prefix", options.style.prefix, "Put this before every exported name")
      ->check(check_name)
      ->type_name("P");
  verb.add_option("--printf", options.printf_name, "The function that an export's prints call, or none")
      ->check(check_name)
      ->type_name("NAME");
}

void add_budgets(CLI::App& verb, driver::SizeBudgets& budgets) {
  add_bytes(verb, "--max-flash", budgets.flash, "Fail with status 3 if code and constants take more");
  add_bytes(verb, "--max-ram", budgets.ram, "Likewise for static RAM");
  add_bytes(verb, "--max-stack", budgets.stack, "Likewise for the stack of any export");
  add_bytes(verb, "--max-workspace", budgets.workspace, "Likewise for the workspace of any export");
}

// The library takes no long name with one dash, so -MD becomes --MD, and -MFx.d becomes --MF=x.d.
void respell_gcc_option(std::string& word) {
  if (word == "-fstack-usage") word.insert(0, "-");
  if (word.size() < 3 || !word.starts_with("-M")) return;
  if (word.size() > 3) word.insert(3, "=");
  word.insert(0, "-");
}

void add_depfile_options(CLI::App& verb, driver::DepfileOptions& depfile) {
  verb.add_flag("--MD", depfile.is_wanted, "Write a depfile that names every file read. These four also take one dash");
  verb.add_option("--MF", depfile.path, "Write it here, and not beside the output")->type_name("FILE");
  add_list(verb, "--MT", depfile.targets, "TARGET", "Its rule's target, in place of the output");
  verb.add_flag("--MP", depfile.has_phony_targets, "Give each import an empty rule, in case it is removed");
}

bool terminal_wants_color() {
  auto variable = [](const char* name) { return llvm::StringRef(std::getenv(name)); };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

void add_message_options(CLI::App& verb, driver::MessageOptions& messages) {
  verb.add_flag("--werror", messages.warnings_are_errors, "Fail on a warning");
  verb.add_flag("--quiet", messages.is_quiet, "Show no warnings or notes");
  verb.add_flag("-v", messages.is_verbose, "Say what is read, chosen and written");
  verb.add_flag("--time-passes", messages.times_passes, "Say how long each step takes");
  add_choice(verb, "--diagnostics", messages.is_json, {{"text", false}, {"json", true}}, "The form of messages");
  // A flag, so that it never takes the model for its value.
  verb.add_flag("--color{always}")
      ->description("Colour messages; --color=never does not")
      ->check(CLI::IsMember({"always", "never", "auto"}).description(""))
      ->each([&messages](const std::string& when) {
        messages.has_color = when == "auto" ? terminal_wants_color() : when == "always";
      });
}

class Parser {
 public:
  Parser() {
    app_.option_defaults()->take_last();
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "scalyc " SCALYC_VERSION);
    command_.options.messages.has_color = terminal_wants_color();
    add_verbs();
    // Last, or each verb would inherit it.
    app_.footer("The word `build` may be left out. `scalyc VERB --help` lists a verb's options.");
  }

  std::optional<Command> parse(llvm::ArrayRef<const char*> all_words) && {
    const auto* dashes = llvm::find(all_words, std::string_view("--"));
    std::vector<std::string> words(all_words.begin(), dashes);
    if (words.empty()) throw UsageError("no model was given; `scalyc --help` lists what it can do");
    if (!begins_with_verb(words.front())) words.insert(words.begin(), "build");
    if (words.front() == "build") llvm::for_each(words, respell_gcc_option);
    if (dashes != all_words.end()) {
      if (words.front() != "run") throw UsageError("only `run` takes arguments after --");
      command_.program_arguments.assign(dashes + 1, all_words.end());
    }
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& problem) {
      throw UsageError(problem.what());
    }
    return std::move(command_);
  }

 private:
  using Action = Exit (*)(const Command&);

  bool begins_with_verb(const std::string& word) const {
    if (word == "-h" || word == "--help" || word == "--version") return true;
    std::vector<std::string_view> verbs;
    for (const CLI::App* verb : app_.get_subcommands({})) verbs.emplace_back(verb->get_name());
    if (llvm::is_contained(verbs, word)) return true;
    if (word.find_first_of("-./:") != std::string::npos || access(word.c_str(), F_OK) == 0) return false;
    std::string hint = did_you_mean(word, verbs);
    throw UsageError(fmt::format("'{}' is neither a verb nor a file{}{}", word, hint.empty() ? "" : "; ", hint));
  }

  CLI::App& add_verb(CLI::App& parent, const char* name, Action action, const char* help) {
    return *parent.add_subcommand(name, help)->callback([this, action] { command_.verb = action; });
  }

  CLI::App& add_compiling_verb(const char* name, Action action, const char* help) {
    CLI::App& verb = add_verb(app_, name, action, help);
    add_model_options(verb, command_.options.model);
    add_code_options(verb, command_.options);
    add_message_options(verb, command_.options.messages);
    return verb;
  }

  // One that takes FILE:NAME and makes code for elsewhere.
  CLI::App& add_building_verb(const char* name, Action action, const char* help) {
    CLI::App& verb = add_compiling_verb(name, action, help);
    add_model(verb, model_help);
    add_interface_options(verb, command_.options);
    return verb;
  }

  CLI::App& add_running_verb(const char* name, Action action, const char* help) {
    CLI::App& verb = add_compiling_verb(name, action, help);
    add_choice(verb, "--engine", command_.engine,
               {{"native", driver::Engine::Native}, {"interp", driver::Engine::Interpreter}},
               "Compile to machine code, or interpret");
    add_count(verb, "--threads", command_.threads, "The most threads to use");
    verb.preparse_callback([this](size_t) { command_.options.cpu = "native"; });
    return verb;
  }

  void add_model(CLI::App& verb, const char* help) {
    auto set_model = [this](const std::string& word) { command_.options.set_model(word); };
    verb.add_option_function<std::string>("MODEL", set_model, help)->required()->type_name("");
  }

  void add_file(CLI::App& verb) {
    verb.add_option("FILE", command_.options.path, "The model")->required()->type_name("");
  }

  void add_size_verb() {
    CLI::App& verb = add_building_verb("size", size, "Report the flash, RAM, stack and workspace that an object needs");
    add_budgets(verb, command_.budgets);
    CLI::Option* baseline =
        verb.add_option("--baseline", command_.baseline_file, "Compare with what --json printed before");
    add_bytes(verb, "--max-growth", command_.max_growth, "Fail with status 3 if flash grew by more");
    verb.get_option("--max-growth")->needs(baseline->type_name("FILE"));
    verb.add_flag("--markdown", command_.prints_markdown, "As Markdown, for a pull request")
        ->excludes(verb.add_flag("--json", command_.prints_json, "As JSON"));
  }

  void add_verbs() {
    CLI::App& building =
        add_building_verb("build", build, "Compile a model to C, an object, a library or an executable");
    building.add_option("-o", command_.output, "DIR/, or a file that ends in .c, .o, .a, .so, .s, .ll or .ptx")
        ->required()
        ->type_name("OUT");
    add_choice(building, "--emit", command_.is_executable, {{"exe", true}}, "Write the program as an executable");
    add_choice(building, "--dialect", command_.options.dialect,
               {{"gnu", emit_c::Dialect::Gnu}, {"c", emit_c::Dialect::C}},
               "C with the vectors of GCC and Clang, or plain C99");
    add_depfile_options(building, command_.depfile);
    add_budgets(building, command_.budgets);
    building.add_flag("--fstack-usage", command_.writes_stack_usage, "Write each function's frame to a .su file");

    add_file(add_running_verb("run", run, "Run a program, whose own arguments follow --"));
    add_file(add_running_verb("test", test, "Run a file's test blocks"));
    add_building_verb("check", check_model, "Report a model's errors, and write nothing")
        .add_flag("--derivatives", command_.options.model.audits_derivatives,
                  "Compare each exported derivative with finite differences");
    add_size_verb();
    add_building_verb("explain", explain, "Say what became of each line, and draw the sparse patterns")
        .add_flag("--json", command_.prints_json, "As JSON");

    CLI::App& evaluating = add_running_verb("eval", eval, "Call an export on JSON, and print its outputs as JSON");
    add_model(evaluating, "FILE:NAME");
    evaluating.add_option("INPUT", command_.input_file, "An object of inputs; by default, standard input")
        ->type_name("");

    CLI::App& showing = add_building_verb("ir", show_ir, "Print the IR after the last pass");
    CLI::Option* after =
        showing.add_option("--after", command_.after_pass, "Print it after `check`, or after this pass");
    showing.add_flag("--llvm", command_.shows_llvm, "Print LLVM's IR")->excludes(after->type_name("PASS"));
    add_building_verb("asm", show_assembly, "Print the assembly");

    add_verb(app_, "info", info, "Describe this compiler and this machine")
        .add_flag("--json", command_.prints_json, "As JSON");
    CLI::App* cache = app_.add_subcommand("cache", "Manage the code that `run` keeps")->require_subcommand(1);
    add_verb(*cache, "clear", clear_cache, "Empty the cache");
  }

  CLI::App app_{"A compiler for numeric models.", "scalyc"};
  Command command_;
};

}  // namespace

std::optional<Command> parse_command_line(llvm::ArrayRef<const char*> words) { return Parser().parse(words); }

}  // namespace scalyc::tool
