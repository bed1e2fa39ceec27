// The serial oracle for select. It compares items as the numbers that they are, and shares no test with the rest.
#include <lanewise/select.hpp>

#include <cmath>

#include "patterns/select/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::select {
namespace {

bool holds(long double item, comparison where, long double value) {
  switch (where) {
    case comparison::lt: return item < value;
    case comparison::le: return item <= value;
    case comparison::eq: return item == value;
    case comparison::ne: return item != value;
    case comparison::ge: return item >= value;
    case comparison::gt: break;
  }
  return item > value;
}

template <class T>
void select_items(const problem& job) {
  long double value = job.value;
  if constexpr (std::is_floating_point_v<T>) value = static_cast<T>(value);
  T previous{};
  const auto keeps = [&](std::int64_t index, T item) {
    if (job.keeps == rule::compared) return holds(item, job.where, value);
    if (job.keeps == rule::flagged) return static_cast<const std::uint8_t*>(job.flags.data)[job.flags.map(index)] != 0;
    return index == 0 || !(item == previous || (std::isnan(item) && std::isnan(previous)));
  };

  std::int64_t count = 0;
  std::int64_t length = 0;
  for (std::int64_t index = 0; index < job.in.size; ++index) {
    const T item = static_cast<const T*>(job.in.data)[job.in.map(index)];
    if (keeps(index, item)) {
      static_cast<T*>(job.out)[count++] = item;
      length = 0;
    }
    ++length;
    if (job.length_bytes == 4) static_cast<std::uint32_t*>(job.lengths)[count - 1] = static_cast<std::uint32_t>(length);
    if (job.length_bytes == 8) static_cast<std::int64_t*>(job.lengths)[count - 1] = length;
    previous = item;
  }
  *job.count = count;
}

void solve(call& run, const problem& job) {
  if (!run.sizing()) with_type(job.in.type, [&]<class T>(T) { select_items<T>(job); });
}

}  // namespace

extern const variant<problem> reference{.name = "reference", .idea = "One thread, left to right.", .run = solve};

}  // namespace lanewise::patterns::select
