#include "bench/workbench.hpp"

#include <deque>
#include <map>
#include <tuple>

#include "runtime/backend.hpp"

namespace lanewise::bench {
namespace {

std::int64_t bytes_of(const any_const_view& items) { return items.size() * size_of(items.type()); }

/// Hands out memory in the order asked, and the same again after `rewind`. It only ever grows.
class shelf {
 public:
  void* take(const context& ctx, std::int64_t bytes) {
    if (used_ == slots_.size()) slots_.emplace_back();
    std::optional<buffer<std::byte>>& slot = slots_[used_++];
    if (slot && slot->size() >= bytes) return slot->data();
    return slot.emplace(ctx, bytes).data();
  }

  void rewind() { used_ = 0; }

 private:
  std::deque<std::optional<buffer<std::byte>>> slots_;
  std::size_t used_ = 0;
};

struct generated_input {
  array host;
  std::optional<array> device;
};

}  // namespace

struct workbench::storage {
  context host = context::cpu();
  std::map<std::tuple<dtype, distribution, int>, generated_input> inputs;
  shelf on_device;
  shelf on_host;
  std::vector<any_view> results;
  std::map<const void*, const void*> inputs_of_results;
};

any_const_view output::fetch(const context& ctx) const {
  if (host.data() != device.data()) ctx.backend().copy(device.data(), host.data(), bytes_of(device));
  ctx.synchronize();
  return host;
}

workbench::workbench(const context& ctx) : context_(ctx), storage_(std::make_unique<storage>()) {}
workbench::~workbench() = default;

void workbench::start_case() {
  storage_->on_device.rewind();
  storage_->on_host.rewind();
  storage_->results.clear();
  storage_->inputs_of_results.clear();
}

void workbench::release() {
  storage_ = std::make_unique<storage>();
  context_.release_scratch();
}

input workbench::generated(dtype type, const shape& extents, distribution spread, int seed) {
  const std::int64_t size = any_view(nullptr, type, extents).size();
  const std::tuple key(type, spread, seed);
  auto kept = storage_->inputs.find(key);
  // The start of a uniform array is uniform too, which does not hold for a sorted one.
  const auto serves = [&](std::int64_t held) { return spread == distribution::uniform ? held >= size : held == size; };
  if (kept == storage_->inputs.end() || !serves(kept->second.host.size())) {
    storage_->inputs.erase(key);
    generated_input fresh{workloads::generate(type, {size}, spread, seed), std::nullopt};
    if (on_gpu()) fresh.device = fresh.host.copy_to(context_);
    kept = storage_->inputs.emplace(key, std::move(fresh)).first;
  }
  const auto& [host, device] = kept->second;
  return {{(device ? *device : host).bytes().data(), type, extents}, {host.bytes().data(), type, extents}};
}

input workbench::given(const any_const_view& items) {
  void* device = scratch(bytes_of(items));
  void* host = storage_->on_host.take(storage_->host, bytes_of(items));
  context_.backend().copy(items.data(), device, bytes_of(items));
  storage_->host.backend().copy(items.data(), host, bytes_of(items));
  context_.synchronize();
  return {{device, items.type(), items.extents()}, {host, items.type(), items.extents()}};
}

output workbench::result(dtype type, const shape& extents) {
  const std::int64_t bytes = bytes_of(any_view(nullptr, type, extents));
  void* device = scratch(bytes);
  void* host = on_gpu() ? storage_->on_host.take(storage_->host, bytes) : device;
  storage_->results.emplace_back(device, type, extents);
  return {storage_->results.back(), {host, type, extents}};
}

output workbench::overwritten(const input& before, const shape& extents) {
  const output made = result(before.device.type(), extents);
  storage_->inputs_of_results[made.device.data()] = before.device.data();
  context_.backend().copy(before.device.data(), made.device.data(), bytes_of(made.device));
  return made;
}

void* workbench::scratch(std::int64_t bytes) {
  return storage_->on_device.take(context_, std::max<std::int64_t>(bytes, 1));
}

void workbench::clear_results() {
  for (const any_view& items : storage_->results) {
    const auto source = storage_->inputs_of_results.find(items.data());
    if (source == storage_->inputs_of_results.end()) {
      context_.backend().zero(items.data(), bytes_of(items));
    } else {
      context_.backend().copy(source->second, items.data(), bytes_of(items));
    }
  }
}

}  // namespace lanewise::bench
