// The few calls and constants that it needs are the same throughout NCCL 2, so the build needs no header.
#include "targets/nccl.hpp"

#include "core/error.hpp"

#include <dlfcn.h>

#include <utility>

namespace quiver {
namespace {

constexpr int nccl_bytes = 0; // ncclInt8
constexpr int nccl_int64 = 4;
constexpr int nccl_sum = 0;

void* nccl_library() {
  static void* const library = dlopen("libnccl.so.2", RTLD_LAZY);
  return library;
}

template <class Result = int, class... Args> Result call_nccl(const char* name, Args... args) {
  void* const entry = dlsym(nccl_library(), name);
  require(entry != nullptr, "this NCCL has no {}", name);
  return reinterpret_cast<Result (*)(Args...)>(entry)(args...);
}

template <class... Args> void check_nccl(const char* name, Args... args) {
  if (const int status = call_nccl(name, args...); status != 0)
    fail("{} failed: {}", name, call_nccl<const char*>("ncclGetErrorString", status));
}

} // namespace

bool Nccl::is_installed() {
  constexpr int first_with_graphs = 21500; // that several streams may share
  int version = 0;
  return nccl_library() != nullptr && call_nccl("ncclGetVersion", &version) == 0 && version >= first_with_graphs;
}

Nccl::Id Nccl::new_id() {
  Id id{};
  check_nccl("ncclGetUniqueId", &id);
  return id;
}

void Nccl::join(const Id& id, int rank, int size) {
  void* group = nullptr;
  check_nccl("ncclCommInitRank", &group, size, id, rank);
  group_ = group;
}

void Nccl::exchange(std::span<const Parcel> sent, std::span<const Parcel> received, Stream stream) {
  check_nccl("ncclGroupStart");
  for (const auto& [name, parcels] : {std::pair{"ncclSend", sent}, {"ncclRecv", received}})
    for (const Parcel& parcel : parcels) // an error comes again at the end of the group
      call_nccl(name, parcel.data.data(), parcel.data.size(), nccl_bytes, parcel.rank, group_, device_.native(stream));
  check_nccl("ncclGroupEnd");
}

void Nccl::sum(std::span<std::int64_t> values, Stream stream) {
  check_nccl("ncclAllReduce", values.data(), values.data(), values.size(), nccl_int64, nccl_sum, group_,
             device_.native(stream));
}

void Nccl::leave() {
  if (void* const group = std::exchange(group_, nullptr)) call_nccl("ncclCommDestroy", group);
}

void Nccl::abandon() {
  if (void* const group = std::exchange(group_, nullptr)) call_nccl("ncclCommAbort", group);
}

} // namespace quiver
