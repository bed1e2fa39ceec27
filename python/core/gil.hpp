// Releasing the GIL in a way that survives the interpreter's exit.
#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace lanewise::python {

/// Before Python 3.14, a daemon thread that asks for the GIL during the exit is ended by unwinding its stack, and that
/// aborts the process if it meets a destructor. So such a thread sleeps instead, as it does in later versions.
class without_gil {
 public:
  without_gil() noexcept : state_(PyEval_SaveThread()) {}
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;

  ~without_gil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (const abi::__forced_unwind&) {
      sleep_for_ever();
    }
  }

  /// Calls `function` with the GIL.
  template <class Function>
  void meanwhile(const Function& function) const {
    try {
      PyEval_RestoreThread(state_);
      function();
    } catch (const abi::__forced_unwind&) {
      sleep_for_ever();
    } catch (...) {
      PyEval_SaveThread();
      throw;
    }
    PyEval_SaveThread();
  }

 private:
  [[noreturn]] static void sleep_for_ever() {
    while (true) pause();
  }

  PyThreadState* state_;
};

}  // namespace lanewise::python
