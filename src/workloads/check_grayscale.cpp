// It shares no code with the variants, the reference included.
#include "workloads/check_grayscale.hpp"

#include <algorithm>

#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

/// An exact sum, and how far a computed one may be from it.
struct estimate {
  long double sum = 0;
  long double bound = 0;
};

estimate weighted(const double* colours, const std::array<double, 3>& weights, bool in_f64) {
  constexpr int roundings = 5;  // A term meets four: its weight's, its product's and two sums'. One is to spare.
  estimate found{.bound = in_f64 ? 0x1p-1072L : 0x1p-147L};  // Subnormal products are rounded by more.
  for (int channel = 0; channel < 3; ++channel) {
    const long double term = static_cast<long double>(weights[channel]) * colours[channel];
    found.sum += term;
    found.bound += std::abs(term) * roundings * (in_f64 ? 0x1p-53L : 0x1p-24L);
  }
  if (!std::isfinite(found.sum)) found.bound = 0;
  return found;
}

/// What a sum becomes in the output's type.
class storing {
 public:
  explicit storing(dtype type) : type_(type), most_(type == dtype::u8 ? 255 : 65535) {}

  double operator()(long double exact) const {
    const auto sum = static_cast<double>(exact);
    if (detail::is_float(type_)) return type_ == dtype::f32 ? static_cast<float>(sum) : sum;
    return std::isnan(sum) ? 0 : std::rint(std::clamp(sum, 0.0, most_));
  }

  bool clips(long double sum) const { return !detail::is_float(type_) && !(sum >= -0.5 && sum < most_ + 0.5); }

 private:
  dtype type_;
  double most_;
};

}  // namespace

verdict check_grayscale(const any_const_view& in, const any_const_view& out, const grayscale_options& options) {
  const std::int64_t channels = in.extents().back();
  const std::int64_t results = out.rank() == in.rank() ? 2 : 1;
  const bool in_f64 = in.type() == dtype::f64 || out.type() == dtype::f64;
  const storing stored(out.type());
  const dense_items all_in(in), all_out(out);
  findings found("out");
  std::atomic<std::int64_t> least_clipped = 0, most_clipped = 0;
  for_pieces(in.size() / channels, chunk, [&](std::int64_t first, std::int64_t count) {
    const std::vector<double> colours = all_in.part(first * channels, count * channels).reals();
    const std::vector<double> actual = all_out.part(first * results, count * results).reals();
    std::int64_t surely = 0, perhaps = 0;
    double worst = 0;
    for (std::int64_t index = 0; index < count * results; ++index) {
      const double* pixel = &colours[index / results * channels];
      const auto [sum, bound] = index % results == 0 ? weighted(pixel, options.weights, in_f64) : estimate{pixel[3]};
      surely += stored.clips(sum - bound) && stored.clips(sum + bound) && stored.clips(sum);
      perhaps += stored.clips(sum - bound) || stored.clips(sum + bound);
      const double item = actual[index], expected = stored(sum);
      if (item == expected || (std::isnan(item) && std::isnan(expected))) continue;
      worst = std::max(worst, std::abs(item - expected));
      if (item >= stored(sum - bound) && item <= stored(sum + bound)) continue;
      const std::int64_t position = first * results + index;
      found.fail(position, detail::message("out[", position, "] is ", item, " but should be ", expected));
      break;
    }
    found.note_error(worst);
    least_clipped += surely;
    most_clipped += perhaps;
  });
  if (options.clipped.given()) {
    const std::int64_t count = *static_cast<const std::int64_t*>(options.clipped.data());
    if (count < least_clipped || count > most_clipped)
      found.fail(out.size(), detail::message("clipped is ", count, " but should be ", least_clipped.load()));
  }
  return found.result();
}

}  // namespace lanewise::workloads
