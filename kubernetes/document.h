#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace YAML {
class Emitter;
}

namespace foresail {

// A value to write as YAML. Unlike a YAML::Node it has a type, so the text "1" or "no" is read back as text.
class Yaml {
 public:
  using Map = std::vector<std::pair<std::string, Yaml>>;
  using List = std::vector<Yaml>;

  // Laid out line by line where YAML allows, so it may gain a final newline. For PromQL and embedded files.
  struct Block {
    std::string text;
  };

  Yaml(std::string text) : value_(std::move(text)) {}
  Yaml(const char* text) : value_(std::string(text)) {}
  Yaml(Block block) : value_(std::move(block)) {}
  Yaml(int number) : value_(static_cast<double>(number)) {}
  Yaml(double number) : value_(number) {}
  Yaml(bool flag) : value_(flag) {}
  Yaml(Map map) : value_(std::move(map)) {}
  Yaml(List list) : value_(std::move(list)) {}

  std::string ToString() const;

  // Replaces each text that is the value of one of `keys`, at any depth.
  void Rewrite(std::span<const std::string_view> keys, const std::function<std::string(const std::string&)>& rewrite);

 private:
  void Emit(YAML::Emitter& out) const;

  std::variant<std::string, Block, double, bool, Map, List> value_;
};

// A stream of documents, as `kubectl apply -f` reads.
std::string JoinDocuments(std::span<const Yaml> documents);

// The keys that every Kubernetes object starts with. An empty namespace is left for kubectl to fill in.
Yaml::Map Manifest(const std::string& api_version, const std::string& kind, const std::string& name_space,
                   const std::string& name, const Yaml::Map& more_metadata = {});

}  // namespace foresail
