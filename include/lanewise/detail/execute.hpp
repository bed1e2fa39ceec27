// Runs a variant on a context: sizes its scratch, finds the memory, then runs it for real.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/call.hpp>
#include <lanewise/view.hpp>

#include <cstddef>

namespace lanewise::detail {

/// Borrows a callable that takes a `call&`. Unlike std::function it never allocates.
class call_body {
 public:
  template <class Function>
  call_body(const Function& function)
      : function_(&function),
        invoke_([](const void* self, call& run) { (*static_cast<const Function*>(self))(run); }) {}

  void operator()(call& run) const { invoke_(function_, run); }

 private:
  const void* function_;
  void (*invoke_)(const void*, call&);
};

/// The bytes that `body` needs in a workspace at any address.
std::size_t workspace_bytes(const context& ctx, call_body body);

/// Scratch comes from `workspace` if that has an address, and otherwise from the context.
void execute(const context& ctx, const char* operation, const view<std::byte>& workspace, call_body body);

}  // namespace lanewise::detail
