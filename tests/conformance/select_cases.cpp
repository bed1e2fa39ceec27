#include "conformance/select_cases.hpp"

#include <algorithm>
#include <cstring>

#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/check_select.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

/// Past the count, an output must still hold the input that it replaces, or else one byte of poison over and over.
std::string fault_in_rest(const any_view& output, std::int64_t count, const void* replaced) {
  const std::int64_t width = size_of(output.type());
  const std::size_t bytes = (output.size() - count) * width;
  if (bytes == 0) return {};
  const auto* rest = static_cast<const std::byte*>(output.data()) + count * width;
  const bool untouched = replaced != nullptr
                             ? std::memcmp(rest, static_cast<const std::byte*>(replaced) + count * width, bytes) == 0
                             : std::memcmp(rest, rest + 1, bytes - 1) == 0;
  return untouched ? "" : message("it wrote past the ", count, " items that it kept");
}

}  // namespace

trial trial_of(const select_case& job) {
  const bool flagged = job.flags.fill != nullptr;
  const bool with_lengths = job.length_type.has_value();
  std::vector<operand> operands{
      {"in", job.type, job.extents, job.in, job.fill},
      {"out", job.type, job.extents, at_offset(job.out_offset), {}, job.in_place ? 0 : -1},
      {"count", job.out_offset % 2 == 0 ? dtype::i64 : dtype::u64, {1}, at_offset(job.out_offset / 2)}};
  if (flagged)
    operands.push_back({"flags", job.side.offset % 2 == 0 ? dtype::u8 : dtype::i8, job.extents, job.side, job.flags});
  if (job.length_type) operands.push_back({"lengths", *job.length_type, job.extents, at_offset(job.side.offset)});

  const auto call_at = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    return workloads::selection{
        a[0], a[1], a[2], job.where, job.limit, flagged ? a[3] : any_view(), with_lengths ? a[3] : any_view()};
  };
  const auto check = [=](const call_site& at) {
    const workloads::selection done = call_at(at);
    if (std::string fault = workloads::check_select(done).fault; !fault.empty()) return fault;
    const std::int64_t count = *static_cast<const std::int64_t*>(done.count.data());
    return fault_in_rest(done.out, count, job.in_place ? done.in.data() : nullptr) +
           (with_lengths ? fault_in_rest(done.lengths, count, nullptr) : "");
  };
  const std::string title = job.where      ? message("select ", name_of(*job.where), " ", job.limit)
                            : flagged      ? "select_flagged"
                            : with_lengths ? "run_length_encode"
                                           : "unique";
  return {title,
          operands,
          true,
          [=](const call_site& at) { call_at(at).run(at.ctx, at.complete(select_options{})); },
          [=](const call_site& at) { return call_at(at).workspace_bytes(at.ctx, at.complete(select_options{})); },
          {check}};
}

filler runs_of(std::int64_t mean_length) {
  return {message("runs_of(", mean_length, ")"), [=](const any_view& to, std::uint64_t seed) {
            drawn(distribution::uniform).fill(to, seed);
            detail::with_width(size_of(to.type()), [&]<class Bits>(Bits) {
              auto* items = static_cast<Bits*>(to.data());
              for (std::int64_t first = 0, size = to.size(); first < size && mean_length > 1;) {
                const auto length =
                    static_cast<std::int64_t>(1 + patterns::mix_bits(seed + first) % (2 * mean_length - 1));
                std::fill(items + first + 1, items + std::min(first + length, size), items[first]);
                first += length;
              }
            });
          }};
}

value limit_for(dtype type, value share) {
  if (detail::is_float(type)) return share < 0.4L ? (share - 0.4L) * 60 : (share - 0.4L) * 40;
  return lowest_of(type) + (highest_of(type) - lowest_of(type)) * share;
}

std::vector<trial> select_samples() {
  using enum dtype;
  const select_case cases[] = {
      {u32, {200}, mixed(), comparison::lt, 0x1p31},
      {f32, {9001}, with_specials(mixed(), 7), comparison::ge, 0},
      {u32, {3'000'001}, mixed(), comparison::gt, 0x1p30},
      {.type = i64, .extents = {40'003}, .where = comparison::le, .in_place = true},
      {.type = u16, .extents = {7, 2001}, .flags = listed({1, 0, 0, 9, 0}), .side = {order::transposed}},
      {.type = u8, .extents = {150'001}, .fill = runs_of(3), .in = {order::reversed}},
      {.type = f64, .extents = {70'001}, .fill = runs_of(5), .length_type = i64},
      {.type = u32, .extents = {200'003}, .fill = runs_of(20'000), .length_type = u32, .in_place = true},
      {.type = u32, .extents = {0}}};
  std::vector<trial> samples;
  for (const select_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
