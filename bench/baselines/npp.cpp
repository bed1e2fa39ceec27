// NPP, with its description of the device made once and not for each call.
#include "bench/baselines/npp.hpp"

#include <cuda_runtime_api.h>

#include <string>

namespace lanewise::bench {
namespace {

NppStreamContext describe(cudaStream_t stream) {
  NppStreamContext described{};
  cudaDeviceProp device{};
  cudaGetDevice(&described.nCudaDeviceId);
  cudaGetDeviceProperties(&device, described.nCudaDeviceId);
  cudaStreamGetFlags(stream, &described.nStreamFlags);
  described.hStream = stream;
  described.nMultiProcessorCount = device.multiProcessorCount;
  described.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  described.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  described.nSharedMemPerBlock = device.sharedMemPerBlock;
  described.nCudaDevAttrComputeCapabilityMajor = device.major;
  described.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return described;
}

}  // namespace

const char* with_npp(const baseline_setting& run, const std::function<NppStatus(const NppStreamContext&)>& work) {
  static NppStreamContext described{};
  static std::string fault;
  if (run.scratch == nullptr) {
    described = describe(run.stream);
    return nullptr;
  }
  const NppStatus status = work(described);
  if (status == NPP_SUCCESS) return nullptr;
  fault = "status " + std::to_string(status);
  return fault.c_str();
}

const char* lanewise_baseline_version() {
  const NppLibraryVersion& number = *nppGetLibVersion();
  static const std::string version =
      "NPP " + std::to_string(number.major) + "." + std::to_string(number.minor) + "." + std::to_string(number.build);
  return version.c_str();
}

}  // namespace lanewise::bench
