#include "rules/config/yaml.h"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <set>
#include <sstream>
#include <utility>

#include "io/files.h"
#include "io/text.h"

namespace foresail {
namespace {

constexpr std::size_t kLargestFile = 4 << 20;
constexpr std::size_t kLongestKeyShown = 64;
constexpr int kMostMerges = 32;  // Also ends a mapping that merges itself.

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(c) == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// At a comma outside all brackets, yaml-cpp 0.7 begins empty documents without end.
class ProgressWatch final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::vector<YAML::Node> ParseDocuments(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (ProgressWatch watch; parser.HandleNextDocument(watch);) {
  }
  return YAML::LoadAll(text);
}

}  // namespace

std::vector<YamlValue> YamlValue::LoadAll(const std::filesystem::path& file, LetterCase letter_case) {
  const auto shared_file = std::make_shared<const File>(File{file, letter_case});
  std::vector<YamlValue> documents;
  try {
    for (const YAML::Node& node : ParseDocuments(ReadFile(file, kLargestFile))) {
      if (!node.IsNull()) documents.push_back({shared_file, "the file", node, node.Mark().line + 1});
    }
  } catch (const YAML::Exception& error) {
    throw InputError(
        fmt::format("{}:{}: this is not valid YAML: {}; indent with spaces, put # before a title, and quote any value "
                    "that starts with {{ or "
                    "holds \": \"",
                    file.string(), error.mark.line + 1, error.msg));
  }
  return documents;
}

YamlValue YamlValue::Load(const std::filesystem::path& file) {
  const std::vector<YamlValue> documents = LoadAll(file, LetterCase::kAny);
  if (documents.size() > 1) documents[1].Refuse("a second YAML document starts here; remove the --- and join the two");
  if (!documents.empty()) return documents.front();
  return {std::make_shared<const File>(File{file, LetterCase::kAny}), "the file", YAML::Node(YAML::NodeType::Map), 1};
}

YamlValue YamlValue::Parse(const std::string& name, const std::string& text) {
  return {std::make_shared<const File>(File{name, LetterCase::kAny}), "the file", YAML::Load(text), 1};
}

YamlValue YamlValue::Embedded() const try {
  const std::vector<YAML::Node> documents = ParseDocuments(Text());
  const auto file = std::make_shared<const File>(File{file_->path, LetterCase::kAny, line_});
  return {file, key_, documents.empty() ? YAML::Node() : documents.front(), line_};
} catch (const YAML::Exception& error) {
  Refuse(fmt::format("{} is not valid JSON: {}; export the object again", key_, error.msg));
}

void YamlValue::Refuse(std::string_view cause_and_remedy) const {
  throw InputError(fmt::format("{}: {}", Place(), cause_and_remedy));
}

std::string YamlValue::TextOrEmpty() const {
  if (node_->IsNull()) return {};
  if (!node_->IsScalar()) {
    Refuse(fmt::format("{} must be one value, not a list or a mapping; quote it if it starts with {{ or [", key_));
  }
  if (!IsUtf8(node_->Scalar())) Refuse(fmt::format("{} is not UTF-8 text; save the file as UTF-8", key_));
  return node_->Scalar();
}

std::string YamlValue::Text() const {
  std::string text = TextOrEmpty();
  if (text.empty()) Refuse(fmt::format("{} is empty; give it a value or remove it", key_));
  return text;
}

std::optional<double> YamlValue::NumberIfAny() const {
  if (!node_->IsScalar()) return std::nullopt;
  std::string text = node_->Scalar();
  if (const std::size_t comma = text.find(','); comma != std::string::npos) text[comma] = '.';
  double number = 0;
  if (!YAML::convert<double>::decode(YAML::Node(text), number)) return std::nullopt;
  if (text != node_->Scalar() && text.find('.') + 4 == text.size() && number >= 1) {
    Refuse(fmt::format("{} {} could be {:.0f} or {}; write one of those", key_, Text(), 1000 * number, text));
  }
  return number;
}

double YamlValue::Number(double least, double most, std::string_view unit) const {
  const std::optional<double> number = NumberIfAny();
  if (!number || !std::isfinite(*number) || *number < least || *number > most) {
    Refuse(fmt::format("{} cannot be {}; write a number from {:g} to {:g}{}{}", key_, Text(), least, most,
                       unit.empty() ? "" : ", in ", unit));
  }
  return *number;
}

int YamlValue::WholeNumber(int least, int most) const {
  const double number = Number(least, most);
  if (number != std::floor(number)) Refuse(fmt::format("{} cannot be {}; write a whole number", key_, Text()));
  return static_cast<int>(number);
}

bool YamlValue::Flag() const {
  bool flag = false;
  if (!YAML::convert<bool>::decode(*node_, flag))
    Refuse(fmt::format("{} cannot be {}; write true or false", key_, Text()));
  return flag;
}

Duration YamlValue::Span(Duration least, Duration most) const {
  const std::string text = Text();
  // Elsewhere, as in Grafana, M is a month.
  const bool folds = file_->letter_case == LetterCase::kAny && text.find('M') == std::string::npos;
  const Duration span = Checked([&] { return ParseDuration(folds ? Lowercase(text) : text); });
  if (span < least || span > most) {
    Refuse(fmt::format("{} cannot be {}; write a duration from {} to {}", key_, text, FormatDuration(least),
                       FormatDuration(most)));
  }
  return span;
}

Timestamp YamlValue::Time() const {
  const std::string text = Text();
  return Checked([&] { return ParseTime(text); });
}

std::filesystem::path YamlValue::Path() const { return file_->path.parent_path() / Text(); }

std::vector<YamlValue> YamlValue::Items(std::size_t most) const {
  if (node_->IsNull()) return {};
  if (!node_->IsSequence()) return {*this};
  if (node_->size() > most) Refuse(fmt::format("{} has over {} items; keep fewer", key_, most));
  std::vector<YamlValue> items;
  for (const YAML::Node& item : *node_) items.push_back({file_, "an item of " + key_, item, item.Mark().line + 1});
  return items;
}

std::vector<YamlValue> YamlValue::OneOrMore(std::size_t most) const {
  std::vector<YamlValue> items = Items(most);
  if (items.empty()) Refuse(fmt::format("{} is empty; list at least one", key_));
  return items;
}

std::vector<std::string> YamlValue::Texts() const {
  std::vector<std::string> texts;
  for (const YamlValue& item : Items()) texts.push_back(item.Text());
  return texts;
}

std::vector<YamlValue> YamlValue::Entries() const {
  std::vector<YamlValue> entries;
  int merges_left = kMostMerges;
  CollectEntries(entries, merges_left);
  // Of two values for one key, the first is the mapping's own and the second was merged in.
  std::set<std::string> keys;
  std::erase_if(entries, [&](const YamlValue& entry) { return !keys.insert(entry.key_).second; });
  return entries;
}

void YamlValue::CollectEntries(std::vector<YamlValue>& entries, int& merges_left) const {
  if (node_->IsNull()) return;
  if (!node_->IsMap()) Refuse(fmt::format("{} must hold `key: value` pairs; check its indentation and colons", key_));
  std::set<std::string> keys;
  std::vector<YamlValue> merged;
  for (const auto& pair : *node_) {
    YamlValue entry(file_, pair.first.Scalar(), pair.second, pair.first.Mark().line + 1);
    // As in `{password:secret}`, which no message may repeat.
    if (pair.second.IsNull() && entry.key_.find_first_of(":= ") != std::string::npos) {
      entry.Refuse(fmt::format("{} has a key with no value; write `key: value`, with a colon and a space", key_));
    }
    if (!keys.insert(entry.key_).second) entry.Refuse(fmt::format("{} is given twice; remove one", entry.key_));
    if (entry.key_ == "<<") {
      merged = entry.Items();
    } else {
      entries.push_back(std::move(entry));
    }
  }
  for (const YamlValue& base : merged) {
    if (--merges_left < 0) Refuse(fmt::format("{} merges over {} mappings; write it out", key_, kMostMerges));
    base.CollectEntries(entries, merges_left);
  }
}

bool YamlValue::Spells(std::string_view text, std::string_view word) const {
  return text == word ||
         (file_->letter_case == LetterCase::kAny && text.size() == word.size() && Lowercase(text) == Lowercase(word));
}

void YamlValue::AllowKeys(std::initializer_list<std::string_view> keys) const {
  std::set<std::string_view> given;
  for (const YamlValue& entry : Entries()) {
    const auto* key = std::find_if(keys.begin(), keys.end(), [&](auto word) { return Spells(entry.key_, word); });
    if (key == keys.end()) RefuseKey(entry, keys);
    if (!given.insert(*key).second) entry.Refuse(fmt::format("{} is given twice; remove one", *key));
  }
}

void YamlValue::RefuseKey(const YamlValue& entry, std::initializer_list<std::string_view> keys) const {
  const std::string shown = entry.key_.substr(0, std::min(entry.key_.find_first_of(":="), kLongestKeyShown));
  const auto distance = [&](std::string_view key) { return EditDistance(shown, key); };
  const std::string_view nearest =
      *std::min_element(keys.begin(), keys.end(), [&](auto a, auto b) { return distance(a) < distance(b); });
  const bool is_close = distance(nearest) <= 1 + nearest.size() / 4;
  // This may be the rest of a secret that holds a comma.
  if (!is_close && entry.node_->IsNull() && node_->Style() == YAML::EmitterStyle::Flow) {
    entry.Refuse(fmt::format("{} has a key with no value; within braces, quote any value that holds a comma", key_));
  }
  entry.Refuse(fmt::format("unknown key \"{}\" in {}; {}", shown, key_,
                           is_close ? fmt::format("did you mean {}?", nearest)
                                    : fmt::format("the keys here are {}", fmt::join(keys, ", "))));
}

std::optional<YamlValue> YamlValue::Find(std::string_view key) const {
  for (YamlValue& entry : Entries()) {
    if (Spells(entry.key_, key)) return std::move(entry);
  }
  return std::nullopt;
}

YamlValue YamlValue::Require(std::string_view key, std::string_view example) const {
  std::optional<YamlValue> entry = Find(key);
  if (!entry) Refuse(fmt::format("{} has no {}; add one, such as `{}: {}`", key_, key, key, example));
  return *std::move(entry);
}

}  // namespace foresail
