// Between a row of consecutive elements for each lane and a vector for each column.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::passes {

// The rows' width is a power of two, and at most their number.
ir::Values rows_to_columns(ir::Builder& builder, ir::ValueSpan rows);
ir::Values columns_to_rows(ir::Builder& builder, ir::ValueSpan columns);

}  // namespace scalyc::passes
