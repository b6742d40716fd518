// A kernel's Index is an int, for one site. On a processor it can also stand for several sites at once:
// host/lanes.hpp has the versions of these functions for that.
#pragma once

#include "targets/inline.hpp"

#include <type_traits>

namespace quiver {

template <class T, class Model> struct LikeType { using Type = T; };

// A T for each site for which a Model holds a number.
template <class T, class Model> using Like = typename LikeType<T, Model>::Type;

template <class T>
concept OfOneSite = std::is_arithmetic_v<T>;

template <class Index> constexpr int sites_in = sizeof(Index) / sizeof(int);

template <OfOneSite T> QUIVER_INLINE T of_site(T x, int /*which*/) { return x; }

// f of each site's x.
template <OfOneSite T> QUIVER_INLINE auto at_each(T x, const auto& f) { return f(x); }
// The same, but faster, for an f that keeps the type and uses only arithmetic, comparisons and ?:.
template <OfOneSite T> QUIVER_INLINE T at_once(T x, const auto& f) { return f(x); }
// The same for an f that gives the offset in bytes of a site's record.
QUIVER_INLINE auto offset_at_each(int site, const auto& f) { return f(site); }

template <OfOneSite T> QUIVER_INLINE bool at_all(T x, const auto& holds) { return holds(x); }

} // namespace quiver
