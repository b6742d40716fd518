// The new contents of a file, on the rank that will give it its name. Nothing here communicates.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace quiver {

// Where a process finds its open files by number.
inline constexpr const char* own_descriptors = "/proc/self/fd";

// Throws "cannot VERB 'PATH'" with the reason in errno, unless the call succeeded.
void check_system(bool succeeded, std::string_view verb, const std::string& path);

// It has no name, or a temporary one in the folder of `path`, and destroying it before publish() removes it.
class DraftFile {
public:
  // With `shared`, other processes can open it by its temporary name.
  DraftFile(std::string path, bool shared);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& temporary() const { return temporary_; }
  [[nodiscard]] bool sealed() const { return sealed_; }

  // Claims disk space for the first `bytes` bytes.
  void reserve(std::int64_t bytes);
  void write(std::span<const std::byte> bytes, std::int64_t offset) const;
  void flush() const;
  // Puts it on disk with this size, under its temporary name.
  void seal(std::int64_t bytes);

  // Sets the old file aside until destruction, so that withdraw() can undo publish().
  void keep_old();
  // Gives a sealed file its name.
  void publish();
  void withdraw() noexcept;

private:
  std::string path_;   // as the user gave it
  std::string target_; // with links followed
  std::string temporary_;
  std::string old_; // empty unless a file has been set aside
  int descriptor_ = -1;
  std::int64_t reserved_ = 0;
  bool nameless_ = false;
  bool sealed_ = false;
  bool published_ = false;
};

} // namespace quiver
