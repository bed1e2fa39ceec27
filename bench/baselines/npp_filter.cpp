// NPP's filters that make their own border. Each item type and number of channels has functions of its own.
#include "bench/baselines/filter_request.hpp"
#include "bench/baselines/npp.hpp"

namespace lanewise::bench {
namespace {

template <class T, auto Convolution, auto Row, auto Column, auto Gaussian, auto Box, auto LargeBox>
NppStatus filter_with(const filter_request& job, void* scratch, const NppStreamContext& stream) {
  const auto* in = static_cast<const T*>(job.in);
  auto* out = static_cast<T*>(job.out);
  auto* between = static_cast<T*>(scratch);
  const int pitch = job.width * job.channels * int{sizeof(T)};
  const NppiSize size{job.width, job.height};
  const NppiSize window{job.weights_width, job.weights_height};
  const NppiPoint anchor{window.width / 2, window.height / 2};
  const auto pass = [&](auto function, const T* from, T* to, auto... details) {
    return function(from, pitch, size, NppiPoint{}, to, pitch, size, details..., stream);
  };
  constexpr NppiBorderType nearest = NPP_BORDER_REPLICATE;
  switch (job.method) {
    case filter_method::convolution: return pass(Convolution, in, out, job.weights, window, anchor, nearest);
    case filter_method::row: return pass(Row, in, out, job.weights, window.width, anchor.x, nearest);
    case filter_method::gaussian: return pass(Gaussian, in, out, window.width, job.weights, nearest);
    case filter_method::box: return pass(Box, in, out, window, anchor, nearest);
    case filter_method::large_box:
      return pass(LargeBox, in, out, window, anchor, nearest, static_cast<Npp8u*>(scratch));
    case filter_method::row_and_column: break;
  }
  const NppStatus status = pass(Row, in, between, job.weights, window.width, anchor.x, nearest);
  return status != NPP_SUCCESS ? status : pass(Column, between, out, job.weights, window.height, anchor.y, nearest);
}

// `weights` is the part of a name that asks for float weights, which those for float images lack.
#define LANEWISE_NPP_FILTERS(T, weights, pixel)                                                             \
  filter_with<T, nppiFilterBorder##weights##_##pixel##_Ctx, nppiFilterRowBorder##weights##_##pixel##_Ctx,   \
              nppiFilterColumnBorder##weights##_##pixel##_Ctx, nppiFilterGaussAdvancedBorder_##pixel##_Ctx, \
              nppiFilterBoxBorder_##pixel##_Ctx, nppiFilterBoxBorderAdvanced_##pixel##_Ctx>

struct pixel_form {
  dtype type;
  int channels;
  NppStatus (*filter)(const filter_request&, void*, const NppStreamContext&);
};

constexpr pixel_form forms[] = {{dtype::f32, 1, LANEWISE_NPP_FILTERS(Npp32f, , 32f_C1R)},
                                {dtype::f32, 3, LANEWISE_NPP_FILTERS(Npp32f, , 32f_C3R)},
                                {dtype::u8, 1, LANEWISE_NPP_FILTERS(Npp8u, 32f, 8u_C1R)},
                                {dtype::u8, 3, LANEWISE_NPP_FILTERS(Npp8u, 32f, 8u_C3R)},
                                {dtype::u8, 4, LANEWISE_NPP_FILTERS(Npp8u, 32f, 8u_C4R)},
                                {dtype::u16, 1, LANEWISE_NPP_FILTERS(Npp16u, 32f, 16u_C1R)}};

std::size_t scratch_bytes_for(const filter_request& job) {
  if (job.method == filter_method::row_and_column) {
    return sizeof(float) * job.height * job.width * job.channels;  // No item is larger.
  }
  int bytes = 0;
  if (job.method == filter_method::large_box) {
    nppiFilterBoxBorderAdvancedGetDeviceBufferSize({job.width, job.height}, job.channels, &bytes);
  }
  return bytes;
}

}  // namespace

const char* lanewise_baseline_filter(baseline_setting* run, const filter_request* job) {
  if (run->scratch == nullptr) run->scratch_bytes = scratch_bytes_for(*job);
  for (const pixel_form& form : forms) {
    if (form.type != job->type || form.channels != job->channels) continue;
    return with_npp(*run, [&](const NppStreamContext& stream) { return form.filter(*job, run->scratch, stream); });
  }
  return types_not_built;
}

}  // namespace lanewise::bench
