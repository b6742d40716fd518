#include "comm/draft_file.hpp"

#include "core/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

namespace quiver {
namespace {

// Unlike canonical(), this also follows a link whose target does not exist yet.
std::filesystem::path follow_links(const std::string& path) {
  constexpr int most_links = 40;
  std::filesystem::path target = std::filesystem::absolute(path);
  std::error_code unreadable;
  for (int links = 0; is_symlink(target, unreadable); links++) {
    require(links < most_links, "cannot write '{}': {}", path, std::strerror(ELOOP));
    target = target.parent_path() / read_symlink(target);
  }
  return target;
}

// A file opened in place of a closed standard stream would receive whatever is printed.
int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

// For file systems that cannot claim space. Some report no sizes at all.
bool may_have_room(int descriptor, std::int64_t bytes) {
  struct statvfs disk {};
  return fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0 ||
         static_cast<std::uint64_t>(bytes) / disk.f_frsize <= disk.f_bfree;
}

} // namespace

void check_system(bool succeeded, std::string_view verb, const std::string& path) {
  if (!succeeded) fail("cannot {} '{}': {}", verb, path, std::strerror(errno));
}

DraftFile::DraftFile(std::string path, bool shared) : path_(std::move(path)) {
  require(!path_.empty(), "cannot write a file with an empty name");
  target_ = follow_links(path_);
  const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
  struct stat old {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  check_system(replaces ? access(target_.c_str(), W_OK) == 0 : errno == ENOENT, "write", path_);
  require(!replaces || S_ISREG(old.st_mode), "cannot write '{}': it is {}", path_,
          S_ISDIR(old.st_mode) ? "a folder" : "a pipe or a device, not a regular file");
  require(is_directory(folder), "cannot write '{}': the folder '{}' does not exist", path_, folder.string());

  temporary_ = folder / fmt::format("quiver-{}-{:08x}.partial", getpid(), std::random_device()());
  // A file with no name vanishes even if the process is killed, but some file systems have none.
  if (!shared && access(own_descriptors, X_OK) == 0)
    descriptor_ = open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  nameless_ = descriptor_ >= 0;
  if (!nameless_) descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  descriptor_ = above_standard_streams(descriptor_);
  check_system(descriptor_ >= 0, "write", path_);
  if (replaces) fchmod(descriptor_, old.st_mode & 0777); // some file systems have no modes
}

DraftFile::~DraftFile() {
  close(descriptor_);
  if (!published_) unlink(temporary_.c_str());
  if (!old_.empty()) unlink(old_.c_str());
}

void DraftFile::reserve(std::int64_t bytes) {
  if (bytes <= reserved_) return;
  int error = TEMP_FAILURE_RETRY(fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, bytes)) == 0 ? 0 : errno;
  if (error == EOPNOTSUPP && !may_have_room(descriptor_, bytes - reserved_)) error = ENOSPC;
  if (error == ENOSPC || error == EDQUOT || error == EFBIG)
    fail("cannot write '{}': it needs {} bytes: {}", path_, bytes, std::strerror(error));
  reserved_ = bytes;
}

void DraftFile::write(std::span<const std::byte> bytes, std::int64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    check_system(put > 0, "write", path_);
    bytes = bytes.subspan(put);
    offset += put;
  }
}

void DraftFile::flush() const { check_system(fdatasync(descriptor_) == 0, "write", path_); }

void DraftFile::seal(std::int64_t bytes) {
  if (reserved_ > bytes) check_system(ftruncate(descriptor_, bytes) == 0, "write", path_); // frees the rest
  check_system(fsync(descriptor_) == 0, "write", path_);
  if (nameless_) {
    const std::string self = fmt::format("{}/{}", own_descriptors, descriptor_);
    check_system(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0, "write", path_);
  }
  sealed_ = true;
}

void DraftFile::keep_old() {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(target_, missing)) return;
  const std::string aside = std::filesystem::path(temporary_).replace_extension("old");
  // With a second link the name is never missing, but some file systems have none.
  check_system(link(target_.c_str(), aside.c_str()) == 0 || rename(target_.c_str(), aside.c_str()) == 0, "write",
               path_);
  old_ = aside;
}

void DraftFile::publish() {
  check_system(rename(temporary_.c_str(), target_.c_str()) == 0, "write", path_);
  published_ = true;
}

void DraftFile::withdraw() noexcept {
  if (old_.empty() && published_) unlink(target_.c_str());
  // An old file that cannot go back stays where it is.
  if (!old_.empty() && rename(old_.c_str(), target_.c_str()) != 0) old_.clear();
}

} // namespace quiver
