#include "runtime/sim.hpp"

#include <lanewise/error.hpp>

#include <cstring>

#include "runtime/backend.hpp"
#include "sim/memory.hpp"
#include "sim/simulator.hpp"

namespace lanewise::detail {
namespace {

device_info describe_simulator() {
  return {.kind = device_kind::sim,
          .name = "the simulator",
          .processors = sim::model::processors,
          .memory_bytes = sim::model::memory_bytes,
          .cache_bytes = sim::model::cache_bytes,
          .compute_capability = sim::model::compute_capability,
          .threads_per_processor = sim::model::threads_per_processor,
          .shared_bytes_per_block = shared_memory_limit(sim::model::shared_bytes_per_block)};
}

class sim_backend final : public backend {
 public:
  explicit sim_backend(std::uint64_t seed) : backend(describe_simulator(), nullptr, {.architecture = 80}) {
    machine.options.seed = seed;
  }

  ~sim_backend() override {
    for (void* memory : {static_cast<void*>(scratch.memory), static_cast<void*>(zeroed.memory), mailbox_})
      sim::release(memory);
  }

  void* allocate(std::size_t bytes) override { return sim::allocate(bytes); }
  void release(void* memory) noexcept override { sim::release(memory); }
  std::size_t free_bytes() override { return sim::model::memory_bytes - sim::allocated_bytes(); }

  void zero(void* to, std::size_t bytes) override {
    std::memset(to, 0, bytes);
    sim::mark_written(to);
  }

  void copy(const void* from, void* to, std::size_t bytes) override {
    std::memmove(to, from, bytes);
    sim::mark_written(to);
  }

  void gather(const call& run, const void* from, const index_map& map, void* to, std::int64_t count,
              int item_bytes) override {
    on_sim::gather(run, from, map, to, count, item_bytes);
  }

  const char* foreign_memory(const void* address) override {
    if (sim::extent_near(address)) return nullptr;
    return is_gpu_memory(address) ? "GPU memory" : "host memory";
  }

  void* mailbox() override {
    if (mailbox_ == nullptr) mailbox_ = sim::allocate(8, sim::memory_kind::pinned);
    if (mailbox_ == nullptr) throw_out_of_memory(*this, "context", 8);
    return mailbox_;
  }

  sim::simulator machine;

 private:
  void* mailbox_ = nullptr;
};

}  // namespace

std::vector<device_info> sim_devices() { return {describe_simulator()}; }

std::shared_ptr<backend> make_sim_backend(std::uint64_t seed) { return std::make_shared<sim_backend>(seed); }

sim::simulator& simulator_of(const context& ctx) { return dynamic_cast<sim_backend&>(ctx.backend()).machine; }

void simulate(const call& run, const sim::launch& request) {
  sim::simulator& machine = static_cast<sim_backend&>(run.device()).machine;
  // The context stays usable after a fault, so the report may hold faults of earlier calls.
  std::vector<std::int64_t> earlier;
  earlier.reserve(machine.results.findings.size());
  for (const sim::finding& found : machine.results.findings) earlier.push_back(found.occurrences);
  if (machine.run(request) == sim::outcome::done) return;
  earlier.resize(machine.results.findings.size());
  std::string faults;
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    const sim::finding& found = machine.results.findings[index];
    if (found.level != sim::severity::fault || found.occurrences == earlier[index]) continue;
    faults.append(faults.empty() ? "" : "\n").append(machine.results.describe(found));
  }
  throw device_error(faults);
}

}  // namespace lanewise::detail
