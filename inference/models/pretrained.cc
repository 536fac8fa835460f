#include "inference/models/pretrained.h"

#include <bit>

static_assert(std::endian::native == std::endian::little);

// C++20 cannot include a file's bytes, but the assembler can.
asm(R"(
  .macro embed name, file
    .balign 64
    \name: .incbin "\file"
    \name\()_end:
  .endm
  .pushsection .rodata
  embed foresail_mlp, mlp.weights
  embed foresail_wtt, wtt.weights
  .popsection
)");

extern "C" const float foresail_mlp[], foresail_mlp_end[], foresail_wtt[], foresail_wtt_end[];

namespace foresail {

std::span<const float> PretrainedMlp() { return {foresail_mlp, foresail_mlp_end}; }
std::span<const float> PretrainedWtt() { return {foresail_wtt, foresail_wtt_end}; }

}  // namespace foresail
