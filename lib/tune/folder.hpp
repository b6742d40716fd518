// The resource folder, which any number of jobs share, and any of which may be killed at any moment.
#pragma once

#include "core/error.hpp"

#include <chrono>
#include <string>
#include <string_view>

namespace quiver {

class Log;

class FolderBusy : public Error {
public:
  using Error::Error;
};

// The right to write in the folder. On one host it is an flock, which ends with its process, so the lock's file means
// nothing. But many cluster file systems keep locks within a host, or have none. So the holder also puts a claim in the
// folder, an empty temporary file, and goes on only if it then sees nobody else's.
class LockedFolder {
public:
  static constexpr std::chrono::milliseconds usual_patience{5000};

  // Throws FolderBusy if another process holds the lock for longer than `patience`.
  LockedFolder(std::string path, std::chrono::milliseconds patience);
  LockedFolder(const LockedFolder&) = delete;
  LockedFolder& operator=(const LockedFolder&) = delete;
  ~LockedFolder();

  // Readers see the old file or the new one, whole. Throws, leaving the old one.
  void replace(const std::string& name, std::string_view text) const;

private:
  void take_turn(std::chrono::milliseconds patience);
  [[nodiscard]] bool try_claim() const;
  void release() const;

  std::string path_;
  int lock_ = -1;
  std::string locked_out_; // how the temporary files start whose makers need our lock; empty if we have none
  std::string claim_;
};

// At most `limit` bytes of a file; none if it does not exist. Throws if it or the folder cannot be read.
std::string read_from_folder(const std::string& folder, const std::string& name, std::size_t limit);

// All trouble with the folder shares one warning.
void warn_about_folder(Log& log, std::string_view consequence, const std::exception& cause) noexcept;

// Text that cannot break a tab-separated line.
std::string as_cell(std::string text);

} // namespace quiver
