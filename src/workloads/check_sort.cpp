// A sort is right if each segment is in order, holds the pairs that went in, and keeps tied keys in their order. Keys
// are compared as numbers here, and not by the ranks that every variant shares, so that a wrong rank shows.
#include <lanewise/detail/host_device.hpp>

#include <atomic>
#include <cstring>
#include <sstream>

#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/arrangement.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;

/// The number in each key's bit range. For a descending sort it is inverted, which turns the order round.
template <class Standing>
standings_of<Standing> integer_standings(int start_bit, int end_bit, bool descending) {
  return [=](const items& keys) {
    const std::vector<std::uint64_t> bits = keys.bits();
    std::vector<Standing> numbers(bits.size());
    std::ranges::transform(bits, numbers.begin(), [=](std::uint64_t key) {
      const Standing number = static_cast<Standing>(key << (64 - end_bit)) >> (64 - end_bit + start_bit);
      return descending ? ~number : number;
    });
    return numbers;
  };
}

standings_of<double> real_standings(bool descending) {
  return [=](const items& keys) {
    std::vector<double> numbers = keys.reals();
    for (double& number : numbers) number = descending ? -number : number;
    return numbers;
  };
}

template <class Function>
void with_standings(dtype type, const sort_options& options, const Function& function) {
  if (detail::is_float(type)) return function(real_standings(options.descending));
  const int width = 8 * size_of(type);
  const int end_bit = options.end_bit.value_or(width);
  if (detail::is_signed_integer(type) && end_bit == width) {
    return function(integer_standings<std::int64_t>(options.start_bit, end_bit, options.descending));
  }
  function(integer_standings<std::uint64_t>(options.start_bit, end_bit, options.descending));
}

/// Calls `task(first, count)` for each segment or line with items. Short ones run side by side; long ones run in turn,
/// so that each can use every core.
void for_segments(const dense_items& keys, const any_const_view& segments,
                  const std::function<void(std::int64_t, std::int64_t)>& task) {
  if (keys.size == 0) return;
  if (segments.given()) validate_segments(serial_context(), segments, keys.size);
  const auto* offsets = static_cast<const std::int64_t*>(segments.data());
  const std::int64_t total = segments.given() ? segments.size() - 1 : keys.size / keys.length;
  const auto start = [&](std::int64_t segment) { return segments.given() ? offsets[segment] : segment * keys.length; };
  const auto visit = [&](std::int64_t first, std::int64_t count, bool long_ones) {
    for (std::int64_t segment = first; segment < first + count; ++segment) {
      const std::int64_t length = start(segment + 1) - start(segment);
      if (length > 0 && (length > 16 * chunk) == long_ones) task(start(segment), length);
    }
  };
  for_pieces(total, detail::divide_up(total, detail::divide_up(keys.size, chunk)),
             [&](std::int64_t first, std::int64_t count) { visit(first, count, false); });
  visit(0, total, true);
}

/// Calls `task(first, count)` in parallel for pieces that overlap by an item, so that each two neighbours meet in one.
void for_neighbours(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& task) {
  for_pieces(size, chunk,
             [&](std::int64_t first, std::int64_t count) { task(first, std::min(count + 1, size - first)); });
}

/// How a fault names an item of an output.
struct naming {
  std::int64_t line_length;  ///< Zero without an axis.

  std::string operator()(const char* output, std::int64_t position) const {
    if (line_length == 0) return message(output, '[', position, ']');
    return message(output, "[line ", position / line_length, ", item ", position % line_length, ']');
  }
};

std::string text_of(const items& list, std::int64_t index) {
  std::ostringstream text;
  text.precision(20);  // Enough for any 64-bit integer.
  text << list.at(index);
  return text.str();
}

bool differs_from_previous(const items& list, std::int64_t index) {
  const auto bytes = static_cast<std::size_t>(size_of(list.type));
  return list.size > 0 && std::memcmp(list.data + (index - 1) * bytes, list.data + index * bytes, bytes) != 0;
}

/// `start` is where the segment lies in the whole output.
template <class Standing>
void check_segment(const pairs& in, const pairs& out, std::int64_t start, const standings_of<Standing>& standings,
                   const naming& name, findings& found) {
  std::atomic<bool> ordered = true;
  std::atomic<bool> ties_show = false;
  for_neighbours(out.size(), [&](std::int64_t first, std::int64_t count) {
    const pairs piece = out.part(first, count);
    const std::vector<Standing> numbers = standings(piece.keys);
    if (const auto fall = std::ranges::is_sorted_until(numbers, precedes<Standing>); fall != numbers.end()) {
      const std::int64_t index = fall - numbers.begin();
      ordered = false;
      return found.fail(start + first + index,
                        message(name("keys_out", start + first + index), " is ", text_of(piece.keys, index),
                                " but follows ", text_of(piece.keys, index - 1)));
    }
    if (ties_show) return;
    for (std::int64_t index = 1; index < count; ++index) {
      if (precedes(numbers[index - 1], numbers[index])) continue;
      if (differs_from_previous(piece.keys, index) || differs_from_previous(piece.values, index)) {
        ties_show = true;
        return;
      }
    }
  });
  if (!ordered) return;
  if (const std::string fault = fault_in_contents(in, out); !fault.empty()) {
    return found.fail(start, message("in the ", out.size(), " items from ", name("keys_out", start), ", ", fault));
  }
  if (!ties_show) return;
  if (const std::int64_t place = first_unstable(in, out, standings); place < out.size()) {
    found.fail(start + place,
               message("not stable: ", name("keys_out", start + place), ", which is ", text_of(out.keys, place),
                       ", came in after a key that ties with it and follows it"));
  }
}

/// If the indices lie in the segment, and each (key, index) is above the one before, then none is repeated or missing.
/// `lowest` is the index of the segment's first key.
template <class Standing>
void check_indices(const items& keys, const items& indices, std::int64_t start, std::int64_t lowest,
                   const standings_of<Standing>& standings, const naming& name, findings& found) {
  for_neighbours(keys.size, [&](std::int64_t first, std::int64_t count) {
    const auto fail = [&](std::int64_t index, const std::string& reason) {
      found.fail(start + first + index,
                 message(name("indices", start + first + index), " is ", text_of(indices, first + index), reason));
    };
    std::vector<std::uint64_t> sources = indices.part(first, count).bits();
    for (std::int64_t index = 0; index < count; ++index) {
      sources[index] -= lowest;
      if (sources[index] < static_cast<std::uint64_t>(keys.size)) continue;
      return fail(index, message(" but should be from ", lowest, " to ", lowest + keys.size - 1));
    }
    std::vector<std::byte> bytes(count * size_of(keys.type));
    detail::with_width(size_of(keys.type), [&]<class T>(T) {
      std::ranges::transform(
          sources, reinterpret_cast<T*>(bytes.data()),
          [from = reinterpret_cast<const T*>(keys.data)](std::uint64_t source) { return from[source]; });
    });
    const items gathered{bytes.data(), keys.type, count};
    const std::vector<Standing> numbers = standings(gathered);
    for (std::int64_t index = 1; index < count; ++index) {
      if (precedes(numbers[index - 1], numbers[index])) continue;
      if (precedes(numbers[index], numbers[index - 1])) {
        return fail(index,
                    message(", whose key ", text_of(gathered, index), " follows ", text_of(gathered, index - 1)));
      }
      if (sources[index] == sources[index - 1]) return fail(index, " again");
      if (sources[index] < sources[index - 1]) return fail(index, ", after a later key that ties with it: not stable");
    }
  });
}

}  // namespace

verdict check_sort(const any_const_view& keys, const any_const_view& values, const any_const_view& keys_out,
                   const any_const_view& values_out, const sort_options& options) {
  const dense_items keys_before(keys, options.axis);
  const dense_items values_before(values, options.axis);
  const dense_items keys_after(keys_out, options.axis);
  const dense_items values_after(values_out, options.axis);
  const pairs in{keys_before, values_before};
  const pairs out{keys_after, values_after};
  const naming name{options.axis ? keys_before.length : 0};
  findings found("keys_out");
  with_standings(keys.type(), options, [&](const auto& standings) {
    for_segments(keys_before, options.segments, [&](std::int64_t first, std::int64_t count) {
      check_segment(in.part(first, count), out.part(first, count), first, standings, name, found);
    });
  });
  return found.result();
}

verdict check_argsort(const any_const_view& keys, const any_const_view& indices, const sort_options& options) {
  const dense_items in(keys, options.axis);
  const dense_items out(indices, options.axis);
  const naming name{options.axis ? in.length : 0};
  findings found("indices");
  with_standings(keys.type(), options, [&](const auto& standings) {
    for_segments(in, options.segments, [&](std::int64_t first, std::int64_t count) {
      check_indices(in.part(first, count), out.part(first, count), first, options.axis ? 0 : first, standings, name,
                    found);
    });
  });
  return found.result();
}

}  // namespace lanewise::workloads
