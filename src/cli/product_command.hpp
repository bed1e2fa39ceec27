// What the matmul and matvec commands share: two inputs, the type that they are multiplied in, and the result.
#pragma once

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/second_input.hpp"
#include "patterns/matmul/checks.hpp"

namespace lanewise::cli {

class product_command : public computing_command {
 public:
  /// `second` names the second input, as in "a vector to multiply it by".
  product_command(std::string_view word, std::string_view one_line, const char* second);

  void declare(options& arguments) override;
  void run() override;

 protected:
  /// Throws unless the two have a product.
  virtual patterns::matmul::product_shape result_shape(const any_const_view& a, const any_const_view& b) const = 0;

  /// For a generated second input.
  virtual shape shape_that_fits(shape first) const = 0;

  virtual void multiply(const context& ctx, const any_const_view& a, const any_const_view& b,
                        const any_view& c) const = 0;
  virtual workloads::verdict judge(const any_const_view& a, const any_const_view& b, const any_const_view& c) const = 0;

  matmul_options options_;

 private:
  void settle_flags();
  two_arrays generate_both(job& work);
  bool variant_takes(const job& work, dtype type) const;
  void make_floats(job& work, two_arrays& in) const;
  dtype result_type(dtype operands, bool of_integers) const;

  const char* second_words_;
  second_input second_;
  std::optional<shape> second_shape_;
};

}  // namespace lanewise::cli
