#include "blas_products.h"

#include "checker.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

// Its loops are what derivatives, constants and the interpreter see.
ir::FunctionId add_product_function(ir::Module& module, Scalar element, ir::Flags flags) {
  ir::Function function({.name = "matrix_product"});
  ir::Builder builder(module, function);
  builder.float_flags = flags;
  ValueId m = builder.parameter(Scalar::I64);
  ValueId n = builder.parameter(Scalar::I64);
  ValueId k = builder.parameter(Scalar::I64);
  ValueId a = builder.parameter(ir::Type::buffer(element));
  ValueId b = builder.parameter(ir::Type::buffer(element));
  ValueId c = builder.parameter(ir::Type::buffer(element));
  auto place = [&](ValueId row, ValueId width, ValueId column) {
    return builder.add(builder.multiply(row, width), column);
  };
  auto set_element = [&](ValueId i, ValueId j) {
    Values sum = builder.loop(builder.integer(0), k, builder.zero(element), [&](ValueId p, ValueSpan total) {
      ValueId left = builder.load(a, place(i, k, p));
      return Values{builder.add(total[0], builder.multiply(left, builder.load(b, place(p, n, j))))};
    });
    builder.store(c, place(i, n, j), sum[0]);
  };
  builder.for_each(
      m, [&](ValueId i) { builder.for_each(n, [&](ValueId j) { set_element(i, j); }, {.independent = true}); },
      {.independent = true});
  builder.finish({});
  return module.matrix_products.emplace_back(module.functions.add(std::move(function)));
}

}  // namespace

std::optional<Tensor> product_for_blas(Frame& frame, const Tensor& a, const Tensor& b) {
  Scalar element = wider(a.element, b.element);
  if (!frame.checker.options.blas || !ir::is_float(element) || std::max(a.rank(), b.rank()) != 2) return std::nullopt;
  ValueId one = frame.integer(1);
  Values arguments = {a.rank() == 2 ? a.sizes[0] : one, b.rank() == 2 ? b.sizes[1] : one, a.sizes.back()};
  double most_work = 1;
  for (ValueId size : arguments) most_work *= static_cast<double>(frame.builder.range(size).high);
  if (most_work < limits::least_work_for_blas) return std::nullopt;

  Values sizes(ValueSpan(a.sizes).drop_back());
  sizes.append(b.sizes.begin() + 1, b.sizes.end());
  for (const Tensor* factor : {&a, &b}) {
    Tensor floats = stored(frame, convert_elements(frame, *factor, element));
    arguments.push_back((floats.strides.empty() ? floats : copy_of(frame, floats)).buffer);
  }
  Tensor product = allocate(frame, element, a.unit * b.unit, sizes);
  arguments.push_back(product.buffer);
  frame.builder.call(add_product_function(frame.checker.module, element, frame.builder.float_flags), arguments);
  return product;
}

}  // namespace scalyc::check
