// NPP's RGBToGray. Its AC4 forms skip alpha.
#include "bench/baselines/grayscale_request.hpp"
#include "bench/baselines/npp.hpp"

namespace lanewise::bench {
namespace {

template <class T>
using conversion = NppStatus (*)(const T*, int, T*, int, NppiSize, NppStreamContext);

template <class T>
NppStatus convert(const grayscale_request& job, const NppStreamContext& stream, conversion<T> rgb, conversion<T> rgba) {
  const int row_bytes = job.columns * static_cast<int>(sizeof(T));
  return (job.channels == 3 ? rgb : rgba)(static_cast<const T*>(job.in), row_bytes * job.channels,
                                          static_cast<T*>(job.out), row_bytes, {job.columns, job.rows}, stream);
}

}  // namespace

const char* lanewise_baseline_grayscale(baseline_setting* run, const grayscale_request* job) {
  return with_npp(*run, [job](const NppStreamContext& stream) {
    switch (job->type) {
      case dtype::u8: return convert(*job, stream, nppiRGBToGray_8u_C3C1R_Ctx, nppiRGBToGray_8u_AC4C1R_Ctx);
      case dtype::u16: return convert(*job, stream, nppiRGBToGray_16u_C3C1R_Ctx, nppiRGBToGray_16u_AC4C1R_Ctx);
      default: return convert(*job, stream, nppiRGBToGray_32f_C3C1R_Ctx, nppiRGBToGray_32f_AC4C1R_Ctx);
    }
  });
}

}  // namespace lanewise::bench
