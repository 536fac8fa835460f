#include "inference/network/ops/affine.h"

#include <dnnl.hpp>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "inference/network/ops/matmul.h"
#include "inference/network/ops/one_thread.h"
#include "inference/network/ops/sums.h"

namespace foresail::nn {
namespace {

const dnnl::engine& Cpu() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

dnnl::memory::desc Floats(std::size_t rows, std::size_t columns) {
  return {{static_cast<dnnl_dim_t>(rows), static_cast<dnnl_dim_t>(columns)},
          dnnl::memory::data_type::f32,
          dnnl::memory::format_tag::ab};
}

// The one place where oneDNN 2 and 3 differ for us.
dnnl::matmul::primitive_desc Describe(std::size_t rows, std::size_t inputs, std::size_t outputs, bool biased) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // oneDNN's own would tie a kernel to one thread.
  const auto x = Floats(rows, inputs);
  const auto matrix = Floats(inputs, outputs);
  const auto bias = biased ? Floats(1, outputs) : dnnl::memory::desc();
  const auto y = Floats(rows, outputs);
#if DNNL_VERSION_MAJOR >= 3
  return {Cpu(), x, matrix, bias, y, attributes};
#else
  return {{x, matrix, bias, y}, attributes, Cpu()};
#endif
}

// Without a generated kernel, as in oneDNN 2 below AVX-512, the primitive is only a slower way to call sgemm.
bool HasKernels() {
  static const bool has = std::string_view(Describe(64, 64, 64, true).impl_info_str()).starts_with("brg");
  return has;
}

}  // namespace

class Affine::Kernel {
 public:
  explicit Kernel(const dnnl::matmul::primitive_desc& description)
      : stream_(Cpu()),
        matmul_(description),
        arguments_{{DNNL_ARG_SRC, {description.src_desc(), Cpu(), nullptr}},
                   {DNNL_ARG_WEIGHTS, {description.weights_desc(), Cpu(), nullptr}},
                   {DNNL_ARG_DST, {description.dst_desc(), Cpu(), nullptr}},
                   {DNNL_ARG_SCRATCHPAD, {description.scratchpad_desc(), Cpu()}}} {
    if (!description.bias_desc().is_zero()) arguments_[DNNL_ARG_BIAS] = {description.bias_desc(), Cpu(), nullptr};
  }

  void Run(View x, View matrix, View bias, MutableView y) {
    Bind(DNNL_ARG_SRC, x);
    Bind(DNNL_ARG_WEIGHTS, matrix);
    if (!bias.empty()) Bind(DNNL_ARG_BIAS, bias);
    Bind(DNNL_ARG_DST, y);
    matmul_.execute(stream_, arguments_);
    stream_.wait();
  }

 private:
  // oneDNN has one type for what it reads and what it writes.
  void Bind(int argument, View values) { arguments_.at(argument).set_data_handle(const_cast<float*>(values.data())); }

  dnnl::stream stream_;
  dnnl::matmul matmul_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

Affine::Affine(std::size_t inputs, std::size_t outputs) : inputs_(inputs), outputs_(outputs) {}
Affine::Affine(Affine&& other) noexcept = default;
Affine& Affine::operator=(Affine&& other) noexcept = default;
Affine::~Affine() = default;

void Affine::Apply(View x, View matrix, View bias, MutableView y) {
  Kernels& kernels = bias.empty() ? without_bias_ : with_bias_;
  while (x.size() >= kRowStep * inputs_ && HasKernels()) {
    const OnThisThreadOnly scope;
    const std::size_t steps = std::min(x.size() / inputs_ / kRowStep, kernels.size());
    const std::size_t rows = steps * kRowStep;
    std::unique_ptr<Kernel>& kernel = kernels[steps - 1];
    if (!kernel) kernel = std::make_unique<Kernel>(Describe(rows, inputs_, outputs_, !bias.empty()));
    kernel->Run(x, matrix, bias, y);
    x = x.subspan(rows * inputs_);
    y = y.subspan(rows * outputs_);
  }
  if (x.empty()) return;
  SetProduct({x, inputs_}, {matrix, outputs_}, y);
  if (!bias.empty()) AddToRows(bias, y);
}

}  // namespace foresail::nn
