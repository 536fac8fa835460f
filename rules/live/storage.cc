#include "rules/live/storage.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "inference/training/model_file.h"
#include "io/files.h"
#include "series/error.h"
#include "series/hash.h"

namespace foresail {
namespace {

namespace fs = std::filesystem;

// What a rule learns from. Stored in model files, so it must stay the same from release to release.
std::uint64_t SourceHash(const RuleConfig& rule) {
  std::string source = rule.expr;
  for (const Input& input : rule.inputs) source += '\0' + input.expr;
  for (const TimeRange& range : rule.engine.exclude) source += '\0' + FormatTime(range.from) + FormatTime(range.to);
  return StableHash(source);
}

}  // namespace

std::shared_ptr<const Trained> Storage::LoadModels(const RuleConfig& rule) {
  const fs::path path = PathOf(rule, "model");
  const std::unique_ptr<std::istream> stream = disk_->Open(path);
  if (!stream) return nullptr;
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; *stream && bytes.size() <= kLargestModelFile;) {
    bytes.append(block.data(), stream->read(block.data(), block.size()).gcount());
  }
  try {
    ModelFile file = DecodeModelFile(bytes);
    if (file.source != SourceHash(rule) || file.trained.settings != rule.engine.Forecasting()) return nullptr;
    return std::make_shared<const Trained>(std::move(file.trained));
  } catch (const InputError& error) {
    throw InputError(SetAside(path, error.what()));
  }
}

void Storage::SaveModels(const RuleConfig& rule, const Trained& trained) {
  std::string bytes = EncodeModelFile({trained, SourceHash(rule)});
  disk_->Write(PathOf(rule, "model"), [&] { return std::exchange(bytes, {}); });
}

std::optional<RuleState> Storage::LoadCheckpoint(const RuleConfig& rule, const Basis& basis, Timestamp now) {
  const fs::path path = PathOf(rule, "checkpoint");
  const std::unique_ptr<std::istream> stream = disk_->Open(path);
  if (!stream) return std::nullopt;
  try {
    return ReadCheckpoint(*stream, rule, basis, now);
  } catch (const UnsuitableCheckpoint& error) {
    throw UnsuitableCheckpoint(SetAside(path, error.what()));
  } catch (const InputError& error) {
    throw InputError(SetAside(path, error.what()));
  }
}

void Storage::SaveCheckpoint(const RuleConfig& rule, const std::function<std::string()>& next_piece) {
  disk_->Write(PathOf(rule, "checkpoint"), next_piece);
}

// Returns what to say of it.
std::string Storage::SetAside(const fs::path& path, std::string_view cause) {
  const fs::path aside = path.string() + ".unusable";
  disk_->Rename(path, aside);
  return fmt::format("{} was set aside as {}: {}", path.string(), aside.filename().string(), cause);
}

// A rule's name can be any text: its plain part is for people, and its hash keeps files apart.
fs::path Storage::PathOf(const RuleConfig& rule, std::string_view extension) const {
  std::string plain = rule.name.substr(0, 64);
  std::replace_if(
      plain.begin(), plain.end(), [](unsigned char c) { return !std::isalnum(c); }, '_');
  return folder_ / fmt::format("{}-{:016x}.{}", plain, StableHash(rule.name), extension);
}

std::unique_ptr<Storage> OpenStorage(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(fmt::format("{}: models cannot be stored here: {}; set --storage.path to a writable folder",
                                 folder.string(), error.message()));
  }
  return std::make_unique<Storage>(folder, std::make_shared<Disk>());
}

std::shared_ptr<const Trained> LoadModelFile(const RuleConfig& rule) {
  const std::string path = rule.model_file.string();
  if (!NeedsTraining(rule.engine.model)) {
    throw InputError(
        fmt::format("{}: the model {} is never trained; remove model_file", path, NameOf(rule.engine.model)));
  }
  const std::string bytes = ReadFile(path, kLargestModelFile);
  Trained trained = WithPlace(path, [&] { return DecodeModelFile(bytes).trained; });
  const auto describe = [](const ForecastSettings& settings) {
    return fmt::format("model {}, step {}, horizon {} and {} inputs", NameOf(settings.model),
                       FormatDuration(settings.step), FormatDuration((settings.horizon - 1) * settings.step),
                       settings.inputs);
  };
  if (trained.settings != rule.engine.Forecasting()) {
    throw InputError(
        fmt::format("{}: it was trained with {}, but the rule has {}; train it again with the rule's settings", path,
                    describe(trained.settings), describe(rule.engine.Forecasting())));
  }
  return std::make_shared<const Trained>(std::move(trained));
}

bool LearnAlike(const RuleConfig& a, const RuleConfig& b) {
  return SourceHash(a) == SourceHash(b) && a.engine.Forecasting() == b.engine.Forecasting();
}

}  // namespace foresail
