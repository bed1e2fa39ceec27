#include "cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <thread>

#include "io/words.hpp"

namespace lanewise::cli {
namespace {

char printable(char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' ? '?' : letter; }

void draw(const std::string& label, double fraction, int tick) {
  constexpr int width = 24;
  std::string bar(width, ' ');
  if (fraction < 0) {
    bar.replace(tick % (width - 2), 3, "===");
  } else {
    std::fill_n(bar.begin(), static_cast<int>(std::min(fraction, 1.0) * width), '=');
  }
  const std::string share = fraction < 0 ? "" : fmt::format("{:.0f}% ", 100 * std::min(fraction, 1.0));
  std::fprintf(stderr, "\r[%s] %s%.40s\x1B[K", bar.c_str(), share.c_str(), label.c_str());
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  io::refuse("stdout", "cannot be written: {}; send it elsewhere", std::strerror(errno));
}

void remark(std::string_view line) noexcept {
  char piece[512];  // No allocation: this also reports that memory has run out.
  for (std::size_t index = 0; index <= line.size(); ++index) {
    const std::size_t place = index % sizeof piece;
    piece[place] = index < line.size() ? printable(line[index]) : '\n';
    if (place + 1 == sizeof piece || index == line.size()) std::fwrite(piece, 1, place + 1, stderr);
  }
}

void complain(std::string_view problem) noexcept {
  std::fputs("lanewise: ", stderr);
  remark(problem);
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = printable(letter);
  return result;
}

struct progress_bar::painter {
  std::jthread thread;
};

progress_bar::progress_bar(std::string_view label) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::make_unique<painter>();
  painter_->thread = std::jthread([this, text = printable(label)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    for (int tick = 0;; ++tick) {
      alarm.wait_for(lock, stop, std::chrono::milliseconds(tick == 0 ? 500 : 100), [] { return false; });
      if (!stop.stop_requested()) {
        draw(text, fraction_, tick);
        continue;
      }
      if (tick > 0) std::fputs("\r\x1B[K", stderr);
      return;
    }
  });
}

progress_bar::~progress_bar() = default;

}  // namespace lanewise::cli
