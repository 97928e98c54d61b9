#include <fmt/format.h>

#include "functions.h"
#include "scalyc/ir/host.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class CheckLowerer : public transform::Rewriter {
 public:
  // Errors are reported if there are sources.
  CheckLowerer(const Function& from, Builder& into, const FunctionSet& failing, const Sources* sources)
      : Rewriter(from, into), module_(into.module()), failing_(failing), sources_(sources) {}

  void rewrite_function() override {
    Values results = rewrite_region(source.body, copy_parameters());
    results.push_back(builder.integer(0, Scalar::I32));
    builder.finish(results);
  }

 private:
  void exit_if(ValueId failed, ValueId status, const Instruction& cause) {
    auto leave = [&] {
      if (sources_) report(cause);
      Values results;
      for (ValueId result : source.results()) results.push_back(builder.zero(source.type(result)));
      results.push_back(status);
      builder.exit(results);
    };
    // A check that always fails still gets its branch, since an exit ends a region.
    RegionId exit = builder.new_region();
    builder.build_in(exit, leave);
    builder.function().append({Op::If,
                               {.unlikely = true},
                               builder.location,
                               builder.current_region(),
                               0,
                               {failed},
                               {},
                               {exit, builder.new_region()}},
                              {});
  }

  void report_text(std::string_view text) { call_host(builder, Host::ReportError, builder.text(text)); }

  void report_detail(const Failure::Piece& piece, ValueId detail) {
    if (builder.type(detail) == Scalar::Bool) {
      builder.when(detail, [&] { report_text("true"); });
      builder.when(builder.invert(detail), [&] { report_text("false"); });
    } else if (builder.type(detail).is_integer()) {
      call_host(builder, Host::ReportInt, {builder.text(piece.conversion), detail});
    } else {
      call_host(builder, Host::ReportFloat,
                {builder.text(piece.conversion), builder.boolean(piece.marks_float), detail});
    }
  }

  void report_failure(const Failure& failure, ValueSpan details) {
    if (details.empty()) {
      report_text(describe(failure, *sources_));
      return;
    }
    report_text(llvm::StringRef(describe({failure.kind, failure.span}, *sources_)).rtrim('\n'));
    for (const Failure::Piece& piece : failure.pieces) {
      report_text(piece.text);
      if (!details.empty()) report_detail(piece, details.consume_front());
    }
    report_text("\n");
  }

  void report(const Instruction& cause) {
    std::string chain = describe_chain(module_.call_chain(cause.location));
    if (cause.op == Op::Check)
      report_failure(module_.failures[cause.failure()], map(ValueSpan(cause.operands).drop_front()));
    if (!chain.empty()) call_host(builder, Host::ReportCallers, builder.text(chain));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Check) {
      exit_if(builder.invert(map(instruction.operands[0])),
              builder.integer(module_.status_of(instruction.failure()), Scalar::I32), instruction);
    } else if (instruction.op == Op::Call && failing_.contains(instruction.callee())) {
      Values results = builder.call(instruction.callee(), map(instruction.operands));
      bind(instruction.results, results);
      exit_if(builder.not_equal(results.back(), builder.integer(0, Scalar::I32)), results.back(), instruction);
    } else {
      copy(instruction);
    }
  }

  Module& module_;
  const FunctionSet& failing_;
  const Sources* sources_;
};

void remark_on_checks(const Module& module, const Function& function, const Options& options) {
  analysis::Order order(function);
  function.walk([&](const Instruction& check) {
    if (check.op == Op::Check && !is_cold(order, check))
      remark(module, options, check,
             fmt::format("a check remains: {}", name_of(module.failures[check.failure()].kind)));
  });
}

}  // namespace

void lower_checks(Module& module, const Options& options) {
  FunctionSet failing =
      with_callers(module, [](FunctionId, const Instruction& instruction) { return instruction.op == Op::Check; });
  for (Export& exported : module.exports) exported.failures = module.failures_of(exported.function);
  FunctionSet silent = used_by_exports(module);
  std::vector<FunctionId> functions = bodies(module);
  std::erase_if(functions, [&](FunctionId id) { return !failing.contains(id); });
  for (FunctionId id : functions) {
    module[id].result_types.push_back(Scalar::I32);
    if (options.remarks) remark_on_checks(module, module[id], options);
  }
  for (FunctionId id : functions)
    transform::rebuild<CheckLowerer>(module, module[id], failing, silent.contains(id) ? nullptr : options.sources);
}

}  // namespace scalyc::passes
