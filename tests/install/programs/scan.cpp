#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

int main() {
  std::vector<int> items{3, 1, 4, 1, 5};
  lanewise::inclusive_scan(lanewise::context::cpu(), items, items);
  for (const int item : items) std::printf("%d ", item);
}
