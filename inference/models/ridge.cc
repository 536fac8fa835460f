#include "inference/models/ridge.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/SparseCore>

#include "inference/network/ops/matmul.h"

namespace foresail {
namespace {

using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr int kFineSpans = 32;  // Of each token: its end is read closely, and the rest in coarse means.
constexpr int kCoarseSpans = 8;
constexpr int kRounds = 5;
constexpr Index kExamplesInCache = 512;
constexpr double kPenalty = 2e-3;
constexpr float kLeastResidual = 0.02F;

Index FeatureCount(const ForecastSettings& settings) { return TokenCount(settings) * (kFineSpans + kCoarseSpans) + 1; }

// [features, window]. A feature is the mean of a span of a token, less that token's value at the origin, so that zero
// weights repeat the last value. The last feature is not of the window: it is always 1.
Eigen::SparseMatrix<float> FeaturesOfWindow(const ForecastSettings& settings) {
  const int lookback = Lookback(settings);
  const int fine = std::max(kFineSpans, settings.horizon + 16);
  std::vector<Eigen::Triplet<float>> terms;
  int feature = 0;
  for (int token = 0; token < TokenCount(settings); ++token) {
    const bool is_season = token > 0 && token < kLoadTokens;
    const int at_origin = (token + 1) * lookback - 1 - (is_season ? settings.horizon : 0);
    const auto add_means = [&](int first, int length, int spans) {
      for (int span = 0; span < spans; ++span, ++feature) {
        const int from = first + length * span / spans;
        const int to = first + length * (span + 1) / spans;
        for (int i = from; i < to; ++i) terms.emplace_back(feature, i, 1 / static_cast<float>(to - from));
        terms.emplace_back(feature, at_origin, -1);
      }
    };
    add_means(token * lookback, lookback - fine, kCoarseSpans);
    add_means((token + 1) * lookback - fine, fine, kFineSpans);
  }
  // This is FeatureCount, in a form that the static analyser can see is positive.
  Eigen::SparseMatrix<float> features(feature + 1, static_cast<Index>(WindowSize(settings)));
  features.setFromTriplets(terms.begin(), terms.end());
  return features;
}

Scale FromLastLoad(const Windows& windows, std::size_t origin) {
  return {windows.Load(origin).back(), windows.scale(origin).spread};
}

using Columns = Eigen::Ref<const MatrixXf>;  // Whole ones.

// Eigen stores columns, so to oneDNN this is the transpose.
nn::Matrix TransposeOf(const Columns& matrix) {
  return {{matrix.data(), static_cast<std::size_t>(matrix.size())}, static_cast<std::size_t>(matrix.rows())};
}

// Of two matrices as TransposeOf gives them.
MatrixXf Product(Index rows, Index columns, const nn::Matrix& left, const nn::Matrix& right) {
  MatrixXf product(rows, columns);
  nn::SetProduct(right, left, {product.data(), static_cast<std::size_t>(product.size())});
  return product;
}

// a bᵀ
MatrixXf TimesTranspose(const Columns& a, const Columns& b) {
  return Product(a.rows(), b.rows(), TransposeOf(a), TransposeOf(b).Transposed());
}

// aᵀ b
MatrixXf TransposeTimes(const Columns& a, const Columns& b) {
  return Product(a.cols(), b.cols(), TransposeOf(a).Transposed(), TransposeOf(b));
}

class Ridge final : public Model {
 public:
  Ridge(const ForecastSettings& settings, const std::vector<float>& weights) {
    const Eigen::Map<const MatrixXf> by_feature(weights.data(), FeatureCount(settings), settings.horizon);
    by_value_ = by_feature.transpose() * FeaturesOfWindow(settings);
    constants_ = by_feature.bottomRows<1>().transpose();
  }

  std::string_view name() const override { return NameOf(ModelKind::kLinear); }

  void Predict(const Windows& windows, std::span<Distribution> out) const override {
    std::vector<float> changes(out.size());
    nn::SetProduct({windows.normalised(), static_cast<std::size_t>(by_value_.cols())}, TransposeOf(by_value_), changes);
    std::size_t at = 0;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      const Scale scale = FromLastLoad(windows, i);
      for (const float constant : constants_) {
        out[at] = Distribution::Certain(scale.Restore(changes[at] + constant));
        ++at;
      }
    }
  }

 private:
  MatrixXf by_value_;  // [horizon, window]
  VectorXf constants_;
};

}  // namespace

std::size_t RidgeWeightCount(const ForecastSettings& settings) { return FeatureCount(settings) * settings.horizon; }

std::vector<float> FitRidge(const ForecastSettings& settings, std::span<const Origin> origins) {
  const Index count = std::ssize(origins);
  MatrixXf features(FeatureCount(settings), count);
  VectorXf importance(count);
  MatrixXf truths(settings.horizon, count);
  const Eigen::SparseMatrix<float> of_window = FeaturesOfWindow(settings);
  Windows window(settings);
  for (Index i = 0; i < count; ++i) {
    window.Read(origins.subspan(i, 1));
    features.col(i) = of_window * Eigen::Map<const VectorXf>(window.normalised().data(), of_window.cols());
    features(features.rows() - 1, i) = 1;
    const Scale scale = FromLastLoad(window, 0);
    importance[i] = Importance(origins[i], scale);
    const std::span truth(truths.col(i).data(), settings.horizon);
    WriteTruth(origins[i], scale, truth);
    if (!BridgeGaps(truth)) {
      features.col(i).setZero();
      truths.col(i).setZero();
    }
  }

  MatrixXf weights = MatrixXf::Zero(features.rows(), settings.horizon);
  for (int round = 0; round < kRounds; ++round) {
    // Weighing each example by the inverse of its residual turns squared error into absolute error.
    const VectorXf residuals = (truths - TransposeTimes(weights, features)).cwiseAbs().colwise().mean();
    const VectorXf shares = importance.cwiseQuotient(residuals.cwiseMax(kLeastResidual));
    const float total = shares.sum();
    Eigen::MatrixXd gram = kPenalty * Eigen::MatrixXd::Identity(features.rows(), features.rows());
    Eigen::MatrixXd moments = Eigen::MatrixXd::Zero(features.rows(), settings.horizon);
    for (Index first = 0; first < count; first += kExamplesInCache) {
      const Index some = std::min(kExamplesInCache, count - first);
      const MatrixXf weighted = features.middleCols(first, some) * (shares.segment(first, some) / total).asDiagonal();
      gram += TimesTranspose(weighted, features.middleCols(first, some)).cast<double>();
      moments += TimesTranspose(weighted, truths.middleCols(first, some)).cast<double>();
    }
    weights = gram.llt().solve(moments).cast<float>();
  }
  if (!weights.allFinite()) weights.setZero();
  return {weights.data(), weights.data() + weights.size()};
}

std::shared_ptr<const Model> MakeRidge(const ForecastSettings& settings, const std::vector<float>& weights) {
  return std::make_shared<Ridge>(settings, weights);
}

}  // namespace foresail
