#include "cli/product_command.hpp"

#include "cli/summary.hpp"
#include "io/words.hpp"
#include "runtime/narrow.hpp"

namespace lanewise::cli {

product_command::product_command(std::string_view word, std::string_view one_line, const char* second)
    : computing_command(word, one_line, "--random 3x4 --check"), second_words_(second) {
  flags_.reading.narrow_floats = true;
}

void product_command::declare(options& arguments) {
  arguments.flag("--transpose-a", "Multiply by the transpose of the first input", options_.transpose_a);
  arguments.add(
      "--second-random", "SHAPE", "Of a generated second input (default: one that fits)", 1,
      [this](const options::words& given) { second_shape_ = options::parse_shape("--second-random", given[0]); });
  flags_.declare(arguments);
  second_.declare(arguments, "The second input; it is generated if the first is");
}

void product_command::run() {
  settle_flags();
  job work(name, flags_);
  io::output_file* file = work.claim_output("-o", flags_.output);

  two_arrays in = flags_.input.empty() ? generate_both(work) : second_.read(work, flags_);
  const auto wanted = result_shape(in.a.view(), in.b.view());
  if (in.a.view().rank() == 1 && in.b.view().rank() == 1) {
    work.note("both inputs are vectors, so this is their dot product; text with one row or one column is read as one");
  }
  const bool of_integers = !detail::is_any_float(in.a.type());
  if (of_integers) make_floats(work, in);
  if (options_.precision != precision::full && in.a.type() != dtype::f32) {
    work.note(fmt::format("--precision changes nothing: it is for f32, and the inputs are {}", name_of(in.a.type())));
  }
  const any_const_view a = work.input_view(in.a);
  const any_const_view b = work.input_view(in.b);
  array product(context::cpu(), result_type(in.a.type(), of_integers),
                {wanted.extents().begin(), wanted.extents().end()});
  const any_view c = work.output_view(product);

  work.compute([&] { multiply(work.device(), a, b, c); });
  work.check([&] { return judge(in.a.view(), in.b.view(), product.view()); });

  work.save(file, product);
  const auto describe = [&](json& report) {
    report.set("precision", name_of(options_.precision));
    report.set("second_shape", in.b.extents());
    describe_array(report, product);
  };
  work.finish(describe, [&] { return array_summary(product); });
}

void product_command::settle_flags() {
  second_.settle(flags_, second_words_);
  if (!flags_.input.empty() && second_shape_) {
    throw usage_error("--second-random is for generated input, but files are given; leave it out");
  }
}

/// The second has the next seed, and by default is no larger than the first.
two_arrays product_command::generate_both(job& work) {
  if (!flags_.reading.type) flags_.reading.type = variant_takes(work, dtype::f32) ? dtype::f32 : dtype::f16;
  const shape first = flags_.random.value_or(shape{64, 64});
  const shape extents = second_shape_.value_or(shape_that_fits(first));
  const auto of_shape = [&](const shape& sides) { return any_const_view(nullptr, *flags_.reading.type, sides); };
  result_shape(of_shape(first), of_shape(extents));  // A mismatch is refused before anything is made.
  array a = work.read_input(first);
  array b = workloads::generate(a.type(), extents, flags_.spread.value_or(workloads::distribution::uniform),
                                static_cast<std::uint64_t>(flags_.seed.value_or(1)) + 1);
  work.note(fmt::format("the inputs are generated: {} and {}, of {}", io::shape_text(a.extents()),
                        io::shape_text(extents), name_of(a.type())));
  return {std::move(a), std::move(b)};
}

bool product_command::variant_takes(const job& work, dtype type) const try {
  const any_view nothing(nullptr, type, shape{0, 0});
  const any_view second(nullptr, type, shape_that_fits({0, 0}));
  multiply(work.device(), nothing, second, second);
  return true;
} catch (const unsupported_error&) {
  return false;
}

/// Text of whole numbers is read as integers. They become the widest float that suits the flags and the variant.
void product_command::make_floats(job& work, two_arrays& in) const {
  const dtype stored = in.a.type();
  const dtype first = flags_.out_type.value_or(options_.precision == precision::full ? dtype::f64 : dtype::f32);
  dtype type = detail::is_any_float(first) ? first : dtype::f64;
  for (const dtype next : {type, dtype::f32, dtype::f16}) {
    if (!variant_takes(work, next)) continue;
    type = next;
    break;
  }
  if (!convert_exactly(in.a, type) || !convert_exactly(in.b, type)) {
    throw type_error(
        fmt::format("the inputs hold {}, and {} would round some items; save them as floats, or give "
                    "text a --dtype",
                    name_of(stored), name_of(type)));
  }
  work.note(fmt::format("the inputs hold {}, and are multiplied as {}", name_of(stored), name_of(type)));
}

dtype product_command::result_type(dtype operands, bool of_integers) const {
  const bool narrow = detail::is_narrow_float(operands);
  const dtype type = flags_.out_type.value_or(narrow && of_integers ? dtype::f32 : operands);
  if (type == operands || (narrow && type == dtype::f32)) return type;
  throw type_error(fmt::format("--out-dtype is {}, which a product of {} cannot be; give {}{}", name_of(type),
                               name_of(operands), name_of(operands), narrow ? " or f32" : ""));
}

}  // namespace lanewise::cli
