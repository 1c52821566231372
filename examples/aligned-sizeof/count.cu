// Shows the same commit as repro.cu with no GPU: it counts an array's elements on the host.
#include <cstdio>
#include <grid/grid.cuh>

int main() {
  grid::State states[10];
  grid::Array<grid::State> array{{reinterpret_cast<char*>(states), sizeof states}};
  if (array.size() == 10) return 0;
  std::fprintf(stderr, "expected 10 elements, found %zu\n", array.size());
  return 1;
}
