// What the header appends to the names of entries and buffers, so that naming can keep each result free.
#pragma once

#include <array>
#include <string_view>

#include "scalyc/ir/exports.h"

namespace scalyc::interface {

constexpr auto entry_suffixes = std::to_array<std::string_view>(
    {"", "_SZ_ARG", "_SZ_RES", "_SZ_IW", "_SZ_W", "_FRAME_BYTES", "_workspace_t", "_call", "_error_message"});

constexpr auto casadi_suffixes = std::to_array<std::string_view>(
    {"_n_in", "_n_out", "_name_in", "_name_out", "_sparsity_in", "_sparsity_out", "_work", "_checkout", "_release"});

constexpr std::string_view device_suffix = "_device";
constexpr std::string_view column_major_suffix = "_COLUMN_MAJOR";
constexpr std::string_view sparse_shape_suffix = "_shape";
constexpr auto sparse_size_suffixes =
    std::to_array<std::string_view>({"_NROW", "_NCOL", "_NNZ", "_NDIM", "_STORAGE_SIZE"});

constexpr std::array<std::string_view, 2> sparse_table_suffixes(ir::Layout layout) {
  if (layout == ir::Layout::Csc) return {"_csc_col_ptr", "_csc_row_ind"};
  if (layout == ir::Layout::Csr) return {"_csr_row_ptr", "_csr_col_ind"};
  return {"_rows", "_cols"};
}

}  // namespace scalyc::interface
