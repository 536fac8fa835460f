# oneDNN's own CMake package asks for OpenCL's headers, which a CPU build has no use for.
find_path(DNNL_INCLUDE_DIR dnnl.hpp REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET GLOBAL libhwy)
# The kernels keep vectors in arrays, so they need a width that is known when compiling. SSSE3 alone is too rare to pay.
target_compile_definitions(PkgConfig::highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")

foresail_library(network
  SOURCES
    loss.cc mlp.cc network.cc optimiser.cc weight_layout.cc
    layers/embedding.cc layers/encoder_layer.cc layers/feed_forward.cc layers/layer_norm.cc layers/linear.cc
    layers/multi_scale_tcn.cc layers/self_attention.cc layers/wavelet_conv.cc layers/wtt_itransformer.cc
    ops/adamw.cc ops/affine.cc ops/attention.cc ops/context.cc ops/conv3x3.cc ops/dropout.cc ops/gelu.cc
    ops/haar.cc ops/matmul.cc ops/normalise.cc ops/sums.cc ops/tcn.cc ops/weight_norm.cc
  PRIVATE fmt::fmt PkgConfig::highway OpenMP::OpenMP_CXX ${DNNL_LIBRARY})
target_include_directories(foresail_network SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
