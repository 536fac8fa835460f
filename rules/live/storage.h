#pragma once

#include <filesystem>
#include <memory>

#include "inference/training/trained.h"
#include "rules/config/config.h"
#include "rules/live/checkpoint.h"
#include "rules/live/disk.h"

namespace foresail {

// What outlives the process: for each rule, a file of its trained models and a checkpoint. Thread-safe.
class Storage {
 public:
  Storage(std::filesystem::path folder, std::shared_ptr<Disk> disk)
      : folder_(std::move(folder)), disk_(std::move(disk)) {}

  // Null if there is none for the rule as it now stands. One that cannot be used is set aside, and then it throws.
  std::shared_ptr<const Trained> LoadModels(const RuleConfig& rule);
  void SaveModels(const RuleConfig& rule, const Trained& trained);

  // Nothing if there is none. One that cannot be used is set aside, and then it throws.
  std::optional<RuleState> LoadCheckpoint(const RuleConfig& rule, const Basis& basis, Timestamp now);
  void SaveCheckpoint(const RuleConfig& rule, const std::function<std::string()>& next_piece);

 private:
  std::filesystem::path PathOf(const RuleConfig& rule, std::string_view extension) const;
  std::string SetAside(const std::filesystem::path& path, std::string_view cause);

  std::filesystem::path folder_;
  std::shared_ptr<Disk> disk_;
};

// On the real disk. Throws InputError if the folder cannot be written to.
std::unique_ptr<Storage> OpenStorage(const std::filesystem::path& folder);

// The rule's `model_file`. Throws InputError if it cannot be read or was trained with other settings.
std::shared_ptr<const Trained> LoadModelFile(const RuleConfig& rule);

// Whether models trained for one suit the other.
bool LearnAlike(const RuleConfig& a, const RuleConfig& b);

}  // namespace foresail
