#include "io/files.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using testing::HasSubstr;

TEST(Files, AFailedWriteKeepsTheOldContent) {
  const ScratchFolder folder;
  const auto path = folder.path() / "model";
  WriteFileAtomically(path, "old");
  std::filesystem::create_directory(folder.path() / "model.tmp");
  EXPECT_THROW(WriteFileAtomically(path, "new"), std::system_error);
  EXPECT_EQ(ReadFile(path, 100), "old");
}

TEST(Files, RefusalsNameThePathAndCause) {
  const ScratchFolder folder;
  EXPECT_THAT(RefusalOf([&] { ReadFile(folder.path() / "gone", 9); }), HasSubstr("gone: cannot be read: No such file"));
  EXPECT_THAT(RefusalOf([&] { ReadFile(folder.path(), 9); }), HasSubstr("Is a directory"));
  EXPECT_THAT(RefusalOf([&] { ReadFile(folder.Write("big", std::string(2000, 'x')), 1024); }), HasSubstr("of 1 KiB"));
}

}  // namespace
}  // namespace foresail
