// Files that hold arrays over the global lattice, x fastest, of which each rank reads or writes only its own part:
// through MPI-IO on several ranks, and POSIX on one. A collective call that fails throws the same error on every rank.
#pragma once

#include "comm/communicator.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace quiver {

struct SiteArray {
  std::int64_t offset; // of the first global site, in bytes
  int site_bytes;
  Subvolume part;

  [[nodiscard]] std::int64_t bytes() const { return volume_of(part.global) * site_bytes; }
};

// Takes or fills the bytes of consecutive local sites, from local site `first` on. An array passes through in pieces of
// a few megabytes, in order, so there is never a second copy of it. The function must not communicate.
using SiteVisitor = std::function<void(std::span<std::byte> sites, std::int64_t first)>;

// A regular file, open for reading on this rank.
class InputFile {
public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  // Throws if the file ends first.
  void read(std::span<std::byte> out, std::int64_t offset) const;
  // Stops at the end of the file.
  [[nodiscard]] std::string read_up_to(std::int64_t bytes, std::int64_t offset) const;

private:
  std::string path_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
};

// Collective.
void read_sites(const std::string& path, const SiteArray& array, const Communicator& comm, const SiteVisitor& take);

// A file that takes its name only at commit(). Until then it has none, or a temporary one in the same folder, and
// destroying the object removes it. A symbolic link is followed, and stays. Every member but the destructor is
// collective.
class OutputFile {
public:
  OutputFile(std::string path, Communicator comm);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Claims disk space for the first `bytes` bytes, so that a full disk is found before the work is done.
  void reserve(std::int64_t bytes);
  // Writes the bytes that rank 0 gives.
  void write(std::string_view bytes, std::int64_t offset);
  void write_sites(const SiteArray& array, const SiteVisitor& fill);
  void commit();

private:
  void create();
  void write_here(std::span<const std::byte> bytes, std::int64_t offset) const;
  void on_root(const std::function<void()>& step) const;

  std::string path_;      // as the user gave it
  std::string target_;    // with links followed
  std::string temporary_; // empty once committed
  Communicator comm_;
  int descriptor_ = -1; // on rank 0
  bool nameless_ = false;
};

} // namespace quiver
