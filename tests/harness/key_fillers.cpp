#include "harness/key_fillers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ios>

#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

using detail::message;
using word = std::uint64_t;

/// What a key is made from.
struct draw {
  word seed;
  word bits;  ///< Random, and this key's own.
  int width;
  std::int64_t size;

  /// Random, and the same for every key that asks with this number.
  word shared(word number) const { return patterns::mix_bits((number + 1) * 0xd1b54a32d192ed03 + seed); }

  /// A choice that has nothing to do with `bits`.
  word one_of(word count) const { return patterns::mix_bits(bits) % count; }

  word around(word centre, int loose_bits) const { return centre ^ (bits & ((word{1} << loose_bits) - 1)); }
};

filler from_bits(std::string name, const std::function<word(const draw&)>& key) {
  return {std::move(name), [key](const any_view& to, word seed) {
            workloads::for_pieces(to.size(), workloads::chunk, [&](std::int64_t first, std::int64_t count) {
              detail::with_width(size_of(to.type()), [&]<class T>(T) {
                for (std::int64_t index = first; index < first + count; ++index) {
                  const word bits = patterns::mix_bits((index + 1) * 0x9e3779b97f4a7c15 + seed);
                  static_cast<T*>(to.data())[index] = static_cast<T>(key({seed, bits, 8 * sizeof(T), to.size()}));
                }
              });
            });
          }};
}

template <class T>
void make_ordinary(const any_view& floats) {
  for (T& item : std::span(static_cast<T*>(floats.data()), floats.size())) {
    if (item == 0) item = 0;
    if (!std::isnan(item)) continue;
    // Clearing the exponent's lowest bit leaves the bytes about as evenly spread as they were.
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, word>;
    item = std::bit_cast<T>(std::bit_cast<bits>(item) ^ bits{1} << (std::numeric_limits<T>::digits - 1));
  }
}

}  // namespace

filler random_bits() {
  return from_bits("random_bits", [](const draw& key) { return key.bits; });
}

filler varying_in(std::uint64_t mask) {
  return from_bits(message("varying_in(0x", std::hex, mask, ")"),
                   [=](const draw& key) { return (key.bits & mask) ^ key.shared(0); });
}

filler equal_top_bytes(int count) {
  return from_bits(message("equal_top_bytes(", count, ")"), [=](const draw& key) {
    const word top = ~word{0} << std::max(key.width - 8 * count, 0);
    return (key.one_of(256) * 0x0101010101010101 & top) | (key.bits & ~top);
  });
}

filler clustered(int members, int loose_bits) {
  return from_bits(message("clustered(", members, ", ", loose_bits, ")"), [=](const draw& key) {
    return key.around(key.shared(key.one_of(key.size / members + 1)), loose_bits);
  });
}

filler one_cluster(int every, int loose_bits) {
  return from_bits(message("one_cluster(", every, ", ", loose_bits, ")"), [=](const draw& key) {
    return key.one_of(every) == 0 ? key.around(key.shared(0), loose_bits) : key.bits;
  });
}

filler ordinary(const filler& base) {
  return {"ordinary " + base.name, [=](const any_view& to, std::uint64_t seed) {
            base.fill(to, seed);
            if (to.type() == dtype::f32) make_ordinary<float>(to);
            if (to.type() == dtype::f64) make_ordinary<double>(to);
          }};
}

}  // namespace lanewise::tests
