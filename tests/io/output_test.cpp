#include <lanewise/error.hpp>

#include "folder.hpp"

namespace lanewise::tests {
namespace {

namespace fs = std::filesystem;

class output : public in_folder {
 protected:
  void replace(const std::string& name, std::string_view text) {
    io::output_file file(path(name));
    file.write(text);
    io::commit(std::array{&file});
  }
};

TEST_F(output, changes_nothing_without_a_commit) {
  {
    io::output_file file(put("a.txt", "old"));
    EXPECT_EQ(listing(), names{"a.txt"});
    file.write("new");
    file.close();
  }
  EXPECT_EQ(contents("a.txt"), "old");
  EXPECT_EQ(listing(), names{"a.txt"});
}

TEST_F(output, keeps_permissions) {
  fs::permissions(put("a.txt", "old"), fs::perms{0640});
  replace("a.txt", "new");
  EXPECT_EQ(contents("a.txt"), "new");
  EXPECT_EQ(fs::status(path("a.txt")).permissions(), fs::perms{0640});

  replace("b.txt", "new");
  EXPECT_EQ(fs::status(path("b.txt")).permissions(), fs::status(put("usual.txt", "")).permissions());
}

TEST_F(output, writes_through_links_even_to_a_new_file) {
  fs::create_symlink("real.txt", path("link.txt"));
  for (const char* text : {"first", "second"}) {
    replace("link.txt", text);
    EXPECT_TRUE(fs::is_symlink(path("link.txt")));
    EXPECT_EQ(contents("real.txt"), text);
  }
}

TEST_F(output, takes_the_longest_name) {
  const std::string name = std::string(251, 'a') + ".txt";
  replace(name, "new");
  EXPECT_EQ(contents(name), "new");
}

TEST_F(output, refuses_at_once_what_cannot_be_written) {
  fs::create_directory(path("folder.txt"));
  fs::create_symlink("loop.txt", path("loop.txt"));
  for (const char* name : {"missing/a.txt", "folder.txt", "loop.txt"}) {
    EXPECT_THROW(io::output_file{path(name)}, error) << name;
  }
}

TEST_F(output, a_failed_commit_undoes_the_earlier_files) {
  {
    io::output_file existing(put("existing.txt", "old"));
    io::output_file fresh(path("fresh.txt"));
    io::output_file blocked(path("blocked.txt"));
    const std::array files{&existing, &fresh, &blocked};
    for (io::output_file* file : files) file->write("new");
    fs::create_directory(path("blocked.txt"));
    EXPECT_THROW(io::commit(files), error);
  }
  EXPECT_EQ(contents("existing.txt"), "old");
  EXPECT_EQ(listing(), (names{"blocked.txt", "existing.txt"}));
}

}  // namespace
}  // namespace lanewise::tests
