// Indices and values whose types are known only at run time. A conversion only moves them, and all the threads take
// the same branch, so one kernel serves every type.
//
// The files in this folder are compiled for the CPU as well as for a GPU and the simulator. Each is written for a
// `Machine`, which runs a step for every index: cpu.cpp and tuned.cu define one each.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>

#include "patterns/convert_sparse/problem.hpp"
#include "patterns/sparse/values.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

/// An array of i32 or i64, or some bits of each i64.
struct index_reader {
  const void* data = nullptr;
  bool wide = false;
  int shift = 0;
  std::uint64_t mask = ~std::uint64_t{0};

  LANEWISE_HOST_DEVICE std::int64_t operator[](std::int64_t place) const {
    if (!wide) return static_cast<const std::int32_t*>(data)[place];
    return static_cast<std::int64_t>(static_cast<const std::uint64_t*>(data)[place] >> shift & mask);
  }
};

struct index_writer {
  void* data = nullptr;
  bool wide = false;

  LANEWISE_HOST_DEVICE void set(std::int64_t place, std::int64_t index) const {
    if (wide) {
      static_cast<std::int64_t*>(data)[place] = index;
    } else {
      static_cast<std::int32_t*>(data)[place] = static_cast<std::int32_t>(index);
    }
  }

  index_reader reader() const { return {data, wide}; }
};

inline index_reader reader_of(const sparse_form& form, const void* indices) {
  return {indices, form.index_type == dtype::i64};
}

inline index_writer writer_of(array& indices) { return {indices.bytes().data(), indices.type() == dtype::i64}; }

inline index_writer add_indices(sparse_draft& out, const void* sparse_form::* which, std::int64_t size) {
  return {out.add(which, out.form.index_type, size), out.form.index_type == dtype::i64};
}

/// Copies values from one array to another.
struct value_mover {
  const void* from;
  void* to;
  int bytes;  ///< Zero for a graph.

  LANEWISE_HOST_DEVICE void move(std::int64_t source, std::int64_t place) const {
    if (bytes == 4) move_as<std::uint32_t>(source, place);
    if (bytes == 8) move_as<std::uint64_t>(source, place);
    if (bytes == 16) move_as<complex_value<double>>(source, place);
  }

  LANEWISE_HOST_DEVICE void clear(std::int64_t place) const {
    if (bytes == 4) static_cast<std::uint32_t*>(to)[place] = 0;
    if (bytes == 8) static_cast<std::uint64_t*>(to)[place] = 0;
    if (bytes == 16) static_cast<complex_value<double>*>(to)[place] = {};
  }

  template <class T>
  LANEWISE_HOST_DEVICE void move_as(std::int64_t source, std::int64_t place) const {
    static_cast<T*>(to)[place] = static_cast<const T*>(from)[source];
  }
};

/// Copies an entry's column and value.
struct entry_mover {
  index_reader from_columns;
  index_writer to_columns;
  value_mover values;

  LANEWISE_HOST_DEVICE void move(std::int64_t source, std::int64_t place) const {
    to_columns.set(place, from_columns[source]);
    values.move(source, place);
  }
};

/// Entries, as in COO.
struct entry_list {
  std::int64_t size;
  index_reader rows;
  index_reader columns;
  const void* values;
  int value_bytes;
};

/// `first_reached`, for an answer that is likely to be near `first`: it takes steps that double.
template <class Predicate>
LANEWISE_HOST_DEVICE std::int64_t first_reached_nearby(std::int64_t first, std::int64_t end, Predicate reaches) {
  for (std::int64_t step = 1; first + step <= end; first += step, step *= 2) {
    if (reaches(first + step - 1)) return first_reached(first, first + step - 1, reaches);
  }
  return first_reached(first, end, reaches);
}

/// Looks up 0, 1, 2 and so on in a rising array, a run of them at a time, and calls `visit(number, place)`. No thread
/// has more to do for a long row or a long run of empty ones.
template <class Visit>
struct look_up_numbers {
  index_reader rising;
  std::int64_t size;
  std::int64_t count;
  int skip;  ///< With 0, the place is the first that holds the number or more. With 1, the last that holds it or less.
  int run_length;
  Visit visit;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t run) const {
    std::int64_t number = run * run_length;
    const std::int64_t end = smaller(number + run_length, count);
    const auto reaches = [&](std::int64_t place) { return rising[place] >= number + skip; };
    for (std::int64_t found = first_reached(0, size, reaches); number < end; ++number) {
      found = first_reached_nearby(found, size, reaches);
      visit(number, found - skip);
    }
  }
};

struct store_index {
  index_writer out;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t place, std::int64_t index) const { out.set(place, index); }
};

template <class Machine>
void offsets_from_rows(const call& run, index_reader rows, std::int64_t entries, index_writer offsets,
                       std::int64_t row_count) {
  Machine::for_each(run, divide_up(row_count + 1, Machine::run_length),
                    look_up_numbers<store_index>{rows, entries, row_count + 1, 0, Machine::run_length, {offsets}});
}

/// Calls `visit(entry, line)` for each entry of the rows or other lines that start at `offsets`.
template <class Machine, class Visit>
void for_each_in_lines(const call& run, index_reader offsets, std::int64_t lines, std::int64_t entries,
                       const Visit& visit) {
  Machine::for_each(run, divide_up(entries, Machine::run_length),
                    look_up_numbers<Visit>{offsets, lines + 1, entries, 1, Machine::run_length, visit});
}

/// Waits, and reads one index from the device.
inline std::int64_t fetch(const context& ctx, const call& run, index_reader indices, std::int64_t place) {
  std::int64_t wide = 0;
  std::int32_t narrow = 0;
  if (indices.wide) {
    run.copy(static_cast<const std::int64_t*>(indices.data) + place, &wide, sizeof(wide));
  } else {
    run.copy(static_cast<const std::int32_t*>(indices.data) + place, &narrow, sizeof(narrow));
  }
  ctx.synchronize();
  return indices.wide ? wide : narrow;
}

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
