#include <lanewise/detail/map_checks.hpp>
#include <lanewise/map.hpp>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/second_input.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "workloads/check_map.hpp"

namespace lanewise::cli {
namespace {

class map_command final : public computing_command {
 public:
  map_command()
      : computing_command("map", "Add or multiply two arrays, item by item",
                          "multiply --random 3x4 --dtype f16 --check") {
    flags_.reading.narrow_floats = true;
  }

  void declare(options& arguments) override {
    arguments.text("operation", "add|multiply", "Shapes are broadcast as in NumPy, and integers wrap", operation_);
    flags_.declare(arguments);
    second_.declare(arguments, "The second input; it is generated if the first is");
  }

  void run() override {
    const bool multiplies = settle_operation();
    second_.settle(flags_, "a second input");
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output);

    const two_arrays in = flags_.input.empty() ? generate_both(work) : second_.read(work, flags_);
    check_keeps_type(name, in.a.type(), flags_.out_type);
    const shape extents = result_shape(in);
    const any_const_view a = work.input_view(in.a);
    const any_const_view b = work.input_view(in.b);
    array result(context::cpu(), in.a.type(), extents);
    const any_view out = work.output_view(result);

    const map_options chosen = flags_.with_rung(map_options{});
    work.compute([&] { (multiplies ? multiply : add)(work.device(), a, b, out, chosen); });
    work.check([&] { return workloads::check_map(multiplies, in.a.view(), in.b.view(), result.view()); });

    work.save(file, result);
    const auto describe = [&](json& report) {
      report.set("op", operation_);
      describe_array(report, result);
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  /// Whether it multiplies. With no words at all it adds, as other commands run with none.
  bool settle_operation() const {
    if (operation_ == "add" || operation_ == "multiply") return operation_ == "multiply";
    throw usage_error("the operation is {}; put add or multiply before the files", io::in_quotes(operation_));
  }

  /// The second has the next seed.
  two_arrays generate_both(job& work) const {
    array a = work.read_input();
    array b = workloads::generate(a.type(), a.extents(), flags_.spread.value_or(workloads::distribution::uniform),
                                  static_cast<std::uint64_t>(flags_.seed.value_or(1)) + 1);
    return {std::move(a), std::move(b)};
  }

  shape result_shape(const two_arrays& in) const {
    return detail::broadcast_extents(operation_.c_str(), {flags_.input.c_str(), in.a.view()},
                                     {second_.path.c_str(), in.b.view()});
  }

  std::string operation_ = "add";
  second_input second_;
};

}  // namespace

std::unique_ptr<computing_command> make_map() { return std::make_unique<map_command>(); }

}  // namespace lanewise::cli
