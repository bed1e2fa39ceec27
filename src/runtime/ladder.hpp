// A pattern's table of variants, and the choice among them. The build writes each table from the pattern's line in
// src/patterns/CMakeLists.txt, with the rungs of the back ends that are built.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/variants.hpp>

#include <span>
#include <string_view>
#include <vector>

#include "runtime/variant.hpp"

namespace lanewise::patterns {

template <class Problem>
struct rung {
  device_kind device;
  const variant<Problem>* record;
};

template <class Problem>
using ladder = std::span<const rung<Problem>>;

struct catalog_entry {
  std::string_view name;
  std::vector<variant_info> (*describe)();
};

std::span<const catalog_entry> catalog();

template <class Problem>
variant_info describe(const rung<Problem>& entry) {
  const variant<Problem>& record = *entry.record;
  return {record.name, entry.device, record.idea, record.improves_on, record.takes_block_size, record.takes_tile};
}

template <class Problem>
std::vector<variant_info> describe(ladder<Problem> rungs) {
  std::vector<variant_info> described;
  for (const rung<Problem>& entry : rungs) described.push_back(describe(entry));
  return described;
}

[[noreturn]] void throw_unknown_variant(const char* operation, std::string_view name, device_kind device,
                                        const std::vector<variant_info>& known);
[[noreturn]] void throw_declined(const char* operation, std::string_view name, const rung_options& options,
                                 const char* reason);
void check_rung_options(const char* operation, const variant_info& chosen, const rung_options& options);

/// A checked problem with the variant that will solve it.
template <class Problem>
class plan {
 public:
  plan(const context& ctx, const char* operation, ladder<Problem> rungs, std::string_view name, const Problem& problem)
      : context_(ctx), operation_(operation), problem_(problem) {
    if (name.empty()) name = "tuned";
    for (const rung<Problem>& entry : rungs) {
      if (entry.device != ctx.device().kind || entry.record->name != name) continue;
      check_rung_options(operation, describe(entry), problem.rung);
      record_ = entry.record;
    }
    if (record_ == nullptr) throw_unknown_variant(operation, name, ctx.device().kind, describe(rungs));
    if (record_->declines == nullptr) return;
    if (const char* reason = record_->declines(call(ctx.backend()).limits(), problem)) {
      throw_declined(operation, name, problem.rung, reason);
    }
  }

  /// For a pattern that has work of its own around the variant's, and so calls `detail::execute` itself.
  void run(call& within, const Problem& problem) const { record_->run(within, problem); }

  void prepare() const {
    if (record_->prepare != nullptr) record_->prepare(context_, problem_);
  }

  std::size_t workspace_bytes() const {
    return detail::workspace_bytes(context_, [this](call& run) { record_->run(run, problem_); });
  }

  void execute(const view<std::byte>& workspace) const {
    detail::execute(context_, operation_, workspace, [this](call& run) { record_->run(run, problem_); });
  }

 private:
  const context& context_;
  const char* operation_;
  Problem problem_;
  const variant<Problem>* record_ = nullptr;
};

}  // namespace lanewise::patterns
