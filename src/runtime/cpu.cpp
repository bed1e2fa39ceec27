#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/types.hpp"

namespace lanewise::detail {
namespace {

/// What follows the colon on the first line that starts with `key`, or nothing.
std::string system_fact(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
  }
  return {};
}

/// The one that a core can use. On AMD's larger CPUs, sysconf gives the total of all of them.
std::size_t last_cache_bytes() {
  const std::string kibibytes = system_fact("/sys/devices/system/cpu/cpu0/cache/index3/size", "");
  if (!kibibytes.empty()) return std::stoull(kibibytes) * 1024;
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20});
}

device_info describe_cpu(int threads) {
  static const std::string model = system_fact("/proc/cpuinfo", "model name");
  static const std::size_t cache_bytes = last_cache_bytes();
  return {.kind = device_kind::cpu,
          .name = model.empty() ? "CPU" : model,
          .processors = threads > 0 ? threads : omp_get_max_threads(),
          .memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .cache_bytes = cache_bytes};
}

class cpu_backend final : public backend {
 public:
  explicit cpu_backend(int threads) : backend(describe_cpu(threads), nullptr) {}

  ~cpu_backend() override {
    std::free(scratch.memory);
    std::free(zeroed.memory);
  }

  void* allocate(std::size_t bytes) override {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (bytes < 2 * huge_page) return std::aligned_alloc(call::alignment, round_up(bytes, call::alignment));
    // Linux grants more than it has, and kills the process when the pages are touched.
    if (bytes > free_bytes()) return nullptr;
    void* memory = std::aligned_alloc(huge_page, round_up(bytes, huge_page));
    // A scatter to a thousand places misses the TLB on every store with small pages.
    if (memory != nullptr) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(void* memory) noexcept override { std::free(memory); }

  std::size_t free_bytes() override {
    const std::string kibibytes = system_fact("/proc/meminfo", "MemAvailable");
    const std::size_t available = kibibytes.empty() ? info.memory_bytes : std::stoull(kibibytes) * 1024;
    // A container may be allowed less than the machine has. With no limit the file says "max", which reads as zero.
    const std::size_t limit = std::strtoull(system_fact("/sys/fs/cgroup/memory.max", "").c_str(), nullptr, 10);
    if (limit == 0) return available;
    const std::size_t used = std::strtoull(system_fact("/sys/fs/cgroup/memory.stat", "anon ").c_str(), nullptr, 10);
    return std::min(available, limit - std::min(limit, used));
  }

  void zero(void* to, std::size_t bytes) override { std::memset(to, 0, bytes); }
  void copy(const void* from, void* to, std::size_t bytes) override { std::memmove(to, from, bytes); }

  void gather(const call& /*run*/, const void* from, const index_map& map, void* to, std::int64_t count,
              int item_bytes) override {
    with_width(item_bytes, [&]<class T>(T) {
#pragma omp parallel for num_threads(info.processors) if (count > 1 << 16)
      for (std::int64_t index = 0; index < count; ++index) {
        std::memcpy(static_cast<T*>(to) + index, static_cast<const T*>(from) + map(index), sizeof(T));
      }
    });
  }

  const char* foreign_memory(const void* address) override { return is_gpu_memory(address) ? "GPU memory" : nullptr; }
  void* mailbox() override { return mailbox_; }

 private:
  alignas(8) std::byte mailbox_[8]{};
};

}  // namespace

std::shared_ptr<backend> make_cpu_backend(int threads) { return std::make_shared<cpu_backend>(threads); }

}  // namespace lanewise::detail
