#include "remote_read/http/secrets.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cctype>

#include "io/files.h"
#include "io/text.h"
#include "series/error.h"

namespace foresail {
namespace {

constexpr std::size_t kMaxSecretBytes = 4 << 20;
constexpr std::size_t kMaxHeaderBytes = 32 << 10;
constexpr std::size_t kShortestRedacted = 4;  // Hiding a tenant called "1" would garble every message.

}  // namespace

std::string ReadSecret(const Secret& secret) {
  return secret.file.empty() ? secret.value : ReadFile(secret.file, kMaxSecretBytes);
}

bool FitsInHeader(std::string_view value) {
  return value.size() <= kMaxHeaderBytes &&
         std::none_of(value.begin(), value.end(), [](unsigned char c) { return c != '\t' && std::iscntrl(c); });
}

std::string ReadSecretLine(const Secret& secret, std::string_view key) {
  std::string line(WithoutByteOrderMark(ReadSecret(secret)));
  line.erase(line.find_last_not_of("\r\n") + 1);
  if (!FitsInHeader(line)) {
    throw InputError(fmt::format("{} holds a line break or control character, or is over {} KiB; make it one line",
                                 secret.file.empty() ? key : secret.file.native(), kMaxHeaderBytes >> 10));
  }
  return line;
}

std::string Base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

std::string Redact(std::string text, std::span<const std::string> secrets) {
  constexpr std::string_view kMask = "<secret>";
  for (const std::string& secret : secrets) {
    if (secret.size() < kShortestRedacted) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kMask.size())) {
      text.replace(at, secret.size(), kMask);
    }
  }
  return text;
}

}  // namespace foresail
