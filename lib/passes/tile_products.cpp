// Goes through a product in panels: a few columns, for as many terms as fit in the first cache. What the rows share is
// copied side by side once for each panel. Widening and jamming then keep a tile of the result in registers. Each panel
// goes on from the stored totals, so every sum keeps its order.
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "loop_tests.h"
#include "product_nest.h"
#include "scalyc/transform/transform.h"
#include "vector_unit.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr int64_t panel_bytes = 32 << 10;
// With fewer, the copies cost more than they save.
constexpr int64_t least_rows = 24;
constexpr int64_t least_terms = 8;

class ProductTiler : public transform::Rewriter {
 public:
  ProductTiler(const Function& from, Builder& into, const Options& options, analysis::Summaries& summaries)
      : Rewriter(from, into), options_(options), aliases_(from, summaries), order_(from) {}

 private:
  using Known = llvm::DenseMap<ValueId, ValueId>;

  struct Panel {
    int64_t width;
    Values copies;  // of each shared load
    ValueId first_term;
    ValueId last_term;  // one past it
    ValueId first_column;
    ValueId column_count;
  };

  ValueId index_of(const Instruction* loop) const { return source[loop->regions[0]].parameters[0]; }
  ValueId low(const Instruction* loop) { return map(loop->operands[0]); }
  ValueId high(const Instruction* loop) { return map(loop->operands[1]); }

  ValueId compute(ValueId value, Known& known) {
    if (!order_.contains(*outermost_, value)) return map(value);
    if (ValueId made = known.lookup(value)) return made;
    const Instruction& step = *source.definition(value);
    Values operands;
    for (ValueId operand : step.operands) operands.push_back(compute(operand, known));
    enter(step);
    return known[value] = copy(step, operands)[0];
  }

  void each(ValueId from, ValueId to, int64_t step, Flags flags, llvm::function_ref<void(ValueId)> body) {
    builder.location = outermost_->location;
    auto iterate = [&](ValueId index, ValueSpan) {
      body(index);
      return Values();
    };
    builder.loop(from, to, {}, iterate, step, flags);
  }

  void each_lane(const Panel& panel, llvm::function_ref<void(ValueId, ValueId)> body) {
    each(builder.integer(0), builder.integer(panel.width), 1, {.independent = true, .one_group = true},
         [&](ValueId lane) { body(lane, builder.less(lane, panel.column_count)); });
  }

  ValueId or_zero(ValueId is_inside, ValueId value, Known known) {
    return builder.branch(
        is_inside, [&] { return Values{compute(value, known)}; },
        [&] { return Values{builder.zero(source.type(value))}; })[0];
  }

  ValueId place_in(const Panel& panel, ValueId term, ValueId lane) {
    return builder.add(builder.multiply(builder.subtract(term, panel.first_term), panel.width), lane);
  }

  void fill(const ProductNest& nest, const Panel& panel) {
    each(panel.first_term, panel.last_term, 1, {}, [&](ValueId term) {
      each_lane(panel, [&](ValueId lane, ValueId is_inside) {
        Known at{{index_of(nest.terms), term}, {index_of(nest.columns), builder.add(panel.first_column, lane)}};
        for (auto [load, copy] : llvm::zip_equal(nest.shared, panel.copies))
          builder.store(copy, place_in(panel, term, lane), or_zero(is_inside, load, at));
      });
    });
  }

  void update(const ProductNest& nest, const Panel& panel, ValueId row, ValueId lane, ValueId is_inside) {
    Known at{{index_of(nest.rows), row}, {index_of(nest.columns), builder.add(panel.first_column, lane)}};
    ValueId result = map(nest.store->operands[0]);
    ValueId place = compute(nest.store->operands[1], at);
    auto stored = [&] {
      return builder.branch(
          is_inside, [&] { return Values{builder.load(result, place)}; },
          [&] { return Values{builder.zero(source.type(nest.total))}; });
    };
    ValueId is_first =
        nest.start == nest.total ? builder.boolean(false) : builder.equal(panel.first_term, low(nest.terms));
    Values start = builder.branch(is_first, [&] { return Values{or_zero(is_inside, nest.start, at)}; }, stored);
    Values total = builder.loop(panel.first_term, panel.last_term, start, [&](ValueId term, ValueSpan carried) {
      at[index_of(nest.terms)] = term;
      at[nest.total] = carried[0];
      for (auto [load, copy] : llvm::zip_equal(nest.shared, panel.copies))
        at[load] = builder.load(copy, place_in(panel, term, lane));
      return Values{compute(nest.next, at)};
    });
    builder.when(is_inside, [&] { builder.store(result, place, total[0]); });
  }

  void tile(const ProductNest& nest, int64_t width) {
    Panel panel{width};
    int64_t bytes = 0;
    for (ValueId load : nest.shared) bytes += size_in_bytes(source.type(load).scalar);
    int64_t depth = std::clamp(panel_bytes / width / bytes, least_terms, source.trip_count(*nest.terms).value_or(256));
    for (ValueId load : nest.shared) panel.copies.push_back(builder.alloc(source.type(load).scalar, depth * width));
    each(low(nest.terms), high(nest.terms), depth, {}, [&](ValueId first_term) {
      panel.first_term = first_term;
      panel.last_term = builder.min(builder.add(first_term, depth), high(nest.terms));
      each(low(nest.columns), high(nest.columns), width, {}, [&](ValueId first_column) {
        panel.first_column = first_column;
        panel.column_count = builder.subtract(high(nest.columns), first_column);
        fill(nest, panel);
        each_lane(panel, [&](ValueId lane, ValueId is_inside) {
          each(low(nest.rows), high(nest.rows), 1, {.independent = true},
               [&](ValueId row) { update(nest, panel, row, lane, is_inside); });
        });
      });
    });
  }

  void rewrite(const Instruction& instruction) override {
    std::optional<ProductNest> nest = is_cold(order_, instruction)
                                          ? std::nullopt
                                          : find_product(builder.module(), source, aliases_, order_, instruction);
    if (!nest) {
      copy(instruction);
      return;
    }
    // C compilers take apart a vector that is wider than a register.
    int64_t width = options_.lanes;
    if (options_.lanes_count_doubles)
      width *= vector_registers(options_) / size_in_bytes(source.type(nest->total).scalar);
    ValueId pays = builder.boolean(true);
    for (auto [loop, least] :
         {std::pair(nest->rows, least_rows), {nest->terms, least_terms}, {nest->columns, width * 3 / 4}})
      pays = builder.both(pays, builder.less_equal(builder.integer(least), builder.subtract(high(loop), low(loop))));
    if (builder.function().integer(pays) != 0) {
      remark(builder.module(), options_, instruction,
             fmt::format("tiled as a product, in panels of {} columns", width));
      pays =
          builder.both(pays, LoopTests(builder, [&](ValueId value) { return map(value); }).holds(nest->independence));
    }
    outermost_ = &instruction;
    builder.when(pays, [&] { tile(*nest, width); });
    enter(instruction);
    builder.when(builder.invert(pays), [&] { copy(instruction); });
  }

  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  const Instruction* outermost_ = nullptr;
};

}  // namespace

void tile_products(Module& module, const Options& options) {
  if (options.effort != Effort::Speed || options.lanes < 2 || options.frame_budget < panel_bytes) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module))
    if (has_loop_nest(module[id])) transform::rebuild<ProductTiler>(module, module[id], options, summaries);
}

}  // namespace scalyc::passes
