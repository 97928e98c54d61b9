#include "merge_rewriter.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

Values MergeRewriter::pack_all(ValueSpan merges, ValueSpan incoming) {
  Values packed;
  for (auto [merge, value] : llvm::zip_equal(merges, incoming)) pack(merge, value, packed);
  return packed;
}

void MergeRewriter::unpack_all(ValueSpan merges, ValueSpan packed) {
  for (ValueId merge : merges) unpack(merge, packed);
}

Values MergeRewriter::copy_iteration(const Instruction& loop, ValueId index, ValueSpan packed) {
  const Region& body = source[loop.regions[0]];
  if (index) bind(body.parameters[0], index);
  unpack_all(source.carried(loop), packed);
  rewrite_region(loop.regions[0], map(body.parameters));
  Values next = pack_all(source.carried(loop), source.yielded(loop));
  if (!index) next.insert(next.begin(), map(body.results[0]));
  return next;
}

void MergeRewriter::copy_control(const Instruction& control) {
  if (control.op == Op::If) {
    auto arm = [&](size_t which) {
      rewrite_region(control.regions[which], {});
      return pack_all(control.results, source[control.regions[which]].results);
    };
    unpack_all(control.results,
               builder.branch(map(control.operands[0]), [&] { return arm(0); }, [&] { return arm(1); }, control.flags));
    return;
  }
  Values initial = pack_all(source.carried(control), control.initial());
  auto iterate = [&](ValueId index, ValueSpan packed) { return copy_iteration(control, index, packed); };
  unpack_all(control.results, control.op == Op::For
                                  ? builder.loop(map(control.operands[0]), map(control.operands[1]), initial, iterate,
                                                 control.attribute, control.flags)
                                  : builder.repeat(initial, [&](ValueSpan packed) { return iterate({}, packed); }));
}

}  // namespace scalyc::derive
