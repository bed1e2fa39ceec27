// The serial oracle for sort: the standard library's stable sort of each segment's indices.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "patterns/sort/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::sort {
namespace {

/// Through `spare`, since `out` may be `in`.
void permute(const std::int64_t* indices, std::int64_t size, int bytes, const void* in, std::byte* spare, void* out) {
  for (std::int64_t place = 0; place < size; ++place) {
    std::memcpy(spare + place * bytes, static_cast<const std::byte*>(in) + indices[place] * bytes, bytes);
  }
  std::memcpy(out, spare, size * bytes);
}

void solve(call& run, const problem& job) {
  auto* indices = run.scratch<std::int64_t>(job.size);
  auto* spare = run.scratch<std::byte>(job.size * larger(job.key_bytes, job.value_bytes));
  if (run.sizing()) return;

  std::iota(indices, indices + job.size, 0);
  with_width(job.key_bytes, [&]<class Key>(Key) {
    const auto* keys = static_cast<const Key*>(job.in.keys);
    // Ties go by index, which makes any sort stable. std::stable_sort would allocate.
    const auto before = [&](std::int64_t a, std::int64_t b) {
      return std::pair(job.order(keys[a]), a) < std::pair(job.order(keys[b]), b);
    };
    for (std::int64_t segment = 0; segment < job.segments.count; ++segment) {
      std::sort(indices + job.segments.start(segment), indices + job.segments.start(segment + 1), before);
    }
  });

  permute(indices, job.size, job.key_bytes, job.in.keys, spare, job.out.keys);
  if (job.is_argsort()) {
    with_width(job.value_bytes, [&]<class Index>(Index) {
      std::transform(indices, indices + job.size, static_cast<Index*>(job.out.values),
                     [&](std::int64_t index) { return static_cast<Index>(job.position(index)); });
    });
  } else if (job.value_bytes > 0) {
    permute(indices, job.size, job.value_bytes, job.in.values, spare, job.out.values);
  }
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread sorts the keys' indices by comparison.", .run = solve};

}  // namespace lanewise::patterns::sort
