#include "functions.h"
#include "scalyc/support/limits.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class BlasCaller : public transform::Rewriter {
 public:
  using Rewriter::Rewriter;

  void rewrite_function() override {
    Values in = copy_parameters();
    auto by_blas = [&] {
      call_gemm(in);
      return Values();
    };
    builder.finish(builder.branch(suits_blas(ValueSpan(in).take_front(3)), by_blas,
                                  [&] { return rewrite_region(source.body, in); }));
  }

 private:
  ValueId suits_blas(ValueSpan sizes) {
    ValueId work = builder.real(1, Scalar::F64);
    ValueId fit_in_ints = builder.boolean(true);
    for (ValueId size : sizes) {
      work = builder.multiply(work, builder.convert(size, Scalar::F64));
      fit_in_ints = builder.both(fit_in_ints, builder.less_equal(size, builder.integer(INT32_MAX)));
    }
    return builder.both(fit_in_ints, builder.less_equal(builder.real(limits::least_work_for_blas, Scalar::F64), work));
  }

  void call_gemm(ValueSpan in) {
    Scalar element = builder.type(in.back()).scalar;
    ValueId row_major = builder.integer(101, Scalar::I32);
    ValueId no_transpose = builder.integer(111, Scalar::I32);
    ValueId m = builder.convert(in[0], Scalar::I32);
    ValueId n = builder.convert(in[1], Scalar::I32);
    ValueId k = builder.convert(in[2], Scalar::I32);
    Values arguments = {
        row_major, no_transpose,          no_transpose, m, n, k, builder.real(1, element), in[3], k, in[4],
        n,         builder.zero(element), in[5],        n};
    llvm::SmallVector<Type> types;
    std::vector<bool> only_reads;
    for (ValueId argument : arguments) {
      types.push_back(builder.type(argument));
      only_reads.push_back(argument != in.back());
    }
    FunctionId gemm = builder.module().external(element == Scalar::F32 ? "cblas_sgemm" : "cblas_dgemm", types, {});
    builder.module()[gemm].only_reads = only_reads;
    builder.call(gemm, arguments);
  }
};

}  // namespace

void call_blas(Module& module, const Options& /*options*/) {
  for (FunctionId id : std::exchange(module.matrix_products, {})) transform::rebuild<BlasCaller>(module, module[id]);
}

}  // namespace scalyc::passes
