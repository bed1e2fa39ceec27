#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/job.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

class failures : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
    put("keys.txt", "3 1 2");
    put("old.npy", "old");
  }

  /// One line that has `wanted`, and no other trace.
  void expect_refusal(int status, const std::string& line, std::string_view wanted) {
    SCOPED_TRACE(line);
    const names before = listing();
    const outcome result = shell(line);
    EXPECT_EQ(result.status, status);
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(has(result.err, wanted));
    EXPECT_TRUE(result.err.starts_with("lanewise: ") && std::ranges::count(result.err, '\n') == 1) << result.err;
    EXPECT_EQ(contents("old.npy"), "old");
    EXPECT_EQ(listing(), before);
  }

  void expect_each(int status, std::initializer_list<std::pair<const char*, const char*>> cases) {
    for (const auto& [arguments, wanted] : cases) expect_refusal(status, command_line(arguments), wanted);
  }

  static std::string command_line(std::string_view arguments) {
    return fmt::format("lanewise {} -o old.npy --device {}", arguments, test_device());
  }
};

TEST_F(failures, bad_usage_gives_2) {
  expect_each(2, {{"partition keys.txt --partitions 0", "--partitions is '0'; give a whole number from 1 to 1048576"},
                  {"partition keys.txt --partitions 1048577", "--partitions"},
                  {"partition keys.txt --partitions 2.5", "--partitions"},
                  {"partition keys.txt", "--partitions is missing"},
                  {"partition keys.txt --partitions 2 --start-bit 64", "--start-bit"},
                  {"partition keys.txt --partitions 2 --values keys.txt", "--values-out"},
                  {"partition keys.txt --partitions 2 --offsets ./old.npy", "the same file"},
                  {"partition keys.txt --partitions 2 --offsets ''", "--offsets is empty"},
                  {"partition missing.txt --partitions 2 --offsets a.svg", "names no format"},
                  {"partition - --partitions 2 --values - --values-out a.npy", "stdin is named twice"},
                  {"histogram keys.txt --bins 0", "--bins"},
                  {"histogram keys.txt --range 2 1", "low end first"},
                  {"histogram keys.txt --range 0 inf", "finite"},
                  {"histogram keys.txt --edges keys.txt --bins 2", "--edges"},
                  {"histogram keys.txt --letters --bins 10", "without letters"},
                  {"scan keys.txt --op argmax", "choose from sum, min, max"},
                  {"reduce keys.txt --random 5", "give one of them"},
                  {"reduce --random 4x", "--random"},
                  {"reduce --random 2^64", "--random"},
                  {"reduce --dtype f128", "--dtype"},
                  {"reduce --dtype f16", "--dtype is f16, which this command does not take"},
                  {"sort --dtype bfloat16", "--dtype is bf16, which this command does not take"},
                  {"scan keys.txt --out-dtype half", "--out-dtype is f16"},
                  {"reduce --variant nothing", "tuned"},
                  {"reduce --block-size 64", "--block-size"},
                  {"reduce --repeat 0", "--repeat"},
                  {"reduce --nothing", "--nothing"},
                  {"reduce keys.txt extra.txt", "extra.txt"},
                  {"nothing", "no command 'nothing'"}});
  expect_refusal(2, "lanewise reduce --device tpu", "unknown device");
  expect_refusal(2, "lanewise reduce --json -o -", "share stdout");
  expect_refusal(2, "lanewise list nothing", "reduce");
  expect_refusal(2, "lanewise info", "missing");
}

TEST_F(failures, bad_data_gives_1) {
  put("cut.npy", npy_start("<u4", "(100,)") + "1234");
  put("complex.npy", npy_start("<c8", "(0,)"));
  put("bytes.npy", npy_start("|u1", "(2,)") + "ab");
  put("empty.txt", "");
  put("odd.txt", "1\ninf\n");
  expect_each(1, {{"partition cut.npy --partitions 4", "cut.npy: is truncated"},
                  {"partition complex.npy --partitions 4", "complex"},
                  {"partition bytes.npy --partitions 4 --start-bit 8", "--start-bit is 8, but u8 keys have 8 bits"},
                  {"partition keys.txt --partitions 4 --values odd.txt --values-out a.npy", "2 values for 3 keys"},
                  {"partition missing.txt --partitions 4 --offsets no/a.npy", "no/a.npy: cannot be written"},
                  {"reduce missing.txt", "missing.txt: cannot be read"},
                  {"reduce $'new\\nline'", "new?line"},
                  {"reduce .", "directory"},
                  {"reduce empty.txt --op min", "no min"},
                  {"reduce odd.txt --dtype u8", "odd.txt:2: 'inf' does not fit u8"},
                  {"reduce bytes.npy --dtype f32", "holds u8"},
                  {"reduce keys.txt --axis 1", "--axis is 1"},
                  {"scan odd.txt --out-dtype i32", "--out-dtype is i32"},
                  {"scan --random 2^50", "--random: out of memory"},
                  {"scan --random 2^40x2^40", "past the limit"},
                  {"reduce --random 0x2^50 --axis 0", "out of memory"},
                  {"histogram odd.txt", "--range LO HI"},
                  {"histogram keys.txt --edges keys.txt", "keys.txt: edge 1 is 1, after 3"},
                  {"histogram keys.txt --weights odd.txt", "one weight for each"}});
  expect_refusal(1, "cat cut.npy | " + command_line("scan -"), "stdin: is truncated");
  expect_refusal(1, "cat cut.npy | lanewise info -", "stdin: is truncated");
  expect_refusal(1, "lanewise reduce --device cuda:99", "GPU");
}

TEST_F(failures, sort_refuses_flags_that_disagree) {
  expect_each(2, {{"sort keys.txt --axis 0 --segments keys.txt", "give one"},
                  {"sort keys.txt --start-bit 4 --end-bit 4", "leaves no bit"},
                  {"sort keys.txt --end-bit 65", "--end-bit"},
                  {"sort keys.txt --values-out a.npy", "--values"},
                  {"sort keys.txt --values-column 1", "needs --values"},
                  {"sort keys.txt --segments-column 1", "needs --segments"},
                  {"sort keys.txt --indices old.npy", "the same file"},
                  {"sort - --segments -", "stdin is named twice"}});
}

TEST_F(failures, sort_refuses_what_does_not_suit_the_keys) {
  put("wide.txt", "1 2 3\n4 5 6\n");
  put("tall.txt", "1 2\n3 4\n5 6\n");
  expect_each(1, {{"sort keys.txt --dtype u8 --start-bit 8", "--start-bit is 8, but u8 keys have 8 bits"},
                  {"sort keys.txt --dtype u8 --end-bit 9", "--end-bit is 9, but u8 keys have 8 bits"},
                  {"sort keys.txt --dtype f32 --end-bit 16", "leave out --end-bit"},
                  {"sort keys.txt --out-dtype i32", "sort keeps the type of its input, i64"},
                  {"sort keys.txt --axis 1", "--axis is 1"},
                  {"sort keys.txt --values wide.txt --values-out a.npy", "6 values for 3 keys"},
                  {"sort wide.txt --axis 0 --values tall.txt --values-out a.npy", "tall.txt: has shape (3, 2)"},
                  {"sort keys.txt --indices no/a.npy", "no/a.npy: cannot be written"}});
}

TEST_F(failures, sort_validates_its_segments) {
  const std::pair<std::string, const char*> cases[] = {{"1 3", "offsets: offset 0 is 1"},
                                                       {"0 2 1 3", "offsets: offset 2 is 1, after 2"},
                                                       {"0 4 3", "offsets: offset 2 is 3, after 4"},
                                                       {"0 2", "offsets: the last offset is 2; it must be the size, 3"},
                                                       {"0", "the last offset is 0"},
                                                       {"0\n1.5\n3\n", "offsets:2: '1.5'"},
                                                       {"0 1\n2 3\n", "offsets: has shape (2, 2)"},
                                                       {"", "offsets: has shape (0,)"},
                                                       {npy_start("<f4", "(1,)") + "1234", "offsets: holds f32"}};
  for (const auto& [offsets, wanted] : cases) {
    put("offsets", offsets);
    expect_refusal(1, command_line("sort keys.txt --segments offsets --indices a.npy"), wanted);
  }
}

TEST_F(failures, one_failed_write_leaves_every_file) {
  // The keys fit the limit on file size, and the offsets and the indices do not.
  expect_refusal(1, "ulimit -f 4096; " + command_line("partition keys.txt --partitions 2^20 --offsets a.npy"),
                 "a.npy: cannot be written");
  expect_refusal(1, "ulimit -f 4096; " + command_line("sort --random 2^20 --dtype u8 --indices a.npy"),
                 "a.npy: cannot be written");
}

TEST_F(failures, a_failed_write_to_stdout_is_an_error) {
  for (const char* line : {"lanewise reduce > /dev/full", "lanewise scan -o - > /dev/full", "lanewise list > /dev/full",
                           "lanewise --help > /dev/full", "lanewise scan --json -o old.npy >&-"}) {
    expect_refusal(1, line, "stdout: cannot be written");
  }
}

// No input makes a correct variant fail its check, so this takes a command's steps with a verdict of its own.
TEST_F(failures, a_failed_check_writes_nothing) {
  cli::common_flags flags;
  flags.device.kind = device_kind::cpu;
  flags.output = path("old.npy");
  flags.check = true;
  try {
    cli::job work("scan", flags);
    io::output_file* file = work.claim_output("-o", flags.output);
    work.save(file, work.read_input());
    work.check([] { return workloads::verdict{false, 2, "out[3] is wrong"}; });
    work.finish([](cli::json& /*report*/) {}, [] { return ""; });
    ADD_FAILURE() << "the job finished";
  } catch (const error& failure) {
    EXPECT_TRUE(has(failure.what(), "check failed: out[3] is wrong; worst error 2"));
  }
  EXPECT_EQ(contents("old.npy"), "old");
  EXPECT_EQ(listing(), (names{"keys.txt", "old.npy"}));
}

TEST_F(failures, a_signal_leaves_no_temporary) {
  // No one reads this pipe, so the command waits with the keys in their temporary.
  ASSERT_EQ(mkfifo(path("pipe.npy").c_str(), 0600), 0);
  const names before = listing();
  const auto keys_written = [&] {
    return std::ranges::any_of(
        listing(), [&](const std::string& name) { return !before.contains(name) && !contents(name).empty(); });
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    const pid_t child = start("exec " + command_line("partition keys.txt --partitions 2 --offsets pipe.npy"));
    for (int tries = 0; tries < 6000 && !keys_written(); ++tries) usleep(10'000);
    EXPECT_TRUE(keys_written());
    kill(child, signal);
    EXPECT_EQ(wait_for(child).status, 128 + signal);
    EXPECT_EQ(listing(), before);
    EXPECT_EQ(contents("old.npy"), "old");
  }
}

}  // namespace
}  // namespace lanewise::tests
