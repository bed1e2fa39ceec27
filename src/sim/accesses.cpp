// The checks on each load, store and atomic update.
#include <cstring>

#include "sim/grid.hpp"

namespace lanewise::sim {
namespace {

constexpr int steps_per_access = 4;

const char* verb(const access& made) {
  return made.kind == access_kind::load ? "reads" : made.kind == access_kind::store ? "writes" : "updates";
}

std::string name_of(const region& place) {
  if (place.kind == memory_kind::shared && &place != &dynamic_shared_region()) return "shared " + place.name;
  return place.name.empty() ? sentence("an allocation of ", place.bytes, " bytes") : place.name;
}

/// Such as "item 5 of 'tile'", taking items to be as wide as the access.
std::string spot(const access& made, const region& place) {
  const auto offset = static_cast<std::int64_t>(place.offset_of(made.address));
  const auto width = static_cast<std::int64_t>(made.bytes);
  if (offset == 0 && place.bytes == made.bytes) return name_of(place);
  if (offset % width == 0) return sentence("item ", offset / width, " of ", name_of(place));
  return sentence(width, " bytes at byte ", offset, " of ", name_of(place));
}

const char* cure(reach apart) {
  if (apart == reach::grid) return "No barrier orders different blocks: use an atomic, or a second kernel.";
  if (apart == reach::block) return "Put __syncthreads() between the two, or use an atomic.";
  return "The lanes of a warp need not run in step: put __syncthreads() or __syncwarp() between the two, or use an "
         "atomic.";
}

bool is_built_in(const void* address) {
  return std::ranges::any_of(
      std::array{&thread_index, &block_index, &block_size, &grid_size}, [&](const index3* variable) {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(variable) < sizeof(index3);
      });
}

}  // namespace

/// The region that the access lies in. Null if there is nothing more to check, and the thread may go on.
region* grid::locate(thread_state& thread, const access& made, site& where) {
  if (is_built_in(made.address)) return nullptr;
  region* place = region_near(made.address);
  const bool inside = place != nullptr && place->holds(made.address, made.bytes);
  if (inside && place->on_device && !place->freed) {
    if (place->kind == memory_kind::literal) return nullptr;
    if (place->kind == memory_kind::shared && place->shared_offset < 0) shared_.add(*place, blocks_);
    return where.last_region = place;
  }
  const auto fault = [&](finding_kind kind, const auto& rest) {
    find(kind, severity::fault, {where.line}, [&] { return sentence(who(thread), ' ', verb(made), ' ', rest()); });
  };
  if (!inside && is_literal(made.address)) {
    if (!made.writes()) return nullptr;
    fault(finding_kind::read_only_write, [] { return "a constant."; });
  } else if (place != nullptr && place->freed) {
    fault(finding_kind::out_of_bounds, [&] { return spot(made, *place) + ", which has been freed."; });
  } else if (place != nullptr && place->on_device) {
    fault(finding_kind::out_of_bounds, [&] {
      const char* advice = place == &dynamic_shared_region() ? ", as the launch's third argument gave it." : ".";
      return sentence(spot(made, *place), ", which has room for ", place->bytes / made.bytes, " items of ", made.bytes,
                      " bytes", advice);
    });
    // In the gap the access is harmless, and the rest of the launch may have more to show.
    if (place->offset_of(made.address) + place->gap + made.bytes <= place->bytes + 2 * place->gap &&
        made.bytes <= place->gap)
      return nullptr;
  } else if (stacks_.holds(made.address)) {
    fault(finding_kind::out_of_bounds,
          [] { return "local memory that is not its own. Threads can share only shared and global memory."; });
  } else if (reinterpret_cast<std::uintptr_t>(made.address) < 1 << 20) {
    fault(finding_kind::out_of_bounds, [] { return "through a null pointer."; });
  } else {
    fault(finding_kind::host_pointer, [&] {
      return sentence(place != nullptr ? place->name + ", a variable of the host's."
                                       : "host memory, or an address far outside any allocation.",
                      " Give a kernel pointers from cudaMalloc, and copy the data there.");
    });
  }
  abandon();
}

void grid::check(thread_state& thread, const access& made, call_site caller) {
  // A struct's copy announces its store, then its load, and only then makes both.
  if (pending_.thread != nullptr && made.writes()) settle_write();
  site& where = sites_.blame(caller);
  thread.budget -= steps_per_access;
  if (made.manner != strength::plain) {
    thread.waits_at = &where;
    suspend();
  }
  region* place = where.last_region;
  if (place == nullptr || !place->holds(made.address, made.bytes)) place = locate(thread, made, where);
  if (place == nullptr) return;

  if (counting_) lockstep_.record(thread, where, caller.frame, made, place->kind);
  if (place->kind == memory_kind::constant) {
    if (!made.writes()) return;
    stop(finding_kind::read_only_write, caller, [&] {
      return sentence(who(thread), ' ', verb(made), ' ', spot(made, *place),
                      ", which is in constant memory. Only the host can write that.");
    });
  }

  // In shared memory, volatile mostly stands for a belief that lanes run in step, so it excuses nothing there.
  const bool shared = place->kind == memory_kind::shared;
  const bool atomic = made.manner >= strength::atomic || (made.manner == strength::is_volatile && !shared);
  if (made.manner != strength::plain && made.kind != access_kind::store) note_poll(thread, made);
  if (atomic) ordering_.exchange(thread, made);
  if (made.writes() && !shared) {
    place->written_now = true;
    if (made.kind == access_kind::store) note_activity();
  }

  const std::size_t begin = place->offset_of(made.address);
  const std::size_t end = begin + made.bytes;
  const unsigned line = where.line->number < 1U << footprint::line_bits ? where.line->number : 0;
  conflict first_conflict;
  bool any_set = made.kind == access_kind::store || (!shared && place->written);
  for (std::size_t at = begin; at < end; at = (at | 3) + 1) {
    shadow_word& word =
        shared ? thread.block->shared_shadow[(place->shared_offset + at) / 4] : shadow_.at(*place, at / 4);
    const unsigned bytes = ((1U << std::min<std::size_t>(end - at, 4)) - 1) << at % 4 & 15;
    any_set |= (word.write.ever & bytes) != 0;
    const conflict found = ordering_.record(word, thread, bytes, made.writes(), atomic, line);
    if (found && !first_conflict) first_conflict = found;
  }

  if (!any_set) {
    // New global memory is often zeros on a GPU too, so many programs get away with it.
    find(finding_kind::uninitialized_read, shared ? severity::fault : severity::warning, {where.line}, [&] {
      return sentence(who(thread), ' ', verb(made), ' ', spot(made, *place),
                      shared
                          ? ", which no thread of the block has written yet. Write it first, and put a barrier between."
                          : ", which nothing has written. Here it is zero; on a GPU it may be anything. Fill it or "
                            "copy to it first.");
    });
  }
  if (!first_conflict) return;
  if (first_conflict.lacks_only_fence) {
    return report_race(thread, made, *place, where, first_conflict, severity::warning);
  }
  if (made.kind != access_kind::store || made.bytes > pending_.before.size()) {
    return report_race(thread, made, *place, where, first_conflict, severity::fault);
  }
  pending_ = {&thread, made, place, &where, first_conflict};
  std::memcpy(pending_.before.data(), made.address, made.bytes);
}

void grid::settle_write() {
  const thread_state& thread = *std::exchange(pending_.thread, nullptr);
  const bool same = !stopped_ && std::memcmp(pending_.before.data(), pending_.made.address, pending_.made.bytes) == 0;
  report_race(thread, pending_.made, *pending_.place, *pending_.where, pending_.with,
              same ? severity::warning : severity::fault);
}

void grid::report_race(const thread_state& thread, const access& made, const region& place, const site& where,
                       const conflict& with, severity level) {
  const line_record& other_line = sites_.lines()[with.earlier.line];
  const std::uint32_t other = ordering_.thread_of(with.earlier);
  const reach apart =
      with.thread_is_known ? ordering_.distance(thread.id, other) : static_cast<reach>(with.earlier.others);
  const auto message = [&] {
    const char* deed = !with.was_write ? " read" : with.earlier.atomic ? " updated" : " wrote";
    const std::string what = sentence(who(thread), ' ', verb(made), ' ', spot(made, place), ", which ",
                                      with.thread_is_known ? name_of_thread(other) : "other threads", deed, " on ",
                                      position_of(other_line, *where.line));
    if (with.lacks_only_fence) {
      return what +
             ". An atomic says that it is ready, but an old copy may be in this block's cache. Put __threadfence() "
             "after the atomic too.";
    }
    const char* harmless = "It writes the value that is there already, so no harm came of it.";
    return what + ", and nothing says which comes first. " + (level == severity::warning ? harmless : cure(apart));
  };
  find(finding_kind::race, level, {where.line, &other_line}, message, apart);
}

// The compiler fills a local that has no initialiser with 0xfe. The caller has seen that much; but some stores to the
// stack have no hook, so a short run of it may be data.
void grid::check_local_read(const thread_state& thread, const std::byte* address, call_site caller) {
  constexpr std::ptrdiff_t longest_unwatched_store = 16;
  const auto* frame = static_cast<const std::byte*>(caller.frame);
  if (address >= frame || stack_pool::stamp(thread.stack, address - thread.stack) == thread.stack_stamp) return;
  const std::byte* first = address;
  const std::byte* last = address;
  while (last - first <= longest_unwatched_store && last < frame && *last == std::byte{0xfe}) ++last;
  while (last - first <= longest_unwatched_store && first[-1] == std::byte{0xfe}) --first;
  const site& where = sites_.at(caller.return_address);
  if (last - first <= longest_unwatched_store || where.place.borrowed()) return;
  find(finding_kind::uninitialized_read, severity::fault, {where.line}, [&] {
    return sentence(who(thread),
                    " reads local memory that it never wrote. Each thread has its own copy of a local array; "
                    "one for the whole block must be __shared__.");
  });
}

}  // namespace lanewise::sim
