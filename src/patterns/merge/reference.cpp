// The serial oracle for merge: take the lesser of the two next keys, and on a tie that of `a`.
#include <cstring>

#include "patterns/merge/problem.hpp"

namespace lanewise::patterns::merge {
namespace {

void copy_item(const void* from, std::int64_t index, void* to, std::int64_t place, int bytes) {
  std::memcpy(static_cast<std::byte*>(to) + place * bytes, static_cast<const std::byte*>(from) + index * bytes, bytes);
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  with_less(job.order, [&]<class Less>(const Less& less) {
    using key = typename Less::key;
    const auto* a = static_cast<const key*>(job.a.keys);
    const auto* b = static_cast<const key*>(job.b.keys);
    std::int64_t i = 0;
    std::int64_t j = 0;
    for (std::int64_t place = 0; place < job.size(); ++place) {
      const bool takes_b = j < job.b_size && (i == job.a_size || less(b[j], a[i]));
      const columns<const void>& from = takes_b ? job.b : job.a;
      const std::int64_t index = takes_b ? j++ : i++;
      copy_item(from.keys, index, job.out.keys, place, sizeof(key));
      if (job.value_bytes > 0) copy_item(from.values, index, job.out.values, place, job.value_bytes);
    }
  });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread takes the lesser of the two next keys.", .run = solve};

}  // namespace lanewise::patterns::merge
