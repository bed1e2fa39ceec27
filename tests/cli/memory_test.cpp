// Without --check, the command holds its input, its output, the pattern's scratch and a constant.
#include <lanewise/partition.hpp>
#include <lanewise/sort.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
constexpr std::int64_t items = 32 * mebibyte;

class host_memory : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer holds memory of its own";
#endif
  }

  /// Zeros that this process never holds: a child's peak starts from what its parent had.
  void make_input(std::string_view type, bool fortran) {
    const std::string start = npy_start(type, "(4096, 8192)", fortran);
    std::filesystem::resize_file(put("a.npy", start), start.size() + items * (type[2] - '0'));
  }

  /// The constant is what the command needs for one item, and 24 MiB: less than a copy of any array here.
  void expect_peak(const std::string& arguments, std::int64_t bytes, const char* before = "") {
    SCOPED_TRACE(arguments);
    const std::int64_t constant = run("scan --random 1").peak_bytes + 24 * mebibyte;
    const outcome result = shell(fmt::format("{} lanewise {} --device {}", before, arguments, test_device()));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_LE(result.peak_bytes, bytes + constant);
    EXPECT_GE(result.peak_bytes, 4 * items);  // The measure is real.
  }
};

TEST_F(host_memory, reading_converts_in_place) {
  for (const char* type : {"<u4", ">u4", ">f2"}) {
    for (const bool fortran : {false, true}) {
      SCOPED_TRACE(fmt::format("{}, Fortran order {}", type, fortran));
      make_input(type, fortran);
      expect_peak("reduce a.npy", 4 * items);
    }
  }
}

TEST_F(host_memory, pipes_and_gzip_are_not_gathered_first) {
  make_input("<u4", false);
  expect_peak("reduce -", 4 * items, "cat a.npy |");
  expect_peak("reduce -", 4 * items, "gzip -1 < a.npy |");
}

TEST_F(host_memory, commands_hold_input_output_and_scratch) {
  make_input("<u4", false);
  expect_peak("histogram a.npy --bins 256 -o b.npy", 4 * items);
  expect_peak("scan a.npy --repeat 1 -o b.npy", 4 * items + 8 * items);

  const context cpu = context::cpu();
  array keys(cpu, dtype::u32, {items}), moved(cpu, dtype::u32, {items}), offsets(cpu, dtype::i64, {1025});
  const auto scratch = static_cast<std::int64_t>(
      partition_workspace_bytes(cpu, keys.view(), moved.view(), offsets.view(), {.partitions = 1024}));
  expect_peak("partition a.npy --partitions 1024 -o c.npy --offsets d.npy", 4 * items + 4 * items + scratch);
  const auto sort_scratch = static_cast<std::int64_t>(sort_workspace_bytes(cpu, keys.view(), moved.view()));
  expect_peak("sort a.npy -o c.npy", 4 * items + 4 * items + sort_scratch);
}

}  // namespace
}  // namespace lanewise::tests
