#pragma once

#include <array>
#include <cstddef>

#include "inference/network/dropout.h"
#include "inference/network/ops/plane.h"

namespace foresail::nn {

inline constexpr std::array<std::size_t, 3> kTcnTaps = {2, 4, 6};  // Of each branch.
inline constexpr std::size_t kTcnChannels = 4;

// `Tensor` is View for weights, and MutableView for their gradients.
template <class Tensor>
struct ConvWeights {
  Tensor filters;  // [outputs, inputs, taps]
  Tensor bias;     // [outputs]
};

template <class Tensor>
struct TcnWeights {
  struct Branch {
    ConvWeights<Tensor> first;
    ConvWeights<Tensor> second;
    ConvWeights<Tensor> skip;
  };
  std::array<Branch, kTcnTaps.size()> branches;
  ConvWeights<Tensor> fuse;
};

// The multi-scale TCN as one kernel. Each branch is the residual block of Bai, Kolter and Koltun (2018):
//   branch = relu(skip(x) + drop(relu(second(drop(relu(first(x)))))))
//   y = x + fuse(the channels of every branch)
// It takes a few series at a time, so that their activations stay in the first-level cache. Forward keeps only those
// of the second convolutions. The first cost less to compute again than to fetch.
class Tcn {
 public:
  explicit Tcn(std::size_t length) : length_(length) {}

  // x and y are [series, length].
  void Predict(const TcnWeights<View>& weights, View x, MutableView y);
  void Forward(const TcnWeights<View>& weights, View x, Dropout dropout, MutableView y);
  // Takes the arguments of the last Forward. Overwrites dx, and adds to `d_weights`.
  void Backward(const TcnWeights<View>& weights, View x, Dropout dropout, View dy, MutableView dx,
                const TcnWeights<MutableView>& d_weights);

  // A few series on their way through one branch, or back.
  struct Block {
    Plane x;  // [series, length], as are the next two
    Plane dy;
    Plane result;  // y or dx
    Plane first;   // [series, channels, length], as is the next
    Plane second;

    Block First(std::size_t series) const;
  };

  // How many floats one branch keeps of a series: enough for whole vectors of any width.
  static std::size_t KeptOfSeries(std::size_t length) { return kTcnChannels * ((length + 15) / 16 * 16); }

 private:
  Block Room();
  MutableView Kept(View x);

  std::size_t length_;
  std::array<PlaneBuffer, 5> buffers_;
  Buffer kept_;
};

}  // namespace foresail::nn
