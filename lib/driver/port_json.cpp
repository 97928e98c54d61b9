#include "scalyc/driver/port_json.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "scalyc/driver/options.h"
#include "scalyc/support/text.h"

namespace scalyc::driver {
namespace {

using ir::Bits;
using ir::Scalar;
using Json = nlohmann::ordered_json;

constexpr size_t shown_characters = 60;

// One axis of a leaf, within its port's elements.
struct Axis {
  int64_t size;
  int64_t stride;
};

std::vector<Axis> axes_of(const ir::Port& port, const ir::Leaf& leaf) {
  if (port.pattern) return {{port.size, 1}};
  std::vector<Axis> axes(leaf.shape.size());
  int64_t stride = 1;
  for (size_t i = axes.size(); i-- > 0; stride *= leaf.shape[i]) axes[i] = {leaf.shape[i], stride};
  if (port.column_major && axes.size() >= 2) {
    Axis& rows = axes[axes.size() - 2];
    rows.stride = 1;
    axes.back().stride = rows.size;
  }
  return axes;
}

// In the leaf's own elements.
int64_t start_of(const ir::Port& port, const ir::Leaf& leaf) {
  return leaf.offset * size_in_bytes(port.element) / size_in_bytes(port.element_of(leaf));
}

Json pattern_json(const ir::Pattern& pattern) {
  return {{"shape", {pattern.row_count, pattern.column_count}}, {"rows", pattern.rows}, {"cols", pattern.columns}};
}

// The fields that lead from the whole document to a leaf's numbers.
std::vector<std::string> path_of(const ir::Port& port, const ir::Leaf& leaf) {
  std::vector<std::string> path = {port.name};
  llvm::append_range(path, leaf.path);
  if (port.pattern) path.emplace_back("values");
  return path;
}

Json& leaf_in(Json& document, const ir::Port& port, const ir::Leaf& leaf) {
  Json* field = &document;
  for (const std::string& name : path_of(port, leaf)) field = &(*field)[name];
  return *field;
}

// A document with null in place of each leaf's numbers.
Json outline(llvm::ArrayRef<ir::Port> ports) {
  Json document = Json::object();
  for (const ir::Port& port : ports) {
    document[port.name] = port.pattern ? pattern_json(*port.pattern) : Json();
    for (const ir::Leaf& leaf : port.leaves) leaf_in(document, port, leaf) = nullptr;
  }
  return document;
}

// Reading.

std::string describe(const Json& value) {
  if (value.is_array()) return fmt::format("a list of {}", value.size());
  return value.is_object() ? "an object" : printable(value.dump(), shown_characters);
}

[[noreturn]] void reject(const std::string& place, std::string_view expected, const Json& found) {
  throw UsageError(
      fmt::format("{} must be {}, not {}", place.empty() ? "the input" : "input " + place, expected, describe(found)));
}

std::optional<double> to_real(const Json& value) {
  // The parser reads "-0" as an integer, and any other zero as an unsigned one.
  if (value.type() == Json::value_t::number_integer && value == 0) return -0.0;
  if (value.is_number()) return value.get<double>();
  if (value == "inf") return HUGE_VAL;
  if (value == "-inf") return -HUGE_VAL;
  if (value == "nan") return std::nan("");
  return std::nullopt;
}

std::optional<Bits> to_bits(Scalar scalar, const Json& value) {
  if (scalar == Scalar::Bool) return value.is_boolean() ? std::optional<Bits>(value.get<bool>()) : std::nullopt;
  if (is_float(scalar)) {
    std::optional<double> real = to_real(value);
    return real ? std::optional(float_bits(scalar, *real)) : std::nullopt;
  }
  if (!value.is_number_integer()) return std::nullopt;
  auto bits = value.get<Bits>();
  bool fits = integer_bits(scalar, bits) == bits && (!value.is_number_unsigned() || bits <= INT64_MAX);
  return fits ? std::optional(bits) : std::nullopt;
}

std::string expectation(Scalar scalar) {
  if (scalar == Scalar::Bool) return "true or false";
  return is_float(scalar) ? R"(a number, "inf", "-inf" or "nan")"
                          : fmt::format("an integer that fits {}", name_of(scalar));
}

void read_tensor(const Json& value, const std::string& place, Scalar element, llvm::ArrayRef<Axis> axes, int64_t offset,
                 PortData& data) {
  if (axes.empty()) {
    std::optional<Bits> bits = to_bits(element, value);
    if (!bits) reject(place, expectation(element), value);
    write_element(element, data.data(), offset, *bits);
    return;
  }
  auto [size, stride] = axes.front();
  if (!value.is_array() || std::cmp_not_equal(value.size(), size))
    reject(place, fmt::format("a list of {}", size), value);
  for (int64_t i = 0; i < size; ++i)
    read_tensor(value[i], fmt::format("{}[{}]", place, i), element, axes.drop_front(), offset + i * stride, data);
}

// A pattern may be left out, but if it is there it must be the right one.
void check_fields(const Json& value, const Json& wanted, const std::string& place) {
  if (wanted.is_array() && value != wanted) reject(place, printable(wanted.dump(), shown_characters), value);
  if (!wanted.is_object()) return;
  if (!value.is_object()) reject(place, "an object", value);
  auto inside = [&](const std::string& name) { return place.empty() ? name : place + "." + name; };
  std::vector<std::string_view> names;
  for (auto field = wanted.begin(); field != wanted.end(); ++field) names.emplace_back(field.key());
  for (const auto& field : value.items()) {
    if (wanted.contains(field.key())) continue;
    std::string hint = did_you_mean(field.key(), names);
    throw UsageError(fmt::format("there is no input {}{}{}", printable(inside(field.key()), shown_characters),
                                 hint.empty() ? "" : "; ", hint));
  }
  for (const auto& field : wanted.items()) {
    if (value.contains(field.key())) {
      check_fields(value[field.key()], field.value(), inside(field.key()));
    } else if (!field.value().is_array()) {
      throw UsageError(fmt::format("input {} is missing", inside(field.key())));
    }
  }
}

Json parse(std::string_view text) {
  // Copying or comparing a value recurses as deep as it nests.
  auto bound_depth = [](int depth, Json::parse_event_t, Json&) {
    if (std::cmp_greater(depth, limits::nesting)) throw UsageError("the input nests too deeply");
    return true;
  };
  try {
    return Json::parse(text, bound_depth);
  } catch (const Json::exception& problem) {
    std::string_view reason = problem.what();
    reason.remove_prefix(reason.find("] ") + 2);  // the library's own number for the error
    throw UsageError("the input is not JSON: " + printable(reason, 200));
  }
}

// Printing.

Json scalar_json(Scalar scalar, Bits bits) {
  if (scalar == Scalar::Bool) return bits != 0;
  if (!is_float(scalar)) return static_cast<int64_t>(bits);
  double real = float_value(scalar, bits);
  if (std::isfinite(real)) return real;
  return std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf";
}

Json tensor_json(Scalar element, llvm::ArrayRef<Axis> axes, int64_t offset, const PortData& data) {
  if (axes.empty()) return scalar_json(element, read_element(element, data.data(), offset));
  Json list = Json::array();
  for (int64_t i = 0; i < axes.front().size; ++i)
    list.push_back(tensor_json(element, axes.drop_front(), offset + i * axes.front().stride, data));
  return list;
}

}  // namespace

PortData zeros_for(const ir::Port& port) {
  return PortData(port.size * size_in_bytes(port.element) / sizeof(uint64_t) + 1);
}

std::vector<int64_t> read_sizes(const ir::Export& exported, std::string_view json) {
  if (!exported.is_direct()) return {};
  Json document = parse(json);
  check_fields(document, outline(exported.inputs), "");
  std::vector<int64_t> sizes(exported.size_names.size());
  // The first input that shows a size decides it. An empty list shows none of the later axes.
  for (const ir::Port& port : llvm::reverse(exported.inputs)) {
    const Json* list = &document[port.name];
    for (const ir::Extent& extent : port.extents) {
      if (!list->is_array()) break;
      if (extent.kind == ir::Extent::Kind::Name) sizes[extent.value] = std::ssize(*list);
      if (list->empty()) break;
      list = &list->front();
    }
  }
  return sizes;
}

std::vector<PortData> read_ports(llvm::ArrayRef<ir::Port> ports, std::string_view json) {
  Json document = parse(json);
  check_fields(document, outline(ports), "");
  std::vector<PortData> data;
  for (const ir::Port& port : ports) {
    data.push_back(zeros_for(port));
    for (const ir::Leaf& leaf : port.leaves)
      read_tensor(leaf_in(document, port, leaf), fmt::to_string(fmt::join(path_of(port, leaf), ".")),
                  port.element_of(leaf), axes_of(port, leaf), start_of(port, leaf), data.back());
  }
  return data;
}

std::string print_ports(llvm::ArrayRef<ir::Port> ports, llvm::ArrayRef<PortData> data) {
  Json document = outline(ports);
  for (auto [port, elements] : llvm::zip_equal(ports, data))
    for (const ir::Leaf& leaf : port.leaves)
      leaf_in(document, port, leaf) =
          tensor_json(port.element_of(leaf), axes_of(port, leaf), start_of(port, leaf), elements);
  return document.dump() + "\n";
}

}  // namespace scalyc::driver
