#include "harness/staged.hpp"

#include <lanewise/detail/arrays.hpp>

#include <atomic>
#include <cstring>

#include "harness/memory.hpp"
#include "runtime/message.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

constexpr std::int64_t bytes_per_task = 1 << 20;

/// No one byte shows every fault: a stray NaN spoils a sum but not a count, and a large value only a maximum.
int poison_for(std::uint64_t seed) {
  constexpr int bytes[] = {0xff, 0x3f, 0x80, 0x7f, 0x01};
  return bytes[seed % std::size(bytes)];
}

}  // namespace

staged::staged(trial description, const context& ctx, std::string_view variant)
    : job(std::move(description)), site{ctx, variant, job.rung} {
  const std::int64_t guard = has_exact_memory(ctx.device().kind) ? 0 : 1024;
  for (const operand& each : job.operands) {
    const std::int64_t width = size_of(each.type);
    const shape strides = each.strides();
    std::int64_t below = 0;
    std::int64_t span = each.size() > 0 ? 1 : 0;
    for (std::size_t axis = 0; axis < strides.size() && span > 0; ++axis) {
      const std::int64_t reach = (each.extents[axis] - 1) * strides[axis];
      below += std::max<std::int64_t>(-reach, 0);
      span += std::abs(reach);
    }
    const std::int64_t first = guard + each.place.offset * width;
    regions_.push_back({first, first + below * width, first + span * width, first + span * width + guard});
    if (each.same_as < 0) regions_.back().device = borrow_bytes(ctx.device().kind, regions_.back().size);
    site.arrays.push_back(view_in(regions_.size() - 1, &region::device));
  }
}

std::size_t staged::owner_of(std::size_t index) const {
  return job.operands[index].same_as >= 0 ? job.operands[index].same_as : index;
}

any_view staged::view_in(std::size_t index, std::shared_ptr<std::byte> region::* image) const {
  const region& memory = regions_[owner_of(index)];
  const operand& owner = job.operands[owner_of(index)];
  return {(memory.*image).get() + memory.origin, job.operands[index].type, owner.extents, owner.strides()};
}

void staged::load(std::uint64_t seed) {
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    region& memory = regions_[index];
    const operand& each = job.operands[index];
    if (!memory.device) continue;
    if (!memory.before) memory.before = borrow_bytes(device_kind::cpu, memory.size);
    std::byte* image = memory.before.get();
    workloads::for_pieces(memory.size, bytes_per_task, [&](std::int64_t first, std::int64_t count) {
      std::memset(image + first, poison_for(seed), count);
    });
    if (each.is_output()) continue;
    const std::int64_t span = (memory.items_end - memory.first_item) / size_of(each.type);
    each.fill.fill({image + memory.first_item, each.type, span}, seed + index);
  }
  reload();
}

void staged::reload() {
  for (const region& memory : regions_) {
    if (!memory.device) continue;
    copy(site.ctx, std::span(memory.before.get(), memory.size), std::span(memory.device.get(), memory.size));
  }
}

void staged::download() {
  for (region& memory : regions_) {
    if (!memory.device) continue;
    if (!memory.after) memory.after = borrow_bytes(device_kind::cpu, memory.size);
    copy(site.ctx, std::span(memory.device.get(), memory.size), std::span(memory.after.get(), memory.size));
  }
  site.ctx.synchronize();
}

std::string staged::change_in(std::size_t index, std::int64_t begin, std::int64_t end) const {
  const region& memory = regions_[index];
  const std::byte* before = memory.before.get();
  const std::byte* after = memory.after.get();
  std::atomic<bool> changed = false;
  workloads::for_pieces(end - begin, bytes_per_task, [&](std::int64_t first, std::int64_t count) {
    if (std::memcmp(before + begin + first, after + begin + first, count) != 0) changed = true;
  });
  if (!changed) return {};
  const std::int64_t place = std::mismatch(before + begin, before + end, after + begin).first - before;
  return detail::message("stray write at byte ", place - memory.first_item, " of ", job.operands[index].name,
                         ", which spans ", memory.items_end - memory.first_item, " bytes");
}

std::string staged::stray_write() {
  std::vector<bool> all_written(regions_.size());
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!job.operands[index].is_output()) continue;
    const any_view before = view_in(index, &region::before);
    const any_view after = view_in(index, &region::after);
    const detail::index_map map = detail::flat_map({"output", after});
    all_written[owner_of(index)] = map.dense();
    if (map.dense()) continue;
    // Undo the writes that were due; the gaps between them must not have changed.
    const int width = size_of(after.type());
    for (std::int64_t item = 0; item < after.size(); ++item) {
      std::memcpy(static_cast<std::byte*>(after.data()) + map(item) * width,
                  static_cast<std::byte*>(before.data()) + map(item) * width, width);
    }
  }
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    const region& memory = regions_[index];
    if (!memory.device) continue;
    std::string change = change_in(index, 0, all_written[index] ? memory.first_item : memory.items_end);
    if (change.empty()) change = change_in(index, memory.items_end, memory.size);
    if (!change.empty()) return change;
  }
  return {};
}

std::string staged::fault() {
  download();
  call_site host{shared_context(device_kind::cpu), site.variant, site.rung};
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    host.arrays.push_back(view_in(index, job.operands[index].is_output() ? &region::after : &region::before));
  }
  for (const inspection& inspect : job.inspections) {
    if (std::string found = inspect(host); !found.empty()) return found;
  }
  return stray_write();
}

std::string staged::run(std::uint64_t seed) {
  load(seed);
  call();
  return fault();
}

std::string staged::any_change() {
  download();
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!regions_[index].device) continue;
    if (std::string change = change_in(index, 0, regions_[index].size); !change.empty()) return change;
  }
  return {};
}

std::string staged::output_bytes() {
  download();
  std::string bytes;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!job.operands[index].is_output()) continue;
    const workloads::dense_items items(view_in(index, &region::after));
    bytes.append(reinterpret_cast<const char*>(items.data), items.size * size_of(items.type));
  }
  return bytes;
}

}  // namespace lanewise::tests
