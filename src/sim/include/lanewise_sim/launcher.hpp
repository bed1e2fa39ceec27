// What `kernel<<<blocks, threads>>>(arguments)` is translated to:
//
//   launcher([&](auto probe) -> decltype(probe(kernel)) { return probe(kernel); },
//            [&](auto&... all) { kernel(all...); }, launch_shape(blocks, threads))(arguments)
//
// If `kernel` is one function, the first lambda finds it, and the arguments are converted to its parameters once. If
// it takes the arguments to choose an overload, to deduce a template or to add defaults, the second makes the call.
#pragma once

#include <lanewise_sim/runtime.hpp>

#include <type_traits>
#include <utility>

namespace lanewise::sim {

inline shape launch_shape(dim3 grid, dim3 block, std::size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return {grid, block, shared_bytes, stream};
}

template <class Body>
cudaError_t launch_body(const void* kernel, const shape& size, const Body& body) {
  return launch_kernel(kernel, size, [](const void* self) { (*static_cast<const Body*>(self))(); }, &body);
}

struct kernel_probe {
  template <class Function>
  Function* operator()(Function* kernel) const {
    return kernel;
  }
};

template <class Call>
struct deducing_launcher {
  Call call;
  shape size;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    launch_body(nullptr, size, [&] { call(arguments...); });
  }
};

template <class Find, class Call, class... Parameters>
struct converting_launcher {
  Find find;
  deducing_launcher<Call> otherwise;

  void operator()(Parameters... arguments) const {
    const auto kernel = find(kernel_probe{});
    launch_body((const void*)kernel, otherwise.size, [&] { kernel(arguments...); });
  }

  template <class... Arguments, std::enable_if_t<!std::is_invocable_v<void(Parameters...), Arguments...>, int> = 0>
  void operator()(Arguments... arguments) const {
    otherwise(arguments...);
  }
};

template <class Find, class Call, class... Parameters>
converting_launcher<Find, Call, Parameters...> launcher_for(void (*)(Parameters...), Find find,
                                                            deducing_launcher<Call> otherwise) {
  return {find, otherwise};
}

template <class Find, class Call>
auto launcher(Find find, Call call, const shape& size) {
  if constexpr (std::is_invocable_v<Find, kernel_probe>) {
    return launcher_for(std::invoke_result_t<Find, kernel_probe>{}, find, deducing_launcher<Call>{call, size});
  } else {
    return deducing_launcher<Call>{call, size};
  }
}

template <class... Parameters, std::size_t... index>
void call_with(void (*kernel)(Parameters...), void** arguments, std::index_sequence<index...>) {
  kernel(*static_cast<Parameters*>(arguments[index])...);
}

}  // namespace lanewise::sim

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return lanewise::sim::launch_body((const void*)kernel, {grid, block, shared_bytes, stream}, [&] {
    lanewise::sim::call_with(kernel, arguments, std::index_sequence_for<Parameters...>{});
  });
}

__attribute__((error("the simulator needs the kernel's type: pass it without the cast to void*"))) cudaError_t
cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes = 0,
                 cudaStream_t stream = nullptr);
