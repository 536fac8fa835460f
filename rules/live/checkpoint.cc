#include "rules/live/checkpoint.h"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>

#include "io/archive.h"

namespace foresail {
namespace {

constexpr std::array kMagic{'F', 'S', 'A', 'I', 'L', 'C', 'K', 'P'};
constexpr std::uint32_t kVersion = 1;
constexpr std::uint32_t kLargestRecord = 256 << 20;
static_assert(std::endian::native == std::endian::little);

std::string TextOf(const std::optional<Setting>& setting) {
  return setting ? std::visit([](const auto& value) { return fmt::to_string(value); }, *setting) : "";
}

// It covers the size too, or a stretch of zeros would pass for the end.
std::uint32_t Checksum(std::uint32_t size, std::string_view bytes) {
  const uLong of_size = crc32_z(0, reinterpret_cast<const Bytef*>(&size), sizeof size);
  return bytes.empty() ? of_size : crc32_z(of_size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string Take(std::istream& stream, std::size_t size) {
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), std::ssize(bytes))) throw InputError("it is cut short, or cannot be read");
  return bytes;
}

std::string TakeRecord(std::istream& stream) {
  std::uint32_t size = 0;
  std::uint32_t checksum = 0;
  FromBytes(Take(stream, sizeof size + sizeof checksum), size, checksum);
  std::string bytes = Take(stream, size <= kLargestRecord ? size : 0);
  if (checksum != Checksum(size, bytes)) throw InputError("it is damaged: a checksum does not match");
  return bytes;
}

}  // namespace

Basis BasisOf(const RuleConfig& rule, std::string_view server, const Shard& shard) {
  const WorkloadSettings scale = rule.scale.value_or(WorkloadSettings{});
  std::string source =
      ToBytes(std::string(server), shard.index, shard.total, rule.expr, TextOf(scale.healthy), scale.match_on);
  for (const Input& input : rule.inputs) source += ToBytes(input.expr);
  if (scale.ceiling) source += ToBytes(TextOf(scale.ceiling), scale.ready);
  if (rule.engine.Learns()) source += ToBytes(scale.Ready(), scale.Signal());
  std::string sizing = ToBytes(TextOf(scale.target), TextOf(scale.capacity), scale.startup, scale.measures_startup);
  if (scale.slo) {
    const auto* time = std::get_if<Setting>(&scale.slo->service_time);
    sizing += ToBytes(scale.slo->goal, time ? TextOf(*time) : "");
  }
  return BasisOf(rule.engine, source, sizing);
}

void CheckSuits(const RuleProgress& progress, const RuleConfig& rule, const Basis& basis, Timestamp now) {
  if (progress.basis.history != basis.history)
    throw UnsuitableCheckpoint("it is of another load or server, or of other settings for the history");
  if (progress.evaluated > now + rule.interval)
    throw UnsuitableCheckpoint("it is from a later time than the clock shows");
  if (const Duration oldest = std::min(rule.engine.history, kForgetAfter); progress.evaluated < now - oldest) {
    throw UnsuitableCheckpoint(fmt::format("it is over {} old", FormatDuration(oldest)));
  }
}

std::string CheckpointHead(const RuleProgress& progress) {
  return ToBytes(kMagic, kVersion) + CheckpointRecord(ToBytes(progress));
}

std::string CheckpointRecord(std::string_view bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return ToBytes(size, Checksum(size, bytes)).append(bytes);
}

RuleState ReadCheckpoint(std::istream& stream, const RuleConfig& rule, const Basis& basis, Timestamp now) try {
  std::array<char, kMagic.size()> magic{};
  std::uint32_t version = 0;
  FromBytes(Take(stream, sizeof magic + sizeof version), magic, version);
  if (magic != kMagic) throw InputError("it is no checkpoint");
  if (version != kVersion)
    throw InputError(fmt::format("it has format version {}, and this Foresail reads up to {}", version, kVersion));
  RuleState state;
  FromBytes(TakeRecord(stream), state.progress);
  CheckSuits(state.progress, rule, basis, now);
  for (std::string record = TakeRecord(stream); !record.empty(); record = TakeRecord(stream)) {
    state.series.insert(state.series.end(), DecodeSeries(std::move(record), state.progress.basis, basis));
  }
  return state;
} catch (const cereal::Exception& error) {
  throw InputError(fmt::format("it is damaged: {}", error.what()));
}

}  // namespace foresail
