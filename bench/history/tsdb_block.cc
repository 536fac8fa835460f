#include "bench/history/tsdb_block.h"

#include <fmt/format.h>
#include <protozero/varint.hpp>

#include "io/files.h"
#include "remote_read/wire/frames.h"
#include "tests/remote_read/wire_encoder.h"

namespace foresail {
namespace {

constexpr std::size_t kSamplesPerChunk = 120;
constexpr std::size_t kSeriesAlignment = 16;
constexpr char kXorEncoding = 1;

std::string Unsigned(std::uint64_t number) {
  std::string bytes;
  protozero::write_varint(std::back_inserter(bytes), number);
  return bytes;
}

std::string Signed(std::int64_t number) { return Unsigned(protozero::encode_zigzag64(number)); }
std::string Text(const std::string& text) { return Unsigned(text.size()) + text; }

std::string BigEndian(std::uint64_t number, int size = 4) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(number >> (8 * size));
  return bytes;
}

std::string WithChecksum(const std::string& bytes) { return bytes + BigEndian(Crc32c(bytes)); }

std::string Table(std::size_t count, const std::string& entries) {
  return BigEndian(4 + entries.size()) + WithChecksum(BigEndian(count) + entries);
}

void Align(std::string& bytes, std::size_t alignment) { bytes.append(-bytes.size() % alignment, 0); }

}  // namespace

void TsdbBlock::Add(const Labels& labels, std::span<const Sample> samples) {
  if (samples.empty()) return;
  Series& series = series_.emplace_back(Series{labels});
  while (!samples.empty()) {
    const auto part = samples.first(std::min(kSamplesPerChunk, samples.size()));
    samples = samples.subspan(part.size());
    const RawSamples raw = Raw({part.begin(), part.end()});
    series.chunks.push_back({raw.front().first, raw.back().first, std::ssize(chunks_)});
    const std::string data = XorChunk(raw);
    chunks_ += Unsigned(data.size()) + WithChecksum(kXorEncoding + data);
  }
}

TsdbBlock::Symbols TsdbBlock::NumberSymbols() const {
  Symbols symbols;
  for (const Series& series : series_) {
    for (const auto& [name, value] : series.labels) symbols.insert({{name, 0}, {value, 0}});
  }
  std::size_t next = 0;
  for (auto& [symbol, number] : symbols) number = next++;
  return symbols;
}

std::string TsdbBlock::IndexEntry(const Series& series, const Symbols& symbols) {
  std::string entry = Unsigned(std::distance(series.labels.begin(), series.labels.end()));
  for (const auto& [name, value] : series.labels) entry += Unsigned(symbols.at(name)) + Unsigned(symbols.at(value));
  entry += Unsigned(series.chunks.size());
  const Chunk* last = nullptr;
  for (const Chunk& chunk : series.chunks) {
    entry += last ? Unsigned(chunk.first_ms - last->last_ms) : Signed(chunk.first_ms);
    entry += Unsigned(chunk.last_ms - chunk.first_ms);
    entry += last ? Signed(chunk.offset - last->offset) : Unsigned(chunk.offset);
    last = &chunk;
  }
  return Unsigned(entry.size()) + WithChecksum(entry);
}

std::string TsdbBlock::Index() const {
  std::string index = "\xBA\xAA\xD7" + std::string{0, 2};  // The magic number, and version 2.
  const auto here = [&] { return BigEndian(index.size(), 8); };
  const std::string unused = BigEndian(0, 8);  // Prometheus no longer reads label indices.

  const Symbols symbols = NumberSymbols();
  std::string contents = here();
  std::string texts;
  for (const auto& [symbol, number] : symbols) texts += Text(symbol);
  index += Table(symbols.size(), texts);

  contents += here();
  std::map<Label, std::string> postings;  // The empty label has every series.
  for (const Series& series : series_) {
    Align(index, kSeriesAlignment);
    const std::string id = BigEndian(index.size() / kSeriesAlignment);
    postings[{}] += id;
    for (const Label& label : series.labels) postings[label] += id;
    index += IndexEntry(series, symbols);
  }

  Align(index, 4);
  contents += unused + unused + here();
  std::string offsets;
  for (const auto& [label, ids] : postings) {
    offsets += Unsigned(2) + Text(label.name) + Text(label.value) + Unsigned(index.size());
    index += Table(ids.size() / 4, ids);
  }
  contents += here();
  return index + Table(postings.size(), offsets) + WithChecksum(contents);
}

void TsdbBlock::Write(const std::filesystem::path& data_folder, int number, Timestamp from, Timestamp to) const {
  const std::string ulid = fmt::format("{:026}", number);
  const std::filesystem::path folder = data_folder / ulid;
  std::filesystem::create_directories(folder / "chunks");
  WriteFileAtomically(folder / "chunks/000001", chunks_);
  WriteFileAtomically(folder / "index", Index());
  WriteFileAtomically(folder / "meta.json",
                      fmt::format(R"({{"version": 1, "ulid": "{}", "minTime": {}, "maxTime": {}}})", ulid,
                                  from.time_since_epoch().count(), to.time_since_epoch().count()));
}

}  // namespace foresail
