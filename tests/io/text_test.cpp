#include "folder.hpp"

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

struct example {
  std::string text;
  std::string wanted;
  io::read_options options{};
};

class text : public in_folder {
 protected:
  std::string read(std::string_view bytes, const io::read_options& options = {}) {
    put("a.txt", bytes);
    return loaded("a.txt", options);
  }

  void expect_read(std::initializer_list<example> examples) {
    for (const example& each : examples) EXPECT_EQ(read(each.text, each.options), each.wanted) << each.text;
  }

  void expect_refused(std::initializer_list<example> examples) {
    for (const example& each : examples)
      EXPECT_TRUE(has(read(each.text, each.options), "a.txt" + each.wanted)) << each.text;
  }
};

TEST_F(text, reads_one_table_however_it_was_saved) {
  for (const char* saved : {
           "1.5,2\n-3,4000\n",
           "1.5, 2\r\n-3, 4000",
           "1.5;2\r-3;4000\r",
           "1.5\t2\n-3\t4000\n",
           "1.5,\t2\n-3,\t4000\n",
           "  1.5    2\n\t-3 \t 4000  \n",
           "\xEF\xBB\xBFx,y\n1.5,2\n-3,4000\n",
           "Results for 2024\n\nx,y\n1.5,2\n\n,\n-3,4000\n\n",
           "Results 2024 (final)\nx y\n--- ---\n1.5 2\n-3 4000\n",
           "Report,,\nExported:,2024,\n,x,y\n,1.5,2\n,-3,4000\n",
           "x,y\ns,m\n1.5,2,\n-3,4000,\n",
           "# 7 8\n1.5 2 # 9\n% 7\n// 8\n-3 4000\n",
           "1.5,2 # first, of 2\n-3,4000\n",
           "\"x, \"\"left\"\"\",\"y\nup\"\n\"1.5\",\"2\"\n\"-3\",\"4,000\"\n",
           "sep=;\nx;y\n1,5;2\n-3;4.000\n",
           "+15e-1;2.\n\u22123;4\u00A0000\n",
           "1.5D0 2\n-3 4'000\n",
       }) {
    EXPECT_EQ(read(saved), "f64 (2, 2): 1.5 2.0 -3.0 4000.0") << saved;
  }
}

TEST_F(text, reads_vectors) {
  expect_read({{"1 2 3", "i64 (3,): 1 2 3"},
               {"1,2,3\n", "i64 (3,): 1 2 3"},
               {"1,\n2,\n3,\n", "i64 (3,): 1 2 3"},
               {"Report\nMade in 2024\nkey\n1\n2\n", "i64 (2,): 1 2"},
               {"My keys\nkey\n1\n2\n", "i64 (2,): 1 2"},
               {"\xFF\xFE"
                "1\0\n\0"
                "2\0"s,
                "i64 (2,): 1 2"},
               {"", "i64 (0,):"},
               {"# nothing\n\n", "f32 (0,):", {.type = dtype::f32}}});
}

TEST_F(text, keeps_integers_exact) {
  expect_read({{"9007199254740993 -9223372036854775808", "i64 (2,): 9007199254740993 -9223372036854775808"},
               {"18446744073709551615 1", "u64 (2,): 18446744073709551615 1"},
               {"9.007199254740993e15 3.0 -0", "u64 (3,): 9007199254740993 3 0", {.type = dtype::u64}},
               {"9007199254740992 0.5", "f64 (2,): 9007199254740992.0 0.5"}});
  expect_refused({{"0.5\n9007199254740993\n", ":2: '9007199254740993' would be rounded"},
                  {"-1\n18446744073709551615\n", ":2: '18446744073709551615' does not fit i64"},
                  {"18446744073709551616\n", ":1: '18446744073709551616' does not fit u64"}});
}

TEST_F(text, reads_the_ends_of_floats) {
  expect_read({{"nan -inf Infinity -0.0 5e-324 1e-400", "f64 (6,): nan -inf inf -0.0 5e-324 0.0"},
               {"0.1 1e-45 3.4028235e38", "f32 (3,): 0.1 1e-45 3.4028235e+38", {.type = dtype::f32}}});
}

TEST_F(text, refuses_what_does_not_fit_the_type) {
  expect_refused(
      {{"1\n\n256\n", ":3: '256' does not fit u8, which holds whole numbers from 0 to 255", {.type = dtype::u8}},
       {"-1", ":1: '-1' does not fit u32", {.type = dtype::u32}},
       {"1.5", ":1: '1.5' does not fit i32", {.type = dtype::i32}},
       {"nan", ":1: 'nan' does not fit i64", {.type = dtype::i64}},
       {"1e39", ":1: '1e39' does not fit f32", {.type = dtype::f32}},
       {"1e400", ":1: '1e400' does not fit f64"}});
}

TEST_F(text, picks_a_column) {
  const std::string people = "name,Age,note\n\"Doe, J\",31,\nItem #3,42,late\n";
  expect_read({{people, "i64 (2,): 31 42", {.column = "Age"}},
               {people, "i64 (2,): 31 42", {.column = "age"}},
               {people, "i64 (2,): 31 42", {.column = "1"}},
               {"ann 1\nbob 2\n", "i64 (2,): 1 2", {.column = "1"}},
               {"# x y\n1 2\n3 4\n", "i64 (2,): 2 4", {.column = "y"}},
               {",x\n0,5\n1,6\n", "i64 (2,): 5 6", {.column = "x"}},
               {"Keys\nkey\n5\n6\n", "i64 (2,): 5 6", {.column = "key"}},
               {"town,2023,2024\nA,1,2\nB,3,4\n", "i64 (2,): 2 4", {.column = "2024"}}});
  expect_refused(
      {{people, ": has no column 'height'; give an index from 0 to 2 or one of 'name'", {.column = "height"}},
       {people, ": has no column '3'", {.column = "3"}},
       {people, ":2: 'Doe, J' in column 0 ('name') is not a number; correct it, or pick a column"},
       {"x,x\n1,2\n", ": has 2 columns named 'x'", {.column = "x"}},
       {"time (s) x\n1 2\n", ":2: has 2 cells under a header of 3 names", {.column = "x"}},
       {"k,v\na,1\nb,2\nTotal,3\n", ":4: 'Total' looks like a sum", {.column = "v"}}});
}

TEST_F(text, never_takes_a_spoilt_row_for_a_header) {
  expect_refused({{"1O\n2\n3\n", ":1: '1O'"},
                  {"NA\n2\n3\n", ":1: 'NA'"},
                  {"#N/A\n2\n3\n", ":1: '#N/A'"},
                  {"x,2\n3,4\n5,6\n", ":1: 'x'"},
                  {"value\nabout 1\n2\n3\n", ":2: 'about'"},
                  {"value\noops\n2\n3\n", ":2: 'oops'"},
                  {"k,v\nann,oops\nbob,2\n", ":2: 'oops'", {.column = "v"}},
                  {"k,v\nann,\nbob,2\n", ":2: column 1 ('v') is empty", {.column = "v"}},
                  {"New York 5\nRome 3\nOslo 4\n", ":1: the row that begins 'New'", {.column = "1"}},
                  {",0,1\n0,5,6\n1,7,8\n", ":1: begins with an empty cell", {.column = "1"}}});
  expect_read({{",0,1\n0,5,6\n1,7,8\n", "i64 (2,): 5 7", {.column = "1", .skip_rows = 1}}});
}

TEST_F(text, refuses_bad_rows_with_their_line) {
  expect_refused({{"1\r\n2\r\nabc\r\n4\r\n", ":3: 'abc' in column 0 is not a number"},
                  {"1 2\n3\n", ":2: the row that begins '3' has 1 cell, but the table has 2 columns"},
                  {"1 2\n3 4 5\n", ":2: the row that begins '3' has 3 cells"},
                  {"1,2,3\n4,,6\n", ":2: column 1 is empty"},
                  {"1\n--2\n", ":2: '--2'"},
                  {"1\n0x10\n", ":2: '0x10'"},
                  {"only words\n", ":1: found 'only' and no number"},
                  {"1\n\0\n"s, ": is not .npy"},
                  {"PK\3\4\0"s, ": is a zip archive"}});
}

TEST_F(text, refuses_ambiguous_marks_until_told) {
  expect_refused({{"price\n1,5\n2,25\n", ":2: '1,5' is ambiguous"},
                  {"1,05\n2,25\n", ":1: '1,05' is ambiguous"},
                  {"1,234\n56,789\n", ":1: '1,234' is ambiguous"},
                  {"1,234;5\n", ":1: '1,234' is ambiguous"},
                  {"1.234;5\n", ":1: '1.234' is ambiguous"},
                  {"1,5;2.5\n", ":1: '1,5' has a decimal comma, but '2.5' on line 1 has a point"}});
  expect_read({{"price\n1,5\n2,25\n", "f64 (2,): 1.5 2.25", {.decimal_mark = ','}},
               {"price\n1,5\n2,25\n", "i64 (2, 2): 1 5 2 25", {.delimiter = ','}},
               {"1,234\n56,789\n", "i64 (2,): 1234 56789", {.delimiter = ' ', .decimal_mark = '.'}},
               {"1.234;5\n", "i64 (2,): 1234 5", {.decimal_mark = ','}},
               {"1.234;5\n", "f64 (2,): 1.234 5.0", {.decimal_mark = '.'}}});
}

TEST_F(text, says_what_it_chose) {
  const io::loaded_array pairs = io::read_array(put("a.txt", "1,2\n3,4\n"));
  EXPECT_EQ(spelled(pairs.items), "i64 (2, 2): 1 2 3 4");
  EXPECT_TRUE(has(pairs.notes.at(0), "'1,2' is read as columns"));
  EXPECT_TRUE(has(io::read_array(put("a.txt", "key\n1\n")).notes.at(0), "line 2, under the title or header 'key'"));
  EXPECT_TRUE(has(io::read_array(put("a.txt", "")).notes.at(0), "has no rows"));
}

TEST_F(text, checks_rows_past_those_that_it_judges_by) {
  std::string rows;
  for (int row = 0; row < 3000; ++row) rows += "1;;2\n";
  expect_refused(
      {{rows + "1;5;2\n", ":3001: the row"}, {rows + "1;;2;3\n", ":3001: the row"}, {rows + "1\n", ":3001: the row"}});
  EXPECT_TRUE(read(rows + "1;;0,5\n").starts_with("f64 (3001, 2): 1.0 2.0"));
}

}  // namespace
}  // namespace lanewise::tests
