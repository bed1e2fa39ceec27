#include <nlohmann/json.hpp>

#include "../io/image_files.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class grayscale_command : public in_shell {
 protected:
  /// The grey PNG, spelled out, and then what went to stderr.
  std::string converted(const png_file& file, const std::string& flags = "") {
    put("a.png", file.bytes());
    const outcome result = run("grayscale a.png -o a.png --check " + flags);
    EXPECT_EQ(result.status, 0) << result.err;
    return loaded("a.png") + '\n' + result.err;
  }

  const png_file primaries{3, 1, rgb, {255, 0, 0, 0, 255, 0, 0, 0, 255}};
};

TEST_F(grayscale_command, states_its_weights_and_takes_others) {
  const std::string usual = converted(primaries);
  EXPECT_TRUE(has(usual, "u8 (1, 3): 76 150 29\n"));
  EXPECT_TRUE(has(usual, "grey = 0.299 R + 0.587 G + 0.114 B (ITU-R BT.601)"));
  EXPECT_TRUE(has(converted(primaries, "--weights bt709"), ": 54 182 18\n"));
  EXPECT_TRUE(has(converted(primaries, "--weights mean"), ": 85 85 85\n"));
  EXPECT_TRUE(has(converted(primaries, "--weights 0.21,0.72,0.07"), ": 54 184 18\n"));
  const std::string clipped = converted(primaries, "--weights -1,0.2,2");
  for (const char* part : {": 0 51 255\n", "add up to 1.2, not 1", "2 values were clipped to 0..255"})
    EXPECT_TRUE(has(clipped, part));
}

TEST_F(grayscale_command, keeps_depth_and_alpha) {
  const png_file deep{1, 1, rgba, {65535, 0, 0, 1234}, 16};
  EXPECT_TRUE(has(converted(deep), "u16 (1, 1, 2): 19595 1234\n"));
  EXPECT_TRUE(has(converted(deep, "--drop-alpha"), "u16 (1, 1): 19595\n"));
  EXPECT_TRUE(has(converted({1, 1, rgb, {1, 2, 3}, 8, profile_chunk("RGB ")}), "profile is not for grey pixels"));
}

TEST_F(grayscale_command, lets_a_grey_image_pass) {
  const std::string plain = converted({3, 2, grey, {1, 2, 3, 4, 5, 6}}, "--weights 1,1,1");
  for (const char* part : {"u8 (2, 3): 1 2 3 4 5 6\n", "grey already"}) EXPECT_TRUE(has(plain, part));
  EXPECT_TRUE(has(converted({2, 1, grey_alpha, {1, 2, 300, 4}, 16}), "u16 (1, 2, 2): 1 2 300 4\n"));
  EXPECT_TRUE(json::parse(output_of("grayscale a.png --json"))["weights"].is_null());
}

TEST_F(grayscale_command, gives_floats_where_the_output_is_no_image) {
  put("a.png", primaries.bytes());
  output_of("grayscale a.png --weights 0.5,2,0 -o a.npy");
  EXPECT_EQ(loaded("a.npy"), "f32 (1, 3): 127.5 510.0 0.0");
  const json report = json::parse(output_of("grayscale a.png --weights 0.5,2,0 --out-dtype u8 --json --repeat 2"));
  EXPECT_EQ(report["values"], json({128, 255, 0}));
  EXPECT_EQ(report["clipped"], 1);
  EXPECT_EQ(report["weights"], json({0.5, 2, 0}));
  EXPECT_EQ(output_of("grayscale - --weights 1,10,100", "1 2 3\n4 5 6"), "321.0 654.0\n");
}

TEST_F(grayscale_command, says_what_it_cannot_do) {
  for (const char* flags : {"--weights 1,2", "--weights 1,2,x", "--weights 1,,2", "--weights 1,2,inf", "--weights red",
                            "--out-dtype i32", "--out-dtype f32 -o a.png"})
    EXPECT_EQ(run(std::string("grayscale ") + flags).status, 2) << flags;
  EXPECT_TRUE(has(run("grayscale --random 3x8x8").err, "shape (3, 8, 8); its last axis must hold red"));
  EXPECT_TRUE(has(run("grayscale --random 2x8x8x3 -o a.png").err, "cannot hold shape (2, 8, 8)"));
}

}  // namespace
}  // namespace lanewise::tests
