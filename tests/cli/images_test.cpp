// Images as the input and the output of the commands that are not about images.
#include <nlohmann/json.hpp>

#include "../io/image_files.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class images : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
    put("rgb.png", png_file{2, 2, rgb, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 255}}.bytes());
  }

  json report_of(const std::string& arguments) { return json::parse(output_of(arguments + " --json")); }
  json info_of(const std::string& name) { return json::parse(shell("lanewise info --json " + name).out); }
};

TEST_F(images, the_samples_give_the_known_values) {
  const std::filesystem::path data = data_folder();
  if (data.empty()) GTEST_SKIP() << "no sample data; set LANEWISE_DATA";
  const json files = json::parse(std::ifstream(data / "expected.json")).at("images");
  ASSERT_FALSE(files.empty());
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    std::filesystem::remove(path("a"));
    std::filesystem::create_symlink(data / name, path("a"));
    const json info = info_of("a");
    EXPECT_EQ(info["shape"], expected["shape"]);
    EXPECT_EQ(info["dtype"], expected["dtype"] == "uint8" ? "u8" : "u16");
    EXPECT_EQ(info["channels"], expected["mode"].get<std::string>().size());

    const double tolerance = info["format"] == "jpeg" ? 1e-4 : 0;  // Decoders may round differently.
    const auto expect_sum = [&](double found, double wanted) { EXPECT_NEAR(found, wanted, wanted * tolerance); };
    expect_sum(report_of("reduce a")["value"], expected["pixel_sum"]);
    output_of("reduce a --axis 0 -o columns.npy");
    const json sums = report_of("reduce columns.npy --axis 0")["values"];
    ASSERT_EQ(sums.size(), expected["channel_sums"].size());
    for (std::size_t channel = 0; channel < sums.size(); ++channel)
      expect_sum(sums[channel], expected["channel_sums"][channel]);

    if (expected.contains("hist_8_bins_0_256")) {
      EXPECT_EQ(report_of("histogram a --bins 8 --range 0 256")["counts"], expected["hist_8_bins_0_256"]);
    }
    if (expected.contains("pixel_sum_high_byte_only")) {
      const json counts = report_of("histogram a")["counts"];  // A bin for each high byte.
      std::int64_t sum = 0;
      for (int bin = 0; bin < 256; ++bin) sum += bin * counts[bin].get<std::int64_t>();
      EXPECT_EQ(sum, expected["pixel_sum_high_byte_only"]);
    }
  }
}

TEST_F(images, are_read_from_pipes_and_gzip) {
  EXPECT_EQ(output_of("reduce -", contents("rgb.png")), "321\n");
  EXPECT_EQ(output_of("reduce <(gzip < rgb.png)"), "321\n");
  output_of("transpose rgb.png -o a.PNG.gz");
  EXPECT_EQ(info_of("a.PNG.gz")["gzip"], true);
  EXPECT_EQ(output_of("reduce a.PNG.gz"), "321\n");
  EXPECT_TRUE(has(run("reduce rgb.png --column 1").err, "is an image, which is read whole"));
  EXPECT_TRUE(has(run("reduce rgb.png --dtype f32").err, "holds u8, but --dtype is f32"));
}

TEST_F(images, info_says_how_they_are_stored) {
  const std::string chunks = png_chunk("gAMA", big_endian(45455)) + png_chunk("eXIf", exif_with(6)) +
                             png_chunk("PLTE", "\1\2\3") + png_chunk("tRNS", "\7");
  put("a.png", png_file{2, 1, palette, {0, 0}, 4, chunks, true}.bytes());
  json info = info_of("a.png");
  EXPECT_TRUE(has(info["notes"].dump(), "turned 90 degrees clockwise"));
  info.erase("notes");
  EXPECT_EQ(info, json::parse(R"({"path": "a.png", "format": "png", "gzip": false, "dtype": "u8", "shape": [2, 1, 4],
      "items": 8, "bytes": 8, "width": 1, "height": 2, "channels": 4, "orientation": 6, "colour_tags": ["gAMA"],
      "stored_as": "4-bit palette with transparency, interlaced"})"));
  EXPECT_TRUE(has(shell("lanewise info a.png").out, "4 (RGBA)"));
}

TEST_F(images, a_histogram_has_a_bin_for_each_level_and_may_count_one_channel) {
  const json counts = report_of("histogram rgb.png --check")["counts"];
  ASSERT_EQ(counts.size(), 256);
  EXPECT_EQ(json({counts[0], counts[1], counts[11], counts[12], counts[255]}), json({0, 1, 1, 0, 1}));
  EXPECT_TRUE(has(run("histogram rgb.png").err, "the 3 channels (RGB) are counted together"));
  EXPECT_EQ(report_of("histogram rgb.png --channel 2 --bins 2")["counts"], json({3, 1}));
  EXPECT_TRUE(has(run("histogram rgb.png --channel 3").err, "is RGB, so it has no channel 3"));
  EXPECT_TRUE(has(run("histogram - --channel 0", "1 2").err, "--channel is for a PNG or a JPEG"));
}

TEST_F(images, a_transpose_keeps_channels_depth_and_tags) {
  const std::string tagged = png_file{3, 1, grey_alpha, {1, 2, 3, 4, 500, 60000}, 16, profile_chunk("GRAY")}.bytes();
  for (const std::string flags : {"", " --in-place", " --channels"}) {
    output_of("transpose rgb.png --check -o a.png" + flags);
    EXPECT_EQ(loaded("a.png"), "u8 (2, 2, 3): 1 2 3 7 8 9 4 5 6 10 11 255");
    put("a.png", tagged);
    output_of("transpose a.png --check -o a.png" + flags);
    EXPECT_EQ(loaded("a.png"), "u16 (3, 1, 2): 1 2 3 4 500 60000");
    EXPECT_EQ(info_of("a.png")["colour_tags"], json({"ICC profile"}));
  }
}

TEST_F(images, other_types_are_rounded_and_their_clipping_is_reported) {
  const outcome result = run("transpose - -o a.png --json", "-0.5 -0.6\n0.5 1.5\n255.4 255.5\nnan inf");
  EXPECT_EQ(loaded("a.png"), "u8 (2, 4): 0 0 255 0 0 2 255 255");
  EXPECT_EQ(json::parse(result.out)["clipped"], 4);
  EXPECT_TRUE(has(result.err, "4 values were clipped to 0..255"));
  EXPECT_TRUE(has(run("transpose - -o a.png", "1 2\n3 256").err, "1 value was clipped"));
  EXPECT_FALSE(has(run("transpose - -o a.png", "1 2\n3 255").err, "warning"));
  EXPECT_TRUE(has(run("transpose - -o a.png", "0.1 0.2\n0.9 1").err, "the image looks black"));
}

TEST_F(images, a_jpeg_says_what_it_leaves_out) {
  const auto as_jpeg = [&](const png_file& file) {
    put("a.png", file.bytes());
    const std::string notes = run("transpose a.png -o a.jpeg --quality 100").err;
    return notes + loaded("a.jpeg");
  };
  const std::string deep = as_jpeg({1, 1, grey, {100 * 257 + 129}, 16, png_chunk("gAMA", big_endian(100000))});
  for (const char* part : {"0..65535 is scaled to 0..255", "no place for the input's gamma", "u8 (1, 1): 101"})
    EXPECT_TRUE(has(deep, part));
  const std::string clear = as_jpeg({1, 1, rgba, {55, 55, 55, 51}});
  for (const char* part : {"white shows through 1 pixel", "u8 (1, 1, 3): 215 215 215"}) EXPECT_TRUE(has(clear, part));
  const std::string opaque = as_jpeg({1, 1, grey_alpha, {55, 255}});
  for (const char* part : {"every pixel was opaque", "u8 (1, 1): 55"}) EXPECT_TRUE(has(opaque, part));
  EXPECT_FALSE(has(as_jpeg({1, 1, rgb, {1, 2, 3}}), "JPEG has"));
}

TEST_F(images, a_refusal_leaves_the_output_as_it_was) {
  put("cut.png", contents("rgb.png").substr(0, 50));
  put("a.jpg", "as it was");
  const struct {
    const char* arguments;
    int status;
    const char* message;
  } refusals[] = {{"transpose cut.png -o a.jpg", 1, "cut.png: is truncated"},
                  {"transpose --random 100 -o a.jpg", 1, "a.jpg: cannot hold shape (100,)"},
                  {"transpose --random 2x5x2 -o a.jpg", 1, "rows, columns and 1 to 4 channels"},
                  {"transpose --random 0x5 -o a.jpg", 1, "cannot hold shape (5, 0)"},
                  {"transpose --random 65501x2 -o a.jpg", 1, "the limit for a JPEG is 65500"},
                  {"transpose rgb.png -o a.jpg --quality 0", 2, "--quality"},
                  {"transpose rgb.png -o a.jpg --out-dtype f32", 2, "an image holds u8 or u16"},
                  {"transpose rgb.png -o a.png --quality 50", 2, "--quality is for a JPEG"},
                  {"transpose rgb.png -o a.gif", 2, ".txt, .png, .jpg, .jpeg"},
                  {"sort rgb.png -o a.jpg", 2, "names no format that this command writes"}};
  for (const auto& [arguments, status, message] : refusals) {
    const outcome result = run(arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, message));
  }
  EXPECT_EQ(contents("a.jpg"), "as it was");
  EXPECT_EQ(listing(), (names{"a.jpg", "cut.png", "rgb.png"}));
}

}  // namespace
}  // namespace lanewise::tests
