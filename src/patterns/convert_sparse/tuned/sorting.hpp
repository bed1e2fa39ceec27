// The second stage: a stable sort of the entries by row and column, on no more bits than it takes.
#pragma once

#include <lanewise/detail/execute.hpp>

#include <bit>

#include "patterns/convert_sparse/tuned/items.hpp"
#include "patterns/in_turn.hpp"
#include "patterns/sort/problem.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

/// What is left to sort by. Where the columns already rise, as in a transposed CSR matrix, it is only the rows.
enum class disorder : std::uint8_t { none, rows, rows_and_columns };

/// Whether the entry after this one belongs before it.
struct falls {
  index_reader first;
  index_reader second;

  LANEWISE_HOST_DEVICE bool operator()(std::int64_t entry) const {
    const std::int64_t rise = first[entry + 1] - first[entry];
    return rise < 0 || (rise == 0 && second[entry + 1] < second[entry]);
  }
};

template <class Machine>
disorder survey(const context& ctx, const char* operation, const entry_list& list) {
  const auto any = [&](const falls& test) {
    bool found = false;
    execute(ctx, operation, {}, [&](call& run) { found = Machine::any(ctx, run, list.size - 1, test); });
    return found;
  };
  if (list.size < 2 || !any({list.rows, list.columns})) return disorder::none;
  return any({list.columns, list.columns}) ? disorder::rows_and_columns : disorder::rows;
}

/// A key has the row above the column.
struct pack_keys {
  entry_list list;
  int column_bits;
  bool mirror;
  std::uint64_t* keys;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t entry) const {
    const auto row = static_cast<std::uint64_t>(list.rows[entry]);
    const auto column = static_cast<std::uint64_t>(list.columns[entry]);
    keys[entry] = row << column_bits | column;
    if (mirror) keys[list.size + entry] = column << column_bits | row;
  }
};

struct gather_indices {
  index_reader from;
  const std::int64_t* order;  ///< Null leaves the order as it is.
  std::uint64_t* to;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t entry) const {
    to[entry] = from[order != nullptr ? order[entry] : entry];
  }
};

struct gather_values {
  value_mover values;
  const std::int64_t* order;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t entry) const { values.move(order[entry], entry); }
};

/// Sorts one list into arrays that it takes from the call's scratch.
template <class Machine>
class entry_sorter {
 public:
  entry_sorter(call& run, const entry_list& list, const sparse_form& shape, disorder state, bool mirror)
      : list_(list),
        state_(state),
        mirror_(mirror),
        row_bits_(bits_of(shape.rows)),
        column_bits_(bits_of(shape.columns)) {
    if (state == disorder::none) return;
    keys_ = run.scratch<std::uint64_t>(size());
    values_ = run.scratch<std::byte>(size() * list.value_bytes);
    // The sort carries at most 8 bytes with a key. So it may carry positions, by which the rest is then gathered.
    if (!packs() || list.value_bytes > 8) order_ = run.scratch<std::int64_t>(size());
    if (!packs()) columns_ = run.scratch<std::uint64_t>(size());
  }

  /// The list as `sort` leaves it.
  entry_list sorted() const {
    if (state_ == disorder::none) return list_;
    if (!packs()) return {size(), {keys_, true}, {columns_, true}, values_, list_.value_bytes};
    const std::uint64_t column_mask = (std::uint64_t{1} << column_bits_) - 1;
    return {size(), {keys_, true, column_bits_}, {keys_, true, 0, column_mask}, values_, list_.value_bytes};
  }

  void sort(call& run) const {
    if (state_ == disorder::none || size() == 0) return;
    packs() ? sort_packed(run) : sort_twice(run);
    if (order_ == nullptr) return;
    Machine::for_each(run, size(), gather_values{{list_.values, values_, list_.value_bytes}, order_});
  }

 private:
  static int bits_of(std::int64_t count) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(larger<std::int64_t>(count, 2) - 1)));
  }

  bool packs() const { return row_bits_ + column_bits_ <= 64; }
  std::int64_t size() const { return mirror_ ? 2 * list_.size : list_.size; }

  /// With no `values_in`, each key carries its position.
  void sort_keys(call& run, int start_bit, int end_bit, const void* values_in, void* values_out, int bytes) const {
    const int bits = end_bit - start_bit;
    const sort::key_order order{sort::key_order::rule::integer,   bits, false, start_bit, 0,
                                ~std::uint64_t{0} >> (64 - bits), {}};
    Machine::sort(run, {size(),
                        8,
                        bytes,
                        order,
                        {nullptr, 1, size()},
                        {keys_, values_in},
                        {keys_, bytes > 0 ? values_out : nullptr},
                        {}});
  }

  void sort_packed(call& run) const {
    Machine::for_each(run, list_.size, pack_keys{list_, column_bits_, mirror_, keys_});
    const int start_bit = state_ == disorder::rows ? column_bits_ : 0;
    if (order_ != nullptr) return sort_keys(run, start_bit, row_bits_ + column_bits_, nullptr, order_, 8);
    sort_keys(run, start_bit, row_bits_ + column_bits_, list_.values, values_, list_.value_bytes);
  }

  /// Where a row and a column do not fit in one key: by column, and then by row.
  void sort_twice(call& run) const {
    solve_in_turn(run, 2, [&](call& own, std::int64_t turn) {
      const std::int64_t* so_far = turn == 0 ? nullptr : order_;
      Machine::for_each(own, size(), gather_indices{turn == 0 ? list_.columns : list_.rows, so_far, keys_});
      sort_keys(own, 0, turn == 0 ? column_bits_ : row_bits_, so_far, order_, 8);
    });
    Machine::for_each(run, size(), gather_indices{list_.columns, order_, columns_});
  }

  entry_list list_;
  disorder state_;
  bool mirror_;
  int row_bits_;
  int column_bits_;
  std::uint64_t* keys_ = nullptr;
  void* values_ = nullptr;
  std::int64_t* order_ = nullptr;
  std::uint64_t* columns_ = nullptr;
};

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
