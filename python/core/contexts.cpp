#include "contexts.hpp"

#include <omp.h>

#include <lanewise/error.hpp>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::python {
namespace {

// Nothing tells us when a stream is destroyed, so a program that keeps making new ones would fill the GPU with their
// scratch. This is more than PyTorch's streams on one GPU.
constexpr std::size_t most_idle_contexts = 128;

struct idle_contexts {
  std::mutex mutex;
  std::vector<std::pair<lease::key, context>> oldest_first;
};

idle_contexts& idle() {
  static auto& contexts = *new idle_contexts;  // Never destroyed: at exit, CUDA may already be gone.
  return contexts;
}

lease::key key_for(const place& where) {
  // threadpoolctl and torch.set_num_threads change this while the program runs.
  if (where.kind == device_kind::cpu) return {.where = where, .cpu_threads = omp_get_max_threads()};
  constexpr std::uintptr_t per_thread_default_stream = 2;
  if (where.stream == per_thread_default_stream) return {.where = where, .only_for = std::this_thread::get_id()};
  return {.where = where};
}

context open(const place& where) try {
  if (where.kind == device_kind::cpu) return context::cpu();
  if (where.kind == device_kind::sim) return context::sim();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has streams as integers.
  return context::cuda_stream(reinterpret_cast<CUstream_st*>(where.stream), where.index);
} catch (const device_error& missing) {
  throw value_error(missing.what());  // Nothing has failed: the caller named a device that is not there.
}

context take(const lease::key& wanted) {
  {
    const std::scoped_lock lock(idle().mutex);
    auto& contexts = idle().oldest_first;
    const auto found =
        std::find_if(contexts.rbegin(), contexts.rend(), [&](const auto& each) { return each.first == wanted; });
    if (found != contexts.rend()) {
      context taken = std::move(found->second);
      contexts.erase(std::next(found).base());
      return taken;
    }
  }
  context opened = open(wanted.where);
  opened.backend().trusts_addresses = true;
  if (wanted.where.kind != device_kind::cuda || opened.backend().capturing()) return opened;  // A graph cannot wait.
  std::optional<context> stale;  // Destroying one waits for its GPU, so that happens after the lock is released.
  const std::scoped_lock lock(idle().mutex);
  auto& contexts = idle().oldest_first;
  if (contexts.size() >= most_idle_contexts) {
    stale = contexts.front().second;
    contexts.erase(contexts.begin());
  }
  return opened;
}

}  // namespace

std::string place::device() const {
  return kind == device_kind::cuda ? detail::message("cuda:", index) : std::string(name_of(kind));
}

lease::lease(const place& where) : key_(key_for(where)), context_(take(key_)) {}

lease::~lease() {
  context_.backend().lender = nullptr;
  const std::scoped_lock lock(idle().mutex);
  idle().oldest_first.emplace_back(key_, std::move(context_));
}

void before_fork() {
  // A child has none of OpenMP's threads, and would wait for them for ever. Both sides start new ones when needed.
  omp_pause_resource_all(omp_pause_soft);
  idle().mutex.lock();
}

void after_fork() { idle().mutex.unlock(); }

}  // namespace lanewise::python
