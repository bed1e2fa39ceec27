// Every failure is one of these exceptions. A message names the operation, the argument, its value and the fix.
#pragma once

#include <stdexcept>

namespace lanewise {

class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument has the wrong value, shape or address.
class value_error : public error {
 public:
  using error::error;
};

/// An array has an item type that the operation does not take.
class type_error : public error {
 public:
  using error::error;
};

/// The call is valid, but the variant that it names declines it.
class unsupported_error : public error {
 public:
  using error::error;
};

/// An allocation failed. Nothing was enqueued, and the context stays usable.
class memory_error : public error {
 public:
  using error::error;
};

/// The device is missing, its driver reported a failure, or the simulator found a fault.
class device_error : public error {
 public:
  using error::error;
};

}  // namespace lanewise
