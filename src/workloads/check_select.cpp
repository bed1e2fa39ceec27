// The reference runs on each chunk of the input twice: once to count, and once to compare at the chunk's place.
#include "workloads/check_select.hpp"

#include <lanewise/detail/host_device.hpp>

#include <cstring>
#include <numeric>

#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;

/// What the reference keeps of one chunk.
class chunk_answer {
 public:
  chunk_answer(const selection& done, const items& in, const items& flags, std::int64_t first, std::int64_t size)
      : seam_(!done.where && !done.flags.given() && first > 0 ? 1 : 0),
        kept_(serial_context(), in.type, {size + seam_}),
        lengths_(serial_context(), dtype::i64, {done.lengths.given() ? size + seam_ : 0}) {
    const selection part{in.part(first - seam_, size + seam_).view(),
                         kept_.view(),
                         {&count_, dtype::i64, 1},
                         done.where,
                         done.value,
                         done.flags.given() ? flags.part(first, size).view() : any_const_view(),
                         done.lengths.given() ? lengths_.view() : any_view()};
    part.run(serial_context(), {.variant = "reference"});
  }

  items kept() const { return items_of(kept_).part(seam_, count_ - seam_); }

  /// The last is only as far as the chunk goes.
  items lengths() const { return items_of(lengths_).part(seam_, count_ - seam_); }

  /// How many items at the start of the chunk belong to a run from before it.
  std::int64_t carried_over() const {
    return seam_ == 0 || lengths_.size() == 0 ? 0 : lengths_.items<std::int64_t>()[0] - 1;
  }

 private:
  std::int64_t seam_;  ///< 1 if the item before the chunk goes first, to tell whether a run goes on.
  array kept_;
  array lengths_;
  std::int64_t count_ = 0;
};

void compare_bits(findings& found, const items& actual, const items& expected, std::int64_t first) {
  if (std::memcmp(actual.data, expected.data, actual.size * size_of(actual.type)) == 0) return;
  const std::vector<std::uint64_t> have = actual.bits();
  const std::vector<std::uint64_t> want = expected.bits();
  const std::int64_t index = std::ranges::mismatch(have, want).in1 - have.begin();
  found.fail(first + index, message("out[", first + index, "] is ", actual.at(index), " (bits ", have[index],
                                    ") but should be ", expected.at(index), " (bits ", want[index], ")"));
}

void compare_lengths(findings& found, const items& actual, const items& within_chunk, std::int64_t after_chunk,
                     std::int64_t first) {
  const std::vector<std::uint64_t> have = actual.bits();
  std::vector<std::uint64_t> want = within_chunk.bits();
  want.back() += after_chunk;
  const std::int64_t index = std::ranges::mismatch(have, want).in1 - have.begin();
  if (index == actual.size) return;
  found.fail(first + index,
             message("lengths[", first + index, "] is ", actual.at(index), " but should be ", want[index]));
}

}  // namespace

void selection::run(const context& ctx, const select_options& options) const {
  if (where) return select(ctx, in, out, count, *where, value, options);
  if (flags.given()) return select_flagged(ctx, in, flags, out, count, options);
  lengths.given() ? run_length_encode(ctx, in, out, lengths, count, options) : unique(ctx, in, out, count, options);
}

std::size_t selection::workspace_bytes(const context& ctx, const select_options& options) const {
  if (where) return select_workspace_bytes(ctx, in, out, count, *where, value, options);
  if (flags.given()) return select_flagged_workspace_bytes(ctx, in, flags, out, count, options);
  return lengths.given() ? run_length_encode_workspace_bytes(ctx, in, out, lengths, count, options)
                         : unique_workspace_bytes(ctx, in, out, count, options);
}

verdict check_select(const selection& done) {
  const dense_items in(done.in);
  const dense_items flags(done.flags);
  const std::int64_t chunks = detail::divide_up(in.size, chunk);
  std::vector<std::int64_t> places(chunks + 1);
  std::vector<std::int64_t> carried_over(chunks + 1);
  for_pieces(in.size, chunk, [&](std::int64_t first, std::int64_t size) {
    const chunk_answer answer(done, in, flags, first, size);
    places[first / chunk + 1] = answer.kept().size;
    carried_over[first / chunk] = answer.carried_over();
  });
  // A run may go on through whole chunks.
  for (std::int64_t index = chunks - 1; index >= 0; --index) {
    if (places[index + 1] == 0) carried_over[index] += carried_over[index + 1];
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  const std::int64_t count = *static_cast<const std::int64_t*>(done.count.data());
  if (count != places.back()) return {false, 0, message("count is ", count, " but should be ", places.back())};

  const dense_items out(done.out);
  const dense_items lengths(done.lengths);
  findings found("out");
  for_pieces(in.size, chunk, [&](std::int64_t first, std::int64_t size) {
    const std::int64_t place = places[first / chunk];
    const std::int64_t kept = places[first / chunk + 1] - place;
    if (kept == 0) return;
    const chunk_answer answer(done, in, flags, first, size);
    compare_bits(found, out.part(place, kept), answer.kept(), place);
    if (!done.lengths.given()) return;
    compare_lengths(found, lengths.part(place, kept), answer.lengths(), carried_over[first / chunk + 1], place);
  });
  return found.result();
}

}  // namespace lanewise::workloads
