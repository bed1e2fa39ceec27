#include "harness/fillers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/narrow.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

using detail::is_any_float;
using detail::message;
using patterns::mix_bits;

template <class T>
T converted(value item) {
  using limits = std::numeric_limits<T>;
  if constexpr (limits::is_integer) item = std::clamp<value>(item, limits::lowest(), limits::max());
  return static_cast<T>(item);
}

void store(const any_view& to, std::int64_t first, const values& items) {
  detail::with_any_type(
      to.type(), [&]<class T>(T) { std::ranges::transform(items, static_cast<T*>(to.data()) + first, converted<T>); });
}

std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  return mix_bits((index + 1) * 0x9e3779b97f4a7c15 + seed);
}

value fraction(std::uint64_t bits) { return static_cast<std::int64_t>(bits >> 1) * 0x1p-63L; }

value subnormal_of(dtype type) {
  return type == dtype::f16 ? 0x1p-20L : type == dtype::bf16 ? 0x1p-130L : type == dtype::f32 ? 0x1p-140L : 0x1p-1060L;
}

/// Sets each item to `item(index, random bits)`.
template <class Function>
void fill_with(const any_view& to, std::uint64_t seed, const Function& item) {
  workloads::for_pieces(to.size(), workloads::chunk / 4, [&](std::int64_t first, std::int64_t count) {
    values items(count);
    for (std::int64_t index = 0; index < count; ++index) {
      items[index] = item(first + index, random_bits(seed, first + index));
    }
    store(to, first, items);
  });
}

}  // namespace

value lowest_of(dtype type) {
  return detail::with_any_type(type, []<class T>(T) -> value { return detail::least_value<T>(); });
}

value highest_of(dtype type) {
  return detail::with_any_type(type, []<class T>(T) -> value { return detail::greatest_value<T>(); });
}

filler drawn(distribution spread) {
  return {std::string(name_of(spread)), [spread](const any_view& to, std::uint64_t seed) {
            const array made = workloads::generate(to.type(), {to.size()}, spread, seed);
            workloads::for_pieces(std::ssize(made.bytes()), 1 << 20, [&](std::int64_t first, std::int64_t count) {
              std::memcpy(static_cast<std::byte*>(to.data()) + first, made.bytes().data() + first, count);
            });
          }};
}

filler mixed() {
  return {"mixed", [](const any_view& to, std::uint64_t seed) {
            if (!is_any_float(to.type())) return drawn(distribution::uniform).fill(to, seed);
            fill_with(to, seed, [](auto, std::uint64_t bits) { return (fraction(bits) - 0.4L) * (1 << (bits & 7)); });
          }};
}

filler small_whole() {
  return {"small_whole", [](const any_view& to, std::uint64_t seed) {
            const int choices = to.size() < 4'000'000 ? 7 : 3;
            fill_with(to, seed, [&](auto, std::uint64_t bits) { return static_cast<int>(bits >> 40) % choices - 1; });
          }};
}

filler between(value low, value high) {
  return {message("between(", low, ", ", high, ")"), [=](const any_view& to, std::uint64_t seed) {
            fill_with(to, seed, [&](auto, std::uint64_t bits) { return low + (high - low) * fraction(bits); });
          }};
}

filler rising(value low, value high, int repeats) {
  return {message("rising(", low, ", ", high, ", ", repeats, ")"), [=](const any_view& to, std::uint64_t seed) {
            fill_with(to, seed, [&](std::int64_t index, auto) {
              const value along = (index - index % repeats) / std::max<value>(to.size() - 1, 1);
              return low + (high - low) * along * along;
            });
          }};
}

filler drifting(bool upward) {
  return {upward ? "drifting_up" : "drifting_down", [=](const any_view& to, std::uint64_t seed) {
            const value low = is_any_float(to.type()) ? -100 : lowest_of(to.type());
            const value high = is_any_float(to.type()) ? 100 : highest_of(to.type());
            fill_with(to, seed, [&](std::int64_t index, std::uint64_t bits) {
              const value along = 0.9L * index / to.size() + 0.1L * fraction(bits);
              return low + (high - low) * (upward ? along : 1 - along);
            });
          }};
}

filler few(int count) {
  return {message("few(", count, ")"), [=](const any_view& to, std::uint64_t seed) {
            const array choices = workloads::generate(to.type(), {count}, distribution::uniform, seed);
            const workloads::items list = workloads::items_of(choices);
            fill_with(to, seed, [&](auto, std::uint64_t bits) { return list.at(bits % count); });
          }};
}

filler with_specials(const filler& base, int every) {
  return {message(base.name, "+specials(", every, ")"), [=](const any_view& to, std::uint64_t seed) {
            base.fill(to, seed);
            const value subnormal = subnormal_of(to.type());
            const values specials = is_any_float(to.type())
                                        ? values{nan, -nan, infinity, -infinity, 0.0, -0.0, subnormal, -subnormal}
                                        : values{lowest_of(to.type()), highest_of(to.type()), 0, -1};
            for (std::int64_t first = 0; first < to.size(); first += every) {
              const std::uint64_t bits = random_bits(~seed, first);
              const std::int64_t place = first + static_cast<std::int64_t>(bits >> 32) % every;
              if (place < to.size()) store(to, place, {specials[bits % specials.size()]});
            }
          }};
}

filler planted(const filler& base, const std::vector<std::int64_t>& places, value item) {
  return {message(base.name, "+", item, " at ", std::span(places)), [=](const any_view& to, std::uint64_t seed) {
            base.fill(to, seed);
            for (const std::int64_t place : places) store(to, place, {item});
          }};
}

filler listed(values items) {
  std::string name = "[";
  for (std::size_t index = 0; index < std::min<std::size_t>(items.size(), 8); ++index) {
    name += message(index > 0 ? " " : "", items[index]);
  }
  return {name + (items.size() > 8 ? " ...]" : "]"), [items = std::move(items)](const any_view& to, std::uint64_t) {
            fill_with(to, 0, [&](std::int64_t index, auto) { return items[index % items.size()]; });
          }};
}

}  // namespace lanewise::tests
