#include "scalyc/driver/cache.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include "folder.h"
#include "scalyc/driver/digest.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;

TEST(Digest, MatchesRfc4231) {
  EXPECT_EQ(llvm::toHex(hmac_sha256("Jefe", "what do ya want for nothing?"), true),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  EXPECT_EQ(llvm::toHex(hmac_sha256(std::string(131, '\xaa'), "Test Using Larger Than Block-Size Key - Hash Key First"),
                        true),
            "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

struct CacheTest : InFolder {
  const std::string object{"\x7f\xff\0code", 7};

  Cache cache() const { return Cache(folder / "cache"); }

  // Gives the name of the entry, if it is a new one.
  std::string store(std::string_view key) const {
    write("model.apsi", "\xEF\xBB\xBFprint(1)");
    std::set<std::string> before = files();
    cache().store(key, {{folder / "model.apsi", "print(1)"}, {folder / "sought.apsi", std::nullopt}},
                  {"warning\n", object});
    for (const std::string& name : files())
      if (!before.contains(name) && !name.ends_with(".key")) return name;
    return "";
  }
};

TEST_F(CacheTest, GivesBackWhatItStored) {
  store("key");
  CachedProgram found = cache().find("key").value_or(CachedProgram());
  EXPECT_EQ(found.object, object);
  EXPECT_EQ(found.messages, "warning\n");
  EXPECT_FALSE(cache().find("other key"));
}

TEST_F(CacheTest, NoticesAChangedOrANewInput) {
  store("key");
  write("model.apsi", "print(2)");
  EXPECT_FALSE(cache().find("key"));
  write("model.apsi", "print(1)");
  EXPECT_TRUE(cache().find("key"));
  write("sought.apsi", "");
  EXPECT_FALSE(cache().find("key"));
}

TEST_F(CacheTest, IgnoresAnAlteredOrASwappedEntry) {
  std::string entry = store("key");
  std::string bytes = read(entry);
  for (const std::string& wrong : {std::string(), bytes.substr(0, 40), bytes + "x", read(store("other key"))}) {
    write(entry, wrong);
    EXPECT_FALSE(cache().find("key"));
  }
  write(entry, bytes);
  EXPECT_TRUE(cache().find("key"));
}

TEST_F(CacheTest, TrustsNoSecretThatOthersMayRead) {
  store("key");
  fs::path secret = folder / ("cache/scalyc-" + std::to_string(geteuid()) + ".key");
  EXPECT_EQ(fs::status(secret).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(secret, fs::perms::others_read, fs::perm_options::add);
  EXPECT_FALSE(cache().find("key"));
  store("key");
  EXPECT_TRUE(cache().find("key"));
}

TEST_F(CacheTest, DoesWithoutAFolder) {
  write("cache", "a file");
  store("key");
  EXPECT_FALSE(cache().find("key"));
}

TEST_F(CacheTest, ClearsOnlyItsOwnFiles) {
  store("key");
  write("cache/notes.txt", "");
  cache().clear();
  EXPECT_EQ(files(), (std::set<std::string>{"cache/notes.txt", "model.apsi"}));
}

}  // namespace
}  // namespace scalyc::driver
