// The cases of 'lanewise bench'.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bench/measure.hpp"
#include "operand.hpp"
#include "runtime/backend.hpp"

namespace lanewise::python {
namespace {

using bench::result;

struct measured {
  std::vector<result> rows;
  std::vector<std::string> remarks;
};

void run_cases(const context& ctx, const std::vector<const bench::benchmark*>& cases, bool ladder,
               const without_gil& unlocked, measured& results) {
  const auto finished = [&](const result& row) {
    results.rows.push_back(row);
    unlocked.meanwhile([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();  // A sweep takes minutes, so Ctrl-C must end it.
    });
  };
  bench::runner runner(ctx, {finished, [&](const std::string& line) { results.remarks.push_back(line); }});
  for (const bench::benchmark* each : cases) {
    if (each->device == ctx.device().kind) runner.run(*each, ladder);
  }
}

measured run_bench(const std::vector<std::string>& prefixes, std::optional<place> where, bool sweep, bool ladder) {
  const without_gil unlocked;
  const context chosen = where ? context(*lease(*where)) : context::best();
  using bench::selection;
  const selection wanted = sweep ? selection::sweep : ladder ? selection::ladder : selection::main;
  const auto cases = bench::select_cases(prefixes, chosen.device().kind, wanted);
  measured results;
  if (chosen.device().kind == device_kind::cuda) {
    // A context of its own, whose scratch goes with it. The timer makes its GPU current, and leaving puts back the
    // caller's.
    const context gpu = context::cuda(chosen.device().index);
    const detail::entered scope(gpu.backend(), "bench");
    run_cases(gpu, cases, ladder, unlocked, results);
  }
  run_cases(context::cpu(), cases, ladder, unlocked, results);
  return results;
}

}  // namespace

void bind_bench(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<result>(module, "BenchRow")
      .def_ro("case", &result::name)
      .def_ro("variant", &result::variant)
      .def_ro("device", &result::device)
      .def_prop_ro("right", &result::right)
      .def_ro("fault", &result::fault)
      .def_ro("ms", &result::ms)
      .def_ro("bytes", &result::bytes)
      .def_ro("operations", &result::operations)
      .def_ro("baseline", &result::baseline)
      .def_ro("baseline_ms", &result::baseline_ms);
  nb::class_<measured>(module, "BenchRun").def_ro("rows", &measured::rows).def_ro("remarks", &measured::remarks);

  module.def("set_baseline_folder", [](const std::string& folder) { bench::baseline_folder() = folder; });
  module.def("bench", run_bench, "prefixes"_a, "place"_a.none(), "sweep"_a, "ladder"_a);
}

}  // namespace lanewise::python
