#include "workloads/verdicts.hpp"

#include <lanewise/detail/host_device.hpp>

#include <cstring>
#include <sstream>

namespace lanewise::workloads {
namespace {

bool same(long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

std::vector<fine_sum> chunk_sums(const items& terms) {
  std::vector<fine_sum> sums(detail::divide_up(terms.size, chunk));
  for_pieces(terms.size, chunk, [&](std::int64_t first, std::int64_t count) {
    fine_sum sum;
    for (const double term : terms.part(first, count).reals()) sum.add(term);
    sums[first / chunk] = sum;
  });
  return sums;
}

double serial_depth(std::int64_t terms, std::string_view variant, int block_size, int tile,
                    bool rounds_between_blocks) {
  struct defaults {
    std::string_view variant;
    int block_size;
    int tile;
  };
  // In thread_chunks and three_phase, it is a thread's own run that grows with the input.
  constexpr defaults serial_rungs[] = {{"many_blocks", 256, 1},   {"coarsened", 256, 16},  {"warp_shuffle", 256, 16},
                                       {"thread_chunks", 256, 1}, {"three_phase", 128, 1}, {"domino", 256, 31},
                                       {"look_back", 256, 31}};
  for (const defaults& usual : serial_rungs) {
    if (usual.variant != variant) continue;
    const double run = tile > 0 ? tile : usual.tile;
    const double threads = block_size > 0 ? block_size : usual.block_size;
    return 2 * run + (rounds_between_blocks ? terms / (threads * run) : 0);
  }
  return 0;
}

void findings::compare(const items& actual, const items& expected, std::int64_t first) {
  if (actual.size == 0 || std::memcmp(actual.data, expected.data, actual.size * size_of(actual.type)) == 0) return;
  double worst = 0;
  for (std::int64_t index = 0; index < actual.size; ++index) {
    if (same(actual.at(index), expected.at(index))) continue;
    worst = std::max(worst, mismatch(first + index, actual.at(index), expected.at(index), 0));
  }
  note_error(worst);
}

double findings::judge_outlier(double actual, dtype type, const fine_sum& expected, double bound,
                               std::int64_t position) {
  const bool finite_terms = expected.not_finite == 0;
  const double sum = finite_terms ? expected.high + expected.low : expected.not_finite;
  if (same(actual, sum)) return 0;
  // Whether finite terms overflow, and which way, depends on the order in which they are added.
  const double largest = type == dtype::f32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const bool may_overflow = expected.magnitude + bound > largest;
  if (may_overflow && (finite_terms ? !std::isfinite(actual) || !std::isfinite(sum) : std::isnan(actual))) return 0;
  return mismatch(position, actual, sum, bound);
}

double findings::mismatch(std::int64_t position, long double actual, long double expected, double bound) {
  if (position < first_fault_) {
    std::ostringstream text;
    text.precision(20);  // Enough for any 64-bit integer.
    text << output_;
    if (line_length_ > 0) {
      text << "[line " << position / line_length_ << ", item " << position % line_length_ << "]";
    } else {
      text << '[' << position << ']';
    }
    text << " is " << actual << " but should be " << expected;
    text.precision(3);
    if (bound > 0) text << ", within " << bound;
    fail(position, text.str());
  }
  const auto error = static_cast<double>(std::abs(actual - expected));
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

void findings::note_error(double error) {
  const std::scoped_lock lock(mutex_);
  verdict_.worst_error = std::max(verdict_.worst_error, error);
}

void findings::fail(std::int64_t position, const std::string& fault) {
  const std::scoped_lock lock(mutex_);
  if (position >= first_fault_) return;
  first_fault_ = position;
  verdict_.passed = false;
  verdict_.fault = fault;
}

}  // namespace lanewise::workloads
