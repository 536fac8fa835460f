#pragma once

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "series/error.h"
#include "series/time.h"

namespace foresail {

// A value in a YAML file. It knows its key and place, so every way of reading it refuses with both.
class YamlValue {
 public:
  // Of the keys and choices that we define. Names that the user gives keep theirs.
  enum class LetterCase { kExact, kAny };

  // The file's documents, empty ones left out.
  static std::vector<YamlValue> LoadAll(const std::filesystem::path& file, LetterCase letter_case = LetterCase::kExact);
  // A rule file's only one, in any letter case.
  static YamlValue Load(const std::filesystem::path& file);

  // The same for text that we wrote, with `name` as its place.
  static YamlValue Parse(const std::string& name, const std::string& text);

  const std::string& key() const { return key_; }
  std::string Place() const { return fmt::format("{}:{}", file_->path.string(), file_->only_line.value_or(line_)); }
  [[noreturn]] void Refuse(std::string_view cause_and_remedy) const;

  // Runs `action`, and puts our place and key in front of any InputError from it.
  auto Checked(const auto& action) const { return WithPlace(Place() + ": " + key_, action); }

  std::string Text() const;  // Not empty.
  std::string TextOrEmpty() const;
  std::optional<double> NumberIfAny() const;
  double Number(double least, double most, std::string_view unit = {}) const;
  int WholeNumber(int least, int most) const;
  bool Flag() const;
  Duration Span(Duration least, Duration most) const;
  Timestamp Time() const;
  std::filesystem::path Path() const;  // Relative to the file's folder.

  // The one of `choices` that NameOf calls by our text.
  template <typename Choices>
  auto OneOf(const Choices& choices) const {
    std::vector<std::string_view> names;
    for (const auto choice : choices) {
      if (Spells(Text(), NameOf(choice))) return choice;
      names.push_back(NameOf(choice));
    }
    Refuse(fmt::format("{} cannot be \"{}\"; use one of {}", key_, Text(), fmt::join(names, ", ")));
  }

  // A list. One value alone counts as a list of it.
  std::vector<YamlValue> Items(std::size_t most = SIZE_MAX) const;
  std::vector<YamlValue> OneOrMore(std::size_t most) const;
  std::vector<std::string> Texts() const;

  // Our text as a document of its own, in any letter case. An annotation may hold one as JSON.
  YamlValue Embedded() const;

  bool Is(std::string_view word) const { return node_->IsScalar() && Spells(node_->Scalar(), word); }
  bool IsNull() const { return node_->IsNull(); }
  bool IsMapping() const { return node_->IsMap(); }
  // A mapping's values, with merge keys (<<) followed.
  std::vector<YamlValue> Entries() const;
  void AllowKeys(std::initializer_list<std::string_view> keys) const;
  std::optional<YamlValue> Find(std::string_view key) const;
  YamlValue Require(std::string_view key, std::string_view example) const;

 private:
  struct File {
    std::filesystem::path path;
    LetterCase letter_case;
    std::optional<int> only_line;  // Where the document is the text of a value.
  };

  YamlValue(std::shared_ptr<const File> file, std::string key, const YAML::Node& node, int line)
      : file_(std::move(file)), key_(std::move(key)), node_(std::make_shared<const YAML::Node>(node)), line_(line) {}

  bool Spells(std::string_view text, std::string_view word) const;
  [[noreturn]] void RefuseKey(const YamlValue& entry, std::initializer_list<std::string_view> keys) const;
  void CollectEntries(std::vector<YamlValue>& entries, int& merges_left) const;

  std::shared_ptr<const File> file_;
  std::string key_;
  std::shared_ptr<const YAML::Node> node_;  // Assigning a YAML::Node would rewrite the document.
  int line_;
};

}  // namespace foresail
