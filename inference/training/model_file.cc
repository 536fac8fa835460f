#include "inference/training/model_file.h"

#include <fmt/format.h>
#include <protozero/pbf_builder.hpp>
#include <protozero/pbf_message.hpp>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "inference/models/mlp.h"
#include "inference/models/ridge.h"
#include "inference/models/transformer.h"
#include "inference/network/network.h"
#include "series/error.h"

namespace foresail {
namespace {

constexpr std::array kMagic{'F', 'O', 'R', 'E', 'S', 'A', 'I', 'L'};
constexpr std::uint32_t kVersion = 2;

static_assert(std::endian::native == std::endian::little);
struct Header {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t checksum;  // Of all that follows.
};

enum class Field : protozero::pbf_tag_type {
  kModel = 1,
  kStepMilliseconds = 2,
  kHorizon = 3,
  kInputs = 4,
  kUntilMilliseconds = 5,
  kSteps = 6,
  kSource = 7,
  kRidge = 8,
  kTransformer = 9,
  kTransformerHorizon = 10,  // This and the next came with version 2.
  kMlp = 11,
};

std::uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

[[noreturn]] void RefuseAsDamaged(std::string_view cause) {
  throw InputError(fmt::format("the model is damaged: {}; train it again", cause));
}

ModelKind KindNamed(std::string_view name) {
  for (const ModelKind kind : kModelKinds) {
    if (NameOf(kind) == name) return kind;
  }
  RefuseAsDamaged("it is of no kind that we know");
}

ModelFile DecodeBody(std::string_view body) {
  using protozero::tag_and_type;
  using enum protozero::pbf_wire_type;
  ModelFile file;
  Trained& trained = file.trained;
  protozero::pbf_message<Field> message(body.data(), body.size());
  const auto floats = [&] {
    const auto range = message.get_packed_float();
    return std::vector<float>(range.begin(), range.end());
  };
  while (message.next()) {
    switch (message.tag_and_type()) {
      case tag_and_type(Field::kModel, length_delimited):
        trained.settings.model = KindNamed(message.get_string());
        break;
      case tag_and_type(Field::kStepMilliseconds, varint):
        trained.settings.step = Duration{message.get_int64()};
        break;
      case tag_and_type(Field::kHorizon, varint):
        trained.settings.horizon = message.get_int32();
        break;
      case tag_and_type(Field::kInputs, varint):
        trained.settings.inputs = message.get_int32();
        break;
      case tag_and_type(Field::kUntilMilliseconds, varint):
        trained.until = Timestamp{Duration{message.get_int64()}};
        break;
      case tag_and_type(Field::kSteps, varint):
        trained.steps = message.get_int64();
        break;
      case tag_and_type(Field::kSource, fixed64):
        file.source = message.get_fixed64();
        break;
      case tag_and_type(Field::kRidge, length_delimited):
        trained.ridge = floats();
        break;
      case tag_and_type(Field::kTransformer, length_delimited):
        trained.transformer = floats();
        break;
      case tag_and_type(Field::kTransformerHorizon, varint):
        trained.transformer_horizon = message.get_int32();
        break;
      case tag_and_type(Field::kMlp, length_delimited):
        trained.mlp = floats();
        break;
      default:
        message.skip();
    }
  }
  return file;
}

void CheckWeights(const Trained& trained) {
  constexpr int kAbsurd = 10'000;
  const ForecastSettings& settings = trained.settings;
  const bool has_transformer = UsesTransformer(settings.model) || trained.transformer_horizon != 0;
  if (settings.step <= Duration::zero() || settings.horizon < 1 || settings.horizon > kAbsurd || settings.inputs < 0 ||
      settings.inputs > kAbsurd ||
      (has_transformer && (trained.transformer_horizon < settings.horizon || trained.transformer_horizon > kAbsurd))) {
    RefuseAsDamaged("its settings are impossible");
  }
  const auto fits = [](const std::vector<float>& weights, std::size_t count) {
    return weights.size() == count &&
           std::all_of(weights.begin(), weights.end(), [](float w) { return std::isfinite(w); });
  };
  if (!fits(trained.ridge, UsesRidge(settings.model) ? RidgeWeightCount(settings) : 0) ||
      !fits(trained.transformer, has_transformer ? WeightCount(ShapeFor(trained.TransformerForm())) : 0) ||
      !fits(trained.mlp, trained.mlp.empty() ? 0 : Mlp(MlpShapeFor(settings.inputs)).layout().size())) {
    RefuseAsDamaged("its weights do not fit its settings");
  }
}

}  // namespace

std::string EncodeModelFile(const ModelFile& file) {
  const Trained& trained = file.trained;
  std::string body;
  protozero::pbf_builder<Field> message(body);
  message.add_string(Field::kModel, std::string(NameOf(trained.settings.model)));
  message.add_int64(Field::kStepMilliseconds, trained.settings.step.count());
  message.add_int32(Field::kHorizon, trained.settings.horizon);
  message.add_int32(Field::kInputs, trained.settings.inputs);
  message.add_int64(Field::kUntilMilliseconds, trained.until.time_since_epoch().count());
  message.add_int64(Field::kSteps, trained.steps);
  message.add_fixed64(Field::kSource, file.source);
  message.add_packed_float(Field::kRidge, trained.ridge.begin(), trained.ridge.end());
  message.add_packed_float(Field::kTransformer, trained.transformer.begin(), trained.transformer.end());
  message.add_int32(Field::kTransformerHorizon, trained.transformer_horizon);
  message.add_packed_float(Field::kMlp, trained.mlp.begin(), trained.mlp.end());
  const auto header = std::bit_cast<std::array<char, sizeof(Header)>>(Header{kMagic, kVersion, Checksum(body)});
  return std::string(header.begin(), header.end()) + body;
}

ModelFile DecodeModelFile(std::string_view bytes) {
  Header header{};
  if (bytes.size() < sizeof header) RefuseAsDamaged("it is cut short");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.magic != kMagic) throw InputError("this is not a Foresail model; check the path");
  if (header.version < 1 || header.version > kVersion) {
    throw InputError(
        fmt::format("the model has format version {}, and this Foresail reads up to {}; upgrade Foresail "
                    "or train it again",
                    header.version, kVersion));
  }
  const std::string_view body = bytes.substr(sizeof header);
  if (header.checksum != Checksum(body)) RefuseAsDamaged("its checksum does not match");
  try {
    ModelFile file = DecodeBody(body);
    if (header.version == 1 && !file.trained.transformer.empty())
      file.trained.transformer_horizon = file.trained.settings.horizon;
    CheckWeights(file.trained);
    return file;
  } catch (const protozero::exception& error) {
    RefuseAsDamaged(error.what());
  }
}

}  // namespace foresail
