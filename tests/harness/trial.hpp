// One call of any pattern, described so that the harness can place its arrays, run it and judge it.
#pragma once

#include <lanewise/lanewise.hpp>

#include <functional>
#include <string>
#include <vector>

#include "harness/fillers.hpp"
#include "runtime/variant.hpp"
#include "workloads/check.hpp"

namespace lanewise::tests {

using patterns::rung_options;

enum class order : std::uint8_t {
  dense,
  transposed,  ///< The first index varies fastest.
  reversed,    ///< Every stride is negative.
  flipped,     ///< Only the last stride is.
  spaced,      ///< Every other item.
  padded,      ///< Three unused items after each row.
  same_rows,   ///< The first stride is zero. Inputs only.
  same_items,  ///< The last stride is zero. Inputs only.
};

inline constexpr order output_orders[] = {order::dense,   order::transposed, order::reversed,
                                          order::flipped, order::spaced,     order::padded};
inline constexpr order input_orders[] = {order::dense,  order::transposed, order::reversed,  order::flipped,
                                         order::spaced, order::padded,     order::same_rows, order::same_items};

struct placement {
  order layout = order::dense;
  int offset = 0;  ///< Items from a 256-byte boundary to the lowest one.
};

constexpr placement at_offset(int items) { return {order::dense, items}; }

struct operand {
  const char* name;
  dtype type;
  shape extents;
  placement place{};
  filler fill{};     ///< None for an output.
  int same_as = -1;  ///< For an output, the input that it overwrites.

  bool is_output() const { return !fill.fill; }
  std::int64_t size() const;
  shape strides() const;
};

/// The operands' memory, in the same order, and where to run.
struct call_site {
  context ctx;
  std::string_view variant;
  rung_options rung{};
  std::vector<any_view> arrays{};
  view<std::byte> workspace{};

  /// A pattern's own options, with those that all patterns have.
  template <class Options>
  Options complete(Options options) const {
    options.variant = variant;
    options.block_size = rung.block_size;
    options.tile = rung.tile;
    options.workspace = workspace;
    return options;
  }
};

/// Judges a result from host copies: inputs as they were before the call, outputs as they are after it. Returns what
/// is wrong, or nothing.
using inspection = std::function<std::string(const call_site&)>;

struct trial {
  std::string title;  ///< The operation and its options.
  std::vector<operand> operands;
  bool repeatable;  ///< Whether every run gives the same bits.
  std::function<void(const call_site&)> call;
  std::function<std::size_t(const call_site&)> workspace_bytes;
  std::vector<inspection> inspections;
  rung_options rung{};
  std::int64_t fixed_work = 0;  ///< What the call takes even with no items, in items. Few such cases are simulated.

  /// One line that says all about the case.
  std::string describe() const;

  /// Of the largest operand.
  std::int64_t size() const;

  /// The same trial, in which that operand must also hold exactly these values, down to the sign of a zero.
  trial expecting(int index, values items) const;

  /// The same trial with a block size and a tile.
  trial with(const rung_options& options) const;
};

/// The first place where `actual` is not exactly `expected`, down to the sign of a zero. Any NaN matches any other.
std::string first_difference(const char* name, const any_const_view& actual, const values& expected);

values values_of(const any_const_view& host_array);

}  // namespace lanewise::tests
