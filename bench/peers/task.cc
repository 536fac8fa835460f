#include "bench/peers/task.h"

#include <fstream>
#include <random>

namespace foresail {

std::vector<float> Noise(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> noise(size);
  for (float& value : noise) value = normal(random);
  return noise;
}

void Save(const std::filesystem::path& path, nn::View values) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
  if (!file.flush()) throw std::runtime_error("could not write " + path.string());
}

}  // namespace foresail
