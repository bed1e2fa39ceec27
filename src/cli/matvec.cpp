#include <lanewise/matvec.hpp>

#include "cli/product_command.hpp"
#include "workloads/check_matvec.hpp"

namespace lanewise::cli {
namespace {

class matvec_command final : public product_command {
 public:
  matvec_command() : product_command("matvec", "Multiply a matrix by a vector", "a vector to multiply it by") {}

 private:
  matvec_options chosen() const { return flags_.with_rung(matvec_options{.transpose_a = options_.transpose_a}); }

  patterns::matmul::product_shape result_shape(const any_const_view& a, const any_const_view& x) const override {
    return patterns::matvec::shape_of_y(a, x, chosen());
  }

  shape shape_that_fits(shape extents) const override {
    if (extents.size() > 1) extents.erase(extents.end() - (options_.transpose_a ? 1 : 2));
    return extents;
  }

  void multiply(const context& ctx, const any_const_view& a, const any_const_view& x,
                const any_view& y) const override {
    matvec(ctx, a, x, y, chosen());
  }

  workloads::verdict judge(const any_const_view& a, const any_const_view& x, const any_const_view& y) const override {
    return workloads::check_matvec(a, x, {}, y, chosen());
  }
};

}  // namespace

std::unique_ptr<computing_command> make_matvec() { return std::make_unique<matvec_command>(); }

}  // namespace lanewise::cli
