// The memory that an export's ports take, computed from its size names.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::passes {

struct Run {
  ir::ValueId buffer;
  ir::ValueId count;  // may be 0
};

ir::ValueId compute(ir::Builder& builder, const ir::Extent& extent, ir::ValueSpan named_sizes);
ir::ValueId element_count(ir::Builder& builder, const ir::Port& port, ir::ValueSpan named_sizes);
ir::ValueId has_elements(ir::Builder& builder, Run run);
ir::ValueId overlap(ir::Builder& builder, Run a, Run b);

}  // namespace scalyc::passes
