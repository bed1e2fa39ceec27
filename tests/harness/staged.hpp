// A trial's arrays on a device: poisoned outputs, guard bands around everything, and host copies to judge it by.
#pragma once

#include <memory>

#include "harness/trial.hpp"

namespace lanewise::tests {

class staged {
 public:
  /// Finds memory for the operands, and leaves it as it is.
  staged(trial description, const context& ctx, std::string_view variant);

  /// Draws the inputs, and poisons all the rest.
  void load(std::uint64_t seed);

  /// Puts back what `load` put there.
  void reload();

  void call() const { job.call(site); }
  std::size_t workspace_bytes() const { return job.workspace_bytes(site); }

  /// Waits, and returns what is wrong with the outputs, or with any byte that is not an output; or else nothing.
  std::string fault();

  /// `load`, `call` and `fault`.
  std::string run(std::uint64_t seed);

  /// Waits, and returns the first byte that is not as `load` left it, outputs included; or else nothing.
  std::string any_change();

  /// Waits, and returns the outputs' items.
  std::string output_bytes();

  const trial job;
  call_site site;  ///< A test may change the context and the workspace.

 private:
  /// The memory of one operand, in bytes from the start of its front guard.
  struct region {
    std::int64_t first_item;
    std::int64_t origin;  ///< Past `first_item` where strides are negative.
    std::int64_t items_end;
    std::int64_t size;
    std::shared_ptr<std::byte> device{};
    std::shared_ptr<std::byte> before{};
    std::shared_ptr<std::byte> after{};
  };

  std::size_t owner_of(std::size_t index) const;
  any_view view_in(std::size_t index, std::shared_ptr<std::byte> region::* image) const;
  void download();
  std::string change_in(std::size_t index, std::int64_t begin, std::int64_t end) const;
  std::string stray_write();

  std::vector<region> regions_;
};

}  // namespace lanewise::tests
